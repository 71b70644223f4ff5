"""Which operands each instruction takes a reference to."""

from typing import assert_never

from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.ir.rules import Rules
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import HandleUse, Mark, Operator
from arctui.support.config import BuiltinEffect


def spent_operands(instr: Instr, builtin: BuiltinEffect | None = None, rules: Rules | None = None) -> tuple[int, ...]:
    """The positions of the operands that each give up one reference. RC ops and jumps are not counted here.

    `builtin` is what a direct call resolves to, if that is a builtin.
    """
    match instr:
        case ops.DirectCall():
            return _spent_by_call(instr, builtin)
        case ops.Binary():
            spends = is_list_add(instr) and (rules is None or rules.list_add_spends)
            return (0, 1) if spends else ()
        case ops.Copy() | ops.Literal() | ops.Jump() | ops.Project() | ops.String() | ops.RcOp() | ops.Branch():
            return ()
        case ops.Return() | ops.Building() | ops.PartialApply():
            return tuple(range(len(instr.args)))
        case ops.IndirectCall():
            return tuple([at for at, mark in enumerate(instr.marks) if mark is Mark.OWN])
        case ops.Set():
            return (1,)
        case ops.Resume() | ops.Unreachable() | ops.Switch() | ops.Select() | ops.Unary() | ops.Primitive():
            return ()
        case ops.Reset() | ops.IsShared() | ops.SetTag() | ops.Unknown():
            return ()
        case _:
            assert_never(instr)


def _spent_by_call(call: ops.DirectCall, builtin: BuiltinEffect | None) -> tuple[int, ...]:
    borrow = Mark.BORROW
    marked = tuple([at for at, mark in enumerate(call.marks) if mark is not borrow])
    use = call.callee.handle_use
    if builtin is None or use is None:
        return marked
    match use:
        case HandleUse.MAKES:
            return marked
        case HandleUse.ADVANCES:
            return ()
        case HandleUse.FILLS | HandleUse.EMPTIES | HandleUse.DROPS:
            # The handle's own mark means nothing.
            return tuple(at for at in builtin.consumes if at in marked or (at == 0 and call.args))
        case _:
            assert_never(use)


def is_list_add(instr: Instr) -> bool:
    return type(instr) is ops.Binary and instr.ty.kind is TypeKind.LIST and instr.operator is Operator.ADD
