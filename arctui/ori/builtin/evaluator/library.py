"""The evaluator's builtins over immutable values: the methods of lists, maps, sets, Option and Result."""

from typing import NoReturn

from arctui.ir.receivers import Receiver
from arctui.machine.comparing import as_key, equal, holds_nan, in_order, set_of
from arctui.machine.errors import Panic
from arctui.machine.methods import ROUNDINGS
from arctui.machine.plain import (
    FAILURE_TAG,
    NONE,
    SUCCESS_TAG,
    Plain,
    PlainList,
    PlainMap,
    PlainRecord,
    PlainSet,
    Record,
    RecordKind,
    in_bounds,
    natural,
    pair,
    payload,
    piece_starts,
    sized,
    some,
    to_char,
    unwrap_failure,
)
from arctui.machine.registry import Implementations
from arctui.ori.builtin.evaluator.values import Closure

LIBRARY: Implementations[Plain] = Implementations()

_WRAPPERS = (Receiver.OPTION, Receiver.RESULT)

# Any value, and conversions

LIBRARY.add(Receiver.ANY, "__cast", to_char)
for _name, _to_whole in ROUNDINGS.items():
    LIBRARY.add(Receiver.FLOAT, _name, _to_whole)


@LIBRARY.of(Receiver.ANY, "ori_panic")
def _panic(message: str) -> NoReturn:
    raise Panic(message)


@LIBRARY.of(Receiver.ANY, "clone")
def _clone(value: Plain) -> Plain:
    return value


@LIBRARY.of(Receiver.ANY, "drop_early")
def _drop_early(_value: Plain) -> None:
    pass


# Lists


@LIBRARY.of(Receiver.LIST, "len", "length", "count")
def _list_length(items: PlainList) -> int:
    return len(items)


@LIBRARY.of(Receiver.LIST, "is_empty")
def _is_empty_list(items: PlainList) -> bool:
    return not items


@LIBRARY.of(Receiver.LIST, "contains")
def _has_item(items: PlainList, item: Plain) -> bool:
    return item in items and not holds_nan(item)


@LIBRARY.of(Receiver.LIST, "__index")
def _index(items: PlainList, index: int) -> Plain:
    return items[in_bounds(index, len(items))]


@LIBRARY.of(Receiver.LIST, "get")
def _item_at(items: PlainList, index: int) -> PlainRecord:
    return some(items[index]) if 0 <= index < len(items) else NONE


@LIBRARY.of(Receiver.LIST, "first")
def _first(items: PlainList) -> PlainRecord:
    return some(items[0]) if items else NONE


@LIBRARY.of(Receiver.LIST, "last", "pop")
def _last(items: PlainList) -> PlainRecord:
    return some(items[-1]) if items else NONE


@LIBRARY.of(Receiver.LIST, "push")
def _push(items: PlainList, item: Plain) -> PlainList:
    return *items, item


@LIBRARY.of(Receiver.LIST, "prepend")
def _prepend(items: PlainList, item: Plain) -> PlainList:
    return item, *items


@LIBRARY.of(Receiver.LIST, "concat", "append", "add")
def join_lists(left: PlainList, right: PlainList) -> PlainList:
    sized(len(left) + len(right))
    return left + right


@LIBRARY.of(Receiver.LIST, "set", "updated")
def _replace(items: PlainList, index: int, item: Plain) -> PlainList:
    in_bounds(index, len(items))
    return *items[:index], item, *items[index + 1 :]


@LIBRARY.of(Receiver.LIST, "insert")
def _insert_item(items: PlainList, index: int, item: Plain) -> PlainList:
    in_bounds(index, len(items) + 1)
    return *items[:index], item, *items[index:]


@LIBRARY.of(Receiver.LIST, "remove")
def _remove_item(items: PlainList, index: int) -> PlainList:
    in_bounds(index, len(items))
    return items[:index] + items[index + 1 :]


@LIBRARY.of(Receiver.LIST, "slice")
def _slice(items: PlainList, start: int, end: int) -> PlainList:
    return items[natural(start) : natural(end)]


@LIBRARY.of(Receiver.LIST, "take")
def _take(items: PlainList, count: int) -> PlainList:
    return items[: natural(count)]


