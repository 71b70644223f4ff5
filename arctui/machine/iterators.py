"""Iterator methods. On a list, range or set, the same names work eagerly."""

from arctui.ir.types import TypeKind
from arctui.machine import cursors
from arctui.machine.call import Builtin, Call, Steps, Table, named
from arctui.machine.cursors import DONE, Advance, Cursor, borrowed_cursor, cursor_over, pull
from arctui.machine.heap import Obj, record, runtime_kind
from arctui.machine.methods import natural
from arctui.machine.plain import NO_TAG, NONE, Record, Value, show

ITERABLE: Table = {}


def option(value: Value) -> Record:
    return record("Option", 0, (value,))


def _wrap(call: Call, cursor: Cursor) -> Obj:
    # The real runtime does not count iterators, so no RC trace shows one.
    return call.heap.new("iterator", cursor, latent=True)


def _gather(call: Call, cursor: Cursor, as_set: bool) -> Steps:
    heap = call.heap
    result = call.hold(heap.new("set", {}) if as_set else heap.new("list", []))
    while (item := (yield from pull(call, cursor))) is not DONE:
        if not as_set:
            result.data.append(call.keep(item))
        elif (key := heap.key(item)) in result.data:
            call.drop(item)
        else:
            result.data[key] = call.keep(item)
    heap.resize(result)
    return call.keep(result)


def _adapter(*advances: Advance, argument: str = "") -> Builtin:
    """`argument` says what the second operand is: a closure, a count or another iterable."""

    def adapt(call: Call, receiver: Value, *rest: Value) -> Steps:
        count = natural(rest[0]) if argument == "count" else 0
        sources = [cursor_over(call.heap, call.take(at)) for at in range(1 + (argument == "iterable"))]
        cursor = Cursor(advances[0], sources, [call.take(1)] if argument == "closure" else [], front=count)
        for advance in advances[1:]:
            cursor = Cursor(advance, [cursor], [])
        iterator = _wrap(call, cursor)
        if runtime_kind(receiver) == "iterator":
            return iterator
        call.hold(iterator)
        return (yield from _gather(call, cursor, call.ty.kind is TypeKind.SET))

    return adapt


ITERABLE |= {
    "map": _adapter(cursors.mapping, argument="closure"),
    "filter": _adapter(cursors.filtering, argument="closure"),
    "flat_map": _adapter(cursors.mapping, cursors.flattening, argument="closure"),
    "take": _adapter(cursors.taking, argument="count"),
    "skip": _adapter(cursors.skipping, argument="count"),
    "zip": _adapter(cursors.zipping, argument="iterable"),
    "chain": _adapter(cursors.chaining, argument="iterable"),
    "enumerate": _adapter(cursors.enumerating),
    "flatten": _adapter(cursors.flattening),
    "cycle": _adapter(cursors.cycling),
    "rev": _adapter(cursors.reversing),
}


@named(ITERABLE, "iter")
def _iter(call: Call, _source: Value) -> Obj:
    return _wrap(call, cursor_over(call.heap, call.take(0)))


@named(ITERABLE, "__iter_next")
def _loop_step(call: Call, iterator: Obj, *_marker: Value) -> Value:
    """The element is a view: the iterator holds it until the next step."""
    cursor = iterator.data
    if cursor.advance:
        return _adapted_step(call, cursor)
    item = cursor.peek()
    return Record("step", NO_TAG, (0, None) if item is DONE else (1, item))


def _adapted_step(call: Call, cursor: Cursor) -> Steps:
    previous, cursor.current = cursor.current, None
    call.heap.release(previous)
    if (item := (yield from pull(call, cursor))) is DONE:
        return Record("step", NO_TAG, (0, None))
    cursor.current = call.keep(item)
    return Record("step", NO_TAG, (1, item))


def _next(backward: bool) -> Builtin:
    def advance(call: Call, _iterator: Obj) -> Steps:
        rest = call.hold(_wrap(call, cursor_over(call.heap, call.take(0))))
        item = yield from pull(call, rest.data, backward)
        return record("tuple", NO_TAG, (NONE if item is DONE else option(call.keep(item)), call.keep(rest)))

    return advance


def _fold(backward: bool) -> Builtin:
    def fold(call: Call, _source: Value, _initial: Value, closure: Obj) -> Steps:
        cursor, total = borrowed_cursor(call), call.hold(call.take(1))
        while (item := (yield from pull(call, cursor, backward))) is not DONE:
            previous, total = total, call.hold((yield closure, (total, item)))
            call.drop(item)
            call.drop(previous)
        return call.keep(total)

    return fold


def _search(call: Call, closure: Obj | None, wanted: bool, backward: bool = False) -> Steps:
    """The first item for which the closure gives `wanted`, held, or DONE."""
    cursor = borrowed_cursor(call)
    while (item := (yield from pull(call, cursor, backward))) is not DONE:
        if closure is None or (yield closure, (item,)) == wanted:
            break
        call.drop(item)
    return item


def _find(backward: bool) -> Builtin:
    def find(call: Call, _source: Value, closure: Obj | None = None) -> Steps:
        item = yield from _search(call, closure, True, backward)
        return NONE if item is DONE else option(call.keep(item))

    return find


ITERABLE |= {"next": _next(False), "next_back": _next(True), "fold": _fold(False), "rfold": _fold(True)}
ITERABLE |= {"find": _find(False), "rfind": _find(True), "last": _find(True)}


@named(ITERABLE, "any")
def _any(call: Call, _source: Value, closure: Obj) -> Steps:
    return (yield from _search(call, closure, True)) is not DONE


@named(ITERABLE, "all")
def _all(call: Call, _source: Value, closure: Obj) -> Steps:
    return (yield from _search(call, closure, False)) is DONE


@named(ITERABLE, "for_each")
def _for_each(call: Call, _source: Value, closure: Obj) -> Steps:
    cursor = borrowed_cursor(call)
    while (item := (yield from pull(call, cursor))) is not DONE:
        call.heap.release((yield closure, (item,)))
        call.drop(item)


@named(ITERABLE, "count")
def _count(call: Call, _source: Value) -> Steps:
    cursor, count = borrowed_cursor(call), 0
    while (item := (yield from pull(call, cursor))) is not DONE:
        call.drop(item)
        count += 1
    return count


@named(ITERABLE, "join")
def _join(call: Call, _source: Value, separator: Obj) -> Steps:
    cursor, parts = borrowed_cursor(call), []
    while (item := (yield from pull(call, cursor))) is not DONE:
        parts.append(show(call.heap.plain(item)))
        call.drop(item)
    return call.heap.string(call.heap.plain(separator).join(parts))


@named(ITERABLE, "collect to_list __collect_set")
def _collect(call: Call, _source: Value) -> Steps:
    return (yield from _gather(call, borrowed_cursor(call), call.ty.kind is TypeKind.SET))
