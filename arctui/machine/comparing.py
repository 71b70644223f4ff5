"""How plain values compare, sort and hash."""

import math
import struct
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import TypeVar, assert_never

from arctui.ir.vocabulary import NO_TAG
from arctui.machine.errors import wrong_operand
from arctui.machine.plain import (
    EQUAL_TAG,
    GREATER_TAG,
    LESS_TAG,
    NONE,
    Char,
    Opaque,
    Plain,
    PlainMap,
    PlainSet,
    Record,
    RecordKind,
)

_Item = TypeVar("_Item")
_SortKey = tuple[object, ...]


def holds_nan(value: Plain) -> bool:
    match value:
        case int() | str() | None | Opaque():
            return False
        case float():
            return math.isnan(value)
        case tuple():
            return any(map(holds_nan, value))
        case Record():
            return any(map(holds_nan, value.fields))
        case PlainMap():
            return any(map(holds_nan, value.entries.items()))
        case PlainSet():
            return any(map(holds_nan, value.members))
        case _:
            assert_never(value)


def as_key(value: Plain) -> Plain:
    """For a map, a set or `unique`. Python finds a NaN again if it is the same object, so each gets a new one."""
    if not holds_nan(value):
        return value
    match value:
        case int() | str() | None | Opaque():
            return value
        case float():
            return float("nan")
        case tuple():
            return tuple(map(as_key, value))
        case Record():
            return Record(value.kind, value.tag, tuple(map(as_key, value.fields)))
        case PlainMap():
            return PlainMap({as_key(key): as_key(item) for key, item in value.entries.items()})
        case PlainSet():
            return set_of(value.members)
        case _:
            assert_never(value)


def set_of(items: Iterable[Plain]) -> PlainSet:
    return PlainSet(dict.fromkeys(map(as_key, items)))


def equal(left: Plain, right: Plain) -> bool:
    # Python's containers take an element to equal itself, which NaN does not.
    return left == right and not holds_nan(left)


def _sort_key(value: Plain) -> _SortKey:
    """A total order, in which -0.0 comes before 0.0 and NaN comes last."""
    match value:
        case int() | str():
            return (value,)
        case float():
            return (math.inf, 2.0) if math.isnan(value) else (value, math.copysign(1, value))
        case tuple():
            return tuple(map(_sort_key, value))
        case Record():
            # None sorts before Some, though it is declared after it.
            rank = -value.tag if value.kind is RecordKind.OPTION else value.tag
            return rank, *map(_sort_key, value.fields)
        case None:
            return ()
        case PlainMap() | PlainSet() | Opaque():
            raise wrong_operand()
        case _:
            assert_never(value)


def _places_in_order(keys: Sequence[_SortKey]) -> list[int]:
    try:
        return sorted(range(len(keys)), key=keys.__getitem__)
    except TypeError:
        # Only Python's own comparison runs here, and it refuses just the values that are not of one type.
        raise wrong_operand() from None


def in_order(items: Sequence[_Item], plain: Callable[[_Item], Plain]) -> list[_Item]:
    """A stable sort."""
    keys = [_sort_key(plain(item)) for item in items]
    return [items[at] for at in _places_in_order(keys)]


def ordering_tag(left: Plain, right: Plain) -> int:
    keys = _sort_key(left), _sort_key(right)
    if keys[0] == keys[1]:
        return EQUAL_TAG
    return LESS_TAG if _places_in_order(keys)[0] == 0 else GREATER_TAG


def _wrapped(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def hash_combine(seed: int, value: int) -> int:
    return _wrapped(seed ^ (value + 0x9E3779B9 + (seed << 6) + (seed >> 2)))


def hash_of(value: Plain) -> int:  # noqa: C901
    """Equal values hash alike, and every run gives the same numbers."""
    match value:
        case int():
            return int(value)
        case Char():
            return ord(value)
        case str():
            return zlib.crc32(value.encode())
        case float():
            # Both zeroes hash as one, and so does every NaN.
            return int.from_bytes(struct.pack("<d", value), "little", signed=True) if abs(value) > 0 else 0
        case Record():
            seed = 0 if value.tag == NO_TAG or value == NONE else value.tag + 1
            return reduce(hash_combine, map(hash_of, value.fields), seed)
        case tuple():
            return reduce(hash_combine, map(hash_of, value), 0)
        case PlainMap():
            return _hash_unordered(value.entries.items())
        case PlainSet():
            return _hash_unordered(value.members.items())
        case None:
            return 0
        case Opaque():
            raise AssertionError("the type checker let a closure or an iterator be hashed")
        case _:
            assert_never(value)


def _hash_unordered(entries: Iterable[tuple[Plain, Plain]]) -> int:
    return _wrapped(sum(map(hash_of, entries)))
