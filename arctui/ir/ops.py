"""One class for each instruction. Variables and blocks are their numbers.

Every instruction has `dst`, `args` and `targets`, so code that only follows names needs no cases. Code that gives
instructions a meaning matches on `Instr` and ends in `assert_never`. Each failed case costs time, so common ones go
first, and a hot test for one class is written `type(instr) is Copy`.
"""

from typing import TYPE_CHECKING, final, get_args

from msgspec import Struct

from arctui.ir.types import UNTYPED, VarType
from arctui.ir.vocabulary import (
    CalleeRef,
    Constructor,
    LiteralValue,
    Mark,
    Operator,
    Representation,
    Strategy,
    UnaryOperator,
    Unrecognised,
)

if TYPE_CHECKING:
    from arctui.ir.model import SourceRange

NO_VAR = -1
SCALAR_AREA = 1 << 20
"""The field that stands for all the unboxed scalars in an object."""


class Node(Struct, frozen=True, kw_only=True, gc=False):
    """What every instruction has."""

    dst: int = NO_VAR
    args: tuple[int, ...] = ()
    targets: tuple[int, ...] = ()
    span: "SourceRange | None" = None
    note: str = ""
    """An annotation that is shown beside the IR and is no part of its text."""
    ty: VarType = UNTYPED
    rep: Representation | None = None
    """The type and representation of `dst`, where the IR gives them."""
    form: str = ""
    """How its dialect spells it, where the other fields do not say. It holds no name of a variable or a block."""

    @property
    def mnemonic(self) -> str:
        """For messages and census ledgers, which store it: renaming a class changes a stored format."""
        return type(self).__name__


# Values


@final
class Copy(Node, frozen=True, kw_only=True):
    """Another name for a value. No count changes."""

    dst: int
    args: tuple[int]

    @property
    def source(self) -> int:
        return self.args[0]


@final
class Literal(Node, frozen=True, kw_only=True):
    """A constant that carries no reference."""

    dst: int
    value: LiteralValue
    spelling: str


@final
class String(Node, frozen=True, kw_only=True):
    """A string constant, with one reference unless it is empty."""

    dst: int
    text: str
    cut: bool = False
    """Whether the dump may have dropped its end."""


@final
class Binary(Node, frozen=True, kw_only=True):
    dst: int
    args: tuple[int, int]
    operator: Operator | Unrecognised


@final
class Unary(Node, frozen=True, kw_only=True):
    dst: int
    args: tuple[int]
    operator: UnaryOperator


@final
class Primitive(Node, frozen=True, kw_only=True):
    """An operator with some other number of operands."""

    dst: int
    operator: Operator | Unrecognised


@final
class Select(Node, frozen=True, kw_only=True):
    """The second operand if the first is true, otherwise the third. No count changes."""

    dst: int
    args: tuple[int, int, int]

    @property
    def choices(self) -> tuple[int, int]:
        return self.args[1:]


@final
class Project(Node, frozen=True, kw_only=True):
    """A view of one field, which dies with the whole unless it is retained or moved out."""

    dst: int
    args: tuple[int]
    field: int
    """An enum's tag is field 0 here, though not in constructors or in Set."""

    @property
    def whole(self) -> int:
        return self.args[0]


@final
class PartialApply(Node, frozen=True, kw_only=True):
    """A closure, which takes a reference to each operand."""

    dst: int
    callee: CalleeRef


# Building, and changing in place


class Building(Node, frozen=True, kw_only=True):
    """Makes a value, which takes a reference to each of its parts."""

    dst: int
    constructor: Constructor


@final
class Construct(Building, frozen=True, kw_only=True):
    @property
    def parts(self) -> tuple[int, ...]:
        return self.args


class Reusing(Building, frozen=True, kw_only=True):
    """Spends its first operand, and builds in that memory if no one else refers to it."""

    @property
    def old(self) -> int:
        return self.args[0]

    @property
    def parts(self) -> tuple[int, ...]:
        return self.args[1:]


@final
class Reuse(Reusing, frozen=True, kw_only=True):
    """Builds in a cell that Reset set aside."""


@final
class CollectionReuse(Reusing, frozen=True, kw_only=True):
    """Builds in another collection's buffer."""


@final
class Reset(Node, frozen=True, kw_only=True):
    """Turns a reference to a dying cell into a token for Reuse."""

    dst: int
    args: tuple[int]

    @property
    def source(self) -> int:
        return self.args[0]


@final
class IsShared(Node, frozen=True, kw_only=True):
    """Whether a value has more than one reference."""

    dst: int
    args: tuple[int]

    @property
    def source(self) -> int:
        return self.args[0]


@final
class Set(Node, frozen=True, kw_only=True):
    """Moves a reference into a field of an unshared value. What the field held is not released."""

    args: tuple[int, int]
    field: int

    @property
    def whole(self) -> int:
        return self.args[0]

    @property
    def stored(self) -> int:
        return self.args[1]


@final
class SetTag(Node, frozen=True, kw_only=True):
    """Makes an unshared value another variant."""

    args: tuple[int]
    tag: int

    @property
    def whole(self) -> int:
        return self.args[0]


# Calls


class Calling(Node, frozen=True, kw_only=True):
    """Gives a result with one reference. A call with `targets` has an unwind edge."""

    dst: int
    marks: tuple[Mark, ...]
    """One for each operand."""


class DirectCall(Calling, frozen=True, kw_only=True):
    """Calls a function or a builtin by name. It takes each argument that is not marked as borrowed."""

    callee: CalleeRef


class IndirectCall(Calling, frozen=True, kw_only=True):
    """Calls its first operand, a closure. It takes only the arguments that are marked as owned."""


