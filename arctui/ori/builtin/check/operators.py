"""Operators and conversions."""

from typing import assert_never

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import builtin
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.overloads import EQUALITY_METHODS, call_with, require_plain, user_method
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.text import to_str
from arctui.ori.builtin.check.types import (
    BOOL,
    CHAR,
    NUMBERS,
    ORDERING,
    PRIMITIVES,
    WRAPPERS,
    Ty,
    Type,
    TypeName,
    arguments_of,
    is_known,
    is_never,
    name_of,
    spell,
    unify,
)
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.operators import Arithmetic, BinaryOperator, Prefix, Relation, ShortCircuit
from arctui.ori.dialect.builtin_row import StructuralUse

_INTEGERS = (TypeName.INT,)
_CONVERTIBLE_TO = {
    TypeName.INT: (TypeName.FLOAT, TypeName.BOOL, TypeName.STR, TypeName.CHAR),
    TypeName.FLOAT: (TypeName.INT, TypeName.STR),
}
_OVERLOADS = {
    Arithmetic.ADD: ("add",),
    Arithmetic.SUBTRACT: ("sub", "subtract"),
    Arithmetic.MULTIPLY: ("mul", "multiply"),
    Arithmetic.DIVIDE: ("div", "divide"),
    Arithmetic.REMAINDER: ("rem", "remainder"),
    Arithmetic.FLOOR_DIVIDE: ("floor_div", "floor_divide"),
    Arithmetic.BIT_AND: ("bit_and",),
    Arithmetic.BIT_OR: ("bit_or",),
    Arithmetic.BIT_XOR: ("bit_xor",),
    Arithmetic.SHIFT_LEFT: ("shl", "shift_left"),
    Arithmetic.SHIFT_RIGHT: ("shr", "shift_right"),
}
"""The methods through which a declared type can have an operator."""
_UNARY_OVERLOADS = {
    Prefix.COMPLEMENT: ("bit_not",),
    Prefix.NEGATE: ("neg", "negate"),
    Prefix.NOT: ("not",),
}
OPERATOR_METHODS = {names[0]: operator for operator, names in _OVERLOADS.items()}
"""Numbers have each operator as a method too."""
_ORDERING_TESTS = {
    Relation.LESS: "is_less",
    Relation.LESS_OR_EQUAL: "is_less_or_equal",
    Relation.GREATER: "is_greater",
    Relation.GREATER_OR_EQUAL: "is_greater_or_equal",
}


def _operand_types(operator: Arithmetic | Prefix) -> tuple[str, ...]:
    """The built-in types that it applies to. An operand that nothing else constrains has the first."""
    match operator:
        case Arithmetic.ADD:
            return *NUMBERS, TypeName.STR, TypeName.LIST
        case Arithmetic.SUBTRACT | Arithmetic.MULTIPLY | Arithmetic.DIVIDE | Arithmetic.REMAINDER | Arithmetic.POWER:
            return NUMBERS
        case Arithmetic.FLOOR_DIVIDE | Arithmetic.SHIFT_LEFT | Arithmetic.SHIFT_RIGHT:
            return _INTEGERS
        case Arithmetic.BIT_AND | Arithmetic.BIT_OR | Arithmetic.BIT_XOR | Prefix.COMPLEMENT:
            return _INTEGERS
        case Prefix.NEGATE:
            return NUMBERS
        case Prefix.NOT:
            return (TypeName.BOOL,)
        case _:
            assert_never(operator)


def _require_operand(cx: Context, operand: core.Expr, operator: Arithmetic | Prefix, span: SourceRange) -> None:
    allowed = _operand_types(operator)

    def check() -> None:
        if not is_known(operand.ty):
            unify(operand.ty, Type(allowed[0]))
        if name_of(operand.ty) not in allowed and not is_never(operand.ty):
            raise CompileError(f"`{operator.value}` does not apply to `{spell(operand.ty)}`", span)

    if is_known(operand.ty):
        check()
    else:
        # Before the other checks, which would settle the operand as void.
        cx.last_checks.insert(0, check)


def infer_unary(cx: Context, node: tree.Unary, env: Env, hint: Ty | None) -> core.Expr:
    operand = cx.infer(node.operand, env, hint)
    if method := user_method(cx, operand.ty, _UNARY_OVERLOADS.get(node.operator, ()), node.span):
        return call_with(cx, method, node.span, operand)
    _require_operand(cx, operand, node.operator, node.span)
    return core.Unary(operand.ty, node.span, node.operator, operand)


