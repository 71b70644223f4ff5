"""Retain and release pairs that do nothing."""

from collections.abc import Iterator

from arctui.analysis.aliases import Aliases
from arctui.analysis.findings import Finding, FindingKind, Severity
from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Mark

_HARMLESS = (ops.Copy, ops.Literal, ops.Project, ops.String, ops.Unary, ops.Marker)
_NUMBERS = (TypeKind.INT, TypeKind.BOOL, TypeKind.FLOAT)


def redundancy_hints(aliases: Aliases, funded: frozenset[str]) -> list[Finding]:
    hints = []
    for retain, release in redundant_pairs(aliases, funded):
        var = aliases.function.vars_at(retain)[0]
        message = f"this retain of %{var} and its release cancel out: nothing between them gives up a reference"
        hints.append(Finding(Severity.HINT, FindingKind.REDUNDANT_PAIR, message, retain, var, last=release))
    return hints


def redundant_pairs(aliases: Aliases, funded: frozenset[str] = frozenset()) -> Iterator[tuple[int, int]]:
    """The rows of a retain and a later release of one value, with no reference given up in between.

    The value was alive at the retain, and nothing between could have freed it or asked whether it is shared.
    `funded` names the functions that may use up an argument that they only borrow.
    """
    for block in aliases.order:
        open_retains: dict[int, list[int]] = {}
        for row, instr in aliases.function.instrs_of(block):
            if type(instr) is ops.RcInc:
                open_retains.setdefault(aliases.root(instr.var), []).append(row)
            elif not open_retains:
                continue
            elif type(instr) is ops.RcDec and open_retains.get(aliases.root(instr.var)):
                yield open_retains[aliases.root(instr.var)].pop(), row
            elif _may_give_up(instr, aliases, funded):
                open_retains.clear()


def _may_give_up(instr: Instr, aliases: Aliases, funded: frozenset[str]) -> bool:
    """Any instruction that is not known to be harmless may."""
    if isinstance(instr, _HARMLESS):
        return instr.dst in aliases.redefined
    if isinstance(instr, ops.Binary):
        return instr.ty.kind is TypeKind.LIST
    if not isinstance(instr, ops.Calling):
        return True
    if isinstance(instr, ops.DirectCall) and (instr.callee.name in funded or instr.callee.may_ignore_marks):
        return True
    return not all(
        mark is Mark.BORROW or aliases.function.type_of(arg).kind in _NUMBERS
        for mark, arg in zip(instr.marks, instr.args, strict=True)
    )
