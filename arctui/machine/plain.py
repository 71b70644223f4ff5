"""Ori values with no heap behind them, and how they compare, hash and print.

A list is a tuple, a map a `Map`, a set a `Set`, and unit is None.
"""

import math
import struct
import zlib
from decimal import Decimal
from functools import reduce
from typing import Any

from msgspec import Struct

Value = Any
NO_TAG = -1
MAX_OUTPUT = 16 * 2**20
MAX_SIZE = 20_000_000
"""The most elements or characters that a program may hold."""


class Panic(Exception):
    """The program panicked."""


class Halt(Exception):
    """The run cannot go on. `outcome` is `limit`, `unsupported` or a kind of memory fault."""

    def __init__(self, outcome: str, message: str, culprit: Value = None) -> None:
        super().__init__(message)
        self.outcome, self.culprit = outcome, culprit


class Char(str):
    __slots__ = ()


class Record(Struct, frozen=True):
    """A struct, tuple, range or variant."""

    name: str
    tag: int
    fields: tuple[Value, ...]
    counted: bool = False
    """On the machine: whether any field holds a reference."""


class Map(dict[Value, Value]):
    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class Set(Map):
    """Its members are the keys, so that they keep their order."""


NONE = Record("Option", 1, ())
_VARIANTS = {"Option": ("Some", "None"), "Result": ("Ok", "Err"), "Ordering": ("Less", "Equal", "Greater")}
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0", "\\": "\\\\"}


def some(value: Value) -> Record:
    return Record("Option", 0, (value,))


def pair(*fields: Value) -> Record:
    return Record("tuple", NO_TAG, fields)


def sized(size: int) -> int:
    if size > MAX_SIZE:
        raise Halt("limit", f"a value grew past the limit of {MAX_SIZE:,} elements")
    return size


def kind_of(value: Value) -> str:
    if isinstance(value, Record):
        return value.name
    return _KINDS.get(type(value), "function")


_KINDS: dict[type, str] = {int: "int", bool: "bool", float: "float", Char: "char", str: "str", tuple: "list"}
_KINDS |= {Map: "map", Set: "set", type(None): "()"}


def numbers_in(span: Record) -> range:
    start, end, step, inclusive = span.fields
    if step == 0:
        raise Panic("range step cannot be zero")
    return range(start, end + (1 if step > 0 else -1) * inclusive, step)


def holds_nan(value: Value) -> bool:
    if isinstance(value, Record):
        return any(map(holds_nan, value.fields))
    if isinstance(value, tuple | Map):
        return any(map(holds_nan, value.items() if isinstance(value, Map) else value))
    return isinstance(value, float) and math.isnan(value)


def as_key(value: Value) -> Value:
    """For a map, a set or `unique`. Python finds a NaN again if it is the same object, so each gets a new one."""
    if type(value) in (int, str) or not holds_nan(value):
        return value
    if isinstance(value, Record):
        return Record(value.name, value.tag, tuple(map(as_key, value.fields)))
    if isinstance(value, Map):
        return type(value)({as_key(key): as_key(item) for key, item in value.items()})
    return tuple(map(as_key, value)) if isinstance(value, tuple) else float("nan")


def equal(left: Value, right: Value) -> bool:
    # Python's containers take an element to equal itself, which NaN does not.
    return bool(left == right) and (type(left) is int or not holds_nan(left))


def sort_key(value: Value) -> Value:
    """A total order, in which -0.0 comes before 0.0 and NaN comes last."""
    if isinstance(value, Record):
        # None sorts before Some, though it is declared after it.
        return -value.tag if value.name == "Option" else value.tag, tuple(map(sort_key, value.fields))
    if isinstance(value, float):
        return (math.inf, 2.0) if math.isnan(value) else (value, math.copysign(1, value))
    return tuple(map(sort_key, value)) if isinstance(value, tuple) else value


def order_key(value: Value) -> Value:
    """What `<` and its kin compare. On bare floats they follow IEEE rules, under which NaN is unordered."""
    return value if isinstance(value, float) else sort_key(value)


def compare(left: Value, right: Value) -> Record:
    left, right = sort_key(left), sort_key(right)
    return Record("Ordering", 1 + (left > right) - (left < right), ())


def _wrapped(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def hash_combine(seed: int, value: int) -> int:
    return _wrapped(seed ^ (value + 0x9E3779B9 + (seed << 6) + (seed >> 2)))


def hash_of(value: Value) -> int:
    """Equal values hash alike, and every run gives the same numbers."""
    if isinstance(value, Record):
        seed = 0 if value.tag == NO_TAG or value == NONE else value.tag + 1
        return reduce(hash_combine, map(hash_of, value.fields), seed)
    if isinstance(value, Map):
        # A sum, because the order of the entries must not matter.
        return _wrapped(sum(map(hash_of, value.items())))
    if isinstance(value, tuple):
        return reduce(hash_combine, map(hash_of, value), 0)
    if isinstance(value, str):
        return ord(value) if isinstance(value, Char) else zlib.crc32(value.encode())
    if isinstance(value, float):
        # Both zeroes hash as one, and so does every NaN.
        return int.from_bytes(struct.pack("<d", value), "little", signed=True) if abs(value) > 0 else 0
    return int(value or 0)


def show_float(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else str(number)
    return format(Decimal(repr(number)), "f").removesuffix(".0")


def escape(text: str, quote: str = '"') -> str:
    return "".join([_ESCAPES.get(char) or "\\" * (char == quote) + char for char in text])


def show(value: Value, debug: bool = False, layouts: dict[str, list[list[str]]] | None = None) -> str:
    """`to_str`, or `debug`. `layouts` gives each declared type's variants, each as its name and then its fields."""

    def listed(values: Value) -> str:
        return ", ".join([show(item, debug, layouts) for item in values])

    match kind_of(value):
        case "bool":
            return "true" if value else "false"
        case "int":
            return str(value)
        case "float":
            return show_float(value)
        case "str" | "char":
            quote = "'" if isinstance(value, Char) else '"'
            # Joining turns a Char into a plain string.
            text: str = "".join([value, ""])
            return f"{quote}{escape(text, quote)}{quote}" if debug else text
        case "()":
            return "()" if debug else "void"
        case "list":
            return f"[{listed(value)}]"
        case "set":
            return f"Set {{{listed(value)}}}"
        case "map":
            return "{" + ", ".join(f"{listed([key])}: {listed([item])}" for key, item in value.items()) + "}"
        case "tuple":
            return f"({listed(value.fields)})"
        case name if name in _VARIANTS:
            return f"{_VARIANTS[name][value.tag]}" + f"({listed(value.fields)})" * bool(value.fields)
        case name if layouts and name in layouts:
            title, *fields = layouts[name][max(0, value.tag)]
            if value.tag == NO_TAG and debug and fields != ["inner"]:
                shown = (f"{field}: {listed([item])}" for field, item in zip(fields, value.fields, strict=True))
                return f"{title} {{ {', '.join(shown)} }}" if fields else f"{title} {{}}"
            return f"{title}({listed(value.fields)})" if value.fields else f"{title}"
        case name:
            raise Halt("unsupported", f"the IR does not say how a `{name}` prints")
