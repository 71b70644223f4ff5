"""What `--history` adds."""

from collections.abc import Iterable

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from arctui.analysis.findings import FindingKind, Verdict
from arctui.captures.model import Capture
from arctui.history.model import Commit, CommitVerdict, FaultName, FileEvent, HistoryCapture


class CommitEntry(Struct):
    id: str | None
    """Null for the edits that are not committed."""
    label: str
    """The start of `id`, or `uncommitted`. It is the `phase` of the commit's checkpoints."""
    author: str
    date: str
    """The author's, in ISO 8601."""
    subject: str
    parents: list[str]
    shallow: bool
    """This clone lacks what came before it."""


class FileEntry(Struct):
    path: str
    event: FileEvent
    """`affected`: the file is the same, and a change to another function of its program altered its findings."""
    verdict: Verdict | None
    """Null for a deletion."""
    renamed_from: str | None
    problem: str | None
    """Why this version could not be read."""


class FaultEntry(Struct):
    kind: FindingKind
    function: str
    path: str


class JudgedCommit(CommitEntry):
    """A commit that changed some of a target's files."""

    target: str
    verdict: Verdict | None
    """The worst of all the target's files as they then stood. Null if there were none."""
    files: list[FileEntry]
    """A merge has only those that differ from all its parents'."""
    blessed: list[FaultEntry]
    fixed: list[FaultEntry]


def commit_entry(commit: Commit) -> CommitEntry:
    parents = list(commit.parents)
    return CommitEntry(
        commit.id or None, commit.label, commit.author, commit.date, commit.subject, parents, commit.is_boundary
    )


def judged_commits(captures: Iterable[Capture]) -> list[JudgedCommit] | UnsetType:
    histories = [capture for capture in captures if isinstance(capture, HistoryCapture)]
    return [_judged(entry, capture.target) for capture in histories for entry in capture.commits] or UNSET


def _judged(entry: CommitVerdict, target: str) -> JudgedCommit:
    files = [
        FileEntry(file.path, file.event, file.verdict, file.renamed_from or None, file.problem or None)
        for file in entry.files
    ]
    return JudgedCommit(
        **asdict(commit_entry(entry.commit)),
        target=target,
        verdict=entry.verdict,
        files=files,
        blessed=_faults(entry.blessed),
        fixed=_faults(entry.fixed),
    )


def _faults(names: list[FaultName]) -> list[FaultEntry]:
    return [FaultEntry(name.kind, name.function, name.path) for name in names]