@final
class Apply(DirectCall, frozen=True, kw_only=True):
    """A panic in the callee leaves this function at once."""


@final
class ApplyIndirect(IndirectCall, frozen=True, kw_only=True):
    """A panic in the closure leaves this function at once."""


@final
class Invoke(DirectCall, frozen=True, kw_only=True):
    """Ends its block. `dst` exists only on the normal edge."""

    targets: tuple[int, int]

    @property
    def normal(self) -> int:
        return self.targets[0]

    @property
    def unwind(self) -> int:
        return self.targets[1]


@final
class InvokeIndirect(IndirectCall, frozen=True, kw_only=True):
    """Ends its block. `dst` exists only on the normal edge."""

    targets: tuple[int, int]

    @property
    def normal(self) -> int:
        return self.targets[0]

    @property
    def unwind(self) -> int:
        return self.targets[1]


# Reference counts


class RcOp(Node, frozen=True, kw_only=True):
    """A retain, a release or a marker."""

    args: tuple[int]

    @property
    def var(self) -> int:
        return self.args[0]


@final
class RcInc(RcOp, frozen=True, kw_only=True):
    """Adds `count` references."""

    count: int = 1
    strategy: Strategy | Unrecognised | None = None
    atomic: bool = True


class Release(RcOp, frozen=True, kw_only=True):
    """Gives up a reference to a value, or to parts of it."""


@final
class RcDec(Release, frozen=True, kw_only=True):
    """Gives up one reference. The last frees the value and releases its fields."""

    strategy: Strategy | Unrecognised | None = None
    atomic: bool = True


class PartialRelease(Release, frozen=True, kw_only=True):
    """Gives up one reference, leaving out the fields that have been moved."""

    skipped: tuple[int, ...]
    """Fields or, of an enum, variants."""


class FieldRelease(Release, frozen=True, kw_only=True):
    """Releases what one field holds."""

    field: int


class PayloadRelease(Release, frozen=True, kw_only=True):
    """Releases what the current variant holds."""


@final
class RcDecPartial(PartialRelease, frozen=True, kw_only=True):
    pass


@final
class Free(PartialRelease, frozen=True, kw_only=True):
    """Frees an unshared object's own cell, and leaves out every field."""

    skipped: tuple[int, ...] = ()


@final
class RcDecField(FieldRelease, frozen=True, kw_only=True):
    pass


@final
class RcDecVariant(PayloadRelease, frozen=True, kw_only=True):
    pass


@final
class BurdenDecPartial(PartialRelease, frozen=True, kw_only=True):
    pass


@final
class BurdenDecField(FieldRelease, frozen=True, kw_only=True):
    pass


@final
class BurdenDecVariant(PayloadRelease, frozen=True, kw_only=True):
    pass


class Marker(RcOp, frozen=True, kw_only=True):
    """Says where a count may later change. It changes none, and may precede its variable's definition."""


@final
class BurdenInc(Marker, frozen=True, kw_only=True):
    pass


@final
class BurdenDec(Marker, frozen=True, kw_only=True):
    pass


# Control flow


@final
class Jump(Node, frozen=True, kw_only=True):
    """Passes its operands, with their references, to the parameters of a block."""

    targets: tuple[int]

    @property
    def target(self) -> int:
        return self.targets[0]


@final
class Branch(Node, frozen=True, kw_only=True):
    """Goes to the first target if its operand is true, otherwise to the second."""

    args: tuple[int]
    targets: tuple[int, int]


@final
class Switch(Node, frozen=True, kw_only=True):
    """Goes to the target of the first case that equals its operand. One more target, the last, is the default."""

    args: tuple[int]
    cases: tuple[int, ...]
    variants: tuple[str, ...] = ()
    """For each target, the constructor that leads there, where the text names those and gives no numbers.

    The default has an empty name. The cases then only count the targets.
    """

    @property
    def default(self) -> int:
        return self.targets[-1]


@final
class Return(Node, frozen=True, kw_only=True):
    """Gives a reference to the caller."""

    args: tuple[int]

    @property
    def result(self) -> int:
        return self.args[0]


@final
class Resume(Node, frozen=True, kw_only=True):
    """Goes on unwinding, into the caller."""


@final
class Unreachable(Node, frozen=True, kw_only=True):
    """No run gets here, so nothing is checked."""


@final
class Unknown(Node, frozen=True, kw_only=True):
    """A line that the dialect cannot read, with the variables and blocks that it mentions."""

    text: str
    wording: str
    """The text without their numbers."""


Instr = (
    Copy
    | Literal
    | String
    | Binary
    | Unary
    | Primitive
    | Select
    | Project
    | PartialApply
    | Construct
    | Reuse
    | CollectionReuse
    | Reset
    | IsShared
    | Set
    | SetTag
    | Apply
    | ApplyIndirect
    | Invoke
    | InvokeIndirect
    | RcInc
    | RcDec
    | RcDecPartial
    | Free
    | RcDecField
    | RcDecVariant
    | BurdenDecPartial
    | BurdenDecField
    | BurdenDecVariant
    | BurdenInc
    | BurdenDec
    | Jump
    | Branch
    | Switch
    | Return
    | Resume
    | Unreachable
    | Unknown
)

Unwinding = Invoke | InvokeIndirect
AnyCall = Apply | ApplyIndirect | Unwinding

# For hot loops, where `type(instr) in RC_OPS` is three times as quick as `isinstance`.
RC_OPS: frozenset[type[Instr]] = frozenset(op for op in get_args(Instr) if issubclass(op, RcOp))
TERMINATORS: frozenset[type[Instr]] = frozenset(
    {Jump, Branch, Switch, Return, Resume, Unreachable, Invoke, InvokeIndirect}
)
