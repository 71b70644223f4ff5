"""Methods of lists, maps and sets. Those that give a changed collection copy on write."""

from collections.abc import Iterable
from typing import TypeVar

from arctui.ir.receivers import Receiver
from arctui.machine.activation import Activation, Pending
from arctui.machine.comparing import as_key, holds_nan, in_order
from arctui.machine.objects import Container, ListObj, MapObj, SetObj, Value, ValueRecord, option
from arctui.machine.plain import NONE, Plain, in_bounds, natural, piece_starts
from arctui.machine.registry import Implementations

CONTAINERS: Implementations[Value | Pending] = Implementations()

_Container = TypeVar("_Container", bound=Container)
_ALL = (Receiver.LIST, Receiver.MAP, Receiver.SET)


def list_of(call: Activation, items: Iterable[Value]) -> ListObj:
    return call.heap.new_list([call.heap.retain(item) for item in items])


def _resized(call: Activation, whole: _Container) -> _Container:
    call.heap.resize(whole, whole.length())
    return whole


@CONTAINERS.of(_ALL, "len", "length")
@CONTAINERS.of(Receiver.LIST, "count")
def _length(_call: Activation, whole: Container) -> int:
    return whole.length()


@CONTAINERS.of(_ALL, "is_empty")
def _is_empty(_call: Activation, whole: Container) -> bool:
    return whole.length() == 0


@CONTAINERS.of(Receiver.TUPLE, "len")
def _tuple_length(_call: Activation, whole: ValueRecord) -> int:
    return len(whole.fields)


# Reading lists


@CONTAINERS.of(Receiver.LIST, "__index")
def _index(call: Activation, whole: ListObj, index: int) -> Value:
    return call.heap.retain(whole.items[in_bounds(index, len(whole.items))])


def _item_at(call: Activation, whole: ListObj, index: int) -> ValueRecord:
    return option(call.heap.retain(whole.items[index])) if 0 <= index < len(whole.items) else NONE


CONTAINERS.add(Receiver.LIST, "get", _item_at)


@CONTAINERS.of(Receiver.LIST, "first")
def _first(call: Activation, whole: ListObj) -> ValueRecord:
    return _item_at(call, whole, 0)


@CONTAINERS.of(Receiver.LIST, "last", "pop")
def _last(call: Activation, whole: ListObj) -> ValueRecord:
    return _item_at(call, whole, len(whole.items) - 1)


@CONTAINERS.of(Receiver.LIST, "contains")
def _has_item(call: Activation, whole: ListObj, item: Value) -> bool:
    wanted = call.heap.plain(item)
    return wanted in call.heap.plain_items(whole) and not holds_nan(wanted)


@CONTAINERS.of(Receiver.LIST, "slice")
def _slice(call: Activation, whole: ListObj, start: int, end: int) -> ListObj:
    return list_of(call, whole.items[natural(start) : natural(end)])


@CONTAINERS.of(Receiver.LIST, "take")
@CONTAINERS.of(Receiver.ANY, "ori_list_slice_take")
def _take(call: Activation, whole: ListObj, count: int) -> ListObj:
    return list_of(call, whole.items[: natural(count)])


@CONTAINERS.of(Receiver.LIST, "skip", "drop")
@CONTAINERS.of(Receiver.ANY, "ori_list_slice_drop")
def _skip(call: Activation, whole: ListObj, count: int) -> ListObj:
    return list_of(call, whole.items[natural(count) :])


@CONTAINERS.of(Receiver.LIST, "unique")
def _unique(call: Activation, whole: ListObj) -> ListObj:
    return list_of(call, {call.heap.key(item): item for item in whole.items}.values())


def _pieces(call: Activation, whole: ListObj, size: int, *, overlapping: bool) -> ListObj:
    starts = piece_starts(len(whole.items), size, overlapping=overlapping)
    return call.heap.new_list([list_of(call, whole.items[start : start + size]) for start in starts])


