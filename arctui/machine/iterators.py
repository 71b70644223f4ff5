"""Iterator methods. On a list, range or set, the same names work eagerly."""

from arctui.ir.receivers import Receiver
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import NO_TAG
from arctui.machine import cursors
from arctui.machine.activation import Activation, Pending, Resumable
from arctui.machine.cursors import DONE, Cursor, Pulling, borrowed_cursor, cursor_over, new_iterator, pull
from arctui.machine.objects import (
    CutObj,
    IteratorObj,
    ListObj,
    SetObj,
    StrObj,
    Value,
    ValueRecord,
    option,
    tuple_record,
)
from arctui.machine.plain import NONE, Record, RecordKind, natural
from arctui.machine.printing import show
from arctui.machine.registry import Implementations

ITERATORS: Implementations[Value | Pending] = Implementations()

_LISTS = (Receiver.ITERATOR, Receiver.LIST)
_SEQUENCES = (*_LISTS, Receiver.RANGE)
_SEARCHABLE = (*_SEQUENCES, Receiver.SET)
_ITERABLE = (*_SEARCHABLE, Receiver.MAP, Receiver.STR, Receiver.OPTION)
_STEP = RecordKind.STEP
_NO_MORE: ValueRecord = Record(_STEP, NO_TAG, (0, None))


def _taken(call: Activation, position: int) -> Cursor:
    return cursor_over(call.heap, call.take(position))


@ITERATORS.of(_ITERABLE, "iter")
def _iter(call: Activation, _source: Value) -> IteratorObj:
    return new_iterator(call.heap, _taken(call, 0))


@ITERATORS.of(Receiver.ANY, "repeat")
def _repeat(call: Activation, _value: Value) -> IteratorObj:
    return new_iterator(call.heap, Cursor(cursors.cycling, [], [call.take(0)]))


# Adapters


def _adapted(call: Activation, cursor: Cursor) -> Pending:
    """Lazy on an iterator, and otherwise run to its end."""
    iterator = new_iterator(call.heap, cursor)
    if type(call.args[0]) is IteratorObj:
        return iterator
    call.hold(iterator)
    return (yield from _gather(call, cursor))


@ITERATORS.of(_SEQUENCES, "map")
def _map(call: Activation, _source: Value, _transform: Value) -> Pending:
    return _adapted(call, Cursor(cursors.mapping, [_taken(call, 0)], [call.take(1)]))


@ITERATORS.of(_SEQUENCES, "filter")
def _filter(call: Activation, _source: Value, _predicate: Value) -> Pending:
    return _adapted(call, Cursor(cursors.filtering, [_taken(call, 0)], [call.take(1)]))


@ITERATORS.of(_LISTS, "flat_map")
def _flat_map(call: Activation, _source: Value, _transform: Value) -> Pending:
    mapped = Cursor(cursors.mapping, [_taken(call, 0)], [call.take(1)])
    return _adapted(call, Cursor(cursors.flattening, [mapped], []))


@ITERATORS.of(_LISTS, "flatten")
def _flatten(call: Activation, _source: Value) -> Pending:
    return _adapted(call, Cursor(cursors.flattening, [_taken(call, 0)], []))


@ITERATORS.of(_LISTS, "enumerate")
def _enumerate(call: Activation, _source: Value) -> Pending:
    return _adapted(call, Cursor(cursors.enumerating, [_taken(call, 0)], []))


@ITERATORS.of(_LISTS, "zip")
def _zip(call: Activation, _source: Value, _other: Value) -> Pending:
    return _adapted(call, Cursor(cursors.zipping, [_taken(call, 0), _taken(call, 1)], []))


@ITERATORS.of(Receiver.ITERATOR, "take")
def _take(call: Activation, _source: IteratorObj, count: int) -> IteratorObj:
    natural(count)
    return new_iterator(call.heap, Cursor(cursors.taking, [_taken(call, 0)], [], count=count))


@ITERATORS.of(Receiver.ITERATOR, "skip")
def _skip(call: Activation, _source: IteratorObj, count: int) -> IteratorObj:
    natural(count)
    return new_iterator(call.heap, Cursor(cursors.skipping, [_taken(call, 0)], [], count=count))


@ITERATORS.of(Receiver.ITERATOR, "chain")
def _chain(call: Activation, _source: IteratorObj, _other: Value) -> IteratorObj:
    return new_iterator(call.heap, Cursor(cursors.chaining, [_taken(call, 0), _taken(call, 1)], []))


@ITERATORS.of(Receiver.ITERATOR, "cycle")
def _cycle(call: Activation, _source: IteratorObj) -> IteratorObj:
    return new_iterator(call.heap, Cursor(cursors.cycling, [_taken(call, 0)], []))


@ITERATORS.of(Receiver.ITERATOR, "rev")
def _rev(call: Activation, _source: IteratorObj) -> IteratorObj:
    return new_iterator(call.heap, Cursor(cursors.reversing, [_taken(call, 0)], []))


# One item at a time


@ITERATORS.of(Receiver.ANY, "__iter_next")
def _loop_step(call: Activation, iterator: IteratorObj, *_marker: Value) -> Value | Pending:
    """The element is a view: the iterator holds it until the next step."""
    cursor = iterator.cursor
    if cursor.advance:
        return _adapted_step(call, cursor)
    item = cursor.next_item()
    return _NO_MORE if item is DONE else Record(_STEP, NO_TAG, (1, item))


def _adapted_step(call: Activation, cursor: Cursor) -> Pending:
    previous = cursor.current
    cursor.current = None
    call.heap.release(previous)
    item = yield from pull(call, cursor)
    if item is DONE:
        return _NO_MORE
    cursor.current = call.keep(item)
    return Record(_STEP, NO_TAG, (1, item))


