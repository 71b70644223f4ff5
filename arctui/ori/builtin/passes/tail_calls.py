"""`tail_calls`: a self call whose result is returned becomes a jump, with the releases after it hoisted above."""

from arctui.analysis.aliases import Aliases
from arctui.ir.model import BORROW, Block, Function, Instr, Param
from arctui.ir.types import counted_vars, representations
from arctui.ori.builtin.passes.contracts import read_roots, source_of
from arctui.ori.builtin.passes.editing import after_call, fresh_blocks, fresh_vars, is_self_call, with_blocks


def tail_calls(function: Function) -> Function:
    if not any(is_self_call(instr, function) for _, instr in function.instrs):
        return function
    aliases = Aliases(function)
    rewritten = {block.id: instrs for block in aliases.order if (instrs := _as_jump(aliases, block))}
    if not rewritten:
        return function
    # As upstream does: the old entry takes the parameters and redefines them, and a new entry jumps to it.
    fresh, reps = fresh_vars(function), representations(function)
    params = tuple(Param(next(fresh), param.ty) for param in function.params)
    copies = [
        Instr("Copy", old.var, (new.var,), ty=old.ty, rep=reps.get(old.ty, ""))
        for old, new in zip(function.params, params, strict=True)
    ]
    blocks = []
    for block in function.blocks:
        instrs = rewritten.get(block.id, block.instrs)
        is_entry = block.id == function.entry
        blocks.append(
            Block(block.id, params, (*copies, *instrs)) if is_entry else Block(block.id, block.params, instrs)
        )
    start = Instr("Jump", args=tuple(param.var for param in function.params), targets=(function.entry,))
    entry = Block(next(fresh_blocks(function)), (), (start,))
    return with_blocks(function, [*blocks, entry], entry=entry.id)


def _as_jump(aliases: Aliases, block: Block) -> tuple[Instr, ...] | None:
    function = aliases.function
    for index, call in enumerate(block.instrs):
        if not is_self_call(call, function) or not (rest := after_call(function, block, index)):
            continue
        between, _, returned = rest
        releases = [instr for instr in between if instr.op != "Literal"]
        if (
            returned == call.dst
            and all(i.op == "RcDec" and i.args != (call.dst,) for i in releases)
            and _may_hoist(aliases, call)
        ):
            return (
                *block.instrs[:index],
                *releases,
                Instr("Jump", args=call.args, targets=(function.entry,), span=call.span),
            )
    return None


def _may_hoist(aliases: Aliases, call: Instr) -> bool:
    """Each borrowed argument must outlive the whole loop, by being the caller's, or else never be read."""
    function = aliases.function
    lent = {param.var for param in function.params if param.mark == BORROW}
    read = counted_vars(function) & read_roots(aliases)
    return not any(
        param.mark == BORROW and param.var in read and source_of(aliases, arg) not in lent
        for param, arg in zip(function.params, call.args, strict=True)
    )
