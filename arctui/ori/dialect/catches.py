"""The unwind edges of checked arithmetic inside a `catch`, which the compiler keeps beside the IR and never prints.

Lowering numbers a catch's result, then its body, then the message that its handler recovers. `unwind_cleanup` adds a
landing block for each checked operation, in order, that jumps to the handler.
"""

from collections.abc import Container

from arctui.ir import ops
from arctui.ir.dialect import HiddenEdges
from arctui.ir.model import Block, Function
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Operator, UnaryOperator
from arctui.ori.dialect.builtins import checked_call

_RECOVER = "ori_catch_recover"
_CHECKED_TYPES = ("byte", "duration", "size", "Duration", "Size")


def hidden_edges(function: Function, reachable: Container[int]) -> HiddenEdges | None:
    handlers = sorted(_handlers(function), key=lambda handler: handler[0])
    if not handlers:
        return None
    named = {target for block in function.blocks for target in block.terminator.targets}
    orphans = [block for block in function.blocks if block.id not in named and block.id != function.entry]
    unclaimed = {instr.dst: row for row, instr in function.instrs if _is_checked(instr)}
    found = HiddenEdges()
    # An inner catch recovers first, and its operations are no outer one's.
    for message, handler in handlers:
        landings = [block.id for block in orphans if _jumps_to(block, handler)]
        result = _result_of(function, handler)
        rows = [unclaimed.pop(var) for var in sorted(unclaimed) if result < var < message]
        if landings and len(landings) == len(rows):
            found.landings.update(zip(rows, landings, strict=True))
            found.has_landing_blocks = True
        elif landings:
            found.unplaced += landings
        elif handler.id not in reachable:
            found.landings.update(dict.fromkeys(rows, handler.id))
    return found if found.landings or found.unplaced else None


def _handlers(function: Function) -> list[tuple[int, Block]]:
    """Each with the variable of the message that it recovers."""
    return [
        (instr.dst, block)
        for block in function.blocks
        for instr in block.instrs
        if isinstance(instr, ops.DirectCall) and instr.callee.name == _RECOVER and not block.params
    ]


def _jumps_to(block: Block, handler: Block) -> bool:
    return not block.params and type(block.terminator) is ops.Jump and block.terminator.target == handler.id


def _result_of(function: Function, handler: Block) -> int:
    """The first parameter of the block where a catch's two ways meet."""
    end = handler.terminator
    meeting = function.by_id.get(end.target) if type(end) is ops.Jump else None
    if meeting and meeting.params:
        return meeting.params[0].var
    return ops.NO_VAR


def _is_checked(instr: ops.Instr) -> bool:
    if not isinstance(instr, ops.Binary | ops.Unary) or not isinstance(instr.operator, Operator | UnaryOperator):
        return False
    is_integer = instr.ty.kind is TypeKind.INT or instr.ty.name in _CHECKED_TYPES
    return is_integer and checked_call(instr.operator) is not None
