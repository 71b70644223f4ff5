"""What the passes share: rebuilding a function, fresh names, and reading straight-line code."""

from collections.abc import Iterable, Iterator
from itertools import count

from msgspec.structs import replace

from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import DIRECT_CALLS, INVOKES, Block, Function, Instr


def with_blocks(function: Function, blocks: Iterable[Block], **changes: object) -> Function:
    """The same object if nothing changed, so that an idle pass is seen to be idle at no cost."""
    rebuilt = replace(function, blocks=tuple(blocks), **changes)
    return function if rebuilt == function else rebuilt


def fresh_vars(function: Function) -> Iterator[int]:
    return count(max(function.definitions, default=-1) + 1)


def fresh_blocks(function: Function) -> Iterator[int]:
    return count(max(function.by_id) + 1)


def compact(function: Function) -> Function:
    """Drop the unreachable blocks and number the rest in order."""
    reachable = {block.id for block in reverse_postorder(function)}
    kept = [block for block in function.blocks if block.id in reachable]
    numbers = {block.id: number for number, block in enumerate(kept)}

    def renumber(block: Block) -> Block:
        if not (last := block.terminator).targets:
            return Block(numbers[block.id], block.params, block.instrs)
        last = replace(last, targets=tuple([numbers[target] for target in last.targets]))
        return Block(numbers[block.id], block.params, (*block.instrs[:-1], last))

    return with_blocks(function, map(renumber, kept), entry=numbers[function.entry])


def is_self_call(instr: Instr, function: Function) -> bool:
    """A builtin may share the function's name, but not its parameters."""
    if instr.op not in DIRECT_CALLS or instr.name != function.name:
        return False
    return [function.types.get(arg) for arg in instr.args] == [param.ty for param in function.params]


def after_call(function: Function, block: Block, index: int) -> tuple[list[Instr], dict[int, int], int] | None:
    """What runs between a call and the function's Return, if that is one straight line and no handler is waiting.

    Returns those instructions without the copies, the source of each copy, and what is returned.
    """
    call = block.instrs[index]
    pending = block.instrs[index + 1 :]
    if call.op in INVOKES:
        cleanup = function.by_id[call.targets[1]].instrs
        if any(instr.op not in ("RcDec", "Resume") for instr in cleanup):
            return None
        pending = function.by_id[call.targets[0]].instrs
    between: list[Instr] = []
    sources: dict[int, int] = {}
    for _ in function.blocks:
        for instr in pending:
            if instr.op == "Copy":
                sources[instr.dst] = sources.get(instr.args[0], instr.args[0])
            elif instr.op == "Return":
                return between, sources, sources.get(instr.args[0], instr.args[0])
            elif instr.op == "Jump":
                target = function.by_id[instr.targets[0]]
                sources |= {p.var: sources.get(arg, arg) for p, arg in zip(target.params, instr.args, strict=True)}
                pending = target.instrs
            elif instr.op in ("RcDec", "Literal", "String", "Construct"):
                between.append(replace(instr, args=tuple(sources.get(arg, arg) for arg in instr.args)))
            else:
                return None
    return None
