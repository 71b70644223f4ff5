"""Which operands each instruction takes a reference to."""

from collections.abc import Sequence
from typing import assert_never

from arctui.ir import ops
from arctui.ir.model import Param
from arctui.ir.ops import Instr
from arctui.ir.rules import Rules
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Mark, Operator
from arctui.support.config import BuiltinEffect


def spent_operands(instr: Instr, builtin: BuiltinEffect | None = None, rules: Rules | None = None) -> tuple[int, ...]:
    """The positions of the operands that each give up one reference. RC ops and jumps are not counted here.

    `builtin` is what a direct call resolves to, if that is a builtin. Its row outranks the marks at the call.
    """
    match instr:
        case ops.DirectCall():
            return _spent_by_call(instr, builtin, rules)
        case ops.Binary():
            return (0, 1) if is_list_add(instr) else ()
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


def _spent_by_call(call: ops.DirectCall, builtin: BuiltinEffect | None, rules: Rules | None) -> tuple[int, ...]:
    borrow = Mark.BORROW
    if builtin is None:
        return tuple([at for at, mark in enumerate(call.marks) if mark is not borrow])
    if not builtin.consumes and not builtin.may_consume:
        return ()
    takes_disputed = rules is not None and rules.takes_disputed_operands
    spent = []
    for at, mark in enumerate(call.marks):
        if at in builtin.consumes or (at in builtin.may_consume and (takes_disputed or mark is not borrow)):
            spent.append(at)
    return tuple(spent)


def effect_of_header(params: Sequence[Param]) -> BuiltinEffect:
    return BuiltinEffect(tuple([at for at, param in enumerate(params) if param.mark is not Mark.BORROW]))


def is_list_add(instr: Instr) -> bool:
    return type(instr) is ops.Binary and instr.ty.kind is TypeKind.LIST and instr.operator is Operator.ADD
