"""The stepper's lists of functions and passes."""

from collections.abc import Container, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import TYPE_CHECKING

from arctui.captures.comparison import Comparison, Step
from arctui.captures.model import Program
from arctui.history.model import CommitCheckpoint, HistoryCapture
from arctui.report.commits import commit_row
from arctui.report.places import Place
from arctui.report.steps import deltas
from arctui.report.styled import LazyLines, Line, Span, line
from arctui.sessions.walk import Walk

if TYPE_CHECKING:
    from arctui.sessions.verdicts import Verdicts

_MEASURED = 100
_BADGE = 5
_SUMMARY = 10
_COMMIT = 40


def matching_functions(comparison: Comparison, name_filter: str) -> list[int]:
    wanted = name_filter.lower().lstrip("@")
    if not wanted:
        return list(range(len(comparison)))
    several = len(comparison.capture.programs) > 1
    matches = []
    for index in range(len(comparison)):
        program, history = comparison.subject(index)
        name = f"{history.name} {program.name}" if several else history.name
        if wanted in name.lower():
            matches.append(index)
    return matches


def widest_entry(comparison: Comparison) -> int:
    """Of the first few functions and their passes, so that the lists keep one width."""
    several = len(comparison.capture.programs) > 1
    widths = [_COMMIT if isinstance(comparison.capture, HistoryCapture) else 0]
    for index in range(min(len(comparison), _MEASURED)):
        program, history = comparison.subject(index)
        name = program.dialect.short_name(history.name)
        widths.append(len(name) + _BADGE + (len(_file_of(program, comparison)) + 1 if several else 0))
        widths += (len(phase) + _SUMMARY for phase in history.phases)
    return max(widths)


def _file_of(program: Program, comparison: Comparison) -> str:
    """With its folders below the one that was opened, since files in different folders may have one name."""
    path, folder = PurePath(program.name), comparison.capture.folder
    if folder and path.is_relative_to(folder) and path != PurePath(folder):
        return str(path.relative_to(folder).with_suffix(""))
    return path.stem


def function_lines(
    comparison: Comparison,
    listed: Sequence[int],
    current: int,
    differing: Container[int],
    verdicts: "Verdicts | None",
    wrong: int | None,
) -> LazyLines:
    """`wrong` is the function in which a run went wrong, which the checker may well pass."""
    several = len(comparison.capture.programs) > 1

    def make(at: int) -> Line:
        index = listed[at]
        program, history = comparison.subject(index)
        pointer = "▸" if index == current else " "
        where = f" {_file_of(program, comparison)}" if several else ""
        if several and isinstance(point := history.checkpoints[-1], CommitCheckpoint):
            # Each of a function's baselines is listed, and their names differ only at the end.
            where = f" {point.recorded.checkpoint.phase}{where}"
        badge, role = (" ~", "changed") if index in differing else ("", "")
        if index == wrong:
            badge, role = " ≠ ", "fault"
        elif verdicts:
            verdict, role = verdicts.badge(history)
            badge += f" {verdict}"
        name = program.dialect.short_name(history.name)
        return line((pointer, "accent"), name, (where, "muted"), (badge, f"right {role}"))

    return LazyLines(len(listed), make)


def pass_lines(walk: Walk, touched: Container[int], verdicts: "Verdicts | None") -> tuple[list[Line], int]:
    """The rows, and which of them is the current step."""
    steps = walk.track.steps
    lines: list[Line] = []
    cursor = 0
    for folded, group in groupby(range(len(steps)), lambda at: at != walk.index and walk.is_quiet(at)):
        indexes = list(group)
        if folded:
            lines.append(line((f" · {len(indexes)} unchanged", "muted"), link=Place(step=indexes[0])))
            continue
        for index in indexes:
            step = steps[index]
            pointer = "◆" if index in touched else " "
            if index == walk.index:
                pointer, cursor = "▸", len(lines)
            if step.phase == walk.pinned:
                pointer += "⚑"
            name = (step.phase, "") if step.has_ir else (f"#{step.phase}", "muted")
            point = step.side.checkpoint
            spans = commit_row(point) if isinstance(point, CommitCheckpoint) else [name, _summary(step, verdicts)]
            lines.append(line((pointer, "accent"), *spans, link=Place(step=index)))
    return lines, cursor


def _summary(step: Step, verdicts: "Verdicts | None") -> Span:
    text = "".join(text for text, _ in deltas(step))
    if not text and step.changed:
        text = " ~"
    if verdicts and verdicts.introduces_fault(step.side):
        return f"{text} ✗", "right fault"
    return text, "right changed"
