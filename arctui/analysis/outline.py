"""What the search for copies passes from a function to its callers."""

from collections.abc import Callable, Sequence
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.shapes import Shape, Translation
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.types import TypeKind

Arms = dict[Shape, tuple[ops.Switch, int]]
"""For each value that has been tested, the test and the edge that was taken."""


class Hold(Enum):
    OWNED = auto()
    BORROWED = auto()
    IN_A_CELL = auto()
    OPERAND = auto()
    """The update itself takes it."""


class Site(Struct, frozen=True, eq=False):
    """A call."""

    function: Function
    row: int
    instr: ops.Apply | ops.ApplyIndirect
    operands: Sequence[Shape]


class Keeper(Struct, frozen=True):
    """A value that is alive throughout a call."""

    shape: Shape
    site: Site
    var: int
    hold: Hold


class Demand(Struct, frozen=True):
    """An update, or the call of a closure that is not known yet."""

    subject: Shape
    builtin: str = ""
    """Empty for a closure."""
    args: Sequence[Shape] = ()
    """The closure's."""
    steps: tuple[tuple[Site, Shape], ...] = ()
    """The calls that lead to it, outermost first, each with the subject as its function knows it."""
    keepers: Sequence[Keeper] = ()
    arms: Arms = {}


class Outline(Struct):
    """What a function does with what it is given."""

    params: list[Shape]
    is_pure: bool
    result: Shape | None = None
    """None until its function has been followed to the end."""
    demands: list[Demand] = []
    waiting: list[Callable[[], None]] = []
    """What the calls that lead back to it have left to do by then."""


class Copy(Struct, frozen=True):
    update: Demand
    keeper: Keeper
    is_carried: bool
    """Whether each turn of a loop leaves the value shared for the next."""


def empty_outline(function: Function) -> Outline:
    params = [Shape(is_given=True) for _ in function.params]
    return Outline(params, all(param.ty.kind is not TypeKind.WORLD for param in function.params))


def within(outer: Demand, inner: Demand, translate: Translation) -> Demand:
    """A callee's demand, in its caller's terms."""
    subject = translate(inner.subject)
    (site, _), *between = outer.steps
    return Demand(
        subject,
        inner.builtin,
        [translate(arg) for arg in inner.args],
        ((site, subject), *between, *inner.steps),
        [*outer.keepers, *[replace(keeper, shape=translate(keeper.shape)) for keeper in inner.keepers]],
        {**outer.arms, **{translate(shape): arm for shape, arm in inner.arms.items()}},
    )
