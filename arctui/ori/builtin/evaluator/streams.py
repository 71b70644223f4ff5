"""Lazy iterators as immutable streams: pulling gives an item and the rest, so any can be used twice.

Whatever may loop ticks the allowance for every item, so that an endless stream meets the time limit.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import assert_never

from arctui.machine.plain import (
    Char,
    Opaque,
    Plain,
    PlainList,
    PlainMap,
    PlainSet,
    Record,
    RecordKind,
    length_of,
    numbers_in,
    pair,
)
from arctui.ori.builtin.evaluator.limits import Allowance
from arctui.ori.builtin.evaluator.values import Closure

Pulled = tuple[Plain, "Stream"] | None


class Stream(Opaque):
    __slots__ = ("pull",)

    def __init__(self, pull: Callable[[bool], Pulled]) -> None:
        """`pull` takes whether to read from the back."""
        self.pull = pull


def _slice(items: Sequence[Plain], front: int, back: int) -> Stream:
    def pull(backward: bool) -> Pulled:
        if front >= back:
            return None
        if backward:
            return items[back - 1], _slice(items, front, back - 1)
        return items[front], _slice(items, front + 1, back)

    return Stream(pull)


def _elements(value: Plain) -> Sequence[Plain]:
    match value:
        case tuple():
            return value
        case Record():
            return numbers_in(value) if value.kind is RecordKind.RANGE else value.fields
        case str():
            return list(map(Char, value))
        case PlainSet():
            return tuple(value.members)
        case PlainMap():
            return [pair(*entry) for entry in value.entries.items()]
        case int() | float() | None | Opaque():
            raise AssertionError("the type checker let a value with no elements be iterated")
        case _:
            assert_never(value)


def stream(value: Plain) -> Stream:
    if isinstance(value, Stream):
        return value
    elements = _elements(value)
    return _slice(elements, 0, length_of(elements) if isinstance(elements, range) else len(elements))


def items_of(allowance: Allowance, source: Plain, *, backward: bool = False) -> Iterator[Plain]:
    rest = stream(source)
    while pulled := rest.pull(backward):
        allowance.tick()
        item, rest = pulled
        yield item


def _forward(allowance: Allowance, pull: Callable[[], Pulled]) -> Stream:
    """A stream that can be read from the back only by first running it to its end."""

    def pull_either_way(backward: bool) -> Pulled:
        if backward:
            return stream(tuple(items_of(allowance, forward))).pull(True)
        return pull()

    forward = Stream(pull_either_way)
    return forward


def mapped(source: Stream, transform: Closure) -> Stream:
    def pull(backward: bool) -> Pulled:
        got = source.pull(backward)
        return None if got is None else (transform.call(got[0]), mapped(got[1], transform))

    return Stream(pull)


def filtered(source: Stream, predicate: Closure) -> Stream:
    def pull(backward: bool) -> Pulled:
        rest = source
        while got := rest.pull(backward):
            item, rest = got
            if predicate.call(item):
                return item, filtered(rest, predicate)
        return None

    return Stream(pull)


def turned_round(source: Stream) -> Stream:
    def pull(backward: bool) -> Pulled:
        got = source.pull(not backward)
        return None if got is None else (got[0], turned_round(got[1]))

    return Stream(pull)


def taken(allowance: Allowance, source: Stream, count: int) -> Stream:
    def pull() -> Pulled:
        got = source.pull(False) if count else None
        return None if got is None else (got[0], taken(allowance, got[1], count - 1))

    return _forward(allowance, pull)


def skipped(allowance: Allowance, source: Stream, count: int) -> Stream:
    def pull() -> Pulled:
        got = source.pull(False)
        for _ in range(count):
            allowance.tick()
            if got is None:
                break
            got = got[1].pull(False)
        return None if got is None else (got[0], skipped(allowance, got[1], 0))

    return _forward(allowance, pull)


def enumerated(allowance: Allowance, source: Stream, index: int = 0) -> Stream:
    def pull() -> Pulled:
        got = source.pull(False)
        return None if got is None else (pair(index, got[0]), enumerated(allowance, got[1], index + 1))

    return _forward(allowance, pull)


def zipped(allowance: Allowance, source: Stream, other: Stream) -> Stream:
    def pull() -> Pulled:
        left = source.pull(False)
        if left is None:
            return None
        right = other.pull(False)
        if right is None:
            return None
        return pair(left[0], right[0]), zipped(allowance, left[1], right[1])

    return _forward(allowance, pull)


def chained(allowance: Allowance, source: Stream, other: Stream) -> Stream:
    def pull() -> Pulled:
        if got := source.pull(False):
            return got[0], chained(allowance, got[1], other)
        return skipped(allowance, other, 0).pull(False)

    return _forward(allowance, pull)


def flattened(allowance: Allowance, source: Stream, inner: Stream | None = None) -> Stream:
    def pull() -> Pulled:
        outer = source
        got = inner.pull(False) if inner else None
        while got is None:
            allowance.tick()
            following = outer.pull(False)
            if following is None:
                return None
            nested, outer = following
            got = stream(nested).pull(False)
        return got[0], flattened(allowance, outer, got[1])

    return _forward(allowance, pull)


def cycled(allowance: Allowance, source: Stream, seen: PlainList = ()) -> Stream:
    def pull() -> Pulled:
        if got := source.pull(False):
            return got[0], cycled(allowance, got[1], (*seen, got[0]))
        return _round(allowance, seen, 0).pull(False) if seen else None

    return _forward(allowance, pull)


def _round(allowance: Allowance, items: PlainList, index: int) -> Stream:
    return _forward(allowance, lambda: (items[index], _round(allowance, items, (index + 1) % len(items))))
