"""`step` and `diff` as plain text."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from arctui.captures.comparison import Comparison, Step
from arctui.diff.changes import FunctionDiff
from arctui.report.highlight import ir_spans
from arctui.report.side_by_side import SIGNS
from arctui.report.steps import blamed, change_lines, deltas, notices, summary_text, without_ir
from arctui.report.styled import Line, line, message

_CONTEXT = 2


def step_report(comparison: Comparison, chosen: list[int], at: str | None, colour: bool) -> Iterator[Line]:
    yield line(("origin: ", "muted"), comparison.capture.origin.label)
    yield from notices(comparison.capture)
    if at and len(chosen) < len(comparison):
        yield line((f"{len(comparison) - len(chosen):,} of {len(comparison):,} functions are not shown", "muted"))
    for index in chosen:
        track = comparison[index]
        yield line()
        yield line((f"@{track.name}", "accent"), (f"  {track.program}", "muted"))
        steps = [step for step in track.steps if at in (None, step.phase)]
        for quiet, run in groupby(steps, lambda step: not (at or step.alone or step.changed or _damage(step))):
            if quiet:
                yield line((f"── unchanged: {', '.join(step.phase for step in run)}", "muted"))
            else:
                for step in run:
                    yield from _step(step, colour, whole=True)


def diff_report(comparison: Comparison, chosen: list[int], colour: bool) -> Iterator[Line]:
    for sign, capture in zip("AB", comparison.captures, strict=True):
        yield line(
            (f"{sign}: ", "muted"), capture.folder or capture.programs[0].name, (f" · {capture.origin.label}", "muted")
        )
        yield from notices(replace(capture, problems=[]))
    yield from function_diffs(comparison, chosen, colour)


def function_diffs(comparison: Comparison, chosen: list[int], colour: bool) -> Iterator[Line]:
    for index in chosen:
        track = comparison[index]
        parted = [step for step in track.steps if step.changed or _damage(step)]
        if parted:
            yield line()
            note = f"  first differs at {parted[0].phase}" if len(track.steps) > 1 else ""
            lone = "  only in B" if not parted[0].before else "  only in A" if not parted[0].after else ""
            yield line((f"@{track.name}", "accent"), (lone or note, "muted"))
            with_ir = [step for step in parted if step.has_ir]
            for step in {id(step): step for step in (parted[0], *with_ir[:1], *with_ir[-1:])}.values():
                yield from _step(step, colour, whole=False)
    yield line()
    yield from diff_conclusion(comparison, chosen)


def diff_conclusion(comparison: Comparison, chosen: list[int]) -> Iterator[Line]:
    gaps = comparison.gaps(chosen)
    for gap in gaps:
        yield from message(f"? {gap}", "unverified")
    if comparison.differs(chosen):
        yield line((summary_text(comparison.summary(chosen)), "strong"))
    elif gaps:
        yield line(("No difference in what could be compared.", "unverified"))
    else:
        yield line(("No difference, numbering and block order aside.", "clean"))


def _damage(step: Step) -> list[str]:
    sides = (step.before, step.after)
    return [listing.damage for side in sides if side and (listing := side.checkpoint.listing) and listing.damage]


def _step(step: Step, colour: bool, *, whole: bool) -> Iterator[Line]:
    cause = blamed(step)
    yield line(
        (f"── {step.phase}", "label"), *deltas(step), (f"  (changes by {cause})" * (cause != step.phase), "muted")
    )
    if damage := _damage(step):
        yield from (line((text, "fault")) for text in damage)
    elif not step.has_ir:
        rows = without_ir(step.side)[-4:]
        yield line(("   counts only:", "unverified"), *(f" {' '.join(row.text.split())}" for row in rows))
    else:
        yield from unified_text(step.diff, colour, whole=whole)
        if not step.alone and step.before and step.after:
            yield from (Line([("   ", ""), *change.spans]) for change in change_lines(step))


def unified_text(diff: FunctionDiff, colour: bool, *, whole: bool) -> Iterator[Line]:
    """Every row, or only the changed ones and their neighbours."""
    rows = diff.rows
    changed = (at for at, row in enumerate(rows) if row.status != "same")
    near = range(len(rows)) if whole else sorted({at + gap for at in changed for gap in range(-_CONTEXT, _CONTEXT + 1)})
    previous = -1
    for at in near:
        if not 0 <= at < len(rows):
            continue
        if at > previous + 1:
            yield line(("   …", "muted"))
        previous, row = at, rows[at]
        sides = [(diff.before, row.before, "<"), (diff.after, row.after, ">")]
        for function, index, arrow in sides[row.status == "same" :]:
            if function and index is not None:
                sign = (
                    arrow if row.status == "changed" else "«" if row.after is None and row.status == "moved" else None
                )
                spans = ir_spans(function, index) if colour else [(function.dialect.print_row(function, index), "")]
                if (instr := function.instr_at(index)) and instr.note:
                    spans.append((f"  ‹{instr.note}›", "comment"))
                yield Line([(f"{sign or SIGNS[row.status]} ", "" if row.status == "same" else row.status), *spans])
