"""Snapshots, and how each stands against its baseline."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.captures.comparison import Comparison, Side, Step
from arctui.captures.model import Capture, Checkpoint, History, Origin, Program
from arctui.engines.baselines import Baselines
from arctui.ir.listing import Listing
from arctui.ir.rules import RuleChoice
from arctui.support.config import BuiltinEffect
from arctui.support.files import decode, read_if_present

if TYPE_CHECKING:
    from arctui.snapshots.safety import Assessment


class SnapshotStatus(StrEnum):
    PASSED = "passed"
    CHANGED = "changed"
    NEW = "new"
    STALE = "stale"


class Decision(StrEnum):
    BLESSED = "blessed"
    DELETED = "deleted"
    REJECTED = "rejected"
    SKIPPED = "skipped"
    REFUSED = "refused"
    """A bulk action would not bless it."""


class Snapshot(Struct, dict=True, eq=False):
    path: Path
    function: str
    phase: str
    expected: bytes | None
    actual: bytes | None
    """Both exactly as they were read, so that a change on disk can be noticed."""
    program: "ProgramResult"
    decision: Decision | None = None
    broken_pins: list[str] = []

    @cached_property
    def status(self) -> SnapshotStatus:
        if self.actual is None:
            return SnapshotStatus.STALE
        if self.expected is None:
            return SnapshotStatus.NEW
        return SnapshotStatus.PASSED if _unix(self.expected) == _unix(self.actual) else SnapshotStatus.CHANGED

    @property
    def is_pending(self) -> bool:
        """Whether it belongs in a review."""
        return self.status is not SnapshotStatus.PASSED

    @property
    def blessed_bytes(self) -> bytes | None:
        return None if self.actual is None else _unix(self.actual)

    @property
    def baseline_bytes(self) -> bytes | None:
        """What its file should hold by now."""
        return self.blessed_bytes if self.is_written else self.expected

    def adopt_run_of(self, later: "Snapshot") -> None:
        """Stand in for the same snapshot of a later run, whose program may have other expectations."""
        self.program = later.program
        self.broken_pins = later.broken_pins
        self.__dict__.pop("assessment", None)

    @property
    def is_written(self) -> bool:
        return self.decision in (Decision.BLESSED, Decision.DELETED)

    @property
    def is_failing(self) -> bool:
        return self.status in (SnapshotStatus.CHANGED, SnapshotStatus.NEW) and self.decision is not Decision.BLESSED

    @cached_property
    def expected_listing(self) -> Listing | None:
        return self._listing(self.expected, str(self.path))

    @cached_property
    def actual_listing(self) -> Listing | None:
        return self._listing(self.actual, f"<actual {self.path.name}>")

    def _listing(self, content: bytes | None, file: str) -> Listing | None:
        return None if content is None else self.program.baselines.read_listing(decode(content), file)

    @cached_property
    def step(self) -> Step:
        return Step(self.phase, self._side(self.expected_listing), self._side(self.actual_listing))

    def _side(self, listing: Listing | None) -> Side | None:
        if not listing:
            return None
        history = History(self.function, [Checkpoint(self.phase, listing)])
        return Side(Program(str(self.path), listing.dialect, [history]), history, 0)

    @property
    def only_renumbered(self) -> bool:
        return self.status is SnapshotStatus.CHANGED and self.step.has_ir and not self.step.diff.changes

    @cached_property
    def assessment(self) -> "Assessment":
        from arctui.snapshots.safety import assess  # noqa: PLC0415 - a corpus that passes never needs the checker

        return assess(self)


def _unix(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


class ProgramResult(Struct, eq=False, weakref=True):
    source: Path
    text: bytes | None
    """None if the program is gone and only its baselines are left."""
    origin: Origin
    baselines: Baselines
    builtins: Mapping[str, BuiltinEffect] = {}
    rules: RuleChoice = RuleChoice()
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
            content = read_if_present(snapshot.path)
            if content == snapshot.baseline_bytes:
                current.append(snapshot)
            elif content is not None or snapshot.actual is not None:
                current.append(
                    Snapshot(snapshot.path, snapshot.function, snapshot.phase, content, snapshot.actual, self)
                )
        self.snapshots = current

    def as_comparison(self) -> Comparison:
        """The actual IR, for the stepper."""
        dialect = self.baselines.dialect
        histories: dict[str, History] = {}
        for snapshot in sorted(self.snapshots, key=lambda snapshot: dialect.phase_rank(snapshot.phase)):
            if snapshot.actual_listing:
                history = histories.setdefault(snapshot.function, History(snapshot.function, []))
                history.checkpoints.append(Checkpoint(snapshot.phase, snapshot.actual_listing))
        name = str(self.source)
        functions = list(histories.values())
        program = Program(name, dialect, functions, decode(self.text or b""), name, rules=self.rules)
        return Comparison(Capture(self.origin, [program]))
