"""The functions that every program has. A user's own function of the same name comes first."""

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import builtin, constant, sequence, temporary, unit
from arctui.ori.builtin.check.calls import arrange, call_function, without_labels
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.methods import call_method
from arctui.ori.builtin.check.operators import combine, convert
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.signatures import builtin_function, declaration_of
from arctui.ori.builtin.check.text import join_text, to_str
from arctui.ori.builtin.check.types import (
    BOOL,
    NEVER,
    PRIMITIVES,
    STR,
    VOID,
    Ty,
    Type,
    TypeName,
    Unsolved,
    function_of,
    is_never,
    name_of,
)
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.operators import Relation
from arctui.ori.dialect.builtin_row import Builtin

_AS_METHODS = ("len", "is_empty", "is_some", "is_none", "is_ok", "is_err", "min", "max", "compare")
_GIVING_UP = {"panic": "explicit panic", "todo": "not yet implemented", "unreachable": "reached unreachable code"}
_SHAPE_ASSERTIONS = {"assert_some": "is_some", "assert_none": "is_none", "assert_ok": "is_ok", "assert_err": "is_err"}
_REFUSED = (
    "parallel",
    "spawn",
    "timeout",
    "cache",
    "nursery",
    "thread_id",
    "byte",
    "embed",
    "dbg",
    "compile_error",
    "assert_panics_with",
)
_RECURSE_PARAMS = {"condition", "base", "step"}
ONE_ARGUMENT = ("str", "int", "float", "print", "len", "is_empty", "is_some", "is_none", "is_ok", "is_err")
"""These can be passed as values."""


def call_prelude(cx: Context, name: str, node: tree.Call, env: Env, hint: Ty | None) -> core.Expr | None:
    """None if the prelude has no such function."""
    if name in _REFUSED or name.startswith("channel"):
        raise refuse(f"`{name}`", node.span)
    call = _PreludeCall(cx, node, env, hint)
    if name in _AS_METHODS and node.args:
        return call.as_method(name)
    if name in _GIVING_UP:
        return _give_up(name, call)
    if name.startswith("assert"):
        return _call_assertion(name, call)
    if row := builtin_function(name):
        return _call_declared(row, call)
    return _call_other(name, call)


class _PreludeCall(Struct):
    cx: Context
    node: tree.Call
    env: Env
    hint: Ty | None

    @property
    def span(self) -> SourceRange:
        return self.node.span

    def arguments(self, **params: Ty) -> tuple[list[core.Expr], list[core.Expr]]:
        return arrange(self.cx, params, self.node.args, self.env, self.span, lenient=True)

    def only_argument(self, ty: Ty | None = None) -> core.Expr:
        _, values = self.arguments(value=Unsolved() if ty is None else ty)
        return values[0]

    def as_method(self, method: str) -> core.Expr:
        """`method(a, b)` as `a.method(b)`."""
        first, *others = self.node.args
        receiver = self.cx.infer(first.value, self.env)
        # The call stands for the receiver: as a plain argument, the variable must not be changed.
        node = tree.MethodCall(self.span, self.node, method, without_labels(others))
        return call_method(self.cx, receiver, node, self.env, self.hint)


def _call_declared(row: Builtin, call: _PreludeCall) -> core.Expr:
    decl = declaration_of(row)
    catalogue = call.cx.catalogue
    bindings: dict[str, Ty] = {"U": Unsolved()}
    statements, values = call.arguments(**catalogue.param_types(decl, bindings))
    return sequence(statements, builtin(row.name, catalogue.resolve(decl.result, bindings), call.span, *values))


def _call_other(name: str, call: _PreludeCall) -> core.Expr | None:
    cx = call.cx
    span = call.span
    match name:
        case "print":
            return builtin("ori_print", VOID, span, to_str(cx, call.only_argument()))
        case TypeName.STR | TypeName.INT | TypeName.FLOAT:
            return convert(cx, call.only_argument(), name, span)
        case "catch":
            args = call.node.args
            body = cx.infer(args[0].value, call.env) if len(args) == 1 else call.only_argument()
            return _catch(body, span)
        case "recurse":
            return _recurse(call)
        case "self":
            return call_function(cx, cx.callee, call.node, call.env, call.hint)
    return None


def _panic(message: core.Expr, span: SourceRange) -> core.Expr:
    return builtin("ori_panic", NEVER, span, message)


def _give_up(name: str, call: _PreludeCall) -> core.Expr:
    span = call.span
    if not call.node.args:
        return _panic(constant(_GIVING_UP[name], span), span)
    reason = call.only_argument(STR)
    if name == "panic":
        return _panic(reason, span)
    return _panic(join_text([constant(f"{_GIVING_UP[name]}: ", span), reason], span), span)


def _catch(body: core.Expr, span: SourceRange) -> core.Expr:
    payload = Unsolved() if is_never(body.ty) else body.ty
    return core.Catch(Type(TypeName.RESULT, (payload, STR)), span, body)


def _recurse(call: _PreludeCall) -> core.Expr:
    given = {str(arg.label): arg.value for arg in call.node.args}
    if extra := given.keys() - _RECURSE_PARAMS:
        raise refuse(f"`recurse` with `{min(extra)}:`", call.span)
    if missing := _RECURSE_PARAMS - given.keys():
        raise CompileError(f"`recurse` needs `{min(missing)}:`", call.span)
    choice = tree.If(call.span, given["condition"], given["base"], given["step"])
    return call.cx.infer(choice, call.env, call.hint)


def _call_assertion(name: str, call: _PreludeCall) -> core.Expr | None:
    if name in _SHAPE_ASSERTIONS and call.node.args:
        return _assertion(call.as_method(_SHAPE_ASSERTIONS[name]), [], call.span)
    match name:
        case "assert":
            return _assertion(call.only_argument(BOOL), [], call.span)
        case "assert_eq":
            return _assert_comparison(call, wanted=Relation.EQUAL, otherwise=Relation.NOT_EQUAL)
        case "assert_ne":
            return _assert_comparison(call, wanted=Relation.NOT_EQUAL, otherwise=Relation.EQUAL)
        case "assert_panics":
            return _assert_panics(call)
    return None


def _assert_comparison(call: _PreludeCall, *, wanted: Relation, otherwise: Relation) -> core.Expr:
    cx = call.cx
    span = call.span
    ty = Unsolved()
    statements, values = call.arguments(actual=ty, expected=ty)
    actual = temporary(values[0], call.env.depth, statements)
    expected = temporary(values[1], call.env.depth, statements)
    details = []
    if name_of(actual.ty) in PRIMITIVES:
        details = [to_str(cx, actual), constant(f" {otherwise.value} ", span), to_str(cx, expected)]
    return sequence(statements, _assertion(combine(cx, wanted, actual, expected, span), details, span))


def _assert_panics(call: _PreludeCall) -> core.Expr:
    span = call.span
    result = Unsolved()
    attempt = core.ClosureCall(result, span, call.only_argument(function_of(result)), [])
    panicked = builtin("is_err", BOOL, span, _catch(attempt, span))
    return _assertion(panicked, [constant("expected panic but succeeded", span)], span)


def _assertion(condition: core.Expr, details: list[core.Expr], span: SourceRange) -> core.Expr:
    heading = constant("assertion failed: " if details else "assertion failed", span)
    return core.If(VOID, span, condition, unit(span), _panic(join_text([heading, *details], span), span))
