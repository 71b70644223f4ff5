"""Each pattern as a closure that tests a value and binds the pattern's locals."""

from collections.abc import Callable, Sequence
from typing import assert_never

from arctui.ir.vocabulary import Operator
from arctui.machine.arithmetic import COMPARISONS
from arctui.machine.plain import Plain
from arctui.ori.builtin.check import core
from arctui.ori.builtin.evaluator.values import as_record

Locals = dict[core.Local, Plain]
Matcher = Callable[[Plain, Locals], bool]


def matcher(pattern: core.Pattern) -> Matcher:
    match pattern:
        case core.BindPattern():
            return _bind(pattern)
        case core.Wildcard():
            return _anything
        case core.RecordPattern():
            return _record(pattern)
        case core.ConstantPattern():
            return lambda value, _: value == pattern.value
        case core.RangePattern():
            return _range(pattern)
        case core.ListPattern():
            return _list(pattern)
        case core.OrPattern():
            return _either(pattern)
        case _:
            assert_never(pattern)


def _anything(_value: Plain, _variables: Locals) -> bool:
    return True


def _all_match(matchers: Sequence[Matcher], values: Sequence[Plain], variables: Locals) -> bool:
    return all(matches(value, variables) for matches, value in zip(matchers, values, strict=True))


def _bind(pattern: core.BindPattern) -> Matcher:
    local = pattern.local
    inner = matcher(pattern.inner)

    def matches(value: Plain, variables: Locals) -> bool:
        variables[local] = value
        return inner(value, variables)

    return matches


def _record(pattern: core.RecordPattern) -> Matcher:
    fields = [matcher(field) for field in pattern.fields]

    def matches(value: Plain, variables: Locals) -> bool:
        record = as_record(value)
        return record.tag == pattern.tag and _all_match(fields, record.fields, variables)

    return matches


def _range(pattern: core.RangePattern) -> Matcher:
    at_most = COMPARISONS[Operator.LESS_OR_EQUAL]
    within = at_most if pattern.inclusive else COMPARISONS[Operator.LESS]
    return lambda value, _: at_most(pattern.low, value) and within(value, pattern.high)


def _list(pattern: core.ListPattern) -> Matcher:
    parts = [matcher(part) for part in core.subpatterns(pattern)]

    def matches(items: Plain, variables: Locals) -> bool:
        assert isinstance(items, tuple)
        if pattern.rest is None:
            return len(items) == len(parts) and _all_match(parts, items, variables)
        if len(items) < pattern.least_length:
            return False
        start = len(pattern.first)
        end = len(items) - len(pattern.last)
        return _all_match(parts, (*items[:start], items[start:end], *items[end:]), variables)

    return matches


def _either(pattern: core.OrPattern) -> Matcher:
    options = [matcher(option) for option in pattern.options]
    return lambda value, variables: any(matches(value, variables) for matches in options)
