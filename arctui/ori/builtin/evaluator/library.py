"""The built-in methods of collections, iterators, Option and Result, over immutable values."""

from collections.abc import Callable, Iterable
from functools import reduce

from arctui.machine.methods import in_bounds, natural, plain_method
from arctui.machine.plain import (
    NONE,
    Char,
    Map,
    Panic,
    Record,
    Set,
    Value,
    as_key,
    equal,
    holds_nan,
    kind_of,
    pair,
    show,
    sized,
    some,
    sort_key,
)
from arctui.ori.builtin.evaluator.streams import Closure, Stream, Streams, stream

Method = Callable[..., Value]
_ADAPTERS = ("map", "filter", "take", "skip", "rev", "enumerate", "zip", "chain", "flatten", "flat_map", "cycle")
_NOTHING = object()


def _optional(found: Value) -> Record:
    return NONE if found is _NOTHING else some(found)


def _get(items: Value, index: int) -> Record:
    return some(items[index]) if 0 <= index < len(items) else NONE


def _splice(items: Value, index: int, removed: int, *added: Value) -> Value:
    in_bounds(index, len(items) + 1 - removed)
    return (*items[:index], *added, *items[index + removed :])


def join_lists(left: Value, right: Value) -> Value:
    sized(len(left) + len(right))
    return left + right


def _pieces(items: Value, size: int, starts: Callable[[], range]) -> Value:
    if size <= 0:
        raise Panic("the size must be positive")
    return tuple(items[start : start + size] for start in starts())


def _unwrap(wrapper: Record, tag: int, message: str | None = None) -> Value:
    if wrapper.tag == tag:
        return wrapper.fields[0]
    found = "None" if wrapper.name == "Option" else "Err" if wrapper.tag else "Ok"
    raise Panic(f"called unwrap{'_err' if tag else ''} on {found}" if message is None else message)


def _to_char(code: int) -> Char:
    if code < 0 or 0xD800 <= code < 0xE000 or code > 0x10FFFF:
        raise Panic(f"{code} is not a character")
    return Char(chr(code))


def _keys(items: Iterable[Value]) -> dict[Value, None]:
    return dict.fromkeys(map(as_key, items))


def _table(methods: dict[str, Method]) -> dict[str, Method]:
    return {name: method for names, method in methods.items() for name in names.split()}


_SIZED: dict[str, Method] = {
    "len length": len,
    "is_empty": lambda whole: not whole,
    "contains contains_key": lambda whole, part: part in whole and not holds_nan(part),
}
_WRAPPERS = _table(
    {
        "is_some is_ok": lambda wrapper: wrapper.tag == 0,
        "is_none is_err": lambda wrapper: wrapper.tag == 1,
        "unwrap expect": lambda wrapper, *message: _unwrap(wrapper, 0, *message),
        "unwrap_err expect_err": lambda wrapper, *message: _unwrap(wrapper, 1, *message),
        "unwrap_or": lambda wrapper, default: default if wrapper.tag else wrapper.fields[0],
        "map": lambda wrapper, f: wrapper if wrapper.tag else Record(wrapper.name, 0, (f(*wrapper.fields),)),
        "map_err": lambda wrapper, f: Record(wrapper.name, 1, (f(*wrapper.fields),)) if wrapper.tag else wrapper,
        "and_then flat_map": lambda wrapper, f: wrapper if wrapper.tag else f(*wrapper.fields),
        "or_else": lambda wrapper, f: f(*wrapper.fields) if wrapper.tag else wrapper,
        "or": lambda wrapper, other: other if wrapper.tag else wrapper,
        "filter": lambda wrapper, keep: wrapper if not wrapper.tag and keep(*wrapper.fields) else NONE,
        "ok_or": lambda wrapper, error: Record("Result", wrapper.tag, wrapper.fields or (error,)),
        "ok": lambda wrapper: NONE if wrapper.tag else some(*wrapper.fields),
        "err": lambda wrapper: some(*wrapper.fields) if wrapper.tag else NONE,
    }
)
_METHODS: dict[str, dict[str, Method]] = {
    "Option": _WRAPPERS,
    "Result": _WRAPPERS,
    "int": {"__cast": _to_char},
    "list": _table(
        {
            **_SIZED,
            "count": len,
            "__index": lambda items, index: items[in_bounds(index, len(items))],
            "get": _get,
            "first": lambda items: _get(items, 0),
            "last pop": lambda items: _get(items, len(items) - 1),
            "push": lambda items, item: (*items, item),
            "prepend": lambda items, item: (item, *items),
            "concat append add": join_lists,
            "set updated": lambda items, index, item: _splice(items, index, 1, item),
            "insert": lambda items, index, item: _splice(items, index, 0, item),
            "remove": lambda items, index: _splice(items, index, 1),
            "slice": lambda items, start, end: items[natural(start) : natural(end)],
            "take": lambda items, count: items[: natural(count)],
            "skip drop": lambda items, count: items[natural(count) :],
            "reverse": lambda items: items[::-1],
            "sort sort_stable sorted": lambda items: tuple(sorted(items, key=sort_key)),
            "unique": lambda items: tuple(_keys(items)),
            "chunk": lambda items, size: _pieces(items, size, lambda: range(0, len(items), size)),
            "window": lambda items, size: _pieces(items, size, lambda: range(len(items) - size + 1)),
        }
    ),
    "map": _table(
        {
            **_SIZED,
            "get __index": lambda entries, key: _optional(entries.get(as_key(key), _NOTHING)),
            "insert updated": lambda entries, key, value: Map({**entries, as_key(key): value}),
            "remove": lambda entries, key: Map(
                {other: value for other, value in entries.items() if not equal(other, key)}
            ),
            "merge": lambda entries, other: Map({**entries, **{as_key(key): value for key, value in other.items()}}),
            "keys": tuple,
            "values": lambda entries: tuple(entries.values()),
            "entries": lambda entries: tuple(pair(*entry) for entry in entries.items()),
        }
    ),
    "set": _table(
        {
            **_SIZED,
            "insert": lambda members, member: Set({**members, as_key(member): None}),
            "remove": lambda members, member: Set({other: None for other in members if not equal(other, member)}),
            "union": lambda members, other: Set({**members, **_keys(other)}),
            "intersection": lambda members, other: Set({member: None for member in members if as_key(member) in other}),
            "difference": lambda members, other: Set(
                {member: None for member in members if as_key(member) not in other}
            ),
        }
    ),
}


