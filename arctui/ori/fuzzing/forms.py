"""A form: a piece of Ori with typed holes in it.

In a template, `$0` is the first hole, `%a` is a new name, and `%T` is the type that T stands for.
"""

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from arctui.ori.fuzzing.types import VOID, Type

_SLOT = re.compile(r"\$(\d)|%([A-Za-z])")
_OPENS = ("(", "[", ", ", ": ", " = ", "; ", "-> ", "{ ", "    ", "do ", "yield ")
_CLOSES = (")", "]", ",", ";", " }", "\n")
_STRING = re.compile(r'"[^"]*"|`[^`]*`')
_INNERMOST = re.compile(r"\([^()\[\]{}]*\)|\[[^()\[\]{}]*\]|\{[^()\[\]{}]*\}")
_TERM = re.compile(r"[\w.$]+")


class Role(Enum):
    """What a hole is to the code around it."""

    VALUE = auto()
    TYPED = auto()
    """Its type is stated, so `None` and `[]` need no annotation."""
    PLACE = auto()
    """A variable that can be assigned. Only a statement has one, as its first hole."""
    STATEMENTS = auto()
    """They go between braces that the template has."""
    LOOP_BODY = auto()
    """Statements that run many times, and may assign to what is outside."""
    CLOSURE = auto()
    """It can neither assign to what is outside, nor jump there."""


class Crosses(Enum):
    """How far inward a form that a hole unlocks is still allowed."""

    BLOCKS = auto()
    LOOPS = auto()
    CLOSURES = auto()


class Hole(Struct, frozen=True):
    type: Type
    role: Role = Role.VALUE
    binds: tuple[tuple[str, Type], ...] = ()
    """The template's names that it can see."""
    unlocks: tuple["Form", ...] = ()
    """What is allowed only in here, as `break` is in a loop."""
    is_steady: bool = False
    """It sees no carried variable: see `Variable`."""
    carries: str = ""
    """One of `binds` that is fed the hole's own value, as an accumulator is."""


class Form(Struct, frozen=True):
    result: Type
    template: str
    holes: tuple[Hole, ...]
    declares: tuple[tuple[str, Type], ...] = ()
    """The template's names that later statements can see."""
    crosses: Crosses = Crosses.BLOCKS
    loops: bool = False
    needs_type: bool = False
    """It does not say its own type, as `None` does not."""


def _as_hole(given: Hole | Type) -> Hole:
    return given if isinstance(given, Hole) else Hole(given)


def form(result: Type, template: str, *holes: Hole | Type) -> Form:
    return Form(result, template, tuple(map(_as_hole, holes)), loops=bool(re.search(r"\b(for|while|loop)\b", template)))


def statement(template: str, *holes: Hole | Type, **declares: Type) -> Form:
    return replace(form(VOID, template, *holes), declares=tuple(declares.items()))


def crossing(crosses: Crosses, *forms: Form) -> tuple[Form, ...]:
    return tuple(replace(each, crosses=crosses) for each in forms)


def seeing(ty: Type, **binds: Type) -> Hole:
    return Hole(ty, binds=tuple(binds.items()))


def typed(ty: Type) -> Hole:
    return Hole(ty, Role.TYPED)


def place(ty: Type) -> Hole:
    return Hole(ty, Role.PLACE)


def statements(**binds: Type) -> Hole:
    return Hole(VOID, Role.STATEMENTS, tuple(binds.items()))


def loop_body(**binds: Type) -> Hole:
    return Hole(VOID, Role.LOOP_BODY, tuple(binds.items()))


def closure(ty: Type, **binds: Type) -> Hole:
    return Hole(ty, Role.CLOSURE, tuple(binds.items()))


def steady(given: Hole | Type) -> Hole:
    return replace(_as_hole(given), is_steady=True)


def carrying(name: str, hole: Hole) -> Hole:
    return replace(hole, carries=name, is_steady=True)


def unlocking(given: Hole | Type, *forms: Form) -> Hole:
    return replace(_as_hole(given), unlocks=forms)


def filled(template: str, holes: list[str], name_for: Callable[[str], str]) -> str:
    """With brackets around each hole that needs them, and each hole's lines indented as its first is."""

    def fill(slot: re.Match[str]) -> str:
        if slot[2]:
            return name_for(slot[2])
        text = holes[int(slot[1])]
        before = template[: slot.start()]
        after = template[slot.end() :]
        is_delimited = before.endswith(_OPENS) and (not after or after.startswith(_CLOSES))
        line = before.rpartition("\n")[2]
        indent = line[: len(line) - len(line.lstrip())]
        return (text if is_delimited else as_term(text)).replace("\n", f"\n{indent}")

    return _SLOT.sub(fill, template)


def as_term(text: str) -> str:
    """So that it can be an operand or a receiver."""
    outline = _STRING.sub("_", text)
    count = 1
    while count:
        outline, count = _INNERMOST.subn("_", outline)
    is_term = _TERM.fullmatch(outline) and not text.startswith("{")
    return text if is_term else f"({text})"


@cache
def names_in(template: str) -> list[str]:
    return list(dict.fromkeys(slot[2] for slot in _SLOT.finditer(template) if slot[2]))
