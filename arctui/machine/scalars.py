"""Methods of numbers, booleans and characters that only upstream's IR calls, and those whose type decides the value."""

import math
import sys
from collections.abc import Callable
from functools import partial

from arctui.ir.receivers import Receiver
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Operator, UnaryOperator
from arctui.machine import arithmetic
from arctui.machine.activation import Activation, Pending
from arctui.machine.comparing import ordering_tag
from arctui.machine.errors import unsupported
from arctui.machine.methods import ROUNDINGS
from arctui.machine.objects import Value, ValueRecord
from arctui.machine.plain import EQUAL_TAG, GREATER_TAG, LESS_TAG, NONE, Char, Plain, PlainRecord, measured_class
from arctui.machine.registry import Implementations

SCALARS: Implementations[Plain] = Implementations()
SCALARS_ON_HEAP: Implementations[Value | Pending] = Implementations()

_ALWAYS_WHOLE = 2.0**52
"""A float of this size has no fraction."""
_DEFAULTS: dict[TypeKind, Plain] = {
    TypeKind.UNIT: None,
    TypeKind.INT: 0,
    TypeKind.FLOAT: 0.0,
    TypeKind.BOOL: False,
    TypeKind.STRING: "",
    TypeKind.OPTION: NONE,
}

# Operators called by name

_ARITHMETIC = {
    "add": Operator.ADD,
    "sub": Operator.SUBTRACT,
    "mul": Operator.MULTIPLY,
    "div": Operator.DIVIDE,
    "rem": Operator.REMAINDER,
}
_BITWISE = {
    "bit_and": Operator.BIT_AND,
    "bit_or": Operator.BIT_OR,
    "bit_xor": Operator.BIT_XOR,
    "shl": Operator.SHIFT_LEFT,
    "shr": Operator.SHIFT_RIGHT,
}
_OPERATORS_ON_WHOLE_NUMBERS = {
    Receiver.INT: _ARITHMETIC | _BITWISE | {"floor_div": Operator.FLOOR_DIVIDE},
    Receiver.BYTE: _ARITHMETIC | _BITWISE,
    Receiver.DURATION: _ARITHMETIC,
    Receiver.SIZE: _ARITHMETIC,
}


def _on_whole_numbers(operator: Operator, call: Activation, left: int, right: int) -> int:
    return arithmetic.on_whole_numbers(operator, call.ty)(left, right)


def _on_floats(operator: Operator, left: float, right: float) -> float:
    return arithmetic.ON_FLOATS[operator](left, right)


def _on_one_operand(operator: UnaryOperator, operand: int | float) -> float:
    calculate = arithmetic.on_one_operand(operator)
    assert calculate
    return calculate(operand)


for _receiver, _operators in _OPERATORS_ON_WHOLE_NUMBERS.items():
    for _name, _operator in _operators.items():
        SCALARS_ON_HEAP.add(_receiver, _name, partial(_on_whole_numbers, _operator))
for _name, _operator in _ARITHMETIC.items():
    SCALARS.add(Receiver.FLOAT, _name, partial(_on_floats, _operator))
SCALARS.of((Receiver.INT, Receiver.FLOAT, Receiver.DURATION), "neg")(partial(_on_one_operand, UnaryOperator.NEGATE))
SCALARS.of((Receiver.INT, Receiver.BYTE), "bit_not")(partial(_on_one_operand, UnaryOperator.COMPLEMENT))
SCALARS.add(Receiver.BOOL, "not", partial(_on_one_operand, UnaryOperator.NOT))

# Floats


def _never_failing(function: Callable[[float], float], number: float) -> float:
    """Python raises where IEEE arithmetic gives NaN or infinity."""
    try:
        return function(number)
    except ValueError:
        return math.nan
    except OverflowError:
        return math.inf


def _logarithm(function: Callable[[float], float], number: float) -> float:
    return -math.inf if number == 0 else _never_failing(function, number)


def _rounded(to_whole: Callable[[float], int], call: Activation, number: float) -> float:
    """Some versions give an int, and others a float."""
    if call.ty.kind is not TypeKind.FLOAT:
        return to_whole(number)
    return math.copysign(to_whole(number), number) if abs(number) < _ALWAYS_WHOLE else number


for _function in (math.sin, math.cos, math.tan, math.asin, math.acos, math.atan, math.cbrt, math.exp):
    SCALARS.add(Receiver.FLOAT, _function.__name__, partial(_never_failing, _function))
SCALARS.add(Receiver.FLOAT, "ln", partial(_logarithm, math.log))
SCALARS.add(Receiver.FLOAT, "log2", partial(_logarithm, math.log2))
SCALARS.add(Receiver.FLOAT, "log10", partial(_logarithm, math.log10))
for _name, _to_whole in ROUNDINGS.items():
    SCALARS_ON_HEAP.add(Receiver.FLOAT, _name, partial(_rounded, _to_whole))


@SCALARS.of(Receiver.FLOAT, "atan2")
def _atan2(rise: float, run: float) -> float:
    return math.atan2(rise, run)


@SCALARS.of(Receiver.FLOAT, "is_finite")
def _is_finite(number: float) -> bool:
    return math.isfinite(number)


@SCALARS.of(Receiver.FLOAT, "is_infinite")
def _is_infinite(number: float) -> bool:
    return math.isinf(number)


@SCALARS.of(Receiver.FLOAT, "is_normal")
def _is_normal(number: float) -> bool:
    return sys.float_info.min <= abs(number) < math.inf


# Characters and orderings


@SCALARS.of(Receiver.CHAR, "is_ascii")
def _is_ascii(char: Char) -> bool:
    return char.isascii()


@SCALARS.of(Receiver.ORDERING, "to_int")
def _ordering_to_int(order: PlainRecord) -> int:
    return order.tag


@SCALARS_ON_HEAP.of(Receiver.ORDERING, "then_with")
def _then_with(call: Activation, order: ValueRecord, tie_breaker: Value) -> Pending:
    if order.tag != EQUAL_TAG:
        return call.take(0)
    return (yield tie_breaker, ())


# The prelude


def _first_unless(tag: int, call: Activation, first: Value, second: Value) -> Value:
    order = ordering_tag(call.heap.plain(first), call.heap.plain(second))
    return call.take(1) if order == tag else call.take(0)


SCALARS_ON_HEAP.add(Receiver.STANDARD, "min", partial(_first_unless, GREATER_TAG))
SCALARS_ON_HEAP.add(Receiver.STANDARD, "max", partial(_first_unless, LESS_TAG))


@SCALARS_ON_HEAP.of(Receiver.ABSENT, "default", "zero")
def _default(call: Activation) -> Value:
    if measured := measured_class(call.ty):
        return measured(0)
    if call.ty.kind not in _DEFAULTS:
        raise unsupported(f"the IR does not say what the default `{call.ty}` is")
    return call.heap.adopt(_DEFAULTS[call.ty.kind])