def infer_binary(cx: Context, node: tree.Binary, env: Env, hint: Ty | None) -> core.Expr:
    left = cx.infer(node.left, env, hint if node.operator is Arithmetic.ADD else None)
    cx.wake()
    wanted = _fallback_hint(left.ty) if node.operator is ShortCircuit.COALESCE else left.ty
    return combine(cx, node.operator, left, cx.infer(node.right, env, wanted), node.span)


def _fallback_hint(wrapper: Ty) -> Ty | None:
    """The payload, unless that is wrapped the same way: the fallback may then be either, and must say which itself."""
    args = arguments_of(wrapper)
    if not args or name_of(args[0]) == name_of(wrapper):
        return None
    return args[0]


def combine(cx: Context, operator: BinaryOperator, left: core.Expr, right: core.Expr, span: SourceRange) -> core.Expr:
    # With a left side that never finishes, there is no type by which to choose the operation.
    if is_never(left.ty) and operator not in (ShortCircuit.AND, ShortCircuit.OR):
        return left
    match operator:
        case Arithmetic():
            return _calculate(cx, operator, left, right, span)
        case Relation():
            return _compare(cx, operator, left, right, span)
        case ShortCircuit.AND:
            return core.And(BOOL, span, cx.expect(left, BOOL), cx.expect(right, BOOL))
        case ShortCircuit.OR:
            return core.Or(BOOL, span, cx.expect(left, BOOL), cx.expect(right, BOOL))
        case ShortCircuit.COALESCE:
            return _coalesce(cx, left, right, span)
        case _:
            assert_never(operator)


def _calculate(cx: Context, operator: Arithmetic, left: core.Expr, right: core.Expr, span: SourceRange) -> core.Expr:
    if method := user_method(cx, left.ty, _OVERLOADS.get(operator, ()), span):
        return call_with(cx, method, span, left, right)
    cx.expect(right, left.ty)
    _require_operand(cx, left, operator, span)
    return core.Binary(left.ty, span, operator, left, right)


def _compare(cx: Context, operator: Relation, left: core.Expr, right: core.Expr, span: SourceRange) -> core.Expr:
    cx.expect(right, left.ty)
    if operator.is_ordering:
        use = StructuralUse.ORDERED
        if method := user_method(cx, left.ty, ["compare"], span):
            ordering = cx.expect(call_with(cx, method, span, left, right), ORDERING)
            return builtin(_ORDERING_TESTS[operator], BOOL, span, ordering)
    else:
        use = StructuralUse.COMPARED
        if method := user_method(cx, left.ty, EQUALITY_METHODS, span):
            equal = cx.expect(call_with(cx, method, span, left, right), BOOL)
            return equal if operator is Relation.EQUAL else core.Unary(BOOL, span, Prefix.NOT, equal)
    if name_of(left.ty) not in PRIMITIVES:
        require_plain(cx, left.ty, use, span)
    return core.Binary(BOOL, span, operator, left, right)


def _coalesce(cx: Context, left: core.Expr, right: core.Expr, span: SourceRange) -> core.Expr:
    wrapper = cx.type_of(left)
    if wrapper.name not in WRAPPERS:
        raise CompileError(f"`??` needs an Option or a Result on its left, not `{spell(wrapper)}`", span)

    def nesting(ty: Ty) -> int:
        if name_of(ty) != wrapper.name:
            return 0
        return 1 + nesting(arguments_of(ty)[0])

    # With a fallback that is wrapped just as deeply, the result stays wrapped.
    stays_wrapped = nesting(right.ty) >= nesting(wrapper)
    ty = wrapper if stays_wrapped else wrapper.args[0]
    return core.Coalesce(ty, span, left, cx.expect(right, ty), stays_wrapped)


def convert(cx: Context, value: core.Expr, target: str, span: SourceRange) -> core.Expr:
    """`target` is the name of a type."""
    source = cx.type_of(value).name
    if source in (target, TypeName.NEVER):
        return value
    if target == TypeName.STR:
        return to_str(cx, value)
    if source == TypeName.INT and target == TypeName.CHAR:
        return builtin("__cast", CHAR, span, value)
    if source not in _CONVERTIBLE_TO.get(target, ()):
        raise CompileError(f"`{spell(value.ty)}` cannot be converted to `{target}`", span)
    return builtin(target, Type(target), span, value)


def infer_cast(cx: Context, node: tree.Cast, env: Env) -> core.Expr:
    value = cx.infer(node.value, env)
    return convert(cx, value, name_of(cx.resolve(node.type)), node.span)
