"""`realize_annotations`: copy-on-write modes and drop hints. They are notes beside the IR, whose text is unchanged."""

from collections import defaultdict

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.ir import ops
from arctui.ir.cfg import search_tree
from arctui.ir.effects import is_list_add
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Compound, Mark, Note
from arctui.ori.builtin.passes.editing import with_blocks
from arctui.ori.dialect.builtin_row import Builtin
from arctui.ori.dialect.builtins import row_called

_COLLECTION_KINDS = (TypeKind.LIST, TypeKind.MAP, TypeKind.SET)
_COLLECTIONS = (Compound.LIST, Compound.MAP, Compound.SET)


def realize_annotations(function: Function, linker: Linker) -> Function:
    written = {instr.dst for _, instr in function.instrs if _writes(instr, function, linker)}
    built = {i.dst for _, i in function.instrs if type(i) is ops.Construct and i.constructor in _COLLECTIONS}
    if not written and not built:
        return function
    aliases = Aliases(function)
    unique = _never_shared(aliases, written | built, linker)

    def annotate(instr: Instr, previous: Instr) -> Instr:
        if type(instr) is ops.RcDec and aliases.root(instr.var) in unique:
            return replace(instr, note=Note.UNIQUE_DROP)
        if instr.dst not in written:
            return instr
        receiver = aliases.root(instr.args[0])
        if receiver in unique:
            return replace(instr, note=Note.UNIQUE_WRITE)
        retained = type(previous) is ops.RcInc and aliases.root(previous.var) == receiver
        return replace(instr, note=Note.SHARED_WRITE if retained else Note.DYNAMIC_WRITE)

    blocks = []
    for block in function.blocks:
        # The terminator stands before the first instruction, as something that is no retain.
        previous = (block.terminator, *block.instrs)
        blocks.append(replace(block, instrs=tuple(map(annotate, block.instrs, previous))))
    return with_blocks(function, blocks)


def _writes(instr: Instr, function: Function, linker: Linker) -> bool:
    """Whether an instruction changes a collection, copying it first if it is shared."""
    if instr.ty.kind not in _COLLECTION_KINDS:
        return False
    if not isinstance(instr, ops.DirectCall):
        return is_list_add(instr)
    row = _row_of(instr, function, linker)
    return row is not None and row.copies_on_write and instr.marks[0] is Mark.OWN


def _only_reads(call: ops.AnyCall, function: Function, linker: Linker) -> bool:
    if not isinstance(call, ops.DirectCall):
        return False
    row = _row_of(call, function, linker)
    return row is not None and row.only_reads


def _row_of(call: ops.DirectCall, function: Function, linker: Linker) -> Builtin | None:
    """None unless it calls a builtin on a receiver."""
    if not call.args:
        return None
    row = row_called(call.callee.name, function.type_of(call.args[0]))
    if row is None or isinstance(linker.resolve(call, function), Function):
        return None
    return row


def _never_shared(aliases: Aliases, fresh: set[int], linker: Linker) -> set[int]:
    """Values that are fresh on every path, never retained, and never lent to anything that could keep them."""
    function = aliases.function
    merges = {var for var in aliases.inputs if aliases.root(var) == var} - {param.var for param in function.params}
    shared = set(aliases.classes) - fresh - merges
    for _, instr in function.instrs:
        if type(instr) is ops.RcInc or type(instr) is ops.Select:
            shared.update(map(aliases.root, instr.args))
        elif isinstance(instr, ops.Calling) and not _only_reads(instr, function, linker):
            lent = [arg for arg, mark in zip(instr.args, instr.marks, strict=True) if mark is Mark.BORROW]
            shared.update(map(aliases.root, lent))
    flows: dict[int, list[int]] = defaultdict(list)
    for merge in merges:
        for source in aliases.inputs[merge]:
            flows[aliases.root(source)].append(merge)
    return (fresh | merges) - search_tree(shared, flows).keys()