def _item_and_rest(call: Activation, *, backward: bool) -> Pending:
    rest = call.hold(new_iterator(call.heap, _taken(call, 0)))
    item = yield from pull(call, rest.cursor, backward)
    return tuple_record(NONE if item is DONE else option(call.keep(item)), call.keep(rest))


@ITERATORS.of(Receiver.ITERATOR, "next")
def _next(call: Activation, _source: IteratorObj) -> Pending:
    return _item_and_rest(call, backward=False)


@ITERATORS.of(Receiver.ITERATOR, "next_back")
def _next_back(call: Activation, _source: IteratorObj) -> Pending:
    return _item_and_rest(call, backward=True)


# Searching


def _search(call: Activation, predicate: Value, wanted: bool, *, backward: bool = False) -> Pulling:
    """The first item for which the closure gives `wanted`, held, or DONE."""
    cursor = borrowed_cursor(call)
    while (item := (yield from pull(call, cursor, backward))) is not DONE:
        answer = yield predicate, (item,)
        if answer == wanted:
            break
        call.drop(item)
    return item


@ITERATORS.of(_SEARCHABLE, "find")
def _find(call: Activation, _source: Value, predicate: Value) -> Pending:
    item = yield from _search(call, predicate, True)
    return NONE if item is DONE else option(call.keep(item))


@ITERATORS.of(Receiver.ITERATOR, "rfind")
def _rfind(call: Activation, _source: IteratorObj, predicate: Value) -> Pending:
    item = yield from _search(call, predicate, True, backward=True)
    return NONE if item is DONE else option(call.keep(item))


@ITERATORS.of(Receiver.ITERATOR, "last")
def _last(call: Activation, _source: IteratorObj) -> Pending:
    item = yield from pull(call, borrowed_cursor(call), backward=True)
    return NONE if item is DONE else option(call.keep(item))


@ITERATORS.of(_SEARCHABLE, "any")
def _any(call: Activation, _source: Value, predicate: Value) -> Pending:
    item = yield from _search(call, predicate, True)
    return item is not DONE


@ITERATORS.of(_SEARCHABLE, "all")
def _all(call: Activation, _source: Value, predicate: Value) -> Pending:
    item = yield from _search(call, predicate, False)
    return item is DONE


# Every item


def fold_into(call: Activation, total: Value, cursor: Cursor, op: Value, *, backward: bool = False) -> Pending:
    """The call holds `total`, and the result is owned."""
    while (item := (yield from pull(call, cursor, backward))) is not DONE:
        previous = total
        total = yield op, (previous, item)
        call.hold(total)
        call.drop(item)
        call.drop(previous)
    return call.keep(total)


@ITERATORS.of(_SEARCHABLE, "fold")
def _fold(call: Activation, _source: Value, _initial: Value, op: Value) -> Pending:
    return fold_into(call, call.hold(call.take(1)), borrowed_cursor(call), op)


@ITERATORS.of(Receiver.ITERATOR, "rfold")
def _rfold(call: Activation, _source: IteratorObj, _initial: Value, op: Value) -> Pending:
    return fold_into(call, call.hold(call.take(1)), borrowed_cursor(call), op, backward=True)


@ITERATORS.of(_SEQUENCES, "for_each")
def _for_each(call: Activation, _source: Value, action: Value) -> Pending:
    cursor = borrowed_cursor(call)
    while (item := (yield from pull(call, cursor))) is not DONE:
        result = yield action, (item,)
        call.heap.release(result)
        call.drop(item)
    return None


@ITERATORS.of(Receiver.ITERATOR, "count")
def _count(call: Activation, _source: IteratorObj) -> Pending:
    cursor = borrowed_cursor(call)
    count = 0
    while (item := (yield from pull(call, cursor))) is not DONE:
        call.drop(item)
        count += 1
    return count


@ITERATORS.of(_LISTS, "join")
def _join(call: Activation, _source: Value, separator: StrObj | CutObj) -> Pending:
    cursor = borrowed_cursor(call)
    parts = []
    while (item := (yield from pull(call, cursor))) is not DONE:
        parts.append(show(call.heap.plain(item)))
        call.drop(item)
    return call.heap.string(call.heap.text(separator).join(parts))


@ITERATORS.of(_SEQUENCES, "collect")
@ITERATORS.of(Receiver.SET, "to_list", "into")
@ITERATORS.of(Receiver.ANY, "__collect_set")
def _collect(call: Activation, _source: Value) -> Pending:
    return _gather(call, borrowed_cursor(call))


def _gather(call: Activation, cursor: Cursor) -> Resumable[ListObj | SetObj]:
    return _gather_set(call, cursor) if call.ty.kind is TypeKind.SET else _gather_list(call, cursor)


def _gather_list(call: Activation, cursor: Cursor) -> Resumable[ListObj]:
    result = call.hold(call.heap.new_list([]))
    while (item := (yield from pull(call, cursor))) is not DONE:
        result.items.append(call.keep(item))
    call.heap.resize(result, result.length())
    return call.keep(result)


def _gather_set(call: Activation, cursor: Cursor) -> Resumable[SetObj]:
    result = call.hold(call.heap.new(SetObj({})))
    while (item := (yield from pull(call, cursor))) is not DONE:
        key = call.heap.key(item)
        if key in result.members:
            call.drop(item)
        else:
            result.members[key] = call.keep(item)
    call.heap.resize(result, result.length())
    return call.keep(result)
