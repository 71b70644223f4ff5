"""`merge_blocks`: drop dead blocks and idle unwind edges, fold small branches, and join chains of jumps."""

from collections.abc import Iterator

from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.cfg import predecessors, reverse_postorder
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr
from arctui.ir.representations import representations
from arctui.ir.types import IMMEDIATES
from arctui.ir.vocabulary import Representation
from arctui.ori.builtin.passes.editing import compact, fresh_vars, with_blocks


def merge_blocks(function: Function) -> Function:
    function = with_blocks(function, (_without_idle_unwind(function, block) for block in function.blocks))
    return compact(_join_chains(_fold_branches(_join_chains(function))))


def _without_idle_unwind(function: Function, block: Block) -> Block:
    call = block.terminator
    if not isinstance(call, ops.Unwinding) or type(function.by_id[call.unwind].instrs[0]) is not ops.Resume:
        return block
    onward = ops.Jump(targets=(call.normal,), span=call.span)
    return replace(block, instrs=(*block.instrs[:-1], _as_apply(call), onward))


def _as_apply(call: ops.Unwinding) -> ops.Apply | ops.ApplyIndirect:
    if isinstance(call, ops.Invoke):
        return ops.Apply(
            dst=call.dst, ty=call.ty, rep=call.rep, callee=call.callee, args=call.args, marks=call.marks, span=call.span
        )
    return ops.ApplyIndirect(dst=call.dst, ty=call.ty, rep=call.rep, args=call.args, marks=call.marks, span=call.span)


def _fold_branches(function: Function) -> Function:
    """Two arms that only pick between scalars become a Select."""
    sources = predecessors(reverse_postorder(function))
    fresh = fresh_vars(function)
    blocks = []
    for block in function.blocks:
        branch = block.terminator
        folded = None
        if type(branch) is ops.Branch and block.id in sources and all(len(sources[to]) == 1 for to in branch.targets):
            folded = _folded(function, branch, fresh)
        blocks.append(replace(block, instrs=(*block.instrs[:-1], *folded)) if folded else block)
    return with_blocks(function, blocks)


def _folded(function: Function, branch: ops.Branch, fresh: Iterator[int]) -> list[Instr] | None:
    """What stands for a branch and both its arms, if they are simple enough."""
    then = function.by_id[branch.targets[0]]
    otherwise = function.by_id[branch.targets[1]]
    jump = then.terminator
    other_jump = otherwise.terminator
    if type(jump) is not ops.Jump or type(other_jump) is not ops.Jump or jump.target != other_jump.target:
        return None
    body = [*then.instrs[:-1], *otherwise.instrs[:-1]]
    if not all(map(_is_trivial, body)):
        return None
    choices = list(zip(function.by_id[jump.target].params, jump.args, other_jump.args, strict=True))
    if any(left != right and param.ty.kind not in IMMEDIATES for param, left, right in choices):
        return None
    args = []
    for param, left, right in choices:
        if left == right:
            args.append(left)
            continue
        chosen = next(fresh)
        operands = branch.args[0], left, right
        body.append(ops.Select(dst=chosen, ty=param.ty, rep=Representation.SCALAR, args=operands, span=branch.span))
        args.append(chosen)
    return [*body, replace(jump, args=tuple(args))]


def _is_trivial(instr: Instr) -> bool:
    return (type(instr) is ops.Literal or type(instr) is ops.Copy) and instr.rep is Representation.SCALAR


def _join_chains(function: Function) -> Function:
    order = reverse_postorder(function)
    sources = predecessors(order)
    reps = representations(function)
    merged: dict[int, Block] = {}
    absorbed: set[int] = set()
    for block in order:
        if block.id in absorbed:
            continue
        instrs = list(block.instrs)
        last = instrs[-1]
        while type(last) is ops.Jump and len(sources[last.target]) == 1 and last.target != function.entry:
            following = function.by_id[last.target]
            absorbed.add(following.id)
            copies = [
                ops.Copy(dst=param.var, ty=param.ty, rep=reps.get(param.ty), args=(arg,), span=last.span)
                for param, arg in zip(following.params, last.args, strict=True)
            ]
            instrs[-1:] = [*copies, *following.instrs]
            last = instrs[-1]
        merged[block.id] = replace(block, instrs=tuple(instrs))
    return with_blocks(function, (merged[block.id] for block in function.blocks if block.id in merged))
