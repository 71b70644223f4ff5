"""The state of a lazy iterator, and how each kind yields its next item."""

from collections.abc import Callable, Iterator, Sequence

from arctui.machine.call import Call, Steps
from arctui.machine.heap import Heap, Obj, record, runtime_kind
from arctui.machine.plain import NO_TAG, Char, Halt, Value, numbers_in

DONE = object()


class Cursor:
    """Plain data, so that an iterator, which is a value in Ori, can be copied."""

    __slots__ = ("advance", "back", "current", "front", "held", "items", "sources")

    def __init__(
        self,
        advance: "Advance | None",
        sources: "list[Cursor]",
        held: list[Value],
        items: Sequence[Value] = (),
        front: int = 0,
    ) -> None:
        """With no `advance`, it walks `items`, which `held` keeps alive."""
        self.advance, self.sources, self.held, self.items, self.front = advance, sources, held, items, front
        self.back = max(0, -((items.start - items.stop) // items.step)) if isinstance(items, range) else len(items)
        self.current: Value = None
        """The item that a `for` loop is looking at, where nothing else holds it."""

    def holdings(self) -> Iterator[Value]:
        yield from self.held
        yield self.current
        for source in self.sources:
            yield from source.holdings()

    def copy(self, heap: Heap) -> "Cursor":
        sources = [source.copy(heap) for source in self.sources]
        twin = Cursor(self.advance, sources, [heap.retain(value) for value in self.held], self.items, self.front)
        twin.back = self.back
        return twin

    def peek(self, backward: bool = False) -> Value:
        """The next of `items`, borrowed."""
        if self.front >= self.back:
            return DONE
        if backward:
            self.back -= 1
            return self.items[self.back]
        self.front += 1
        return self.items[self.front - 1]


Advance = Callable[[Call, Cursor, bool], Steps]


def pull(call: Call, cursor: Cursor, backward: bool = False) -> Steps:
    """The next item, held by the call, or DONE."""
    call.heap.spend_fuel()
    if backward and cursor.advance not in (None, mapping, filtering, reversing):
        yield from _drain(call, cursor)
    if cursor.advance:
        return (yield from cursor.advance(call, cursor, backward))
    item = cursor.peek(backward)
    return item if item is DONE else call.hold(call.heap.retain(item))


def _drain(call: Call, cursor: Cursor) -> Steps:
    """Turn a cursor that only goes forwards into a walk over its remaining items, which can go either way."""
    items = []
    while (item := (yield from pull(call, cursor))) is not DONE:
        items.append(item)
    while cursor.sources:
        _end_inner(call.heap, cursor)
    for value in cursor.held:
        call.heap.release(value)
    cursor.held = [call.keep(item) for item in reversed(items)]
    cursor.advance, cursor.items, cursor.front, cursor.back = None, items, 0, len(items)


def cursor_over(heap: Heap, source: Value) -> Cursor:
    """A cursor that takes over one reference to an iterable value."""
    match runtime_kind(source):
        case "iterator":
            cursor: Cursor = source.data
            if heap.is_unique(source):
                heap.discard(source)
                return cursor
            cursor = cursor.copy(heap)
            heap.release(source)
            return cursor
        case "list":
            items = source.data
        case "set":
            items = list(source.data.values())
        case "map":
            items = [record("tuple", NO_TAG, entry) for entry in source.data.values()]
        case "str":
            items = list(map(Char, heap.plain(source)))
        case "range":
            items = numbers_in(source)
        case "Option":
            items = source.fields
        case kind:
            raise Halt("unsupported", f"a `{kind}` cannot be iterated")
    return Cursor(None, [], [source], items)


def borrowed_cursor(call: Call) -> Cursor:
    """A cursor over the receiver that the call may advance, and that ends with the call."""
    receiver = call.args[0]
    if type(receiver) is Obj and receiver.kind == "iterator" and call.owns_alone(0):
        cursor: Cursor = receiver.data
    elif runtime_kind(receiver) == "iterator":
        cursor = call.hold(call.heap.new("iterator", receiver.data.copy(call.heap), latent=True)).data
    else:
        cursor = cursor_over(call.heap, receiver)
        cursor.held = []
    return cursor


def mapping(call: Call, cursor: Cursor, backward: bool) -> Steps:
    if (item := (yield from pull(call, cursor.sources[0], backward))) is DONE:
        return DONE
    result = call.hold((yield cursor.held[0], (item,)))
    call.drop(item)
    return result


def filtering(call: Call, cursor: Cursor, backward: bool) -> Steps:
    while (item := (yield from pull(call, cursor.sources[0], backward))) is not DONE:
        if (yield cursor.held[0], (item,)):
            break
        call.drop(item)
    return item


def taking(call: Call, cursor: Cursor, _backward: bool) -> Steps:
    cursor.front -= 1
    return DONE if cursor.front < 0 else (yield from pull(call, cursor.sources[0]))


def skipping(call: Call, cursor: Cursor, _backward: bool) -> Steps:
    while (item := (yield from pull(call, cursor.sources[0]))) is not DONE and cursor.front:
        cursor.front -= 1
        call.drop(item)
    return item


def reversing(call: Call, cursor: Cursor, backward: bool) -> Steps:
    return (yield from pull(call, cursor.sources[0], not backward))


def enumerating(call: Call, cursor: Cursor, _backward: bool) -> Steps:
    if (item := (yield from pull(call, cursor.sources[0]))) is DONE:
        return DONE
    cursor.front += 1
    return call.hold(record("tuple", NO_TAG, (cursor.front - 1, call.keep(item))))


def zipping(call: Call, cursor: Cursor, _backward: bool) -> Steps:
    if (left := (yield from pull(call, cursor.sources[0]))) is DONE:
        return DONE
    if (right := (yield from pull(call, cursor.sources[1]))) is DONE:
        call.drop(left)
        return DONE
    return call.hold(record("tuple", NO_TAG, (call.keep(left), call.keep(right))))


def chaining(call: Call, cursor: Cursor, _backward: bool) -> Steps:
    if not cursor.front and (item := (yield from pull(call, cursor.sources[0]))) is not DONE:
        return item
    cursor.front = 1
    return (yield from pull(call, cursor.sources[1]))


def _end_inner(heap: Heap, cursor: Cursor) -> None:
    for value in list(cursor.sources.pop().holdings()):
        heap.release(value)


def flattening(call: Call, cursor: Cursor, _backward: bool) -> Steps:
    while True:
        if len(cursor.sources) > 1:
            if (item := (yield from pull(call, cursor.sources[1]))) is not DONE:
                return item
            _end_inner(call.heap, cursor)
        if (inner := (yield from pull(call, cursor.sources[0]))) is DONE:
            return DONE
        cursor.sources.append(cursor_over(call.heap, call.keep(inner)))


def cycling(call: Call, cursor: Cursor, _backward: bool) -> Steps:
    """The first round reads the source and remembers it, so closures run once for each item."""
    if cursor.sources:
        if (item := (yield from pull(call, cursor.sources[0]))) is not DONE:
            cursor.held.append(call.heap.retain(item))
            return item
        _end_inner(call.heap, cursor)
    if not cursor.held:
        return DONE
    cursor.front += 1
    return call.hold(call.heap.retain(cursor.held[(cursor.front - 1) % len(cursor.held)]))
