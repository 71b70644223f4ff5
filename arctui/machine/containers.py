"""Methods of lists, maps and sets. Those that give a changed collection copy on write."""

from collections.abc import Iterable

from arctui.machine.call import Builtin, Call, Table, named
from arctui.machine.heap import Obj, record
from arctui.machine.iterators import option
from arctui.machine.methods import in_bounds, natural
from arctui.machine.plain import NO_TAG, NONE, Panic, Record, Value, as_key, holds_nan, sort_key

_SIZES: Table = {
    "len": lambda _, whole: len(whole.data),
    "length": lambda _, whole: len(whole.data),
    "is_empty": lambda _, whole: not whole.data,
}
LISTS, MAPS, SETS = dict(_SIZES), dict(_SIZES), dict(_SIZES)


def _list_of(call: Call, items: Iterable[Value]) -> Obj:
    return call.heap.new("list", [call.heap.retain(item) for item in items])


def _grown(call: Call, whole: Obj) -> Obj:
    call.heap.resize(whole)
    return whole


@named(LISTS, "get")
def _get(call: Call, items: Obj, index: int) -> Record:
    return option(call.heap.retain(items.data[index])) if 0 <= index < len(items.data) else NONE


def _has_item(call: Call, items: Obj, item: Value) -> bool:
    wanted = call.heap.plain(item)
    return wanted in call.heap.plain(items) and not holds_nan(wanted)


def _pieces(overlapping: bool) -> Builtin:
    def cut(call: Call, items: Obj, size: int) -> Obj:
        if size <= 0:
            raise Panic("the size must be positive")
        starts = range(len(items.data) - size + 1) if overlapping else range(0, len(items.data), size)
        return call.heap.new("list", [_list_of(call, items.data[start : start + size]) for start in starts])

    return cut


LISTS |= {
    "count": _SIZES["len"],
    "__index": lambda call, items, index: call.heap.retain(items.data[in_bounds(index, len(items.data))]),
    "first": lambda call, items: _get(call, items, 0),
    "last": lambda call, items: _get(call, items, len(items.data) - 1),
    "pop": lambda call, items: _get(call, items, len(items.data) - 1),
    "contains": _has_item,
    "slice": lambda call, items, start, end: _list_of(call, items.data[natural(start) : natural(end)]),
    "unique": lambda call, items: _list_of(call, {call.heap.key(item): item for item in items.data}.values()),
    "chunk": _pieces(False),
    "window": _pieces(True),
}
named(LISTS, "take ori_list_slice_take")(lambda call, items, count: _list_of(call, items.data[: natural(count)]))
named(LISTS, "skip drop ori_list_slice_drop")(lambda call, items, count: _list_of(call, items.data[natural(count) :]))


@named(LISTS, "push")
def _push(call: Call, _items: Obj, _item: Value) -> Obj:
    whole = call.writable()
    whole.data.append(call.take(1))
    return _grown(call, whole)


@named(LISTS, "prepend insert")
def _insert(call: Call, items: Obj, *rest: Value) -> Obj:
    index = in_bounds(rest[0], len(items.data) + 1) if len(rest) > 1 else 0
    whole = call.writable()
    whole.data.insert(index, call.take(len(rest)))
    return _grown(call, whole)


@named(LISTS, "set updated remove")
def _replace(call: Call, items: Obj, index: int, *new: Value) -> Obj:
    in_bounds(index, len(items.data))
    whole = call.writable()
    old = whole.data[index]
    whole.data[index : index + 1] = [call.take(2)] if new else []
    call.heap.release(old)
    return _grown(call, whole)


@named(LISTS, "concat add append")
def concat(call: Call, _items: Obj, other: Obj) -> Obj:
    added = [call.heap.retain(item) for item in other.data]
    call.heap.spend_fuel(len(added) // 8)
    whole = call.writable()
    whole.data += added
    return _grown(call, whole)


@named(LISTS, "reverse")
def _reverse(call: Call, _items: Obj) -> Obj:
    whole = call.writable()
    whole.data.reverse()
    return whole


@named(LISTS, "sort sort_stable sorted")
def _sort(call: Call, _items: Obj) -> Obj:
    whole = call.writable()
    whole.data.sort(key=lambda item: sort_key(call.heap.plain(item)))
    return whole


def _release_entry(call: Call, entry: Value) -> None:
    for part in entry if type(entry) is tuple else (entry,):
        call.heap.release(part)


def _contains(call: Call, whole: Obj, key: Value) -> bool:
    return call.heap.key(key) in whole.data


def _remove(call: Call, _whole: Obj, key: Value) -> Obj:
    whole = call.writable()
    _release_entry(call, whole.data.pop(call.heap.key(key), None))
    return _grown(call, whole)


def _put(call: Call, _whole: Obj, key: Value, *value: Value) -> Obj:
    plain, whole = call.heap.key(key), call.writable()
    old = whole.data.get(plain)
    whole.data[plain] = (call.take(1), call.take(2)) if value else call.take(1)
    _release_entry(call, old)
    return _grown(call, whole)


def _merge(call: Call, _whole: Obj, other: Obj) -> Obj:
    added = {as_key(key): entry for key, entry in other.data.items()}
    for child in other.children():
        call.heap.retain(child)
    whole = call.writable()
    for key, entry in added.items():
        _release_entry(call, whole.data.get(key))
        whole.data[key] = entry
    return _grown(call, whole)


def _sift(shared: bool) -> Builtin:
    def sift(call: Call, members: Obj, other: Obj) -> Obj:
        unwanted = [key for key in members.data if (as_key(key) in other.data) != shared]
        whole = call.writable()
        for key in unwanted:
            call.heap.release(whole.data.pop(key))
        return _grown(call, whole)

    return sift


@named(MAPS, "get __index")
def _look_up(call: Call, entries: Obj, key: Value) -> Record:
    entry = entries.data.get(call.heap.key(key))
    return option(call.heap.retain(entry[1])) if entry else NONE


MAPS |= {"contains": _contains, "contains_key": _contains, "insert": _put, "updated": _put, "remove": _remove}
MAPS |= {
    "merge": _merge,
    "keys": lambda call, entries: _list_of(call, (key for key, _ in entries.data.values())),
    "values": lambda call, entries: _list_of(call, (value for _, value in entries.data.values())),
    "entries": lambda call, entries: _list_of(
        call, (record("tuple", NO_TAG, entry) for entry in entries.data.values())
    ),
}
SETS |= {"contains": _contains, "insert": _put, "remove": _remove, "union": _merge}
SETS |= {"intersection": _sift(True), "difference": _sift(False)}
