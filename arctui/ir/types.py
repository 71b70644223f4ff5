"""The type of a variable. A dialect makes these from its own text, and nothing else reads that text."""

from enum import StrEnum, auto

from msgspec import Struct


class TypeKind(StrEnum):
    INT = auto()
    FLOAT = auto()
    BOOL = auto()
    CHAR = auto()
    UNIT = auto()
    NEVER = auto()
    OTHER_IMMEDIATE = auto()
    STRING = auto()
    LIST = auto()
    SET = auto()
    MAP = auto()
    """Its arguments are the key and the value."""
    RANGE = auto()
    TUPLE = auto()
    OPTION = auto()
    RESULT = auto()
    FUNCTION = auto()
    """Its arguments are the parameters, as one type, and the result."""
    ITERATOR = auto()
    CHANNEL = auto()
    OBJECT = auto()
    """Any value of a compiler that boxes all alike: a pointer to a counted cell, or a scalar in the pointer's place."""
    WORLD = auto()
    """It holds nothing. A function that takes one has effects."""
    NAMED = auto()
    """Declared somewhere that the IR does not show."""


IMMEDIATES = frozenset(
    {
        TypeKind.INT,
        TypeKind.FLOAT,
        TypeKind.BOOL,
        TypeKind.CHAR,
        TypeKind.UNIT,
        TypeKind.NEVER,
        TypeKind.OTHER_IMMEDIATE,
    }
)
"""A machine word with no parts."""
WRAPPERS = frozenset({TypeKind.OPTION, TypeKind.RESULT})
"""Enums of two variants, whose payloads are the type's arguments in order."""
INLINE_KINDS = WRAPPERS | {TypeKind.TUPLE}
"""These have no count of their own, and hold their arguments."""
SELF_COUNTED_KINDS = frozenset(
    {TypeKind.STRING, TypeKind.LIST, TypeKind.MAP, TypeKind.SET, TypeKind.FUNCTION, TypeKind.ITERATOR, TypeKind.OBJECT}
)
"""These are one reference, whatever their arguments."""


class VarType(Struct, frozen=True, cache_hash=True, gc=False):
    """Dialects intern these to make comparing quick. Equal ones need not be the same object."""

    text: str
    """For display."""
    kind: TypeKind
    args: tuple["VarType", ...] = ()
    counted: bool | None = None
    """Whether a value carries a reference. None where only the type's definition could say."""
    name: str = ""
    """What it is called, without its arguments. A type that is written with brackets alone has no name."""

    def __str__(self) -> str:
        return self.text


UNTYPED = VarType("", TypeKind.NAMED)
"""The type of a variable for which the IR gives none."""


def is_always_bare(ty: VarType) -> bool:
    """Whether it is an object that is known to be a scalar in the pointer's place."""
    return ty.kind is TypeKind.OBJECT and not ty.counted
