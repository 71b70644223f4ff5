"""Ori's operators on plain values. Integers are 64-bit and panic instead of wrapping."""

import math
import operator as python
from collections.abc import Callable
from functools import partial
from typing import assert_never

from arctui.ir.types import VarType
from arctui.ir.vocabulary import Operator, UnaryOperator
from arctui.machine.comparing import equal, ordering_tag
from arctui.machine.errors import Panic, wrong_operand
from arctui.machine.plain import EQUAL_TAG, MAX_INT, MIN_INT, Byte, Measured, Plain, Size, measured_class

_NUMBERS = (int, float)


def checked(number: int) -> int:
    if MIN_INT <= number <= MAX_INT:
        return number
    raise Panic("integer overflow")


def add(left: int, right: int) -> int:
    return checked(left + right)


def subtract(left: int, right: int) -> int:
    return checked(left - right)


def multiply(left: int, right: int) -> int:
    return checked(left * right)


def negate(number: int) -> int:
    return checked(-number)


def _divisor(left: int, right: int) -> int:
    if right == 0:
        raise Panic("division by zero")
    if right == -1:
        checked(-left)
    return right


def divide(left: int, right: int) -> int:
    quotient = abs(left) // abs(_divisor(left, right))
    return quotient if (left < 0) == (right < 0) else -quotient


def floor_divide(left: int, right: int) -> int:
    return left // _divisor(left, right)


def remainder(left: int, right: int) -> int:
    if right == 0:
        raise Panic("modulo by zero")
    return left - right * divide(left, right)


def _shift_count(count: int, bits: int = 64) -> int:
    if not 0 <= count < bits:
        raise Panic("shift count out of range")
    return count


def shift_left(left: int, right: int) -> int:
    return checked(left << _shift_count(right))


def shift_right(left: int, right: int) -> int:
    return left >> _shift_count(right)


def power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise Panic("negative exponent")
    return checked(base ** (exponent if abs(base) < 2 else min(exponent, 64)))


def _divide_floats(left: float, right: float) -> float:
    if right:
        return left / right
    if left == 0 or math.isnan(left):
        return math.nan
    return math.copysign(math.inf, left) * math.copysign(1, right)


def _remainder_of_floats(left: float, right: float) -> float:
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


def power_of_float(base: float, exponent: float) -> float:
    infinity = math.copysign(math.inf, base if exponent % 2 == 1 else 1)
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return infinity
    except ValueError:
        return math.nan if base else infinity


def on_integers(operator: Operator) -> Callable[[int, int], int]:  # noqa: C901
    """Booleans are integers too."""
    match operator:
        case Operator.ADD:
            return add
        case Operator.SUBTRACT:
            return subtract
        case Operator.LESS:
            return python.lt
        case Operator.GREATER:
            return python.gt
        case Operator.EQUAL:
            return python.eq
        case Operator.NOT_EQUAL:
            return python.ne
        case Operator.LESS_OR_EQUAL:
            return python.le
        case Operator.GREATER_OR_EQUAL:
            return python.ge
        case Operator.MULTIPLY:
            return multiply
        case Operator.DIVIDE:
            return divide
        case Operator.FLOOR_DIVIDE:
            return floor_divide
        case Operator.REMAINDER:
            return remainder
        case Operator.POWER:
            return power
        case Operator.SHIFT_LEFT:
            return shift_left
        case Operator.SHIFT_RIGHT:
            return shift_right
        case Operator.BIT_AND | Operator.AND:
            return python.and_
        case Operator.BIT_OR | Operator.OR:
            return python.or_
        case Operator.BIT_XOR:
            return python.xor
        case _:
            assert_never(operator)


def _on_measured(result: type[Measured], operator: Operator, left: int, right: int) -> Measured:
    calculate = on_integers(operator)
    if result is Byte and operator in (Operator.SHIFT_LEFT, Operator.SHIFT_RIGHT):
        return Byte(calculate(int(left), _shift_count(right, bits=8)) & Byte.most)
    if result is Size and min(left, right) < 0:
        raise Panic("a size cannot be scaled by a negative number")
    return result.checked(calculate(int(left), int(right)))


def on_whole_numbers(operator: Operator, result: VarType) -> Callable[[int, int], int]:
    """On integers, bytes, durations or sizes. The type of the result says which."""
    measured = measured_class(result)
    return partial(_on_measured, measured, operator) if measured else on_integers(operator)


ON_FLOATS: dict[Operator, Callable[[float, float], float]] = {
    Operator.ADD: python.add,
    Operator.SUBTRACT: python.sub,
    Operator.MULTIPLY: python.mul,
    Operator.DIVIDE: _divide_floats,
    Operator.REMAINDER: _remainder_of_floats,
    Operator.POWER: power_of_float,
}


def _differ(left: Plain, right: Plain) -> bool:
    return not equal(left, right)


def _ordered(holds: Callable[[float, float], bool]) -> Callable[[Plain, Plain], bool]:
    def compare(left: Plain, right: Plain) -> bool:
        # Bare floats follow IEEE rules, under which NaN is unordered.
        if isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS):
            return holds(left, right)
        return holds(ordering_tag(left, right), EQUAL_TAG)

    return compare


COMPARISONS: dict[Operator, Callable[[Plain, Plain], bool]] = {
    Operator.EQUAL: equal,
    Operator.NOT_EQUAL: _differ,
    Operator.LESS: _ordered(python.lt),
    Operator.LESS_OR_EQUAL: _ordered(python.le),
    Operator.GREATER: _ordered(python.gt),
    Operator.GREATER_OR_EQUAL: _ordered(python.ge),
}


def _negate_number(number: object) -> float:
    if isinstance(number, Measured):
        return number.checked(-number)
    if isinstance(number, int):
        return negate(number)
    if isinstance(number, float):
        return -number
    raise wrong_operand()


def _complement(number: object) -> int:
    if not isinstance(number, int):
        raise wrong_operand()
    return Byte(number ^ Byte.most) if isinstance(number, Byte) else ~number


def on_one_operand(operator: UnaryOperator) -> Callable[[object], float] | None:
    """None for an operator that is no calculation."""
    match operator:
        case UnaryOperator.NEGATE:
            return _negate_number
        case UnaryOperator.NOT:
            return python.not_
        case UnaryOperator.COMPLEMENT:
            return _complement
        case UnaryOperator.TRY:
            return None
        case _:
            assert_never(operator)