@CONTAINERS.of(Receiver.LIST, "chunk")
def _chunk(call: Activation, whole: ListObj, size: int) -> ListObj:
    return _pieces(call, whole, size, overlapping=False)


@CONTAINERS.of(Receiver.LIST, "window")
def _window(call: Activation, whole: ListObj, size: int) -> ListObj:
    return _pieces(call, whole, size, overlapping=True)


# Changing lists


@CONTAINERS.of(Receiver.LIST, "push")
def _push(call: Activation, receiver: ListObj, _item: Value) -> ListObj:
    whole = call.writable(receiver)
    whole.items.append(call.take(1))
    return _resized(call, whole)


@CONTAINERS.of(Receiver.LIST, "prepend")
def _prepend(call: Activation, receiver: ListObj, _item: Value) -> ListObj:
    whole = call.writable(receiver)
    whole.items.insert(0, call.take(1))
    return _resized(call, whole)


@CONTAINERS.of(Receiver.LIST, "insert")
def _insert(call: Activation, receiver: ListObj, index: int, _item: Value) -> ListObj:
    in_bounds(index, len(receiver.items) + 1)
    whole = call.writable(receiver)
    whole.items.insert(index, call.take(2))
    return _resized(call, whole)


@CONTAINERS.of(Receiver.LIST, "set", "updated")
def _replace(call: Activation, receiver: ListObj, index: int, _item: Value) -> ListObj:
    in_bounds(index, len(receiver.items))
    whole = call.writable(receiver)
    old = whole.items[index]
    whole.items[index] = call.take(2)
    call.heap.release(old)
    return whole


@CONTAINERS.of(Receiver.LIST, "remove")
def _remove_item(call: Activation, receiver: ListObj, index: int) -> ListObj:
    in_bounds(index, len(receiver.items))
    whole = call.writable(receiver)
    call.heap.release(whole.items.pop(index))
    return _resized(call, whole)


