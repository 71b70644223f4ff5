"""The types of generated programs. With variables in it, a type is a pattern."""

from enum import Enum

from msgspec import Struct
from msgspec.structs import replace


class Kind(Enum):
    """The value is how a type is spelt, given its parts and its name."""

    VOID = "void"
    INT = "int"
    BOOL = "bool"
    STR = "str"
    LIST = "[{0}]"
    OPTION = "Option<{0}>"
    RESULT = "Result<{0}, str>"
    TUPLE = "({0}, {1})"
    MAP = "{{str: {0}}}"
    SET = "Set<str>"
    FUNCTION = "({0}) -> {1}"
    ITERATOR = "Iterator<{0}>"
    DECLARED = "{name}"
    VARIABLE = "?{name}"


class Type(Struct, frozen=True, cache_hash=True):
    kind: Kind
    parts: tuple["Type", ...] = ()
    name: str = ""

    def __str__(self) -> str:
        return self.kind.value.format(*self.parts, name=self.name)

    @property
    def depth(self) -> int:
        return max((part.depth + 1 for part in self.parts), default=0)

    @property
    def is_plain(self) -> bool:
        """Whether its values can be compared and printed with no derive, and in an order that the language fixes."""
        return self.kind in _PLAIN_KINDS and all(part.is_plain for part in self.parts)


_PLAIN_KINDS = (Kind.INT, Kind.BOOL, Kind.STR, Kind.LIST, Kind.OPTION, Kind.TUPLE)

VOID = Type(Kind.VOID)
INT = Type(Kind.INT)
BOOL = Type(Kind.BOOL)
STR = Type(Kind.STR)
SET = Type(Kind.SET)
T = Type(Kind.VARIABLE, name="T")
U = Type(Kind.VARIABLE, name="U")
PLAIN = Type(Kind.VARIABLE, name="P")
"""Stands only for a type that `is_plain`."""

Bindings = dict[Type, Type]


def list_of(item: Type) -> Type:
    return Type(Kind.LIST, (item,))


def option_of(value: Type) -> Type:
    return Type(Kind.OPTION, (value,))


def result_of(value: Type) -> Type:
    return Type(Kind.RESULT, (value,))


def tuple_of(first: Type, second: Type) -> Type:
    return Type(Kind.TUPLE, (first, second))


def map_of(value: Type) -> Type:
    return Type(Kind.MAP, (value,))


def function_of(argument: Type, result: Type) -> Type:
    return Type(Kind.FUNCTION, (argument, result))


def iterator_of(item: Type) -> Type:
    return Type(Kind.ITERATOR, (item,))


def can_stand_for(variable: Type, ty: Type) -> bool:
    """An iterator is never stored, since versions of Ori differ on whether it can be used twice."""
    return ty.is_plain if variable == PLAIN else ty.kind not in (Kind.VOID, Kind.ITERATOR)


def matched(pattern: Type, ty: Type, known: Bindings) -> Bindings | None:
    """`known`, with what else makes the pattern that type."""
    if pattern.kind is Kind.VARIABLE:
        fits = known.get(pattern, ty) == ty and can_stand_for(pattern, ty)
        return {**known, pattern: ty} if fits else None
    if pattern.kind is not ty.kind or pattern.name != ty.name:
        return None
    for part, wanted in zip(pattern.parts, ty.parts, strict=True):
        found = matched(part, wanted, known)
        if found is None:
            return None
        known = found
    return known


def variables_in(pattern: Type) -> list[Type]:
    if pattern.kind is Kind.VARIABLE:
        return [pattern]
    return [variable for part in pattern.parts for variable in variables_in(part)]


def substituted(pattern: Type, known: Bindings) -> Type:
    if pattern.kind is Kind.VARIABLE:
        return known[pattern]
    return replace(pattern, parts=tuple(substituted(part, known) for part in pattern.parts))
