"""A capture whose checkpoints are commits."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.captures.model import Capture, Checkpoint, History

if TYPE_CHECKING:
    from arctui.analysis.findings import FindingKind, Verdict
    from arctui.blame.judge import FunctionJudgement
    from arctui.captures.comparison import Side

UNCOMMITTED = "uncommitted"


class Commit(Struct, frozen=True):
    id: str
    """Empty for the edits that are not committed."""
    label: str
    """The start of `id`, or `uncommitted`. It names the commit's checkpoints."""
    author: str = ""
    date: str = ""
    """The author's, in ISO 8601."""
    subject: str = ""
    parents: tuple[str, ...] = ()
    is_boundary: bool = False
    """A shallow clone lacks what came before it."""

    @property
    def title(self) -> str:
        return f'{self.label} "{self.subject}"' if self.id else "an uncommitted edit"


class FileEvent(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    RENAMED = "renamed"
    DELETED = "deleted"
    AFFECTED = "affected"
    """The file is the same, and a change to another function of its program altered its findings."""


class FileChange(Struct, frozen=True):
    path: str
    event: FileEvent
    verdict: "Verdict | None"
    """None for a deletion."""
    renamed_from: str = ""
    problem: str = ""
    """Why this version could not be read."""


class FaultName(Struct, frozen=True):
    kind: "FindingKind"
    function: str
    path: str
    title: str
    """The function's name as its dialect writes it."""


class CommitVerdict(Struct):
    """A commit that changed some of the files."""

    commit: Commit
    verdict: "Verdict | None"
    """The worst of all the files as they then stood. None if there were none."""
    files: list[FileChange]
    """A merge has only those that differ from all its parents'."""
    blessed: list[FaultName]
    fixed: list[FaultName]


class CommitCheckpoint(Checkpoint, kw_only=True):
    commit: Commit
    verdict: "Verdict"
    recorded: "Side"
    """The same IR under its own phase, among its program's other functions as they then stood."""


class FileHistory(History, kw_only=True):
    """One function of one file, through the commits that changed it."""

    removed_by: Commit | None = None

    def passes_between(self, before: int | None, after: int) -> str:
        if before is None or after == before + 1:
            return self.checkpoints[after].phase
        return f"a commit after {self.checkpoints[before].phase}, up to {self.checkpoints[after].phase}"


class HistoryCapture(Capture, kw_only=True):
    target: str
    commits: list[CommitVerdict]
    """Each comes after its parents."""
    label_of: Callable[[str], str]
    """From any name of a commit to the label of the one of `commits` that it has the files of."""
    judged: "list[FunctionJudgement]"
    """One for each function. Which commits are checkpoints depends on the findings, so they come with the capture."""
    standing: "list[FunctionJudgement]"
    """Those that the verdict is of."""


def checkpoint_named(capture: Capture, name: str | None) -> str | None:
    return capture.label_of(name) if name and isinstance(capture, HistoryCapture) else name


def as_recorded(side: "Side") -> "Side":
    """For whatever depends on the phase."""
    point = side.checkpoint
    return point.recorded if isinstance(point, CommitCheckpoint) else side
