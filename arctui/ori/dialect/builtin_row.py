"""What there is to declare about one of Ori's builtins."""

from enum import Enum, auto

from msgspec import Struct

from arctui.ir.receivers import BuiltinKey, Receiver
from arctui.ir.vocabulary import HandleUse, Operator, UnaryOperator
from arctui.support.config import BuiltinEffect

BORROWS = BuiltinEffect()


class Panics(Enum):
    NEVER = auto()
    """Its calls need no unwind edge."""
    ASSUMED = auto()
    """No panic is known, but its calls have an unwind edge all the same."""
    CAN = auto()
    """By itself, or in a closure that it calls."""


class CalledBy(Enum):
    """What puts a call of it in a program that the built-in engine compiles."""

    METHOD_CALL = auto()
    """`receiver.name(...)`"""
    FUNCTION_CALL = auto()
    """`name(...)`"""
    TYPE_CHECKER = auto()
    """It stands for other syntax, such as an index or a template, and is typed with that syntax."""
    LOWERING = auto()
    """It exists only in IR, so the evaluator never meets it."""


class StructuralUse(Enum):
    """What a builtin does to a value, part by part. The values are the words for it in a message."""

    CLONED = "cloned"
    COMPARED = "compared"
    ORDERED = "ordered"
    HASHED = "hashed"
    PRINTED = "printed"
    DEBUGGED = "debugged"


class Builtin(Struct, frozen=True, gc=False):
    receiver: Receiver
    name: str
    signature: str | None = None
    """As Ori would write it, without the `self` of a method. None if only upstream's IR calls it.

    `T` is the receiver's first type argument and `V` its second, and `U` is free. `Item` is what iterating the receiver
    gives, and `Inner` is what iterating a `Nested` value gives.
    """
    panics: Panics = Panics.ASSUMED
    effect: BuiltinEffect = BORROWS
    called_by: CalledBy = CalledBy.METHOD_CALL
    engine_takes: tuple[int, ...] = ()
    """Those of `effect.may_consume` that the built-in engine hands over. It lends the rest."""
    copies_on_write: bool = False
    """It changes its receiver in place, unless that is shared."""
    only_reads: bool = False
    """It keeps no reference to its receiver, so a receiver that was unique still is."""
    structural: StructuralUse | None = None
    """What it does to the elements of a collection or, on any receiver, to the whole value."""
    operator: Operator | UnaryOperator | None = None
    """The operator that it stands for where an unwind edge is needed, which only a call can have."""

    # A reader of IR takes these from the name alone, so rows that share a name must agree on them.
    handle_use: HandleUse | None = None
    ended_by: str | None = None
    """The builtin that drops the handle that it makes."""
    tested_tag: int | None = None
    """It says whether its receiver is this variant."""

    @property
    def key(self) -> BuiltinKey:
        return self.receiver, self.name

    @property
    def taken_in_engine(self) -> tuple[int, ...]:
        return self.effect.consumes + self.engine_takes
