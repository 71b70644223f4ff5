"""Snapshots that changed in the same way, and the order in which a review takes them."""

from arctui.diff.changes import Change, FunctionDiff, Status
from arctui.ir.model import Function
from arctui.snapshots.model import Snapshot, SnapshotStatus

Likeness = tuple[str, ...]
"""Each kind of change that a snapshot has, in words. How often, and to which value, does not count."""


def likeness_of(snapshot: Snapshot) -> Likeness:
    """Empty for one that is new, stale or unreadable: such snapshots have nothing in common to have looked at."""
    if snapshot.status is not SnapshotStatus.CHANGED or not snapshot.step.has_ir:
        return ()
    diff = snapshot.step.diff
    return tuple(sorted({_described(change, diff) for change in diff.changes})) or ("numbering",)


def _described(change: Change, diff: FunctionDiff) -> str:
    old = _opcode(diff.before, change.before)
    new = _opcode(diff.after, change.after)
    if old and new and old != new:
        return f"{old} to {new}"
    opcode = new or old
    if opcode and change.status in (Status.ADDED, Status.REMOVED):
        return f"{opcode} {change.status}"
    kind = change.kind.replace("-", " ")
    return f"{kind} in {opcode}" if opcode else kind


def _opcode(function: Function | None, row: int | None) -> str:
    instr = function.instr_at(row) if function and row is not None else None
    return type(instr).__name__ if instr else ""


class QueueSurvey:
    """Of a whole queue. It checks and aligns every snapshot, so it is made once the run has ended."""

    def __init__(self, snapshots: list[Snapshot]) -> None:
        self._likeness = {id(snapshot): likeness_of(snapshot) for snapshot in snapshots}
        firsts: dict[object, int] = {}
        for position, snapshot in enumerate(snapshots):
            firsts.setdefault(self.likeness(snapshot) or id(snapshot), position)

        def rank(snapshot: Snapshot) -> tuple[bool, int]:
            return not snapshot.assessment.adds_fault, firsts[self.likeness(snapshot) or id(snapshot)]

        self.ordered = sorted(snapshots, key=rank)
        """Those that add a fault come first, and those that are alike lie together."""

    def likeness(self, snapshot: Snapshot) -> Likeness:
        return self._likeness.get(id(snapshot), ())
