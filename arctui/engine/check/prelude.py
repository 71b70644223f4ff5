"""The functions that every program has. A user's own function of the same name comes first."""

from arctui.engine.check.calls import arrange, call_function, call_method
from arctui.engine.check.context import Context, Env, builtin, constant, sequence
from arctui.engine.check.core import Expr
from arctui.engine.check.operators import combine, concatenate, convert, to_text
from arctui.engine.check.types import BOOL, NEVER, STR, VOID, Ty, Type, Unknown, name_of
from arctui.engine.errors import CompileError, refuse
from arctui.engine.syntax.tree import Node
from arctui.ir.model import Span

_AS_METHODS = ("len", "is_empty", "is_some", "is_none", "is_ok", "is_err", "min", "max", "compare")
_GIVING_UP = {"panic": "explicit panic", "todo": "not yet implemented", "unreachable": "reached unreachable code"}
_SHAPE_ASSERTIONS = {"assert_some": "is_some", "assert_none": "is_none", "assert_ok": "is_ok", "assert_err": "is_err"}
_REFUSED = (
    "byte",
    "parallel",
    "spawn",
    "timeout",
    "cache",
    "nursery",
    "channel",
    "embed",
    "dbg",
    "hash_combine",
)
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

    if name in _REFUSED or name.startswith("assert_panics"):
        raise refuse(f"`{name}`", span)
    if name in _AS_METHODS and args:
        return as_method(name)
    if name in _SHAPE_ASSERTIONS and args:
        return _assertion(as_method(_SHAPE_ASSERTIONS[name]), [], span)
    if name in _GIVING_UP:
        pieces = [constant(_GIVING_UP[name] + ": " * bool(args), span)] * (name != "panic" or not args)
        return builtin("ori_panic", NEVER, span, concatenate([*pieces, only(STR)] if args else pieces, span))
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
            return Expr(
                "catch",
                Type("Result", (Unknown() if name_of(value.ty) == "Never" else value.ty, STR)),
                span,
                None,
                [value],
            )
        case "assert":
            return _assertion(only(BOOL), [], span)
        case "assert_eq" | "assert_ne":
            statements, values = arguments(actual=(ty := Unknown()), expected=ty)
            left, right = (cx.temporary(value, env, statements) for value in values)
            texts = (
                [
                    to_text(cx, left, "to_str"),
                    constant(" != " if name == "assert_eq" else " == ", span),
                    to_text(cx, right, "to_str"),
                ]
                if name_of(ty) in _PRINTABLE
                else []
            )
            return sequence(
                statements,
                _assertion(combine(cx, "==" if name == "assert_eq" else "!=", left, right, span), texts, span),
            )
        case "recurse":
            return _recurse(cx, node, env, hint)
        case "self":
            return call_function(cx, cx.callee, node, env, hint)
    return None


def _assertion(condition: Expr, details: list[Expr], span: Span) -> Expr:
    message = concatenate([constant("assertion failed" + ": " * bool(details), span), *details], span)
    return Expr("if", VOID, span, None, [condition, constant(None, span), builtin("ori_panic", NEVER, span, message)])


def _recurse(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    given = {arg.value: arg.kids[0] for arg in node.kids[1:]}
    if extra := given.keys() - {"condition", "base", "step"}:
        raise refuse(f"`recurse` with `{extra.pop()}:`", node.span)
    if missing := {"condition", "base", "step"} - given.keys():
        raise CompileError(f"`recurse` needs `{min(missing)}:`", node.span)
    return cx.infer(Node("if", node.span, None, [given["condition"], given["base"], given["step"]]), env, hint)