@LIBRARY.of(Receiver.LIST, "skip", "drop")
def _skip(items: PlainList, count: int) -> PlainList:
    return items[natural(count) :]


@LIBRARY.of(Receiver.LIST, "reverse")
def _reverse(items: PlainList) -> PlainList:
    return items[::-1]


@LIBRARY.of(Receiver.LIST, "sort", "sort_stable", "sorted")
def _sort(items: PlainList) -> PlainList:
    return tuple(in_order(items, lambda item: item))


@LIBRARY.of(Receiver.LIST, "unique")
def _unique(items: PlainList) -> PlainList:
    return tuple(set_of(items).members)


@LIBRARY.of(Receiver.LIST, "chunk")
def _chunk(items: PlainList, size: int) -> PlainList:
    return tuple(items[start : start + size] for start in piece_starts(len(items), size, overlapping=False))


@LIBRARY.of(Receiver.LIST, "window")
def _window(items: PlainList, size: int) -> PlainList:
    return tuple(items[start : start + size] for start in piece_starts(len(items), size, overlapping=True))


# Maps


@LIBRARY.of(Receiver.MAP, "len", "length")
def _map_length(whole: PlainMap) -> int:
    return len(whole.entries)


@LIBRARY.of(Receiver.MAP, "is_empty")
def _is_empty_map(whole: PlainMap) -> bool:
    return not whole.entries


@LIBRARY.of(Receiver.MAP, "contains", "contains_key")
def _has_key(whole: PlainMap, key: Plain) -> bool:
    return as_key(key) in whole.entries


@LIBRARY.of(Receiver.MAP, "get", "__index")
def _look_up(whole: PlainMap, key: Plain) -> PlainRecord:
    wanted = as_key(key)
    return some(whole.entries[wanted]) if wanted in whole.entries else NONE


@LIBRARY.of(Receiver.MAP, "insert", "updated")
def _insert_entry(whole: PlainMap, key: Plain, value: Plain) -> PlainMap:
    return PlainMap({**whole.entries, as_key(key): value})


@LIBRARY.of(Receiver.MAP, "remove")
def _remove_entry(whole: PlainMap, key: Plain) -> PlainMap:
    return PlainMap({other: value for other, value in whole.entries.items() if not equal(other, key)})


@LIBRARY.of(Receiver.MAP, "merge")
def _merge(whole: PlainMap, other: PlainMap) -> PlainMap:
    return PlainMap(whole.entries | {as_key(key): value for key, value in other.entries.items()})


@LIBRARY.of(Receiver.MAP, "keys")
def _keys(whole: PlainMap) -> PlainList:
    return tuple(whole.entries)


@LIBRARY.of(Receiver.MAP, "values")
def _values(whole: PlainMap) -> PlainList:
    return tuple(whole.entries.values())


@LIBRARY.of(Receiver.MAP, "entries")
def _entries(whole: PlainMap) -> PlainList:
    return tuple(pair(*entry) for entry in whole.entries.items())


# Sets


@LIBRARY.of(Receiver.SET, "len", "length")
def _set_length(whole: PlainSet) -> int:
    return len(whole.members)


@LIBRARY.of(Receiver.SET, "is_empty")
def _is_empty_set(whole: PlainSet) -> bool:
    return not whole.members


@LIBRARY.of(Receiver.SET, "contains")
def _has_member(whole: PlainSet, member: Plain) -> bool:
    return as_key(member) in whole.members


@LIBRARY.of(Receiver.SET, "insert")
def _insert_member(whole: PlainSet, member: Plain) -> PlainSet:
    return PlainSet({**whole.members, as_key(member): None})


@LIBRARY.of(Receiver.SET, "remove")
def _remove_member(whole: PlainSet, member: Plain) -> PlainSet:
    return PlainSet({other: None for other in whole.members if not equal(other, member)})


@LIBRARY.of(Receiver.SET, "union")
def _union(whole: PlainSet, other: PlainSet) -> PlainSet:
    return PlainSet(whole.members | set_of(other.members).members)


@LIBRARY.of(Receiver.SET, "intersection")
def _intersection(whole: PlainSet, other: PlainSet) -> PlainSet:
    return PlainSet({member: None for member in whole.members if as_key(member) in other.members})


