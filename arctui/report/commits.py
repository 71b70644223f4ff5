"""The commits of `--history`, as lines."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from arctui.captures.model import Capture, Checkpoint
from arctui.history.model import CommitCheckpoint, CommitVerdict, FaultName, FileEvent, HistoryCapture
from arctui.report.styled import Line, Span, first_lines, line, message
from arctui.support.text import plural

if TYPE_CHECKING:
    from arctui.analysis.findings import Verdict

_GLYPHS = {"clean": "✓", "fault": "✗", "unverified": "?"}
_SHOWN_FOR_A_COMMIT = 12


def verdict_glyph(verdict: "Verdict | None") -> Span:
    """Each verdict is also the name of its role."""
    return (_GLYPHS[verdict], verdict) if verdict else ("∅", "muted")


def commit_label(point: Checkpoint) -> list[Span]:
    """To follow a checkpoint's name. Nothing, unless it is a commit."""
    if not isinstance(point, CommitCheckpoint):
        return []
    glyph, role = verdict_glyph(point.verdict)
    return [(f" {glyph}", role), (f" {point.commit.subject}".rstrip(), "muted spare")]


def commit_row(point: CommitCheckpoint) -> list[Span]:
    """For a narrow list."""
    glyph, role = verdict_glyph(point.verdict)
    return [(f"{glyph} ", role), (point.phase, ""), (f" {point.commit.subject}", "muted")]


def commit_details(point: Checkpoint) -> list[Line]:
    """Nothing, unless it is a commit."""
    if not isinstance(point, CommitCheckpoint) or not point.commit.id:
        return []
    commit = point.commit
    return [line((f"commit {commit.label}, {commit.date[:10]}, {commit.author}: ", "muted"), commit.subject)]


def commit_lines(capture: Capture) -> Iterator[Line]:
    """Nothing, unless its checkpoints are commits."""
    if not isinstance(capture, HistoryCapture):
        return
    width = max((len(entry.commit.label) for entry in capture.commits), default=0)
    for entry in capture.commits:
        commit = entry.commit
        glyph, role = verdict_glyph(entry.verdict)
        yield line(
            (f"{glyph} {entry.verdict or 'no files':<11}", role),
            (f"{commit.label:<{width}} ", "accent"),
            (f"{commit.date[:10]:<11}", "muted"),
            commit.subject,
            (f"  ({_summary(entry)})", "muted paths"),
        )
        yield from first_lines(list(_details(entry)), _SHOWN_FOR_A_COMMIT)


def commit_section(capture: Capture) -> list[Line]:
    lines = list(commit_lines(capture))
    return [line(), *lines] if lines else []


def _summary(entry: CommitVerdict) -> str:
    parts = [entry.commit.author] if entry.commit.author else []
    if len(entry.commit.parents) > 1:
        parts.append("a merge")
    if len(entry.files) == 1 and entry.files[0].renamed_from:
        parts.append(f"renamed {entry.files[0].renamed_from}")
    else:
        events = Counter(file.event for file in entry.files)
        parts += (f"{plural(events[event], 'file')} {event}" for event in FileEvent if events[event])
    return ", ".join(parts)


def _details(entry: CommitVerdict) -> Iterator[Line]:
    verb = "already had" if entry.commit.is_boundary else "blessed"
    yield from (_fault_line(verb, "fault", fault) for fault in entry.blessed)
    deleted = {file.path for file in entry.files if file.event is FileEvent.DELETED}
    yield from (_fault_line("removed" if fault.path in deleted else "fixed", "clean", fault) for fault in entry.fixed)
    for file in entry.files:
        for problem in file.problem.splitlines():
            yield from message(f"    {problem}", "unverified")


def _fault_line(verb: str, role: str, fault: FaultName) -> Line:
    return line((f"    {verb} a {fault.kind} fault", role), f" in {fault.title}", (f"  {fault.path}", "muted paths"))
