"""`step` and `diff` as plain text."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from msgspec.structs import replace

from arctui.captures.comparison import Comparison, Step, Track
from arctui.diff.changes import AlignedRow, FunctionDiff, Status
from arctui.history.model import FileHistory
from arctui.ir.model import Function
from arctui.report.accounts import account_lines, row_comments, tells_something_new
from arctui.report.commits import commit_section
from arctui.report.highlight import ir_spans
from arctui.report.notices import notices
from arctui.report.side_by_side import one_column_sign, status_role
from arctui.report.steps import blamed, change_lines, deltas, maker_label, named_counts, summary_text
from arctui.report.styled import Line, indented, line, message

_CONTEXT = 2


def step_report(comparison: Comparison, chosen: list[int], at: str | None, colour: bool) -> Iterator[Line]:
    yield line(("origin: ", "muted"), comparison.capture.origin.label)
    yield from notices(comparison.capture)
    yield from commit_section(comparison.capture)
    if at and len(chosen) < len(comparison):
        yield line((f"{len(comparison) - len(chosen):,} of {len(comparison):,} functions are not shown", "muted"))
    for index in chosen:
        track = comparison[index]
        yield line()
        yield line((track.title, "accent"), (f"  {track.program}", "muted"))
        steps = [step for step in track.steps if at in (None, step.phase)]
        for quiet, run in groupby(steps, lambda step: not at and _is_quiet(step)):
            if quiet:
                yield line((f"── unchanged: {', '.join(step.phase for step in run)}", "muted"))
            else:
                for step in run:
                    yield from _step(step, colour, whole=True)
                    yield from indented(account_lines(step.after), "   ")
        _, history = comparison.subject(index)
        if isinstance(history, FileHistory) and history.removed_by:
            yield line((f"── removed by {history.removed_by.title}", "muted"))


def _is_quiet(step: Step) -> bool:
    return not (step.alone or step.changed or _damage(step) or tells_something_new(step))


def diff_report(comparison: Comparison, chosen: list[int], colour: bool) -> Iterator[Line]:
    for sign, capture in zip("AB", comparison.captures, strict=True):
        yield line(
            (f"{sign}: ", "muted"), capture.folder or capture.programs[0].name, (f" · {capture.origin.label}", "muted")
        )
        yield from notices(replace(capture, problems=[]))
    yield from function_diffs(comparison, chosen, colour)


def function_diffs(comparison: Comparison, chosen: list[int], colour: bool) -> Iterator[Line]:
    yield from comparison.describe(chosen, partial(_function_diff, colour=colour))
    yield line()
    yield from diff_conclusion(comparison, chosen)


def _function_diff(track: Track, colour: bool) -> list[Line]:
    parted = [step for step in track.steps if not step.has_twins and (step.changed or _damage(step))]
    if not parted:
        return []
    lines = [line(), line((track.title, "accent"), (_where_it_differs(track, parted[0]), "muted"))]
    with_ir = [step for step in parted if step.has_ir]
    telling = [parted[0], with_ir[0], with_ir[-1]] if with_ir else [parted[0]]
    for step in {id(step): step for step in telling}.values():
        lines += _step(step, colour, whole=False)
    return lines


def _where_it_differs(track: Track, first: Step) -> str:
    if not first.before:
        return "  only in B"
    if not first.after:
        return "  only in A"
    return f"  first differs at {first.phase}" if len(track.steps) > 1 else ""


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
    listings = [side.checkpoint.listing for side in (step.before, step.after) if side]
    return [listing.damage for listing in listings if listing and listing.damage]


def _step(step: Step, colour: bool, *, whole: bool) -> Iterator[Line]:
    cause = blamed(step)
    range_note = "" if cause == step.phase else f"  (changes by {cause})"
    yield line((f"── {step.phase}", "label"), *maker_label(step), *deltas(step), (range_note, "muted"))
    if damage := _damage(step):
        yield from (line((text, "fault")) for text in damage)
    elif not step.has_ir:
        counts = step.side.checkpoint.counts
        assert counts
        totals = [f" {name} {count}" for name, count in named_counts(counts).items()]
        yield line(("   counts only:", "unverified"), *totals)
    else:
        yield from unified_text(step.diff, colour, whole=whole, comments=row_comments(step.after))
        if not step.alone and step.before and step.after:
            yield from indented(change_lines(step), "   ")


def unified_text(
    diff: FunctionDiff, colour: bool, *, whole: bool, comments: dict[int, str] | None = None
) -> Iterator[Line]:
    """Every row, or only the changed ones and their neighbours. `comments` are by row of the newer side."""
    rows = diff.rows
    same = Status.SAME
    changed = [at for at, row in enumerate(rows) if row.status is not same]
    near = range(len(rows)) if whole else sorted({at + gap for at in changed for gap in range(-_CONTEXT, _CONTEXT + 1)})
    previous = -1
    for at in near:
        if not 0 <= at < len(rows):
            continue
        if at > previous + 1:
            yield line(("   …", "muted"))
        previous = at
        row = rows[at]
        if diff.before and row.before is not None and row.status is not same:
            yield _row_line(diff.before, row.before, row, colour, old=True)
        if diff.after and row.after is not None:
            entry = _row_line(diff.after, row.after, row, colour, old=False)
            if comments and row.after in comments:
                entry.spans.append((f"  ‹{comments[row.after]}›", "comment"))
            yield entry


def _row_line(function: Function, index: int, row: AlignedRow, colour: bool, *, old: bool) -> Line:
    spans = ir_spans(function, index) if colour else [(function.dialect.print_row(function, index), "")]
    instr = function.instr_at(index)
    if instr and instr.note:
        spans.append((f"  ‹{instr.note}›", "comment"))
    return Line([(f"{one_column_sign(row, old=old)} ", status_role(row.status)), *spans])