@LIBRARY.of(Receiver.SET, "difference")
def _difference(whole: PlainSet, other: PlainSet) -> PlainSet:
    return PlainSet({member: None for member in whole.members if as_key(member) not in other.members})


# Option and Result


@LIBRARY.of(Receiver.OPTION, "is_some")
@LIBRARY.of(Receiver.RESULT, "is_ok")
def _succeeded(wrapper: PlainRecord) -> bool:
    return wrapper.tag == SUCCESS_TAG


@LIBRARY.of(Receiver.OPTION, "is_none")
@LIBRARY.of(Receiver.RESULT, "is_err")
def _failed(wrapper: PlainRecord) -> bool:
    return wrapper.tag == FAILURE_TAG


def _payload_of(wrapper: PlainRecord, tag: int, message: str | None) -> Plain:
    if wrapper.tag == tag:
        return payload(wrapper)
    if message is None:
        raise unwrap_failure(wrapper, tag)
    raise Panic(message)


@LIBRARY.of(_WRAPPERS, "unwrap", "expect")
def _unwrap(wrapper: PlainRecord, message: str | None = None) -> Plain:
    return _payload_of(wrapper, SUCCESS_TAG, message)


@LIBRARY.of(Receiver.RESULT, "unwrap_err", "expect_err")
def _unwrap_err(wrapper: PlainRecord, message: str | None = None) -> Plain:
    return _payload_of(wrapper, FAILURE_TAG, message)


@LIBRARY.of(_WRAPPERS, "unwrap_or")
def _unwrap_or(wrapper: PlainRecord, default: Plain) -> Plain:
    return payload(wrapper) if wrapper.tag == SUCCESS_TAG else default


def _mapped(wrapper: PlainRecord, tag: int, transform: Closure) -> PlainRecord:
    return Record(wrapper.kind, tag, (transform.call(payload(wrapper)),)) if wrapper.tag == tag else wrapper


@LIBRARY.of(_WRAPPERS, "map")
def _map(wrapper: PlainRecord, transform: Closure) -> PlainRecord:
    return _mapped(wrapper, SUCCESS_TAG, transform)


@LIBRARY.of(Receiver.RESULT, "map_err")
def _map_err(wrapper: PlainRecord, transform: Closure) -> PlainRecord:
    return _mapped(wrapper, FAILURE_TAG, transform)


@LIBRARY.of(_WRAPPERS, "and_then")
@LIBRARY.of(Receiver.OPTION, "flat_map")
def _and_then(wrapper: PlainRecord, then: Closure) -> Plain:
    return then.call(payload(wrapper)) if wrapper.tag == SUCCESS_TAG else wrapper


@LIBRARY.of(_WRAPPERS, "or_else")
def _or_else(wrapper: PlainRecord, otherwise: Closure) -> Plain:
    return wrapper if wrapper.tag == SUCCESS_TAG else otherwise.call(*wrapper.fields)


@LIBRARY.of(Receiver.OPTION, "or")
def _or(wrapper: PlainRecord, other: PlainRecord) -> PlainRecord:
    return wrapper if wrapper.tag == SUCCESS_TAG else other


@LIBRARY.of(Receiver.OPTION, "filter")
def _filter(wrapper: PlainRecord, predicate: Closure) -> PlainRecord:
    return wrapper if wrapper.tag == SUCCESS_TAG and predicate.call(payload(wrapper)) else NONE


@LIBRARY.of(Receiver.OPTION, "ok_or")
def _ok_or(wrapper: PlainRecord, error: Plain) -> PlainRecord:
    return Record(RecordKind.RESULT, wrapper.tag, wrapper.fields if wrapper.tag == SUCCESS_TAG else (error,))


@LIBRARY.of(Receiver.RESULT, "ok")
def _ok(wrapper: PlainRecord) -> PlainRecord:
    return some(payload(wrapper)) if wrapper.tag == SUCCESS_TAG else NONE


@LIBRARY.of(Receiver.RESULT, "err")
def _err(wrapper: PlainRecord) -> PlainRecord:
    return NONE if wrapper.tag == SUCCESS_TAG else some(payload(wrapper))
