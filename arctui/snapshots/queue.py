"""The queue of snapshots to decide, and the decisions that can be taken back."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import assert_never

from msgspec import Struct

from arctui.snapshots.bless import Blesser, Conflict
from arctui.snapshots.groups import QueueSurvey
from arctui.snapshots.journal import Batch
from arctui.snapshots.model import Decision, ProgramResult, Snapshot
from arctui.snapshots.runner import Corpus
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode
from arctui.support.job import Job
from arctui.support.text import plural


class DecisionChange(Struct):
    snapshot: Snapshot
    before: Decision | None
    after: Decision | None


class UndoEntry(Struct):
    """All that one key did."""

    name: str
    changes: list[DecisionChange]
    written: Batch | None = None
    reverted: Batch | None = None
    """An earlier review's blessing, which this decision took back."""


class BulkResult(Struct):
    blessed: int
    refused: int
    errors: list[ArctuiError]


class ReviewQueue:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.results: list[ProgramResult] = []
        self.complete = False
        """Whether `results` covers the whole corpus."""
        self.items: list[Snapshot] = []
        """The queue, as the filter leaves it."""
        self.survey: QueueSurvey | None = None
        """Made when the results are complete."""
        self.index = 0
        self.name_filter = ""
        self._undoable: list[UndoEntry] = []
        self._redoable: list[UndoEntry] = []

    @cached_property
    def blesser(self) -> Blesser:
        return Blesser(self.corpus.root, self.corpus.origin.engine)

    # The queue

    @property
    def current(self) -> Snapshot | None:
        return self.items[self.index] if self.items else None

    @property
    def pending(self) -> list[Snapshot]:
        """The whole queue, whatever the filter."""
        return [snapshot for result in self.results for snapshot in result.snapshots if snapshot.is_pending]

    @property
    def undecided(self) -> list[Snapshot]:
        return [item for item in self.items if not item.decision]

    @property
    def hidden_undecided(self) -> int:
        """How many that wait for a decision the filter leaves out."""
        if not self.name_filter:
            return 0
        return sum(not item.decision for item in self.pending) - len(self.undecided)

    def take_results(self, results: list[ProgramResult], *, complete: bool = True) -> None:
        """Move to a newer run. A snapshot that is as it was keeps its decision."""
        known = {snapshot.path: snapshot for snapshot in self.pending}
        marked = (change.snapshot for entry in self._undoable + self._redoable for change in entry.changes)
        known |= {snapshot.path: snapshot for snapshot in marked if snapshot.path not in known}
        for result in results:
            for at, snapshot in enumerate(result.snapshots):
                earlier = known.get(snapshot.path)
                if earlier and earlier is not snapshot and _is_same(earlier, snapshot):
                    earlier.adopt_run_of(snapshot)
                    result.snapshots[at] = earlier
        self.results = results
        self.complete = complete
        is_first_survey = complete and not self.survey
        self.survey = QueueSurvey(self.pending) if complete else None
        is_untouched = not self.index and not self._undoable
        self._requeue()
        # A key meant for the snapshot on screen cannot bless this one, since blessing a fault asks first.
        if is_first_survey and is_untouched and self.items and self.items[0].assessment.adds_fault:
            self.go(0)

    def undecided_like(self, snapshot: Snapshot) -> list[Snapshot]:
        survey = self.survey
        if not survey or not (likeness := survey.likeness(snapshot)):
            return []
        return [item for item in self.undecided if survey.likeness(item) == likeness]

    def set_filter(self, text: str) -> None:
        self.name_filter = text
        self._requeue()

    def _requeue(self) -> None:
        shown = self.current.path if self.current else None
        self.items = self.survey.ordered if self.survey else self.pending
        if wanted := self.name_filter.lower():
            self.items = [item for item in self.items if wanted in str(item.path.relative_to(self.corpus.root)).lower()]
        self.go(next((at for at, item in enumerate(self.items) if item.path == shown), self.index))

    def go(self, index: int) -> None:
        self.index = max(0, min(index, len(self.items) - 1))

    def go_to_next(self, wanted: Callable[[Snapshot], bool]) -> bool:
        """The search wraps round. Returns whether it found one."""
        index = self.find_next(wanted)
        if index is not None:
            self.index = index
        return index is not None

    def find_next(self, wanted: Callable[[Snapshot], bool]) -> int | None:
        count = len(self.items)
        order = ((self.index + distance) % count for distance in range(1, count + 1))
        return next((at for at in order if wanted(self.items[at])), None)

    def advance(self) -> bool:
        return self.go_to_next(lambda item: not item.decision)

    # Deciding

    def set_aside(self, decision: Decision, snapshots: list[Snapshot]) -> None:
        """Reject or skip."""
        affected = [item for item in snapshots if not item.is_written and item.decision is not decision]
        changes = [DecisionChange(item, item.decision, decision) for item in affected]
        for item in affected:
            item.decision = decision
        self._remember(decision, changes)

    def bless(self, snapshot: Snapshot) -> None:
        before = snapshot.decision
        batch = self.blesser.bless(snapshot)
        assert snapshot.decision
        self._remember(snapshot.decision, [DecisionChange(snapshot, before, snapshot.decision)], batch)

    def bless_all(self, snapshots: list[Snapshot], job: Job) -> BulkResult:
        before = [snapshot.decision for snapshot in snapshots]
        batch, errors = self.blesser.bless_all(snapshots, job, allow_faults=self.corpus.allow_faults)
        changes = [DecisionChange(item, was, item.decision) for item, was in zip(snapshots, before, strict=True)]
        changes = [change for change in changes if change.before != change.after]
        self._remember(Decision.BLESSED if batch else Decision.REFUSED, changes, batch)
        blessed = len(batch.changes) if batch else 0
        return BulkResult(blessed, len(changes) - blessed, errors)

    def _remember(self, decision: Decision, changes: list[DecisionChange], written: Batch | None = None) -> None:
        if changes:
            paths = [change.snapshot.path for change in changes if change.snapshot.is_written or not written]
            self._undoable.append(UndoEntry(f"the {_noun(decision)} of {_named(paths)}", changes, written))
            self._redoable.clear()

    # Taking back

    def undo(self) -> UndoEntry | None:
        """Take back this review's last decision. One that no longer applies raises `Conflict`, and is dropped."""
        if not self._undoable:
            return None
        entry = self._undoable[-1]
        try:
            if entry.written:
                self.blesser.undo(entry.written)
            if entry.reverted:
                self.blesser.redo(entry.reverted)
        except Conflict as conflict:
            self._undoable.pop()
            raise Conflict(f"Nothing was changed: {entry.name} cannot be taken back, as {conflict}") from conflict
        self._redoable.append(self._undoable.pop())
        for change in entry.changes:
            change.snapshot.decision = change.before
        self._show(entry)
        return entry

    def redo(self) -> UndoEntry | None:
        if not self._redoable:
            return None
        entry = self._redoable[-1]
        try:
            if entry.written:
                self._require_same_runs(entry)
                self.blesser.redo(entry.written)
            if entry.reverted:
                self.blesser.undo(entry.reverted)
        except Conflict as conflict:
            self._redoable.pop()
            raise Conflict(f"Nothing was changed: {entry.name} cannot be made again, as {conflict}") from conflict
        self._undoable.append(self._redoable.pop())
        for change in entry.changes:
            change.snapshot.decision = change.after
        self._show(entry)
        return entry

    def _require_same_runs(self, entry: UndoEntry) -> None:
        for change in entry.changes:
            program = change.snapshot.program
            if not program.is_unedited():
                raise Conflict(f"{program.source.name} has changed since")

    def is_in_view(self, entry: UndoEntry) -> bool:
        """Whether the queue shows all that a decision touched. If not, the corpus has to be tested again."""
        queued = set(map(id, self.pending))
        return not entry.reverted and all(id(change.snapshot) in queued for change in entry.changes)

    def _show(self, entry: UndoEntry) -> None:
        touched = {id(change.snapshot) for change in entry.changes}
        self.go(next((at for at, item in enumerate(self.items) if id(item) in touched), self.index))

    def earlier_batches(self) -> Iterator[Batch]:
        """Blessings from outside this review that can still be taken back, the newest first."""
        own = {entry.written.time_ns for entry in self._undoable if entry.written}
        for batch in self.blesser.journal.batches():
            if batch.time_ns not in own and self.blesser.can_undo(batch):
                yield batch

    def revert(self, batch: Batch) -> UndoEntry:
        paths = list(map(self.blesser.path_of, batch.changes))
        self.blesser.require_ownership(path.parent for path in paths)
        self.blesser.undo(batch)
        entry = UndoEntry(f"the return of {_named(paths)} to before an earlier blessing", [], reverted=batch)
        self._undoable.append(entry)
        self._redoable.clear()
        return entry

    # Leaving

    def finish(self, job: Job) -> ExitCode:
        """The exit code, from the files as they are now. They may have changed behind the review's back."""
        if self.complete and not self.corpus.is_current(self.results):
            self.take_results(list(self.corpus.run(job)))
        for result in self.results:
            result.reread_baselines()
        code = self.corpus.exit_code(self.results)
        return ExitCode.UNVERIFIED if code is ExitCode.CLEAN and not self.complete else code


def _is_same(earlier: Snapshot, later: Snapshot) -> bool:
    return (earlier.baseline_bytes, earlier.actual) == (later.expected, later.actual)


def _noun(decision: Decision) -> str:
    match decision:
        case Decision.BLESSED:
            return "blessing"
        case Decision.DELETED:
            return "deletion"
        case Decision.REJECTED:
            return "rejection"
        case Decision.SKIPPED:
            return "skipping"
        case Decision.REFUSED:
            return "refusal"
        case _:
            assert_never(decision)


def _named(paths: list[Path]) -> str:
    return paths[0].name if len(paths) == 1 else plural(len(paths), "snapshot")
