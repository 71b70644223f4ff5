"""The ownership rules that a program's IR is held to. Its engine or reader says which may be in force."""

from enum import Enum, auto

from msgspec import Struct

INLINE_STRING_BYTES = 23


class Party(Enum):
    CALLEE = auto()
    CALLER = auto()


class Adapters(Enum):
    """What a lazy iterator adapter does with a closure that it is only lent."""

    RETAIN = auto()
    BORROW = auto()
    """The closure must outlive the iterator."""
    EITHER = auto()
    """Versions that share these rules differ."""


class Rules(Struct, frozen=True, kw_only=True):
    """How one generation of a compiler places references. The defaults are the plainest."""

    name: str = "plain"
    unwinding_spends: Party = Party.CALLEE
    """Who disposes of an owned argument when a call unwinds."""
    list_add_spares_borrowed: bool = False
    """Adding two lists takes a reference to each, unless this is set and the operand is a borrowed parameter."""
    callers_may_fund: bool = False
    """Whether the funding rule holds, by which a borrowed parameter may use up a reference of its caller's."""
    takes_disputed_operands: bool = False
    """Whether a builtin takes the operands that its row says it may. If not, the marks at the call decide."""
    adapters: Adapters = Adapters.RETAIN
    unwinds_from_arithmetic: bool = False
    """Whether checked arithmetic reaches a handler by an edge that the text does not show."""
    may_return_views: bool = False
    """Whether a function may return part of a borrowed parameter unretained, if its callers allow for that."""
    may_skip_empty_variants: bool = False
    """Whether a value that could be a variant with no payload may go unreleased."""
    cleans_up_unwinding_late: bool = False
    """Whether handles are released on unwinding only from `Milestone.UNWIND_CLEANUP` on."""
    inline_string_bytes: int = INLINE_STRING_BYTES
    """The runtime keeps a string this short inline, with no count, so a fault on one is latent."""
    uniform_objects: bool = False
    """Whether every counted value is a `TypeKind.OBJECT`. Then even `""` has a cell, and `Reset` releases fields."""


class RuleChoice(Struct, frozen=True):
    """The rules that may be in force, and why."""

    candidates: tuple[Rules, ...] = (Rules(),)
    """The likeliest first."""
    basis: str = ""
    """What settled it, as words that follow "since"."""
    fallback: Rules | None = None
    """Unlikely rules, which count only if the program has fewer faults under them than under any candidate."""
    is_the_engines: bool = False
    """The engine that made the IR is known to follow the one candidate, so a project's setting does not apply."""
    exact_calls: bool = True
    """False where call sites may have been marked without the callee's contract."""

    @property
    def is_open(self) -> bool:
        return len(self.candidates) > 1

    def settled(self, rules: Rules, basis: str) -> "RuleChoice":
        return RuleChoice((rules,), basis, exact_calls=self.exact_calls)
