"""Snapshots, and how each stands against its baseline."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.captures.comparison import Comparison, Side, Step
from arctui.captures.model import Capture, Checkpoint, History, Origin, Program
from arctui.ir.listing import Listing
from arctui.ir.rules import Rules
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.rules import UPSTREAM_RULES
from arctui.ori.recorded.engine import listing_of
from arctui.support.config import BuiltinEffect
from arctui.support.files import decode, read_if_present

if TYPE_CHECKING:
    from arctui.snapshots.safety import Assessment


class Snapshot(Struct, dict=True, eq=False):
    path: Path
    function: str
    phase: str
    expected: bytes | None
    actual: bytes | None
    """Both exactly as they were read, so that a change on disk can be noticed."""
    program: "ProgramResult"
    decision: str = ""
    """blessed, deleted, rejected, skipped or refused."""
    broken_pins: list[str] = []

    @cached_property
    def status(self) -> str:
        if self.actual is None:
            return "stale"
        return "new" if self.expected is None else "passed" if _unix(self.expected) == _unix(self.actual) else "changed"

    @property
    def blessed_bytes(self) -> bytes | None:
        return self.actual and _unix(self.actual)

    def adopt_run_of(self, later: "Snapshot") -> None:
        """Stand in for the same snapshot of a later run, whose program may have other expectations."""
        self.program, self.broken_pins = later.program, later.broken_pins
        self.__dict__.pop("assessment", None)

    @property
    def is_written(self) -> bool:
        return self.decision in ("blessed", "deleted")

    @property
    def is_failing(self) -> bool:
        return self.status in ("changed", "new") and self.decision != "blessed"

    @cached_property
    def listings(self) -> tuple[Listing | None, Listing | None]:
        old = None if self.expected is None else listing_of(decode(self.expected), str(self.path))
        return old, None if self.actual is None else listing_of(decode(self.actual), f"<actual {self.path.name}>")

    @cached_property
    def step(self) -> Step:
        histories = [listing and History(self.function, [Checkpoint(self.phase, listing)]) for listing in self.listings]
        before, after = (
            Side(Program(str(self.path), ORI, [history]), history, 0) if history else None for history in histories
        )
        return Step(self.phase, before, after)

    @property
    def only_renumbered(self) -> bool:
        return self.status == "changed" and self.step.has_ir and not self.step.diff.changes

    @cached_property
    def assessment(self) -> "Assessment":
        from arctui.snapshots.safety import assess

        return assess(self)


def _unix(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


class ProgramResult(Struct, eq=False, weakref=True):
    source: Path
    text: bytes | None
    """None if the program is gone and only its baselines are left."""
    builtins: Mapping[str, BuiltinEffect] = {}
    rules: Rules = UPSTREAM_RULES
    planted_at: str = ""
    """The phase that `--plant` made misbehave."""
    snapshots: list[Snapshot] = []
    errors: list[str] = []

    @property
    def failed(self) -> bool:
        return bool(self.errors) or any(snapshot.is_failing for snapshot in self.snapshots)

    def is_unedited(self) -> bool:
        return read_if_present(self.source) == self.text

    def reread_baselines(self) -> None:
        """Replace each snapshot whose baseline is no longer what it takes it to be."""
        current = []
        for snapshot in self.snapshots:
            believed = snapshot.blessed_bytes if snapshot.is_written else snapshot.expected
            content = read_if_present(snapshot.path)
            if content == believed:
                current.append(snapshot)
            elif content is not None or snapshot.actual is not None:
                current.append(
                    Snapshot(snapshot.path, snapshot.function, snapshot.phase, content, snapshot.actual, self)
                )
        self.snapshots = current

    def as_comparison(self, origin: Origin) -> Comparison:
        """The actual IR, for the stepper."""
        histories: dict[str, History] = {}
        for snapshot in sorted(self.snapshots, key=lambda snapshot: ORI.phase_rank(snapshot.phase)):
            if listing := snapshot.listings[1]:
                history = histories.setdefault(snapshot.function, History(snapshot.function, []))
                history.checkpoints.append(Checkpoint(snapshot.phase, listing))
        source = str(self.source)
        program = Program(source, ORI, list(histories.values()), decode(self.text or b""), source, rules=self.rules)
        return Comparison(Capture(origin, [program]))