class Library:
    def __init__(self, tick: Callable[[], object], write: Callable[[str], None]) -> None:
        streams = self.streams = Streams(tick)
        items = streams.items

        def first(source: Value, keep: Closure | None = None, backward: bool = False) -> Record:
            for item in items(source, backward):
                if keep is None or keep(item):
                    return some(item)
            return NONE

        def advance(source: Stream, backward: bool) -> Record:
            got = source.pull(backward)
            return pair(some(got[0]), got[1]) if got else pair(NONE, stream(()))

        def for_each(source: Value, action: Closure) -> None:
            for item in items(source):
                action(item)

        def panic(message: str) -> None:
            raise Panic(message)

        self._general: dict[str, Method] = {
            "ori_print": lambda text: write(text + "\n"),
            "ori_panic": panic,
            "clone": lambda value: value,
            "drop_early": lambda _: None,
            "repeat": lambda value: streams.cycle(stream((value,))),
            "iter": stream,
            "collect": lambda source: tuple(items(source)),
            "to_list": lambda source: tuple(items(source)),
            "__collect_set": lambda source: Set(_keys(items(source))),
            "count": lambda source: sum(1 for _ in items(source)),
            "fold": lambda source, initial, op: reduce(op, items(source), initial),
            "rfold": lambda source, initial, op: reduce(op, items(source, True), initial),
            "any": lambda source, keep: first(source, keep) is not NONE,
            "all": lambda source, keep: first(source, lambda item: not keep(item)) is NONE,
            "find": first,
            "rfind": lambda source, keep: first(source, keep, True),
            "last": lambda source: first(source, None, True),
            "for_each": for_each,
            "join": lambda source, separator: separator.join([show(item) for item in items(source)]),
            "next": lambda source: advance(source, False),
            "next_back": lambda source: advance(source, True),
        }

    def call(self, name: str, args: list[Value]) -> Value:
        receiver = args[0]
        kind = "Iterator" if isinstance(receiver, Stream) else kind_of(receiver)
        method = _METHODS.get(kind, {}).get(name)
        if not method and (name, len(args)) != ("repeat", 1):
            method = plain_method(kind, name)
        if method or name not in _ADAPTERS:
            return (method or self._general[name])(*args)
        rest = [natural(args[1])] if name in ("take", "skip") else args[1:]
        adapted = getattr(self.streams, name)(stream(receiver), *rest)
        return adapted if kind == "Iterator" else tuple(self.streams.items(adapted))
