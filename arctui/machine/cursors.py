"""The state of a lazy iterator, and how each kind yields its next item."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import Final, assert_never

from arctui.machine.activation import Activation, Resumable
from arctui.machine.errors import unsupported, wrong_operand
from arctui.machine.heap import Heap
from arctui.machine.objects import (
    BoxObj,
    ClosureObj,
    CutObj,
    IteratorObj,
    ListObj,
    MapObj,
    SetObj,
    StrObj,
    Value,
    kind_name,
    tuple_record,
)
from arctui.machine.plain import Char, Record, RecordKind, length_of, numbers_in


class Exhausted(Enum):
    DONE = auto()


DONE: Final = Exhausted.DONE
"""In place of an item. None would not do, being the value `()`."""
Pulling = Resumable[Value | Exhausted]


class Cursor:
    """Plain data, so that an iterator, which is a value in Ori, can be copied."""

    __slots__ = ("advance", "back", "count", "current", "front", "held", "items", "sources")

    def __init__(
        self,
        advance: "Advance | None",
        sources: "list[Cursor]",
        held: list[Value],
        items: Sequence[Value] = (),
        count: int = 0,
    ) -> None:
        """With no `advance`, it walks `items`, which `held` keeps alive."""
        self.advance = advance
        self.sources = sources
        self.held = held
        self.items = items
        self.front = 0
        self.back = length_of(items) if isinstance(items, range) else len(items)
        self.count = count
        """The one number that `advance` may keep between items."""
        self.current: Value = None
        """The item that a `for` loop is looking at, where nothing else holds it."""

    def holdings(self) -> Iterator[Value]:
        yield from self.held
        yield self.current
        for source in self.sources:
            yield from source.holdings()

    def copy(self, heap: Heap) -> "Cursor":
        sources = [source.copy(heap) for source in self.sources]
        twin = Cursor(self.advance, sources, [heap.retain(value) for value in self.held], self.items, self.count)
        twin.front = self.front
        twin.back = self.back
        return twin

    def next_item(self, backward: bool = False) -> Value | Exhausted:
        """The next of `items`, borrowed."""
        if self.front >= self.back:
            return DONE
        if backward:
            self.back -= 1
            at = self.back
        else:
            at = self.front
            self.front += 1
        if type(self.items) is list and at >= len(self.items):
            # A count that is too low has let the list shrink in place under this cursor.
            raise wrong_operand()
        return self.items[at]


Advance = Callable[[Activation, Cursor, bool], Pulling]


def new_iterator(heap: Heap, cursor: Cursor) -> IteratorObj:
    # The real runtime does not count iterators, so no RC trace shows one.
    return heap.new(IteratorObj(cursor), latent=True)


def pull(call: Activation, cursor: Cursor, backward: bool = False) -> Pulling:
    """The next item, held by the call, or DONE."""
    call.heap.spend_fuel()
    if backward and cursor.advance not in (None, mapping, filtering, reversing):
        yield from _drain(call, cursor)
    if cursor.advance:
        return (yield from cursor.advance(call, cursor, backward))
    item = cursor.next_item(backward)
    return DONE if item is DONE else call.hold(call.heap.retain(item))


def _drain(call: Activation, cursor: Cursor) -> Resumable[None]:
    """Turn a cursor that only goes forwards into a walk over its remaining items, which can go either way."""
    items: list[Value] = []
    while (item := (yield from pull(call, cursor))) is not DONE:
        items.append(item)
    while cursor.sources:
        _end_inner(call.heap, cursor)
    for value in cursor.held:
        call.heap.release(value)
    cursor.held = [call.keep(item) for item in reversed(items)]
    cursor.advance = None
    cursor.items = items
    cursor.back = len(items)


def _elements(heap: Heap, source: Value) -> Sequence[Value]:
    match source:
        case ListObj():
            return source.items
        case Record(kind=RecordKind.RANGE):
            return numbers_in(source)
        case Record(kind=RecordKind.OPTION):
            return source.fields
        case StrObj() | CutObj():
            return list(map(Char, heap.text(source)))
        case SetObj():
            return list(source.members.values())
        case MapObj():
            return list(source.pairs())
        case int() | float() | Char() | None | Record() | BoxObj() | ClosureObj() | IteratorObj():
            raise unsupported(f"a `{kind_name(source)}` cannot be iterated")
        case _:
            assert_never(source)


def cursor_over(heap: Heap, source: Value) -> Cursor:
    """A cursor that takes over one reference to an iterable value."""
    if type(source) is not IteratorObj:
        return Cursor(None, [], [source], _elements(heap, source))
    if heap.is_unique(source):
        heap.discard(source)
        return source.cursor
    cursor = source.cursor.copy(heap)
    heap.release(source)
    return cursor


def borrowed_cursor(call: Activation) -> Cursor:
    """A cursor over the receiver that the call may advance, and that ends with the call."""
    receiver = call.args[0]
    if type(receiver) is not IteratorObj:
        return Cursor(None, [], [], _elements(call.heap, receiver))
    if call.owns_alone(0):
        return receiver.cursor
    return call.hold(new_iterator(call.heap, receiver.cursor.copy(call.heap))).cursor


def mapping(call: Activation, cursor: Cursor, backward: bool) -> Pulling:
    item = yield from pull(call, cursor.sources[0], backward)
    if item is DONE:
        return DONE
    result = yield cursor.held[0], (item,)
    call.hold(result)
    call.drop(item)
    return result


def filtering(call: Activation, cursor: Cursor, backward: bool) -> Pulling:
    while (item := (yield from pull(call, cursor.sources[0], backward))) is not DONE:
        wanted = yield cursor.held[0], (item,)
        if wanted:
            break
        call.drop(item)
    return item


def taking(call: Activation, cursor: Cursor, _backward: bool) -> Pulling:
    if cursor.count == 0:
        return DONE
    cursor.count -= 1
    return (yield from pull(call, cursor.sources[0]))


def skipping(call: Activation, cursor: Cursor, _backward: bool) -> Pulling:
    while True:
        item = yield from pull(call, cursor.sources[0])
        if item is DONE or cursor.count == 0:
            return item
        cursor.count -= 1
        call.drop(item)


def reversing(call: Activation, cursor: Cursor, backward: bool) -> Pulling:
    return (yield from pull(call, cursor.sources[0], not backward))


def enumerating(call: Activation, cursor: Cursor, _backward: bool) -> Pulling:
    item = yield from pull(call, cursor.sources[0])
    if item is DONE:
        return DONE
    index = cursor.count
    cursor.count += 1
    return call.hold(tuple_record(index, call.keep(item)))


def zipping(call: Activation, cursor: Cursor, _backward: bool) -> Pulling:
    left = yield from pull(call, cursor.sources[0])
    if left is DONE:
        return DONE
    right = yield from pull(call, cursor.sources[1])
    if right is DONE:
        call.drop(left)
        return DONE
    return call.hold(tuple_record(call.keep(left), call.keep(right)))


def chaining(call: Activation, cursor: Cursor, _backward: bool) -> Pulling:
    """`count` is how many sources are exhausted."""
    if cursor.count == 0:
        item = yield from pull(call, cursor.sources[0])
        if item is not DONE:
            return item
        cursor.count = 1
    return (yield from pull(call, cursor.sources[1]))


def _end_inner(heap: Heap, cursor: Cursor) -> None:
    for value in list(cursor.sources.pop().holdings()):
        heap.release(value)


def flattening(call: Activation, cursor: Cursor, _backward: bool) -> Pulling:
    while True:
        if len(cursor.sources) > 1:
            item = yield from pull(call, cursor.sources[1])
            if item is not DONE:
                return item
            _end_inner(call.heap, cursor)
        inner = yield from pull(call, cursor.sources[0])
        if inner is DONE:
            return DONE
        cursor.sources.append(cursor_over(call.heap, call.keep(inner)))


def cycling(call: Activation, cursor: Cursor, _backward: bool) -> Pulling:
    """The first round reads the source and remembers it, so closures run once for each item."""
    if cursor.sources:
        item = yield from pull(call, cursor.sources[0])
        if item is not DONE:
            cursor.held.append(call.heap.retain(item))
            return item
        _end_inner(call.heap, cursor)
    if not cursor.held:
        return DONE
    remembered = cursor.held[cursor.count % len(cursor.held)]
    cursor.count += 1
    return call.hold(call.heap.retain(remembered))
