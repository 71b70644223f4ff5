"""Lazy iterators as immutable streams: pulling gives an item and the rest, so any can be used twice."""

from collections.abc import Callable, Iterator, Sequence

from arctui.machine.plain import Char, Map, Record, Set, Value, numbers_in, pair

Pulled = tuple[Value, "Stream"] | None
Closure = Callable[..., Value]


class Stream:
    __slots__ = ("pull",)

    def __init__(self, pull: Callable[[bool], Pulled]) -> None:
        """`pull` takes whether to read from the back."""
        self.pull = pull


def _slice(items: Sequence[Value], front: int, back: int) -> Stream:
    def pull(backward: bool) -> Pulled:
        if front >= back:
            return None
        return (
            (items[back - 1], _slice(items, front, back - 1))
            if backward
            else (items[front], _slice(items, front + 1, back))
        )

    return Stream(pull)


def elements(value: Value) -> Sequence[Value]:
    if isinstance(value, Record):
        return numbers_in(value) if value.name == "range" else value.fields
    if isinstance(value, Map):
        return tuple(value) if isinstance(value, Set) else [pair(*entry) for entry in value.items()]
    items: Sequence[Value] = list(map(Char, value)) if isinstance(value, str) else value
    return items


def stream(value: Value) -> Stream:
    if isinstance(value, Stream):
        return value
    items = elements(value)
    size = -((items.start - items.stop) // items.step) if isinstance(items, range) else len(items)
    return _slice(items, 0, size)


class Streams:
    """`tick` is called for every item, so that an endless stream meets the step limit."""

    def __init__(self, tick: Callable[[], object]) -> None:
        self._tick = tick

    def items(self, source: Value, backward: bool = False) -> Iterator[Value]:
        rest = stream(source)
        while pulled := rest.pull(backward):
            self._tick()
            item, rest = pulled
            yield item

    def map(self, source: Stream, transform: Closure) -> Stream:
        return Stream(
            lambda backward: (got := source.pull(backward)) and (transform(got[0]), self.map(got[1], transform))
        )

    def filter(self, source: Stream, keep: Closure) -> Stream:
        def pull(backward: bool) -> Pulled:
            rest = source
            while (got := rest.pull(backward)) and not keep(got[0]):
                rest = got[1]
            return got and (got[0], self.filter(got[1], keep))

        return Stream(pull)

    def _forward(self, pull: Callable[[], Pulled]) -> Stream:
        """A stream that can be read from the back only by first running it to its end."""
        forward = Stream(lambda backward: stream(tuple(self.items(forward))).pull(True) if backward else pull())
        return forward

    def take(self, source: Stream, count: int) -> Stream:
        return self._forward(
            lambda: (got := source.pull(False) if count else None) and (got[0], self.take(got[1], count - 1))
        )

    def skip(self, source: Stream, count: int) -> Stream:
        def pull() -> Pulled:
            got = source.pull(False)
            for _ in range(count):
                self._tick()
                if not (got := got and got[1].pull(False)):
                    break
            return got and (got[0], self.skip(got[1], 0))

        return self._forward(pull)

    def rev(self, source: Stream) -> Stream:
        return Stream(lambda backward: (got := source.pull(not backward)) and (got[0], self.rev(got[1])))

    def enumerate(self, source: Stream, index: int = 0) -> Stream:
        return self._forward(
            lambda: (got := source.pull(False)) and (pair(index, got[0]), self.enumerate(got[1], index + 1))
        )

    def zip(self, source: Stream, other: Value) -> Stream:
        def pull() -> Pulled:
            if (left := source.pull(False)) and (right := stream(other).pull(False)):
                return pair(left[0], right[0]), self.zip(left[1], right[1])
            return None

        return self._forward(pull)

    def chain(self, source: Stream, other: Stream) -> Stream:
        def pull() -> Pulled:
            if got := source.pull(False):
                return got[0], self.chain(got[1], other)
            return self.skip(other, 0).pull(False)

        return self._forward(pull)

    def flatten(self, source: Stream, inner: Stream | None = None) -> Stream:
        def pull() -> Pulled:
            outer, current = source, inner
            while not (got := current.pull(False) if current else None):
                self._tick()
                if not (following := outer.pull(False)):
                    return None
                current, outer = stream(following[0]), following[1]
            return got[0], self.flatten(outer, got[1])

        return self._forward(pull)

    def flat_map(self, source: Stream, transform: Closure) -> Stream:
        return self.flatten(self.map(source, transform))

    def cycle(self, source: Stream, seen: tuple[Value, ...] = ()) -> Stream:
        def pull() -> Pulled:
            if got := source.pull(False):
                return got[0], self.cycle(got[1], (*seen, got[0]))
            return self._round(seen, 0).pull(False) if seen else None

        return self._forward(pull)

    def _round(self, items: tuple[Value, ...], index: int) -> Stream:
        return self._forward(lambda: (items[index], self._round(items, (index + 1) % len(items))))
