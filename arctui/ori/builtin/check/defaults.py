"""The value of `Type.default()`."""

from arctui.ir.model import SourceRange
from arctui.machine.plain import NO_TAG, NONE, Char
from arctui.ori.builtin.check.context import Context, builtin, constant
from arctui.ori.builtin.check.core import Expr
from arctui.ori.builtin.check.operators import call_with
from arctui.ori.builtin.check.types import Ty, Type, arguments_of, name_of, spell
from arctui.ori.builtin.errors import CompileError

_ZEROES = {"int": 0, "float": 0.0, "bool": False, "str": "", "char": Char("\0"), "void": None}


def default_of(cx: Context, ty: Ty, span: SourceRange) -> Expr:
    """A generic type may learn its arguments only from what surrounds the call, so the value waits for them."""
    value = Expr("block", ty, span)
    cx.postpone([ty], lambda: value.kids.append(_build(cx, ty, span)))
    return value


def _build(cx: Context, ty: Ty, span: SourceRange) -> Expr:
    cx.count_node(span)
    name = name_of(ty)
    if name and (callee := cx.catalogue.method(ty, "default", span)):
        return cx.expect(call_with(cx, callee, span), ty)
    if name in _ZEROES:
        return constant(_ZEROES[name], span)
    if name in ("list", "map"):
        return Expr(name, ty, span)
    if name == "Set":
        items = builtin(
            "iter", Type("Iterator", arguments_of(ty)), span, Expr("list", Type("list", arguments_of(ty)), span)
        )
        return builtin("__collect_set", ty, span, items)
    if name == "Option":
        return Expr("record", ty, span, NONE.tag)
    decl = cx.catalogue.types.get(name)
    if name == "tuple" or (decl and not decl.is_sum and "Default" in decl.derives):
        fields = [default_of(cx, field, span) for field in cx.catalogue.fields(ty).values()]
        return Expr("record", ty, span, NO_TAG, fields)
    raise CompileError(f"`{spell(ty)}` has no default", span)
