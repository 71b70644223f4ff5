"""The queue of snapshots to decide, and the decisions that can be taken back."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from arctui.snapshots.bless import Blesser, Conflict
from arctui.snapshots.journal import Batch
from arctui.snapshots.model import ProgramResult, Snapshot
from arctui.snapshots.runner import Corpus
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.text import plural


class Mark(Struct):
    """One snapshot's part in a decision."""

    snapshot: Snapshot
    before: str
    after: str


class Decision(Struct):
    """All that one key did."""

    name: str
    marks: list[Mark]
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
        self.index = 0
        self.name_filter = ""
        self._undoable: list[Decision] = []
        self._redoable: list[Decision] = []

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
        return [snapshot for result in self.results for snapshot in result.snapshots if snapshot.status != "passed"]

    @property
    def undecided(self) -> list[Snapshot]:
        return [item for item in self.items if not item.decision]

    def take_results(self, results: list[ProgramResult], *, complete: bool = True) -> None:
        """Move to a newer run. A snapshot that is as it was keeps its decision."""
        known = {snapshot.path: snapshot for snapshot in self.pending}
        marked = (mark.snapshot for decision in self._undoable + self._redoable for mark in decision.marks)
        known |= {snapshot.path: snapshot for snapshot in marked if snapshot.path not in known}
        for result in results:
            for at, snapshot in enumerate(result.snapshots):
                earlier = known.get(snapshot.path)
                if earlier and earlier is not snapshot and _is_same(earlier, snapshot):
                    earlier.adopt_run_of(snapshot)
                    result.snapshots[at] = earlier
        self.results, self.complete = results, complete
        self._requeue()

    def set_filter(self, text: str) -> None:
        self.name_filter = text
        self._requeue()

    def _requeue(self) -> None:
        shown = self.current.path if self.current else None
        self.items = self.pending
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

    def set_aside(self, word: str, snapshots: list[Snapshot]) -> bool:
        """Reject or skip. Returns whether that changed any."""
        marks = [Mark(item, item.decision, word) for item in snapshots if not item.is_written and item.decision != word]
        for mark in marks:
            mark.snapshot.decision = word
        self._remember("rejection" if word == "rejected" else "skipping", marks)
        return bool(marks)

    def bless(self, snapshot: Snapshot) -> None:
        before = snapshot.decision
        batch = self.blesser.bless(snapshot)
        noun = "deletion" if snapshot.decision == "deleted" else "blessing"
        self._remember(noun, [Mark(snapshot, before, snapshot.decision)], batch)

    def bless_all(self, snapshots: list[Snapshot], job: Job) -> BulkResult:
        before = [snapshot.decision for snapshot in snapshots]
        batch, errors = self.blesser.bless_all(snapshots, job, allow_faults=self.corpus.allow_faults)
        marks = [Mark(item, was, item.decision) for item, was in zip(snapshots, before, strict=True)]
        marks = [mark for mark in marks if mark.before != mark.after]
        self._remember("blessing" if batch else "refusal", marks, batch)
        blessed = len(batch.changes) if batch else 0
        return BulkResult(blessed, len(marks) - blessed, errors)

    def _remember(self, noun: str, marks: list[Mark], written: Batch | None = None) -> None:
        if marks:
            paths = [mark.snapshot.path for mark in marks if mark.snapshot.is_written or not written]
            self._undoable.append(Decision(f"the {noun} of {_named(paths)}", marks, written))
            self._redoable.clear()

    # Taking back

    def undo(self) -> Decision | None:
        """Take back this review's last decision. One that no longer applies raises `Conflict`, and is dropped."""
        if not self._undoable:
            return None
        decision = self._undoable[-1]
        try:
            if decision.written:
                self.blesser.undo(decision.written)
            if decision.reverted:
                self.blesser.redo(decision.reverted)
        except Conflict as conflict:
            self._undoable.pop()
            raise Conflict(f"Nothing was changed: {decision.name} cannot be taken back, as {conflict}") from conflict
        self._redoable.append(self._undoable.pop())
        for mark in decision.marks:
            mark.snapshot.decision = mark.before
        self._show(decision)
        return decision

    def redo(self) -> Decision | None:
        if not self._redoable:
            return None
        decision = self._redoable[-1]
        try:
            if decision.written:
                self._require_same_runs(decision)
                self.blesser.redo(decision.written)
            if decision.reverted:
                self.blesser.undo(decision.reverted)
        except Conflict as conflict:
            self._redoable.pop()
            raise Conflict(f"Nothing was changed: {decision.name} cannot be made again, as {conflict}") from conflict
        self._undoable.append(self._redoable.pop())
        for mark in decision.marks:
            mark.snapshot.decision = mark.after
        self._show(decision)
        return decision

    def _require_same_runs(self, decision: Decision) -> None:
        for mark in decision.marks:
            program = mark.snapshot.program
            if not program.is_unedited():
                raise Conflict(f"{program.source.name} has changed since")

    def is_in_view(self, decision: Decision) -> bool:
        """Whether the queue shows all that a decision touched. If not, the corpus has to be tested again."""
        queued = set(map(id, self.pending))
        return not decision.reverted and all(id(mark.snapshot) in queued for mark in decision.marks)

    def _show(self, decision: Decision) -> None:
        touched = {id(mark.snapshot) for mark in decision.marks}
        self.go(next((at for at, item in enumerate(self.items) if id(item) in touched), self.index))

    def earlier_batches(self) -> Iterator[Batch]:
        """Blessings from outside this review that can still be taken back, the newest first."""
        own = {decision.written.time_ns for decision in self._undoable if decision.written}
        for batch in self.blesser.journal.batches():
            if batch.time_ns not in own and self.blesser.can_undo(batch):
                yield batch

    def revert(self, batch: Batch) -> Decision:
        paths = list(map(self.blesser.path_of, batch.changes))
        self.blesser.require_ownership(path.parent for path in paths)
        self.blesser.undo(batch)
        decision = Decision(f"the return of {_named(paths)} to before an earlier blessing", [], reverted=batch)
        self._undoable.append(decision)
        self._redoable.clear()
        return decision

    # Leaving

    def finish(self, job: Job) -> int:
        """The exit code, from the files as they are now. They may have changed behind the review's back."""
        if self.complete and not self.corpus.is_current(self.results):
            self.take_results(list(self.corpus.run(job)))
        for result in self.results:
            result.reread_baselines()
        code = self.corpus.exit_code(self.results)
        return code if code or self.complete else 3


def _is_same(earlier: Snapshot, later: Snapshot) -> bool:
    baseline = earlier.blessed_bytes if earlier.is_written else earlier.expected
    return (baseline, earlier.actual) == (later.expected, later.actual)


def _named(paths: list[Path]) -> str:
    return paths[0].name if len(paths) == 1 else plural(len(paths), "snapshot")
