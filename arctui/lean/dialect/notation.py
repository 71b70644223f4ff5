"""What a function's text has that the shared IR does not: its names, its nesting and its syntax.

Lean prints a function as a tree, and it is read as blocks in the order of the text. So some rows have no line:
the entry's label and the definition of `◾`, the jump over a join point's body, and the label after that body.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.model import Function

ERASED = 0
"""The variable that stands for `◾`."""
ERASED_NAME = "◾"
HOLE = "\0"
"""In an instruction's `form`, where the next of its variables goes."""
TARGET = "\1"
"""Where the join point goes."""
UNWRITTEN = "\2"
"""The form of an instruction that has no line."""
APART = "#"
"""With a number, it follows a name that two variables or functions share. Lean prints neither."""


class Syntax(Enum):
    LCNF = auto()
    """That of `trace.Compiler`, with `goto` and `return`."""
    IR = auto()
    """That of `trace.compiler.ir`, with `jmp`, `ret` and `x_1`."""


class Opening(Enum):
    """How a block begins."""

    ENTRY = auto()
    ARM = auto()
    JOIN_POINT = auto()
    SEQUEL = auto()
    """It is the code after a join point's body."""


class Place(Struct, gc=False):
    opening: Opening
    name: str
    depth: int
    """Of its instructions."""
    returns: str = ""
    """A join point's type, where the syntax gives it."""
    ends_join_point: bool = False
    """Its last line then has a semicolon."""


class Notation(Struct, frozen=True, eq=False):
    syntax: Syntax
    places: dict[int, Place]
    """By block."""
    names: Sequence[str] = ()
    """By variable, in the syntax that has names."""
    gap: str = ""
    is_exact: bool = True
    """False if a name may have been taken for the wrong one of two variables."""


def without_number(name: str) -> str:
    """As Lean prints it."""
    plain, apart, number = name.rpartition(APART)
    return plain if apart and number.isdecimal() else name


def notation_of(function: Function) -> Notation:
    assert isinstance(function.notation, Notation)
    return function.notation


def var_name(function: Function, var: int) -> str:
    notation = notation_of(function)
    if notation.syntax is Syntax.LCNF:
        return notation.names[var]
    return ERASED_NAME if var == ERASED else f"x_{var}"


def block_name(function: Function, block: int) -> str:
    place = notation_of(function).places.get(block)
    return place.name if place else f"block_{block}"


def slot_of(instr: ops.Project | ops.Set) -> int:
    """A scalar is known by its offset in bytes, and a `USize` by its index, as a field is."""
    found = re.search(r"\[(\d{1,5})(?:, (\d{1,9}))?\]", instr.form) if instr.field == ops.SCALAR_AREA else None
    if not found:
        return instr.field
    return ops.SCALAR_AREA + int(found[2]) if found[2] else int(found[1])


def gap_in(function: Function) -> str:
    return notation_of(function).gap


def unwritten_rows(function: Function) -> frozenset[int]:
    places = notation_of(function).places
    labels = function.label_rows
    rows = [row for block, row in labels.items() if places[block].opening in (Opening.ENTRY, Opening.SEQUEL)]
    return frozenset(rows + [row for row, instr in function.instrs if instr.form == UNWRITTEN])
