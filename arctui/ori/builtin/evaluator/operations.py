"""What each operator does to plain values."""

from collections.abc import Callable
from typing import assert_never

from arctui.machine.arithmetic import COMPARISONS, FLOAT_OPS, INT_OPS
from arctui.machine.plain import Value, order_key
from arctui.ori.builtin.evaluator.library import join_lists
from arctui.ori.builtin.syntax.operators import Arithmetic, Comparison

Operation = Callable[[Value, Value], Value]


def binary_operation(operator: Arithmetic | Comparison) -> Operation:
    match operator:
        case Arithmetic():
            return _arithmetic(operator.value)
        case Comparison():
            return _comparison(operator)
        case _:
            assert_never(operator)


def _arithmetic(symbol: str) -> Operation:
    def calculate(left: Value, right: Value) -> Value:
        if isinstance(left, int):
            return INT_OPS[symbol](left, right)
        if isinstance(left, float):
            return FLOAT_OPS[symbol](left, right)
        return join_lists(left, right)

    return calculate


def _comparison(operator: Comparison) -> Operation:
    compare = COMPARISONS[operator.value]
    if operator.is_ordering:
        return lambda left, right: compare(order_key(left), order_key(right))
    return compare
