"""What is certain of an immutable value: what it is made of, and what it was taken from.

A shape stands for one value, so two names with the same shape are the same object. A value never changes while it is
held, so that one shape has another is true on every path on which both exist.
"""

from collections.abc import Callable, Iterable, Sequence

from arctui.ir import ops

Comparison = Callable[[int, int], bool]
_DEEPEST = 40
_MOST_CHOICES = 12
_MOST_TRANSLATED = 300
"""Past each of these limits a value is one of which nothing is known."""
_SOMEWHERE = -1
"""The field of a value that is its whole, or lies at an unknown place in it."""


class Shape:
    """As it is made, it is a value of which nothing is known."""

    def __init__(self, tag: str | int | None = None, *, is_given: bool = False, is_constant: bool = False) -> None:
        self.tag = tag
        """Its constructor or its number."""
        self.is_given = is_given
        """Whether it comes from the parameters, so that a caller may know more of it."""
        self.is_constant = is_constant
        self.closure_of = ""
        """Its parts are then what it has captured."""
        self.parts: list[Shape] = []
        """All that it is known to keep alive."""
        self.fields: dict[tuple[int, str], Shape] = {}
        """By number and, if it has choices, by the constructor that it was known to have."""
        self.choices: Sequence[Shape] = ()
        """It is one of these."""
        self.origin: tuple[Shape, int, str] | None = None
        """The value, the field and the constructor that it was read from."""
        self.answers: tuple[Comparison, Shape, Shape] | None = None
        """The comparison that it is the result of."""
        self.depth = 0

    def field(self, number: int, variant: str) -> "Shape":
        """`variant` is empty unless the value has been tested."""
        key = number, variant if self.choices else ""
        if key not in self.fields:
            self.fields[key] = self._read(number, variant)
        return self.fields[key]

    def element(self) -> "Shape":
        """A new one each time, since which it is is not known."""
        return self._read(_SOMEWHERE, "")

    def _read(self, number: int, variant: str) -> "Shape":
        if self.depth > _DEEPEST:
            return Shape()
        if self.choices and number != _SOMEWHERE:
            possible = [each for each in self.choices if not variant or each.tag in (None, variant)]
            # It stays a shape of its own even with one choice, which the other choices do not have.
            part = _choice_of([each.field(number, variant) for each in possible])
        else:
            part = Shape(is_given=self.is_given, is_constant=self.is_constant)
            part.origin = self, number, variant
        part.depth = max(part.depth, self.depth + 1)
        self.parts.append(part)
        return part

    def fields_as(self, variant: str) -> dict[int, "Shape"]:
        return {number: part for (number, read_as), part in self.fields.items() if read_as in ("", variant)}

    def may_take(self, switch: ops.Switch, edge: int) -> bool:
        """False too for a number whose constructor is not known, since some arm is then sure to be dead."""
        if self.choices:
            return any(each.may_take(switch, edge) for each in set(_leaves(self, set())))
        if isinstance(self.tag, int):
            return not switch.variants and (edge == 0) == (self.tag == switch.cases[0])
        if self.tag is None or not switch.variants:
            return True
        return switch.variants[edge] == (self.tag if self.tag in switch.variants else "")


def _leaves(shape: Shape, seen: set[Shape]) -> Iterable[Shape]:
    for choice in shape.choices:
        if choice not in seen:
            seen.add(choice)
            yield from _leaves(choice, seen) if choice.choices else [choice]


def holding(parts: Iterable[Shape], closure_of: str = "") -> Shape:
    """A new value."""
    shape = Shape()
    shape.closure_of = closure_of
    shape.parts = [part if part.depth < _DEEPEST else Shape() for part in parts]
    shape.depth = max([part.depth + 1 for part in shape.parts], default=0)
    return shape


def built(variant: str | None, fields: dict[int, Shape]) -> Shape:
    shape = holding(fields.values())
    shape.tag = variant
    shape.fields = {(number, ""): part for number, part in zip(fields, shape.parts, strict=True)}
    return shape


def compared(comparison: Comparison, left: Shape, right: Shape) -> Shape:
    if isinstance(left.tag, int) and isinstance(right.tag, int):
        return Shape(int(comparison(left.tag, right.tag)), is_constant=True)
    shape = Shape()
    if all(each.is_given or isinstance(each.tag, int) for each in (left, right)):
        shape.is_given = True
        shape.answers = comparison, left, right
    return shape


def one_of(shapes: Iterable[Shape]) -> Shape:
    choices = list(dict.fromkeys(shapes))
    return choices[0] if len(choices) == 1 else _choice_of(choices)


def _choice_of(choices: list[Shape]) -> Shape:
    shape = Shape()
    if 0 < len(choices) <= _MOST_CHOICES and all(each.depth < _DEEPEST for each in choices):
        shape.choices = choices
        shape.depth = max([each.depth for each in choices]) + 1
        shape.is_constant = all(each.is_constant for each in choices)
        shape.is_given = not shape.is_constant and all(each.is_given or each.is_constant for each in choices)
    return shape


def holder_of(value: Shape, wholes: Sequence[Shape]) -> int | None:
    """The position of one that is the value or has it, if some one of them is sure to.

    A constant is always copied and nobody is to blame, so it has no holder, and needs none as one choice among others.
    """
    if value.is_constant:
        return None
    if value in wholes:
        return wholes.index(value)
    known = {value: True}
    for position, whole in enumerate(wholes):
        if _has(whole, known):
            return position
    holder = None
    for choice in _leaves(value, set()):
        if not choice.is_constant and (holder := holder_of(choice, wholes)) is None:
            break
    return holder


def _has(whole: Shape, known: dict[Shape, bool]) -> bool:
    if whole not in known:
        known[whole] = False
        is_in_each = bool(whole.choices) and all(_has(choice, known) for choice in whole.choices)
        known[whole] = is_in_each or any(_has(part, known) for part in whole.parts)
    return known[whole]


class Translation:
    """A callee's shapes as they are at one call."""

    def __init__(self, params: Sequence[Shape], args: Sequence[Shape], *, is_constant: bool = False) -> None:
        self._done = dict(zip(params, args, strict=True))
        self._is_constant = is_constant

    def __call__(self, shape: Shape) -> Shape:
        if shape not in self._done:
            self._done[shape] = self._translate(shape) if len(self._done) < _MOST_TRANSLATED else Shape()
        return self._done[shape]

    def _translate(self, shape: Shape) -> Shape:
        if shape.origin:
            whole, number, variant = shape.origin
            return self(whole).element() if number == _SOMEWHERE else self(whole).field(number, variant)
        if shape.answers:
            comparison, left, right = shape.answers
            return compared(comparison, self(left), self(right))
        if shape.choices:
            return one_of(map(self, shape.choices))
        # What was read from it is translated when it is asked for, by way of its origin.
        own = [part for part in shape.parts if not part.origin or part.origin[0] is not shape]
        copy = holding(map(self, own), shape.closure_of)
        parts = dict(zip(own, copy.parts, strict=True))
        copy.fields = {key: parts[part] for key, part in shape.fields.items() if part in parts}
        copy.tag = shape.tag
        copy.is_constant = shape.is_constant or self._is_constant
        return copy
