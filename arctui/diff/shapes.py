"""What two instructions must share to be taken for one, whatever their variables and blocks are called."""

from collections.abc import Hashable
from typing import assert_never

from arctui.ir import ops
from arctui.ir.dialect import Dialect
from arctui.ir.ops import Instr

Wording = tuple[Hashable, tuple[int, ...]]
"""What an instruction names, such as a callee or an operator, and the numbers that it holds."""
_NOTHING: Wording = "", ()


def wording(instr: Instr) -> Wording:
    """Marks and atomicity are left out, so that a change to one is an edit and not another instruction."""
    match instr:
        case ops.Literal():
            return instr.spelling, ()
        case ops.Copy() | ops.Jump():
            return _NOTHING
        case ops.DirectCall():
            return instr.callee.name, ()
        case ops.Binary():
            return instr.operator, ()
        case ops.Branch() | ops.Resume() | ops.Return():
            return _NOTHING
        case ops.RcDec():
            return instr.strategy, ()
        case ops.RcInc():
            return instr.strategy, (instr.count,)
        case ops.Project() | ops.Set() | ops.FieldRelease():
            return "", (instr.field,)
        case ops.Building():
            return instr.constructor, ()
        case ops.PartialApply():
            return instr.callee.name, ()
        case ops.Unary() | ops.Primitive():
            return instr.operator, ()
        case ops.Switch():
            return "", instr.cases
        case ops.SetTag():
            return "", (instr.tag,)
        case ops.PartialRelease():
            return "", instr.skipped
        case ops.String() | ops.Unknown():
            return instr.text, ()
        case ops.Unreachable() | ops.IndirectCall() | ops.Select() | ops.Reset() | ops.IsShared():
            return _NOTHING
        case ops.Marker() | ops.PayloadRelease():
            return _NOTHING
        case _:
            assert_never(instr)


def same_name(old: Instr, new: Instr) -> bool:
    return wording(old)[0] == wording(new)[0]


def shape(instr: Instr, dialect: Dialect) -> Hashable:
    if type(instr) is ops.String:
        return ops.String, dialect.printed_part(instr.text)
    if type(instr) is ops.Unknown:
        return ops.Unknown, instr.wording
    return type(instr), instr.ty.text, wording(instr), len(instr.args)


def say_the_same(old: Instr, new: Instr, dialect: Dialect) -> bool:
    """Whether two instructions differ at most in their variables and blocks."""
    if type(old) is not type(new):
        return False
    if old.details() == new.details():
        return True
    if old.ty != new.ty or old.rep is not new.rep:
        return False
    if type(old) is ops.String and type(new) is ops.String:
        # A literal that a dump cut can only be compared as far as it goes.
        return (old.cut or new.cut) and shape(old, dialect) == shape(new, dialect)
    return type(old) is ops.Unknown and shape(old, dialect) == shape(new, dialect)
