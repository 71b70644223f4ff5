"""Snapshot results as lines."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from typing import assert_never

from arctui.analysis.findings import Verdict
from arctui.report.rules import short_rules
from arctui.report.steps import change_lines, rc_deltas
from arctui.report.styled import Line, Span, indented, line, paragraph
from arctui.report.text_steps import unified_text
from arctui.snapshots.groups import Likeness, QueueSurvey
from arctui.snapshots.journal import Batch
from arctui.snapshots.model import Decision, ProgramResult, Snapshot, SnapshotStatus
from arctui.snapshots.runner import Corpus
from arctui.support.text import age, first_of, plural

_NO_NEWLINE = "\\ No newline at end of file"
_DIFF_ROLES = {"+": "added", "-": "removed", "@": "muted"}


def state_of(snapshot: Snapshot) -> Decision | SnapshotStatus:
    return snapshot.decision or snapshot.status


def state_mark(snapshot: Snapshot) -> Span:
    state = state_of(snapshot)
    match state:
        case SnapshotStatus.PASSED | Decision.BLESSED:
            return "✓", "clean"
        case SnapshotStatus.CHANGED:
            return "~", "changed"
        case SnapshotStatus.NEW:
            return "+", "added"
        case SnapshotStatus.STALE:
            return "∅", "muted"
        case Decision.DELETED:
            return "−", "removed"
        case Decision.REJECTED:
            return "✗", "removed"
        case Decision.SKIPPED:
            return "»", "muted"
        case Decision.REFUSED:
            return "!", "fault"
        case _:
            assert_never(state)


def fault_mark(snapshot: Snapshot) -> Span | None:
    """It outranks the state of a snapshot that is not yet decided."""
    return ("✗", "fault") if not snapshot.decision and snapshot.assessment.adds_fault else None


def _explanation(status: SnapshotStatus) -> str:
    match status:
        case SnapshotStatus.PASSED:
            return "passed"
        case SnapshotStatus.CHANGED:
            return "snapshot mismatch"
        case SnapshotStatus.NEW:
            return "missing baseline"
        case SnapshotStatus.STALE:
            return "stale baseline"
        case _:
            assert_never(status)


def raw_diff(snapshot: Snapshot) -> list[Line]:
    return text_diff(snapshot.expected or b"", snapshot.actual or b"", "baseline", "actual")


def text_diff(before: bytes, after: bytes, old_name: str, new_name: str) -> list[Line]:
    entries = unified_diff(_rows(before), _rows(after), old_name, new_name)
    rows = (row for entry in entries for row in entry.removesuffix("\n").split("\n"))
    return [line((row.replace("\ufeff", "<BOM>"), _DIFF_ROLES.get(row[0], ""))) for row in rows]


def _rows(content: bytes) -> list[str]:
    """A last line with no line end differs from one that has it, so it is marked as git marks it."""
    *rows, last = content.decode(errors="replace").replace("\r\n", "\n").split("\n")
    return [f"{row}\n" for row in rows] + ([f"{last}\n{_NO_NEWLINE}"] if last else [])


def _checker_span(verdict: Verdict | None) -> Span:
    """Each verdict is also the name of its role."""
    return (verdict, verdict) if verdict else ("none", "muted")


def assessment_lines(snapshot: Snapshot) -> list[Line]:
    before, after = snapshot.assessment.verdicts
    rc_changes = rc_deltas(snapshot.step) or [(" no change", "muted")]
    verdicts = ("checker: ", "muted"), _checker_span(before), (" → ", ""), _checker_span(after)
    rules = f"   rules: {short_rules([snapshot.program.rules])}", "muted"
    head = line(*verdicts, ("   RC:", "muted"), *rc_changes, rules)
    lines = [head, *(line(("✗ ", "fault"), (objection, "paths")) for objection in snapshot.assessment.objections)]
    if snapshot.only_renumbered:
        lines.append(line(("Only numbering, block order or white space differs.", "muted")))
    if snapshot.status is SnapshotStatus.STALE:
        reason = "Its program is gone." if snapshot.program.text is None else "Its program no longer produces it."
        lines.append(line((reason, "muted")))
    return lines


def likeness_text(likeness: Likeness) -> str:
    return ", ".join(first_of(list(likeness), 3))


def survey_spans(survey: QueueSurvey) -> list[Span]:
    """What is most worth knowing about the snapshots that wait for a decision."""
    waiting = [snapshot for snapshot in survey.ordered if snapshot.decision in (None, Decision.REFUSED)]
    if not waiting:
        return [(f"None of the {len(survey.ordered):,} is left to decide", "strong")]
    count = f"{plural(len(waiting), 'snapshot')} to review"
    spans = [(f"{count}; none adds a fault", "strong")]
    if faulty := sum(snapshot.assessment.adds_fault for snapshot in waiting):
        spans = [(f"✗ {faulty:,} of {count} {'adds' if faulty == 1 else 'add'} a fault", "fault")]
    for likeness, size in Counter(filter(None, map(survey.likeness, waiting))).most_common(1):
        if size > 1:
            spans.append((f"; {size:,} differ only by {likeness_text(likeness)}", ""))
    return spans


def batch_lines(batch: Batch) -> list[Line]:
    """What taking back an earlier blessing would do to each file."""
    written = f"Written {age(time.time() - batch.time_ns / 1e9)} ago: {plural(len(batch.changes), 'file')}"
    lines = [line((written, "strong"))]
    for change in batch.changes:
        if change.old is None:
            effect = "delete   ", "fault"
        else:
            effect = "restore  ", "changed"
        lines.append(line(effect, os.fsdecode(change.path)))
    return lines


def tally(results: Sequence[ProgramResult]) -> tuple[int, int]:
    programs = [result for result in results if result.text is not None]
    failed = sum(1 for result in programs if result.failed)
    return len(programs) - failed, failed


def corpus_verdict(results: Sequence[ProgramResult], unread: Sequence[str]) -> Span:
    passed, failed = tally(results)
    if failed:
        return f"✗ {plural(failed, 'program')} failed, {passed:,} passed", "fault"
    if unread:
        return f"? {plural(passed, 'program')} passed, but not all was read", "unverified"
    return f"✓ {plural(passed, 'program')} passed", "clean"


def summary_lines(results: Sequence[ProgramResult], unread: Sequence[str]) -> list[Line]:
    states = Counter(state_of(snapshot) for result in results for snapshot in result.snapshots)
    order: list[SnapshotStatus | Decision] = [*SnapshotStatus, *Decision]
    counts = ", ".join(f"{states[state]:,} {state}" for state in order if states[state]) or "none"
    return [
        line(corpus_verdict(results, unread), f"; snapshots: {counts}"),
        *(line((f"? not read: {text}", "unverified paths")) for text in unread),
    ]


def _snapshot_report(snapshot: Snapshot, colour: bool) -> Iterator[Line]:
    glyph, role = state_mark(snapshot)
    yield line((f"{glyph} {snapshot.decision or _explanation(snapshot.status)}: ", role), str(snapshot.path))
    if not snapshot.is_failing:
        return
    is_changed = snapshot.status is SnapshotStatus.CHANGED
    if is_changed and snapshot.step.has_ir and not snapshot.only_renumbered:
        yield from unified_text(snapshot.step.diff, colour, whole=False)
        yield from indented(change_lines(snapshot.step), "   ")
    elif is_changed:
        yield from raw_diff(snapshot)
    if is_changed or snapshot.assessment.objections:
        yield from indented(assessment_lines(snapshot), "   ")


def test_report(results: Sequence[ProgramResult], corpus: Corpus, colour: bool) -> Iterator[Line]:
    yield line(("origin: ", "muted"), corpus.origin.label)
    for result in results:
        for error in result.errors:
            yield from paragraph(f"✗ {error}", "fault")
        for snapshot in result.snapshots:
            if snapshot.is_pending:
                yield from _snapshot_report(snapshot, colour)
    yield from summary_lines(results, corpus.unread)
    if any(snapshot.decision is Decision.REFUSED for result in results for snapshot in result.snapshots):
        yield line(
            ("Refused snapshots would bless a fault. Confirm each in `arctui review`, or pass --allow-faults.", "muted")
        )
    elif any(snapshot.is_failing for result in results for snapshot in result.snapshots):
        yield line(("Go through them with `arctui review`, or take them all with `arctui test --bless`.", "muted"))
