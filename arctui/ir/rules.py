"""The ownership rules that a program's IR is held to. Its engine or reader puts them on the program."""

from enum import Enum, auto

from msgspec import Struct

INLINE_STRING_BYTES = 23


class Party(Enum):
    CALLEE = auto()
    CALLER = auto()


class Rules(Struct, frozen=True, kw_only=True):
    """The defaults are for IR whose compiler's version is not known, and allow whatever any version does."""

    unwinding_spends: Party = Party.CALLEE
    """Who disposes of an owned argument when a call unwinds."""
    list_add_spends: bool = True
    """Whether adding two lists takes a reference to each."""
    convention_is_known: bool = False
    """If not, the two fields above are a first guess, and the checker finds the values that fit the program best."""
    callers_may_fund: bool = True
    """Whether a borrowed parameter may use up a reference that its caller holds."""
    may_skip_empty_variants: bool = True
    """Whether a value that could be a variant with no payload may go unreleased."""
    may_steer_by_flags: bool = True
    """Whether a value built behind a null placeholder may be guarded by flags, which the checker cannot follow."""
    cleans_up_unwinding_late: bool = True
    """Whether handles are released on unwinding only from `Milestone.UNWIND_CLEANUP` on."""
    exact_calls: bool = True
    """False where call sites may have been marked without the callee's contract."""
    inline_string_bytes: int = INLINE_STRING_BYTES
    """The runtime keeps a string this short inline, with no count, so a fault on one is latent."""

    @property
    def leave_room(self) -> bool:
        """Whether part of how the program runs has to be inferred by the checker."""
        return self.callers_may_fund or not self.convention_is_known
