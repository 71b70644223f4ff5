"""Each pattern as a closure that tests a value and binds the pattern's locals."""

from collections.abc import Callable, Sequence
from typing import assert_never

from arctui.machine.plain import Value
from arctui.ori.builtin.check import core

Variables = dict[core.Local, Value]
Matcher = Callable[[Value, Variables], bool]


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


def _anything(_value: Value, _variables: Variables) -> bool:
    return True


def _all_match(matchers: Sequence[Matcher], values: Sequence[Value], variables: Variables) -> bool:
    return all(matches(value, variables) for matches, value in zip(matchers, values, strict=True))


def _bind(pattern: core.BindPattern) -> Matcher:
    local = pattern.local
    inner = matcher(pattern.inner)

    def matches(value: Value, variables: Variables) -> bool:
        variables[local] = value
        return inner(value, variables)

    return matches


def _record(pattern: core.RecordPattern) -> Matcher:
    fields = [matcher(field) for field in pattern.fields]
    return lambda record, variables: record.tag == pattern.tag and _all_match(fields, record.fields, variables)


def _range(pattern: core.RangePattern) -> Matcher:
    if pattern.inclusive:
        return lambda value, _: pattern.low <= value <= pattern.high
    return lambda value, _: pattern.low <= value < pattern.high


def _list(pattern: core.ListPattern) -> Matcher:
    parts = [matcher(part) for part in core.subpatterns(pattern)]
    if pattern.rest is None:
        return lambda items, variables: len(items) == len(parts) and _all_match(parts, items, variables)

    def matches(items: Value, variables: Variables) -> bool:
        if len(items) < pattern.least_length:
            return False
        start = len(pattern.first)
        end = len(items) - len(pattern.last)
        return _all_match(parts, (*items[:start], items[start:end], *items[end:]), variables)

    return matches


def _either(pattern: core.OrPattern) -> Matcher:
    options = [matcher(option) for option in pattern.options]
    return lambda value, variables: any(matches(value, variables) for matches in options)
