"""What each operator and each builtin does to plain values."""

from collections.abc import Callable
from functools import partial
from typing import assert_never

from arctui.ir.vocabulary import Operator
from arctui.machine.arithmetic import COMPARISONS, ON_FLOATS, on_integers
from arctui.machine.methods import METHODS, join_texts
from arctui.machine.plain import Plain
from arctui.machine.registry import Implementations
from arctui.ori.builtin.evaluator.iterables import METERED
from arctui.ori.builtin.evaluator.library import LIBRARY, join_lists
from arctui.ori.builtin.evaluator.limits import Allowance
from arctui.ori.builtin.syntax.operators import Arithmetic, Relation
from arctui.ori.dialect.builtin_row import Builtin

UNMETERED = Implementations(METHODS, LIBRARY)


def builtin_operation(row: Builtin, allowance: Allowance) -> Callable[..., Plain]:
    if row.key in UNMETERED.by_key:
        return UNMETERED.by_key[row.key]
    return partial(METERED.by_key[row.key], allowance)


def binary_operation(operator: Arithmetic | Relation) -> Callable[[Plain, Plain], Plain]:
    match operator:
        case Arithmetic():
            return _arithmetic(operator.value)
        case Relation():
            return COMPARISONS[operator.value]
        case _:
            assert_never(operator)


def _arithmetic(operator: Operator) -> Callable[[Plain, Plain], Plain]:
    integer_operation = on_integers(operator)

    def calculate(left: Plain, right: Plain) -> Plain:
        if isinstance(left, int) and isinstance(right, int):
            return integer_operation(left, right)
        if isinstance(left, float) and isinstance(right, float):
            return ON_FLOATS[operator](left, right)
        if isinstance(left, str) and isinstance(right, str):
            return join_texts(left, right)
        assert isinstance(left, tuple) and isinstance(right, tuple)
        return join_lists(left, right)

    return calculate
