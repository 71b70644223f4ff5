"""The value of `Type.default()`."""

from arctui.ir.model import SourceRange
from arctui.ir.vocabulary import NO_TAG
from arctui.machine.plain import FAILURE_TAG, Char
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import builtin, constant
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.overloads import call_with
from arctui.ori.builtin.check.types import (
    Ty,
    TypeName,
    arguments_of,
    is_known,
    iterator_of,
    list_of,
    name_of,
    spell,
)
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax.tree import ConstantValue

_ZEROES: dict[str, ConstantValue] = {
    TypeName.INT: 0,
    TypeName.FLOAT: 0.0,
    TypeName.BOOL: False,
    TypeName.STR: "",
    TypeName.CHAR: Char("\0"),
    TypeName.VOID: None,
}


def default_of(cx: Context, ty: Ty, span: SourceRange) -> core.Expr:
    """A generic type may learn its arguments only from what surrounds the call, so the value waits for them."""
    return cx.defer(ty, span, [ty], lambda: _build(cx, ty, span))


def _build(cx: Context, ty: Ty, span: SourceRange) -> core.Expr:
    cx.count_node(span)
    own_method = cx.catalogue.method(ty, "default", span) if is_known(ty) else None
    if own_method:
        return cx.expect(call_with(cx, own_method, span), ty)
    name = name_of(ty)
    if name in _ZEROES:
        return constant(_ZEROES[name], span)
    match name:
        case TypeName.LIST:
            return core.MakeList(ty, span, [])
        case TypeName.MAP:
            return core.MakeMap(ty, span, [])
        case TypeName.SET:
            member = arguments_of(ty)[0]
            nothing = builtin("iter", iterator_of(member), span, core.MakeList(list_of(member), span, []))
            return builtin("__collect_set", ty, span, nothing)
        case TypeName.OPTION:
            return core.MakeRecord(ty, span, FAILURE_TAG, [])
    decl = cx.catalogue.types.get(name)
    is_derived = decl is not None and not decl.is_sum and "Default" in decl.derives
    if name == TypeName.TUPLE or is_derived:
        fields = [default_of(cx, field, span) for field in cx.catalogue.fields(ty).values()]
        return core.MakeRecord(ty, span, NO_TAG, fields)
    raise CompileError(f"`{spell(ty)}` has no default", span)
