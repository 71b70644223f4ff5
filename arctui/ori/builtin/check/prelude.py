"""The functions that every program has. A user's own function of the same name comes first."""

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check.calls import arrange, call_function, call_method
from arctui.ori.builtin.check.context import Context, Env, builtin, constant, sequence
from arctui.ori.builtin.check.core import Expr
from arctui.ori.builtin.check.operators import combine, concatenate, convert, to_text
from arctui.ori.builtin.check.types import BOOL, INT, NEVER, STR, VOID, Ty, Type, Unknown, name_of
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.tree import Node

_AS_METHODS = ("len", "is_empty", "is_some", "is_none", "is_ok", "is_err", "min", "max", "compare")
_GIVING_UP = {"panic": "explicit panic", "todo": "not yet implemented", "unreachable": "reached unreachable code"}
_SHAPE_ASSERTIONS = {"assert_some": "is_some", "assert_none": "is_none", "assert_ok": "is_ok", "assert_err": "is_err"}
_REFUSED = ("parallel", "spawn", "timeout", "cache", "nursery", "thread_id", "byte", "embed", "dbg", "compile_error")
ONE_ARGUMENT = ("str", "int", "float", "print", "len", "is_empty", "is_some", "is_none", "is_ok", "is_err")
"""These can be passed as values."""
_PRINTABLE = ("int", "float", "bool", "str", "char")


def call_prelude(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr | None:
    name, args, span = node.kids[0].value, node.kids[1:], node.span

    def arguments(**params: Ty) -> tuple[list[Expr], list[Expr]]:
        return arrange(cx, params, args, env, span, lenient=True)

    def only(ty: Ty | None = None) -> Expr:
        return arguments(value=ty or Unknown())[1][0]

    def as_method(method: str) -> Expr:
        rest = [Node("arg", arg.span, None, arg.kids) for arg in args[1:]]
        # The call stands for the receiver: as a plain argument, the variable must not be changed.
        return call_method(cx, cx.infer(args[0].kids[0], env), Node("method", span, method, [node, *rest]), env, hint)

    if name in (*_REFUSED, "assert_panics_with") or name.startswith("channel"):
        raise refuse(f"`{name}`", span)
    if name in _AS_METHODS and args:
        return as_method(name)
    if name in _SHAPE_ASSERTIONS and args:
        return _assertion(as_method(_SHAPE_ASSERTIONS[name]), [], span)
    if name in _GIVING_UP:
        return builtin("ori_panic", NEVER, span, _last_words(name, only(STR) if args else None, span))
    match name:
        case "print":
            return builtin("ori_print", VOID, span, to_text(cx, only(), "to_str"))
        case "str" | "int" | "float":
            return convert(cx, only(), name, span)
        case "repeat":
            return builtin("repeat", Type("Iterator", ((value := only()).ty,)), span, value)
        case "drop_early":
            return builtin("drop_early", VOID, span, only())
        case "catch":
            value = cx.infer(args[0].kids[0], env) if len(args) == 1 else only()
            return _catch(value, span)
        case "hash_combine":
            statements, values = arguments(seed=INT, value=INT)
            return sequence(statements, builtin(name, INT, span, *values))
        case "assert":
            return _assertion(only(BOOL), [], span)
        case "assert_panics":
            result = Unknown()
            call = Expr("apply", result, span, None, [only(Type("fn", (result,)))])
            panicked = builtin("is_err", BOOL, span, _catch(call, span))
            return _assertion(panicked, [constant("expected panic but succeeded", span)], span)
        case "assert_eq" | "assert_ne":
            ty = Unknown()
            statements, values = arguments(actual=ty, expected=ty)
            left, right = (cx.temporary(value, env, statements) for value in values)
            return sequence(statements, _assert_comparison(cx, name == "assert_eq", left, right, span))
        case "recurse":
            return _recurse(cx, node, env, hint)
        case "self":
            return call_function(cx, cx.callee, node, env, hint)
    return None


def _last_words(name: str, reason: Expr | None, span: SourceRange) -> Expr:
    if not reason:
        return constant(_GIVING_UP[name], span)
    return reason if name == "panic" else concatenate([constant(f"{_GIVING_UP[name]}: ", span), reason], span)


def _catch(value: Expr, span: SourceRange) -> Expr:
    payload = Unknown() if name_of(value.ty) == "Never" else value.ty
    return Expr("catch", Type("Result", (payload, STR)), span, None, [value])


def _assert_comparison(cx: Context, equal: bool, left: Expr, right: Expr, span: SourceRange) -> Expr:
    wanted, found = ("==", " != ") if equal else ("!=", " == ")
    details = []
    if name_of(left.ty) in _PRINTABLE:
        details = [to_text(cx, left, "to_str"), constant(found, span), to_text(cx, right, "to_str")]
    return _assertion(combine(cx, wanted, left, right, span), details, span)


def _assertion(condition: Expr, details: list[Expr], span: SourceRange) -> Expr:
    message = concatenate([constant("assertion failed" + ": " * bool(details), span), *details], span)
    return Expr("if", VOID, span, None, [condition, constant(None, span), builtin("ori_panic", NEVER, span, message)])


def _recurse(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    given = {arg.value: arg.kids[0] for arg in node.kids[1:]}
    if extra := given.keys() - {"condition", "base", "step"}:
        raise refuse(f"`recurse` with `{min(map(str, extra))}:`", node.span)
    if missing := {"condition", "base", "step"} - given.keys():
        raise CompileError(f"`recurse` needs `{min(missing)}:`", node.span)
    return cx.infer(Node("if", node.span, None, [given["condition"], given["base"], given["step"]]), env, hint)
