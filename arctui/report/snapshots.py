"""Snapshot results as lines and as JSON."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import unified_diff

from arctui.report.origin import origin_json
from arctui.report.steps import change_lines, deltas
from arctui.report.styled import Line, Span, line, paragraph
from arctui.report.text_steps import unified_text
from arctui.snapshots.journal import Batch
from arctui.snapshots.model import ProgramResult, Snapshot
from arctui.snapshots.runner import Corpus
from arctui.support.text import age, plural

MARKS: dict[str, Span] = {
    "passed": ("✓", "clean"),
    "changed": ("~", "changed"),
    "new": ("+", "added"),
    "stale": ("∅", "muted"),
    "blessed": ("✓", "clean"),
    "deleted": ("−", "removed"),
    "rejected": ("✗", "removed"),
    "skipped": ("»", "muted"),
    "refused": ("!", "fault"),
}
_EXPLANATIONS = {"changed": "snapshot mismatch", "new": "missing baseline", "stale": "stale baseline"}
_VERDICT_ROLES = {None: "muted", "clean": "clean", "fault": "fault", "unverified": "unverified"}


def state_of(snapshot: Snapshot) -> str:
    return snapshot.decision or snapshot.status


def raw_diff(snapshot: Snapshot) -> list[Line]:
    return text_diff(snapshot.expected or b"", snapshot.actual or b"", "baseline", "actual")


def text_diff(before: bytes, after: bytes, *names: str) -> list[Line]:
    old, new = (data.decode(errors="replace").replace("\r\n", "\n") for data in (before, after))
    roles = {"+": "added", "-": "removed", "@": "muted"}
    lines = []
    for text in unified_diff(
        [f"{t}\n" for t in old.split("\n")], [f"{t}\n" for t in new.split("\n")], names[0], names[1]
    ):
        lines.append(line((text.rstrip("\n").replace("\ufeff", "<BOM>"), roles.get(text[0], ""))))
    return lines


def assessment_lines(snapshot: Snapshot) -> list[Line]:
    before, after = ((verdict or "none", _VERDICT_ROLES[verdict]) for verdict in snapshot.assessment.verdicts)
    head = line(
        ("checker: ", "muted"),
        before,
        " → ",
        after,
        ("   RC:", "muted"),
        *(deltas(snapshot.step) or [(" no change", "muted")]),
    )
    lines = [head, *(line(("✗ ", "fault"), (objection, "paths")) for objection in snapshot.assessment.objections)]
    if snapshot.only_renumbered:
        lines.append(line(("Only numbering, block order or white space differs.", "muted")))
    if snapshot.status == "stale":
        reason = "Its program is gone." if snapshot.program.text is None else "Its program no longer produces it."
        lines.append(line((reason, "muted")))
    return lines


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
    failed = sum(result.failed for result in programs)
    return len(programs) - failed, failed


def summary_lines(results: Sequence[ProgramResult], unread: Sequence[str]) -> list[Line]:
    passed, failed = tally(results)
    states = Counter(state_of(snapshot) for result in results for snapshot in result.snapshots)
    counts = ", ".join(f"{states[state]:,} {state}" for state in MARKS if states[state]) or "none"
    if failed:
        verdict = f"✗ {plural(failed, 'program')} failed, {passed:,} passed", "fault"
    elif unread:
        verdict = f"? {plural(passed, 'program')} passed, but not all was read", "unverified"
    else:
        verdict = f"✓ {plural(passed, 'program')} passed", "clean"
    return [
        line(verdict, f"; snapshots: {counts}"),
        *(line((f"? not read: {text}", "unverified paths")) for text in unread),
    ]


def test_report(results: Sequence[ProgramResult], corpus: Corpus, colour: bool) -> Iterator[Line]:
    yield line(("origin: ", "muted"), corpus.origin.label)
    for result in results:
        for error in result.errors:
            yield from paragraph(f"✗ {error}", "fault")
        for snapshot in (snapshot for snapshot in result.snapshots if snapshot.status != "passed"):
            glyph, role = MARKS[state_of(snapshot)]
            yield line((f"{glyph} {snapshot.decision or _EXPLANATIONS[snapshot.status]}: ", role), str(snapshot.path))
            if snapshot.status == "changed" and snapshot.is_failing:
                semantic = snapshot.step.has_ir and not snapshot.only_renumbered
                yield from unified_text(snapshot.step.diff, colour, whole=False) if semantic else raw_diff(snapshot)
                yield from (Line([("   ", ""), *entry.spans]) for entry in change_lines(snapshot.step) if semantic)
            if snapshot.is_failing and (snapshot.status == "changed" or snapshot.assessment.objections):
                yield from (Line([("   ", ""), *entry.spans]) for entry in assessment_lines(snapshot))
    yield from summary_lines(results, corpus.unread)
    if any(snapshot.decision == "refused" for result in results for snapshot in result.snapshots):
        yield line(
            ("Refused snapshots would bless a fault. Confirm each in `arctui review`, or pass --allow-faults.", "muted")
        )
    elif any(snapshot.is_failing for result in results for snapshot in result.snapshots):
        yield line(("Go through them with `arctui review`, or take them all with `arctui test --bless`.", "muted"))


def test_json(results: Sequence[ProgramResult], corpus: Corpus) -> dict[str, object]:
    passed, failed = tally(results)
    snapshots = [
        {
            "path": str(snapshot.path),
            "status": state_of(snapshot),
            "function": snapshot.function,
            "phase": snapshot.phase,
            "objections": snapshot.assessment.objections if snapshot.is_failing else [],
        }
        for result in results
        for snapshot in result.snapshots
    ]
    errors = [error for result in results for error in result.errors]
    return {
        "passed": passed,
        "failed": failed,
        "snapshots": snapshots,
        "errors": errors,
        "problems": corpus.unread,
        "origin": origin_json(corpus.origin),
    }
