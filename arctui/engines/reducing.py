"""What reducing a program needs of a compiler: the ways to make its source smaller."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec import Struct

from arctui.engines.runs import Run

T = TypeVar("T")


class Draft(Protocol):
    """One version of what is being reduced."""

    text: str
    mended: str | None = None
    """The same with its fault repaired, where that is known. It must stay sound."""
    parts: frozenset[int] = frozenset()
    """What it is made of, by numbers that last from one draft to the next."""

    def moves(self) -> Iterable["Move"]:
        """The most promising first. No chain of them may go on for ever."""

    def is_worth_a_try_after(self, old: "Draft") -> bool:
        """A last look, which may be slow, at what a move has made of `old`."""
        return True


class Move(Struct, frozen=True):
    """One way to make a draft smaller."""

    changes: frozenset[Hashable]
    """What it does, in terms that hold for later drafts too. One that does more than a failed move is put off."""
    make: Callable[[], Draft | None]
    """None if nothing would be gained."""
    only_removes: bool = False
    """Its draft is a proper program with some parts gone. If that does not fail, the failure needs one of them."""
    keeps_meaning: bool = False
    """The parts that it removes live on in another form."""


class ReducingSupport(Protocol):
    quick_env: Mapping[str, str]
    """Spares the compiler work that no signature depends on."""
    unlinked_flags: tuple[str, ...]
    """With these, a compiler's binary logs and crashes as usual, and makes nothing to run."""

    def drafts(self, source: Path, text: str, *, stays_well_typed: bool) -> Iterable[Draft]:
        """Where to start from, the best first. Each is the same program, laid out anew."""

    def count_tokens(self, text: str) -> int:
        """Of a source or of IR, without its comments."""

    def at_phase(self, function: str, phase: str) -> str:
        """The text of a function, so that it is read as being at that phase."""

    def snapshot_test(self, source: str, title: str, phase: str | None, function: str | None, run: Run | None) -> str:
        """A test that a function has no fault after a pass, and that a run goes as `run` did, if those are given."""


def chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """The whole, its halves, and so on down to each item. Later ones go first, as less depends on them."""
    level = [items] if items else []
    while level:
        yield from level
        halved = [chunk for chunk in level if len(chunk) > 1]
        level = [half for chunk in halved for half in (chunk[len(chunk) // 2 :], chunk[: len(chunk) // 2])]
