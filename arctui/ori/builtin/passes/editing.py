"""What the passes share: rebuilding a function, fresh names, and reading straight-line code."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import TypeGuard

from msgspec import Struct
from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr


def with_blocks(function: Function, blocks: Iterable[Block], entry: int | None = None) -> Function:
    """The same object if nothing changed, so that an idle pass is seen to be idle at no cost."""
    rebuilt = replace(function, blocks=tuple(blocks), entry=function.entry if entry is None else entry)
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
        last = block.terminator
        if not last.targets:
            return Block(numbers[block.id], block.params, block.instrs)
        last = replace(last, targets=tuple([numbers[target] for target in last.targets]))
        return Block(numbers[block.id], block.params, (*block.instrs[:-1], last))

    return with_blocks(function, map(renumber, kept), entry=numbers[function.entry])


def is_self_call(instr: Instr, function: Function) -> TypeGuard[ops.Apply | ops.Invoke]:
    """A builtin may share the function's name, but not its parameters."""
    if (type(instr) is not ops.Apply and type(instr) is not ops.Invoke) or instr.callee.name != function.name:
        return False
    return [function.types.get(arg) for arg in instr.args] == [param.ty for param in function.params]


class Aftermath(Struct, frozen=True):
    """What runs between a call and the function's Return. Copies are left out, and their sources stand for them."""

    between: list[Instr]
    returned: int


def after_call(function: Function, block: Block, index: int) -> Aftermath | None:
    """None unless one straight line leads from the call to a Return, and no handler is waiting."""
    call = block.instrs[index]
    pending = block.instrs[index + 1 :]
    if isinstance(call, ops.Unwinding):
        cleanup = function.by_id[call.unwind].instrs
        if not all(isinstance(instr, ops.RcDec | ops.Resume) for instr in cleanup):
            return None
        pending = function.by_id[call.normal].instrs
    between: list[Instr] = []
    sources: dict[int, int] = {}
    for _ in function.blocks:
        for instr in pending:
            args = tuple(sources.get(arg, arg) for arg in instr.args)
            match instr:
                case ops.Copy():
                    sources[instr.dst] = args[0]
                case ops.Return():
                    return Aftermath(between, args[0])
                case ops.Jump():
                    target = function.by_id[instr.target]
                    sources.update(zip([param.var for param in target.params], args, strict=True))
                    pending = target.instrs
                case ops.RcDec() | ops.Literal() | ops.String() | ops.Construct():
                    between.append(replace(instr, args=args))
                case _:
                    return None
    return None