def concat(call: Activation, receiver: ListObj, other: ListObj) -> ListObj:
    added = [call.heap.retain(item) for item in other.items]
    call.heap.spend_fuel(len(added) // 8)
    whole = call.writable(receiver)
    whole.items += added
    return _resized(call, whole)


CONTAINERS.add(Receiver.LIST, "concat", concat)
CONTAINERS.add(Receiver.LIST, "add", concat)
CONTAINERS.add(Receiver.LIST, "append", concat)


@CONTAINERS.of(Receiver.LIST, "reverse")
def _reverse(call: Activation, receiver: ListObj) -> ListObj:
    whole = call.writable(receiver)
    whole.items.reverse()
    return whole


@CONTAINERS.of(Receiver.LIST, "sort", "sort_stable", "sorted")
def _sort(call: Activation, receiver: ListObj) -> ListObj:
    whole = call.writable(receiver)
    whole.items[:] = in_order(whole.items, call.heap.plain)
    return whole


# Maps


@CONTAINERS.of(Receiver.MAP, "get", "__index")
def _look_up(call: Activation, whole: MapObj, key: Value) -> ValueRecord:
    entry = whole.entries.get(call.heap.key(key))
    return option(call.heap.retain(entry[1])) if entry else NONE


@CONTAINERS.of(Receiver.MAP, "contains", "contains_key")
def _has_key(call: Activation, whole: MapObj, key: Value) -> bool:
    return call.heap.key(key) in whole.entries


@CONTAINERS.of(Receiver.MAP, "keys")
def _keys(call: Activation, whole: MapObj) -> ListObj:
    return list_of(call, (key for key, _ in whole.entries.values()))


@CONTAINERS.of(Receiver.MAP, "values")
def _values(call: Activation, whole: MapObj) -> ListObj:
    return list_of(call, (value for _, value in whole.entries.values()))


@CONTAINERS.of(Receiver.MAP, "entries")
def _entries(call: Activation, whole: MapObj) -> ListObj:
    return list_of(call, whole.pairs())


def _put_entry(call: Activation, whole: MapObj, key: Plain, entry: tuple[Value, Value]) -> None:
    replaced = whole.entries.get(key, ())
    whole.entries[key] = entry
    for part in replaced:
        call.heap.release(part)


@CONTAINERS.of(Receiver.MAP, "insert", "updated")
def _insert_entry(call: Activation, receiver: MapObj, key: Value, _value: Value) -> MapObj:
    plain_key = call.heap.key(key)
    whole = call.writable(receiver)
    _put_entry(call, whole, plain_key, (call.take(1), call.take(2)))
    return _resized(call, whole)


@CONTAINERS.of(Receiver.MAP, "update")
def _update_entry(call: Activation, receiver: MapObj, key: Value, change: Value) -> Pending:
    """A map that lacks the key stays as it is."""
    plain_key = call.heap.key(key)
    entry = receiver.entries.get(plain_key)
    if entry is None:
        return call.take(0)
    changed = yield change, (entry[1],)
    whole = call.writable(receiver)
    _put_entry(call, whole, plain_key, (call.take(1), changed))
    return whole


@CONTAINERS.of(Receiver.MAP, "remove")
def _remove_entry(call: Activation, receiver: MapObj, key: Value) -> MapObj:
    whole = call.writable(receiver)
    for part in whole.entries.pop(call.heap.key(key), ()):
        call.heap.release(part)
    return _resized(call, whole)


@CONTAINERS.of(Receiver.MAP, "merge")
def _merge(call: Activation, receiver: MapObj, other: MapObj) -> MapObj:
    added = {as_key(key): entry for key, entry in other.entries.items()}
    for child in other.children():
        call.heap.retain(child)
    whole = call.writable(receiver)
    for key, entry in added.items():
        _put_entry(call, whole, key, entry)
    return _resized(call, whole)


# Sets


@CONTAINERS.of(Receiver.SET, "contains")
def _has_member(call: Activation, whole: SetObj, member: Value) -> bool:
    return call.heap.key(member) in whole.members


def _put_member(call: Activation, whole: SetObj, key: Plain, member: Value) -> None:
    replaced = whole.members.get(key)
    whole.members[key] = member
    call.heap.release(replaced)


@CONTAINERS.of(Receiver.SET, "insert")
def _insert_member(call: Activation, receiver: SetObj, member: Value) -> SetObj:
    key = call.heap.key(member)
    whole = call.writable(receiver)
    _put_member(call, whole, key, call.take(1))
    return _resized(call, whole)


@CONTAINERS.of(Receiver.SET, "remove")
def _remove_member(call: Activation, receiver: SetObj, member: Value) -> SetObj:
    whole = call.writable(receiver)
    call.heap.release(whole.members.pop(call.heap.key(member), None))
    return _resized(call, whole)


@CONTAINERS.of(Receiver.SET, "union")
def _union(call: Activation, receiver: SetObj, other: SetObj) -> SetObj:
    added = {as_key(key): call.heap.retain(member) for key, member in other.members.items()}
    whole = call.writable(receiver)
    for key, member in added.items():
        _put_member(call, whole, key, member)
    return _resized(call, whole)


def _without(call: Activation, receiver: SetObj, unwanted: list[Plain]) -> SetObj:
    whole = call.writable(receiver)
    for key in unwanted:
        call.heap.release(whole.members.pop(key))
    return _resized(call, whole)


@CONTAINERS.of(Receiver.SET, "intersection")
def _intersection(call: Activation, receiver: SetObj, other: SetObj) -> SetObj:
    return _without(call, receiver, [key for key in receiver.members if as_key(key) not in other.members])


@CONTAINERS.of(Receiver.SET, "difference")
def _difference(call: Activation, receiver: SetObj, other: SetObj) -> SetObj:
    return _without(call, receiver, [key for key in receiver.members if as_key(key) in other.members])
