"""`test` and `review`."""

from collections.abc import Sequence

from msgspec import UNSET, Struct, UnsetType

from arctui.analysis.findings import Verdict
from arctui.blame.judge import Judgement
from arctui.blame.repairs import Mender
from arctui.captures.model import OriginFacts
from arctui.report.documents.base import Document, origin_entry
from arctui.report.documents.changes import AliasChangeEntry, ChangeEntry, alias_change_entries, change_entries
from arctui.report.documents.findings import FindingEntry, FindingWriter, ListingEntry, Listings
from arctui.report.snapshots import raw_diff, state_of, tally
from arctui.snapshots.model import ProgramResult, Snapshot, SnapshotStatus
from arctui.snapshots.runner import Corpus
from arctui.support.job import Job


class SnapshotEntry(Struct):
    """The keys from `diff` on are left out for one that passed."""

    path: str
    status: str
    """`passed`, `changed`, `new` or `stale`; or what was decided: `blessed`, `refused` and so on."""
    function: str
    phase: str
    program: str
    objections: list[str]
    """Why `--bless` would refuse it."""
    changes: list[ChangeEntry]
    """From the baseline to the actual IR. Empty if either is missing, or if only the numbering differs."""
    alias_changes: list[AliasChangeEntry]
    diff: str | UnsetType = UNSET
    """A unified diff of the two texts."""
    only_renumbered: bool | UnsetType = UNSET
    verdict_before: Verdict | UnsetType | None = UNSET
    verdict_after: Verdict | UnsetType | None = UNSET
    findings: list[FindingEntry] | UnsetType = UNSET
    """The faults of the actual IR."""
    command: str | UnsetType = UNSET
    """Opens its program's review."""


class SnapshotsDocument(Document):
    passed: int
    """Programs."""
    failed: int
    snapshots: list[SnapshotEntry]
    listings: list[ListingEntry]
    """The functions that the snapshots' findings are about."""
    errors: list[str]
    problems: list[str]
    """What could not be read."""
    origin: OriginFacts
    error: str | UnsetType = UNSET
    """Why some blessed files could not be written."""


def snapshots_document(results: Sequence[ProgramResult], corpus: Corpus, job: Job) -> SnapshotsDocument:
    passed, failed = tally(results)
    listings = Listings()
    return SnapshotsDocument(
        passed=passed,
        failed=failed,
        snapshots=[entry for result in results for entry in _entries(result, corpus, listings, job)],
        listings=listings.entries,
        errors=[error for result in results for error in result.errors],
        problems=corpus.unread,
        origin=origin_entry(corpus.origin),
    )


def _entries(result: ProgramResult, corpus: Corpus, listings: Listings, job: Job) -> list[SnapshotEntry]:
    entries = list(map(_entry, result.snapshots))
    pending = [pair for pair in zip(result.snapshots, entries, strict=True) if pair[0].is_pending]
    if not pending:
        return entries
    only = None if result.text is None else result.source
    command = Corpus(corpus.target, corpus.actual, only=only).command("review")
    for snapshot, entry in pending:
        _add_difference(entry, snapshot)
        entry.command = command
        is_faulty = entry.verdict_after is Verdict.FAULT
        entry.findings = _faults(snapshot, command, listings, job) if is_faulty else []
    return entries


def _entry(snapshot: Snapshot) -> SnapshotEntry:
    return SnapshotEntry(
        path=str(snapshot.path),
        status=state_of(snapshot),
        function=snapshot.function,
        phase=snapshot.phase,
        program=str(snapshot.program.source),
        objections=snapshot.assessment.objections if snapshot.is_failing else [],
        changes=[],
        alias_changes=[],
    )


def _add_difference(entry: SnapshotEntry, snapshot: Snapshot) -> None:
    if snapshot.status is SnapshotStatus.CHANGED:
        entry.changes = change_entries(snapshot.step)
        entry.alias_changes = alias_change_entries(snapshot.step)
    entry.diff = "".join(f"{row.text}\n" for row in raw_diff(snapshot))
    entry.only_renumbered = snapshot.only_renumbered
    entry.verdict_before, entry.verdict_after = snapshot.assessment.verdicts


def _faults(snapshot: Snapshot, command: str, listings: Listings, job: Job) -> list[FindingEntry]:
    result = snapshot.program
    capture = result.as_comparison().capture
    judgement = Judgement(capture, result.builtins, job, snapshot.phase, [snapshot.function])
    writer = FindingWriter(capture, lambda *_: command, listings)
    return list(map(writer.entry, Mender(result.builtins, job).explain(judgement).faults))
