"""`tail_calls`: a self call whose result is returned becomes a jump, with the releases after it hoisted above."""

from arctui.analysis.aliases import Aliases
from arctui.ir import ops
from arctui.ir.model import Block, Function, Param
from arctui.ir.ops import Instr
from arctui.ir.representations import counted_vars, representations
from arctui.ir.vocabulary import Mark
from arctui.ori.builtin.passes.contracts import read_roots, source_of
from arctui.ori.builtin.passes.editing import after_call, fresh_blocks, fresh_vars, is_self_call, with_blocks


def tail_calls(function: Function) -> Function:
    if not any(is_self_call(instr, function) for _, instr in function.instrs):
        return function
    aliases = Aliases(function)
    rewritten = {}
    for block in aliases.order:
        if instrs := _as_jump(aliases, block):
            rewritten[block.id] = instrs
    if not rewritten:
        return function
    # As upstream does: the old entry takes the parameters and redefines them, and a new entry jumps to it.
    fresh = fresh_vars(function)
    reps = representations(function)
    params = tuple(Param(next(fresh), param.ty) for param in function.params)
    copies = [
        ops.Copy(dst=old.var, ty=old.ty, rep=reps.get(old.ty), args=(new.var,))
        for old, new in zip(function.params, params, strict=True)
    ]
    blocks = []
    for block in function.blocks:
        instrs = rewritten.get(block.id, block.instrs)
        if block.id == function.entry:
            blocks.append(Block(block.id, params, (*copies, *instrs)))
        else:
            blocks.append(Block(block.id, block.params, instrs))
    start = ops.Jump(args=tuple(param.var for param in function.params), targets=(function.entry,))
    entry = Block(next(fresh_blocks(function)), (), (start,))
    return with_blocks(function, [*blocks, entry], entry=entry.id)


def _as_jump(aliases: Aliases, block: Block) -> tuple[Instr, ...] | None:
    function = aliases.function
    for index, call in enumerate(block.instrs):
        aftermath = after_call(function, block, index) if is_self_call(call, function) else None
        if not aftermath or aftermath.returned != call.dst:
            continue
        rest = [instr for instr in aftermath.between if type(instr) is not ops.Literal]
        only_releases = all(type(instr) is ops.RcDec and instr.var != call.dst for instr in rest)
        if only_releases and _may_hoist(aliases, call):
            jump = ops.Jump(args=call.args, targets=(function.entry,), span=call.span)
            return (*block.instrs[:index], *rest, jump)
    return None


def _may_hoist(aliases: Aliases, call: Instr) -> bool:
    """Each borrowed argument must outlive the whole loop, by being the caller's, or else never be read."""
    function = aliases.function
    lent = {param.var for param in function.params if param.mark is Mark.BORROW}
    read = counted_vars(function) & read_roots(aliases)
    return not any(
        param.var in lent and param.var in read and source_of(aliases, arg) not in lent
        for param, arg in zip(function.params, call.args, strict=True)
    )
