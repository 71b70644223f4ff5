"""How the small values inside an instruction are read and written."""

import math
import re
from functools import lru_cache
from typing import assert_never

from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import (
    Blank,
    ClosureOf,
    Compound,
    Constructor,
    LiteralValue,
    Operator,
    Quantity,
    Representation,
    Strategy,
    StructOf,
    Unit,
    Unrecognised,
    VariantOf,
)

LITERAL_BYTES = 40
"""Upstream prints a longer string as its first 37 bytes and three dots."""
ELLIPSIS = "..."

REPRESENTATION_WORDS = {
    Representation.SCALAR: "Scalar",
    Representation.POINTER: "RcPtr",
    Representation.FAT: "FatVal",
    Representation.AGGREGATE: "Aggregate",
}
REPRESENTATIONS = {word: rep for rep, word in REPRESENTATION_WORDS.items()}

_COMPOUND_WORDS = {Compound.TUPLE: "Tuple", Compound.LIST: "List", Compound.SET: "Set", Compound.MAP: "Map"}
_COMPOUNDS = {word: compound for compound, word in _COMPOUND_WORDS.items()}
_DECLARED = (
    r"Struct\((?P<struct>.*)\)|Variant\((?P<enum>.*)\.(?P<tag>0|[1-9][0-9]{0,18})\)|Closure\(@(?P<function>.*)\)"
)
_OPERATORS = {operator.value: operator for operator in Operator}
_STRATEGIES = {strategy.value: strategy for strategy in Strategy}
_UNITS = {unit.name.capitalize(): unit for unit in Unit}
_QUANTITY = r"([0-9]{1,20})([A-Za-z]+)"
# Every NaN is the one object, so that a function still equals itself.
_LITERAL_WORDS: dict[str, LiteralValue] = {
    "true": True,
    "false": False,
    "()": Blank.UNIT,
    "null": Blank.NULL,
    "NaN": math.nan,
    "inf": math.inf,
    "-inf": -math.inf,
}


def read_operator(text: str) -> Operator | Unrecognised:
    return _OPERATORS.get(text) or Unrecognised(text)


def read_strategy(text: str) -> Strategy | Unrecognised:
    return _STRATEGIES.get(text) or Unrecognised(text)


@lru_cache(maxsize=4096)
def read_constructor(text: str) -> Constructor:
    if text in _COMPOUNDS:
        return _COMPOUNDS[text]
    found = re.fullmatch(_DECLARED, text)
    if not found:
        return Unrecognised(text)
    if found["struct"] is not None:
        return StructOf(found["struct"])
    if found["enum"] is not None:
        return VariantOf(found["enum"], int(found["tag"]))
    return ClosureOf(found["function"])


def spell_constructor(constructor: Constructor) -> str:
    match constructor:
        case Compound():
            return _COMPOUND_WORDS[constructor]
        case StructOf(name):
            return f"Struct({name})"
        case VariantOf(enum, tag):
            return f"Variant({enum}.{tag})"
        case ClosureOf(function):
            return f"Closure(@{function})"
        case Unrecognised(text):
            return text
        case _:
            assert_never(constructor)


def read_literal(text: str, ty: VarType) -> LiteralValue:
    """A whole float is printed with no point, so its type tells it from an integer."""
    if text in _LITERAL_WORDS:
        return _LITERAL_WORDS[text]
    if text.startswith("'"):
        return text[1:-1]
    if not text[-1].isdigit():
        return _read_quantity(text)
    if "." in text or ty.kind is TypeKind.FLOAT:
        return float(text)
    return int(text)


def _read_quantity(text: str) -> Quantity | Unrecognised:
    """A duration or a size, such as `5Seconds`."""
    found = re.fullmatch(_QUANTITY, text)
    if not found or found[2] not in _UNITS:
        return Unrecognised(text)
    return Quantity(int(found[1]), _UNITS[found[2]])


def cut_literal(text: str) -> str:
    data = text.encode()
    if len(data) <= LITERAL_BYTES:
        return text
    return data[: LITERAL_BYTES - len(ELLIPSIS)].decode(errors="ignore") + ELLIPSIS


def is_cut(printed: str) -> bool:
    return printed.endswith(ELLIPSIS) and len(printed.encode()) == LITERAL_BYTES
