"""Ori's operators on numbers. Integers are 64-bit and panic instead of wrapping."""

import math
import operator
from collections.abc import Callable

from arctui.machine.plain import Panic, Value, equal

MIN_INT, MAX_INT = -(2**63), 2**63 - 1


def checked(number: int) -> int:
    if MIN_INT <= number <= MAX_INT:
        return number
    raise Panic("integer overflow")


def _divisor(left: int, right: int) -> int:
    if right == 0:
        raise Panic("division by zero")
    if right == -1:
        checked(-left)
    return right


def _divide(left: int, right: int) -> int:
    quotient = abs(left) // abs(_divisor(left, right))
    return quotient if (left < 0) == (right < 0) else -quotient


def _remainder(left: int, right: int) -> int:
    if right == 0:
        raise Panic("modulo by zero")
    return left - right * _divide(left, right)


def _shift(count: int) -> int:
    if not 0 <= count < 64:
        raise Panic("shift count out of range")
    return count


def _power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise Panic("negative exponent")
    return checked(base ** (exponent if abs(base) < 2 else min(exponent, 64)))


def _divide_floats(left: float, right: float) -> float:
    if right:
        return left / right
    return math.copysign(math.inf, left) * math.copysign(1, right) if left and not math.isnan(left) else math.nan


def _power_of_float(base: float, exponent: float) -> float:
    odd = exponent % 2 == 1
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return math.copysign(math.inf, base if odd else 1)
    except ValueError:
        return math.nan if base else math.copysign(math.inf, base if odd else 1)


COMPARISONS: dict[str, Callable[[Value, Value], bool]] = {
    "==": equal,
    "!=": lambda left, right: not equal(left, right),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
INT_OPS: dict[str, Callable[[int, int], int]] = {
    "+": lambda left, right: checked(left + right),
    "-": lambda left, right: checked(left - right),
    "*": lambda left, right: checked(left * right),
    "/": _divide,
    "%": _remainder,
    "div": lambda left, right: left // _divisor(left, right),
    "**": _power,
    "<<": lambda left, right: checked(left << _shift(right)),
    ">>": lambda left, right: left >> _shift(right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "&&": operator.and_,
    "||": operator.or_,
}
FLOAT_OPS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide_floats,
    "%": lambda left, right: math.fmod(left, right) if right and math.isfinite(left) else math.nan,
    "**": _power_of_float,
}
UNARY_OPS: dict[str, Callable[[Value], Value]] = {
    "-": lambda number: -number if isinstance(number, float) else checked(-number),
    "!": operator.not_,
    "~": operator.invert,
}
CHECKED_CALLS = {"+": "__add", "-": "__sub", "*": "__mul", "/": "__div", "div": "__floor_div", "%": "__rem"}
CHECKED_CALLS |= {"**": "__pow", "<<": "__shl", ">>": "__shr"}
"""Operators that can panic, as the builtins that stand for them where an unwind edge is needed."""
