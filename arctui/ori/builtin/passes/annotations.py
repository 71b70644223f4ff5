"""`realize_annotations`: copy-on-write modes and drop hints. They are notes beside the IR, whose text is unchanged."""

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.ir.cfg import search_tree
from arctui.ir.effects import COPY_ON_WRITE, is_list_add
from arctui.ir.linker import Linker
from arctui.ir.model import BORROW, CALLS, DIRECT_CALLS, OWN, Function, Instr
from arctui.ir.types import dissect
from arctui.machine.operations import UNIQUE_NOTE
from arctui.ori.builtin.passes.editing import with_blocks

_SIZES = ("len", "length", "is_empty")
_ONLY_READ = (*_SIZES, "contains", "contains_key", "__index", "get", "first", "last", "keys", "values")


def realize_annotations(function: Function, linker: Linker) -> Function:
    def writes(instr: Instr) -> bool:
        if instr.op not in DIRECT_CALLS:
            return is_list_add(instr)
        return (
            instr.name in COPY_ON_WRITE
            and instr.marks[:1] == (OWN,)
            and dissect(instr.ty)[0] in ("list", "map", "set")
            and not isinstance(linker.resolve(instr, function), Function)
        )

    written = {instr.dst for _, instr in function.instrs if writes(instr)}
    fresh = written | {i.dst for _, i in function.instrs if i.op == "Construct" and i.name in ("List", "Map", "Set")}
    if not fresh:
        return function
    aliases = Aliases(function)
    unique = _never_shared(aliases, fresh, linker)

    def annotate(instr: Instr, previous: Instr) -> Instr:
        if instr.op == "RcDec" and aliases.root(instr.args[0]) in unique:
            return replace(instr, note="drop: unique, freed with no count check")
        if instr.dst not in written:
            return instr
        if (root := aliases.root(instr.args[0])) in unique:
            return replace(instr, note=f"{UNIQUE_NOTE}, changed in place")
        retained = previous.op == "RcInc" and aliases.root(previous.args[0]) == root
        return replace(instr, note="cow: shared, copied" if retained else "cow: dynamic")

    blocks = (replace(b, instrs=tuple(map(annotate, b.instrs, (b.terminator, *b.instrs)))) for b in function.blocks)
    return with_blocks(function, blocks)


def _never_shared(aliases: Aliases, fresh: set[int], linker: Linker) -> set[int]:
    """Values that are fresh on every path, never retained, and never lent to anything that could keep them."""
    function = aliases.function
    merges = {var for var in aliases.inputs if aliases.root(var) == var} - {param.var for param in function.params}
    shared = set(aliases.classes) - fresh - merges
    for _, instr in function.instrs:
        if instr.op in ("RcInc", "Select"):
            shared.update(map(aliases.root, instr.args))
        elif instr.op in CALLS and (
            instr.name not in _ONLY_READ or isinstance(linker.resolve(instr, function), Function)
        ):
            shared.update(
                aliases.root(arg) for arg, mark in zip(instr.args, instr.marks, strict=True) if mark == BORROW
            )
    flows: dict[int, list[int]] = {}
    for merge in merges:
        for source in aliases.inputs[merge]:
            flows.setdefault(aliases.root(source), []).append(merge)
    return (fresh | merges) - search_tree(shared, flows).keys()
