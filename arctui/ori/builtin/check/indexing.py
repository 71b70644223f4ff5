"""Reading a part of a value: a field, an element at an index, or each element in turn."""

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import builtin, sequence, temporary
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.overloads import call_with, user_method
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import CHAR, INT, STR, Ty, Type, TypeName, Unsolved, list_of, spell, tuple_of
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax import tree


def select_field(cx: Context, whole: core.Expr, name: str, span: SourceRange) -> core.Field:
    ty = cx.type_of(whole)
    fields = cx.catalogue.selectable_fields(ty)
    if name not in fields:
        raise CompileError(f"`{spell(ty)}` has no field `{name}`", span)
    return core.Field(fields[name], span, whole, list(fields).index(name))


def infer_index(cx: Context, node: tree.Index, env: Env) -> core.Expr:
    statements: list[core.Expr] = []
    whole = cx.infer(node.whole, env)
    if any(isinstance(part, tree.Length) for part in tree.walk(node.index)):
        whole = temporary(whole, env.depth, statements)
    index = infer_key(cx, whole, node.index, env)
    return sequence(statements, index_into(cx, whole, index, node.span))


def infer_key(cx: Context, whole: core.Expr, node: tree.Expr, env: Env) -> core.Expr:
    """An index, in which `#` is the length of `whole`."""
    ty = cx.type_of(whole)
    length = None
    if ty.name == TypeName.STR:
        length = builtin("len", INT, node.span, builtin("chars", list_of(CHAR), node.span, whole))
    elif ty.name in (TypeName.LIST, TypeName.MAP):
        length = builtin("len", INT, node.span, whole)
    hint = ty.args[0] if ty.name == TypeName.MAP else None
    return cx.infer(node, env.inside_index(length), hint)


def infer_length(node: tree.Length, env: Env) -> core.Expr:
    if env.length is None:
        raise CompileError("`#` stands for a length only inside the brackets of an index", node.span)
    return env.length


def index_into(cx: Context, whole: core.Expr, index: core.Expr, span: SourceRange) -> core.Expr:
    ty = cx.type_of(whole)
    if method := user_method(cx, ty, ["index"], span):
        return call_with(cx, method, span, whole, index)
    match ty.name:
        case TypeName.LIST:
            return builtin("__index", ty.args[0], span, whole, cx.expect(index, INT))
        case TypeName.STR:
            return builtin("__index", STR, span, whole, cx.expect(index, INT))
        case TypeName.MAP:
            key, value = ty.args
            return builtin("__index", Type(TypeName.OPTION, (value,)), span, whole, cx.expect(index, key))
    raise CompileError(f"`{spell(ty)}` cannot be indexed", span)


def element_of(iterable: Type, span: SourceRange) -> Ty:
    match iterable.name:
        case TypeName.LIST | TypeName.SET | TypeName.ITERATOR | TypeName.OPTION:
            return iterable.args[0]
        case TypeName.MAP:
            return tuple_of(*iterable.args)
        case TypeName.STR:
            return CHAR
        case TypeName.RANGE:
            return INT
        case TypeName.NEVER:
            return Unsolved()
    raise CompileError(f"`{spell(iterable)}` cannot be iterated", span)
