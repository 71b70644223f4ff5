"""Retain and release pairs that do nothing."""

from collections.abc import Iterator

from arctui.analysis.aliases import Aliases
from arctui.ir.model import BORROW, CALLS, MARKERS, NO_VAR

_HARMLESS = MARKERS | {"Copy", "String", "Literal", "Project", "Unary", "RcInc"}


def redundant_pairs(aliases: Aliases, funded: frozenset[str] = frozenset()) -> Iterator[tuple[int, int]]:
    """The rows of a retain and a later release of one value, with no reference given up in between.

    The value was alive at the retain, and nothing between could have freed it or asked whether it is shared.
    `funded` names the functions that may use up an argument that they only borrow.
    """
    for block in aliases.order:
        open_retains: dict[int, list[int]] = {}
        for row, instr in enumerate(block.instrs, aliases.function.label_rows[block.id] + 1):
            if instr.op == "RcInc":
                open_retains.setdefault(aliases.root(instr.args[0]), []).append(row)
            elif not open_retains:
                continue
            elif instr.op == "RcDec" and (retains := open_retains.get(aliases.root(instr.args[0]))):
                yield retains.pop(), row
            elif instr.op in CALLS:
                if (
                    instr.name in funded
                    or instr.name.startswith(("ori_list", "ori_iter", "__iter"))
                    or not all(
                        mark == BORROW or aliases.function.types.get(arg) in ("int", "bool", "float")
                        for mark, arg in zip(instr.marks, instr.args, strict=True)
                    )
                ):
                    open_retains.clear()
            elif instr.op == "Binary":
                if instr.ty.startswith("["):
                    open_retains.clear()
            elif instr.op not in _HARMLESS or (instr.dst != NO_VAR and instr.dst in aliases.redefined):
                open_retains.clear()
