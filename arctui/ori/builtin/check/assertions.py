"""The assertions of `std.testing`.

One that is imported fails with the library's message. One that is not gets a shorter message, which takes less IR.
"""

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import builtin, constant, sequence, temporary, unit
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.operators import combine
from arctui.ori.builtin.check.prelude_call import PreludeCall, catching, panic_with
from arctui.ori.builtin.check.text import can_print, join_text, to_str
from arctui.ori.builtin.check.types import (
    BOOL,
    PRIMITIVES,
    STR,
    VOID,
    Ty,
    Unsolved,
    function_of,
    name_of,
    settle,
    spell,
)
from arctui.ori.builtin.syntax.operators import Relation

_SHAPES = {
    "assert_some": ("is_some", "expected Some, got None"),
    "assert_none": ("is_none", "expected None, got Some"),
    "assert_ok": ("is_ok", "expected Ok, got Err"),
    "assert_err": ("is_err", "expected Err, got Ok"),
}


def call_assertion(name: str, call: PreludeCall, *, imported: bool) -> core.Expr | None:
    """None if there is no such assertion."""
    span = call.span
    if name in _SHAPES and call.node.args:
        method, complaint = _SHAPES[name]
        return _assertion(call.as_method(method), [constant(complaint, span)] if imported else [], span)
    match name:
        case "assert":
            return _assertion(call.only_argument(BOOL), [], span)
        case "assert_eq":
            return _assert_comparison(call, Relation.EQUAL, imported=imported)
        case "assert_ne":
            return _assert_comparison(call, Relation.NOT_EQUAL, imported=imported)
        case "assert_panics":
            return _assert_panics(call)
        case "assert_panics_with":
            return _assert_panics_with(call)
    return None


def _assert_comparison(call: PreludeCall, wanted: Relation, *, imported: bool) -> core.Expr:
    cx = call.cx
    span = call.span
    ty = Unsolved()
    statements, values = call.arguments(actual=ty, expected=ty)
    actual = temporary(values[0], call.env.depth, statements)
    expected = temporary(values[1], call.env.depth, statements)
    details: list[core.Expr] = []
    if imported and wanted is Relation.EQUAL:
        details = [_shown(cx, actual), constant(" != ", span), _shown(cx, expected)]
    elif imported:
        details = [constant("values are equal: ", span), _shown(cx, actual)]
    elif name_of(actual.ty) in PRIMITIVES:
        found = Relation.NOT_EQUAL if wanted is Relation.EQUAL else Relation.EQUAL
        details = [to_str(cx, actual), constant(f" {found.value} ", span), to_str(cx, expected)]
    return sequence(statements, _assertion(combine(cx, wanted, actual, expected, span), details, span))


def _shown(cx: Context, value: core.Expr) -> core.Expr:
    """A value that can be compared and not printed is shown as its type, so that the assertion still compiles."""

    def build() -> core.Expr:
        ty = settle(value.ty)
        if can_print(cx, ty, value.span):
            return to_str(cx, value)
        return constant(f"<{spell(ty)}>", value.span)

    return cx.defer_to_end(STR, value.span, build)


def _assert_panics(call: PreludeCall) -> core.Expr:
    span = call.span
    result = Unsolved()
    outcome = _attempt(call.only_argument(function_of(result)), result, span)
    return _assertion(builtin("is_err", BOOL, span, outcome), [constant("expected panic but succeeded", span)], span)


def _assert_panics_with(call: PreludeCall) -> core.Expr:
    span = call.span
    depth = call.env.depth
    result = Unsolved()
    statements, values = call.arguments(f=function_of(result), msg=STR)
    function = temporary(values[0], depth, statements)
    wanted = temporary(values[1], depth, statements)
    outcome = temporary(_attempt(function, result, span), depth, statements)
    opening = [constant("expected panic with: ", span), wanted]
    panicked = builtin("is_err", BOOL, span, outcome)
    statements.append(_assertion(panicked, [*opening, constant(" but succeeded", span)], span))
    message = temporary(builtin("unwrap_err", STR, span, outcome), depth, statements)
    is_wanted = combine(call.cx, Relation.EQUAL, message, wanted, span)
    return sequence(statements, _assertion(is_wanted, [*opening, constant(" but got: ", span), message], span))


def _attempt(function: core.Expr, result: Ty, span: SourceRange) -> core.Expr:
    return catching(core.ClosureCall(result, span, function, []), span)


def _assertion(condition: core.Expr, details: list[core.Expr], span: SourceRange) -> core.Expr:
    heading = constant("assertion failed: " if details else "assertion failed", span)
    return core.If(VOID, span, condition, unit(span), panic_with(join_text([heading, *details], span), span))
