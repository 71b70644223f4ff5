"""Short ways to build core expressions."""

from collections.abc import Sequence

from arctui.ir.model import SourceRange
from arctui.machine.plain import Char
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.types import BOOL, CHAR, FLOAT, INT, STR, VOID, Ty, Type
from arctui.ori.builtin.syntax.tree import ConstantValue

_LITERAL_TYPES = {int: INT, float: FLOAT, bool: BOOL, str: STR, Char: CHAR, type(None): VOID}


def literal_type(value: ConstantValue) -> Type:
    return _LITERAL_TYPES[type(value)]


def constant(value: ConstantValue, span: SourceRange) -> core.Constant:
    return core.Constant(literal_type(value), span, value)


def unit(span: SourceRange) -> core.Constant:
    return constant(None, span)


def read(local: core.Local, span: SourceRange) -> core.Read:
    return core.Read(local.ty, span, local)


def builtin(name: str, ty: Ty, span: SourceRange, *args: core.Expr) -> core.BuiltinCall:
    return core.BuiltinCall(ty, span, name, args)


def binding(local: core.Local) -> core.BindPattern:
    return core.BindPattern(local.ty, local, core.Wildcard(local.ty))


def bind(local: core.Local, value: core.Expr) -> core.Let:
    return core.Let(VOID, value.span, binding(local), value)


def temporary(value: core.Expr, depth: int, statements: list[core.Expr]) -> core.Expr:
    """A name for a value, which `statements` then computes once."""
    if isinstance(value, core.Constant):
        return value
    local = core.Local("", value.ty, depth=depth)
    statements.append(bind(local, value))
    return read(local, value.span)


def sequence(statements: Sequence[core.Expr], result: core.Expr) -> core.Expr:
    if not statements:
        return result
    return core.Block(result.ty, result.span, tuple(statements), result)


def concatenate(pieces: Sequence[core.Expr], span: SourceRange, ty: Ty, method: str = "concat") -> core.Expr:
    whole = pieces[0]
    for piece in pieces[1:]:
        whole = builtin(method, ty, span, whole, piece)
    return whole
