"""`realize_annotations`: copy-on-write modes and drop hints. They are notes beside the IR, whose text is unchanged."""

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.engine.passes.editing import with_blocks
from arctui.ir.cfg import search_tree
from arctui.ir.effects import COPY_ON_WRITE, is_list_add
from arctui.ir.linker import Linker
from arctui.ir.model import BORROW, CALLS, DIRECT_CALLS, OWN, Function, Instr
from arctui.ir.types import dissect
from arctui.machine.operations import UNIQUE_NOTE

_ONLY_READ = (
    "len",
    "length",
    "is_empty",
    "contains",
    "contains_key",
    "__index",
    "get",
    "first",
    "last",
    "keys",
    "values",
)


def realize_annotations(function: Function, linker: Linker) -> Function:
    def writes(instr: Instr) -> bool:
        is_builtin = instr.op in DIRECT_CALLS and not isinstance(linker.resolve(instr, function), Function)
        is_method = is_builtin and instr.name in COPY_ON_WRITE and instr.marks[:1] == (OWN,)
        return is_list_add(instr) or (is_method and dissect(instr.ty)[0] in ("list", "map", "set"))

    aliases = Aliases(function)
    fresh = {
        i.dst for _, i in function.instrs if writes(i) or (i.op == "Construct" and i.name in ("List", "Map", "Set"))
    }
    if not fresh:
        return function
    unique = _never_shared(aliases, fresh, linker)

    def annotate(instr: Instr, previous: Instr) -> Instr:
        root = aliases.root(instr.args[0]) if instr.args else None
        if writes(instr):
            retained = previous.op == "RcInc" and aliases.root(previous.args[0]) == root
            mode = (
                f"{UNIQUE_NOTE}, changed in place"
                if root in unique
                else "cow: shared, copied"
                if retained
                else "cow: dynamic"
            )
            return replace(instr, note=mode)
        return (
            replace(instr, note="drop: unique, freed with no count check")
            if instr.op == "RcDec" and root in unique
            else instr
        )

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
