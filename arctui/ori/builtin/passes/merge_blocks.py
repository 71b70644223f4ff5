"""`merge_blocks`: drop dead blocks and idle unwind edges, fold small branches, and join chains of jumps."""

from msgspec.structs import replace

from arctui.ir.cfg import predecessors, reverse_postorder
from arctui.ir.model import INVOKES, SCALAR, Block, Function, Instr
from arctui.ir.types import IMMEDIATES, representations
from arctui.ori.builtin.passes.editing import compact, fresh_vars, with_blocks


def merge_blocks(function: Function) -> Function:
    function = with_blocks(function, (_without_idle_unwind(function, block) for block in function.blocks))
    return compact(_join_chains(_fold_branches(_join_chains(function))))


def _without_idle_unwind(function: Function, block: Block) -> Block:
    call = block.terminator
    if call.op not in INVOKES or function.by_id[call.targets[1]].instrs[0].op != "Resume":
        return block
    plain = replace(call, op=call.op.replace("Invoke", "Apply"), targets=())
    return replace(block, instrs=(*block.instrs[:-1], plain, Instr("Jump", targets=call.targets[:1], span=call.span)))


def _fold_branches(function: Function) -> Function:
    """Two arms that only pick between scalars become a Select."""
    order = reverse_postorder(function)
    sources, fresh = predecessors(order), fresh_vars(function)

    def fold(block: Block) -> Block:
        branch = block.terminator
        if (
            branch.op != "Branch"
            or block.id not in sources
            or any(len(sources[target]) > 1 for target in branch.targets)
        ):
            return block
        then, otherwise = (function.by_id[target] for target in branch.targets)
        jumps, body = (then.terminator, otherwise.terminator), [*then.instrs[:-1], *otherwise.instrs[:-1]]
        trivial = all(instr.op in ("Literal", "Copy") and instr.rep == SCALAR for instr in body)
        if not trivial or {jump.op for jump in jumps} != {"Jump"} or jumps[0].targets != jumps[1].targets:
            return block
        choices = list(zip(function.by_id[jumps[0].targets[0]].params, jumps[0].args, jumps[1].args, strict=True))
        if any(left != right and param.ty not in IMMEDIATES for param, left, right in choices):
            return block
        args = []
        for param, left, right in choices:
            args.append(left if left == right else next(fresh))
            if left != right:
                body.append(
                    Instr("Select", args[-1], (*branch.args, left, right), ty=param.ty, rep=SCALAR, span=branch.span)
                )
        return replace(block, instrs=(*block.instrs[:-1], *body, replace(jumps[0], args=tuple(args))))

    return with_blocks(function, map(fold, function.blocks))


def _join_chains(function: Function) -> Function:
    order = reverse_postorder(function)
    sources, reps = predecessors(order), representations(function)
    merged: dict[int, Block] = {}
    absorbed: set[int] = set()
    for block in order:
        if block.id in absorbed:
            continue
        instrs = list(block.instrs)
        while (
            (jump := instrs[-1]).op == "Jump"
            and len(sources[jump.targets[0]]) == 1
            and jump.targets[0] != function.entry
        ):
            following = function.by_id[jump.targets[0]]
            absorbed.add(following.id)
            pairs = zip(following.params, jump.args, strict=True)
            copies = [Instr("Copy", p.var, (arg,), ty=p.ty, rep=reps.get(p.ty, ""), span=jump.span) for p, arg in pairs]
            instrs[-1:] = [*copies, *following.instrs]
        merged[block.id] = replace(block, instrs=tuple(instrs))
    return with_blocks(function, (merged[block.id] for block in function.blocks if block.id in merged))
