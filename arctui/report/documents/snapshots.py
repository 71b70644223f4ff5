"""`test` and `review`."""

from collections.abc import Sequence

from msgspec import UNSET, Struct, UnsetType

from arctui.analysis.findings import Verdict
from arctui.captures.model import OriginFacts
from arctui.report.documents.base import Document, origin_entry
from arctui.report.documents.changes import AliasChangeEntry, ChangeEntry, alias_change_entries, change_entries
from arctui.report.documents.findings import FindingEntry, ListingEntry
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
    entries = {snapshot: _entry(snapshot, corpus) for result in results for snapshot in result.snapshots}
    faulty = {snapshot: entry for snapshot, entry in entries.items() if entry.verdict_after is Verdict.FAULT}
    listings: list[ListingEntry] = []
    if faulty:
        from arctui.report.documents.snapshot_findings import findings_of  # noqa: PLC0415 - it loads the checker

        found, listings = findings_of({snapshot: entry.command or "" for snapshot, entry in faulty.items()}, job)
        for snapshot, findings in found.items():
            entries[snapshot].findings = findings
    return SnapshotsDocument(
        passed=passed,
        failed=failed,
        snapshots=list(entries.values()),
        listings=listings,
        errors=[error for result in results for error in result.errors],
        problems=corpus.unread,
        origin=origin_entry(corpus.origin),
    )


def _entry(snapshot: Snapshot, corpus: Corpus) -> SnapshotEntry:
    program = snapshot.program
    is_changed = snapshot.status is SnapshotStatus.CHANGED
    entry = SnapshotEntry(
        path=str(snapshot.path),
        status=state_of(snapshot),
        function=snapshot.function,
        phase=snapshot.phase,
        program=str(program.source),
        objections=snapshot.assessment.objections if snapshot.is_failing else [],
        changes=change_entries(snapshot.step) if is_changed else [],
        alias_changes=alias_change_entries(snapshot.step) if is_changed else [],
    )
    if snapshot.is_pending:
        only = None if program.text is None else program.source
        entry.diff = "".join(f"{row.text}\n" for row in raw_diff(snapshot))
        entry.only_renumbered = snapshot.only_renumbered
        entry.verdict_before, entry.verdict_after = snapshot.assessment.verdicts
        entry.findings = []
        entry.command = Corpus(corpus.target, corpus.actual, only=only).command("review")
    return entry
