"""The stepper's lists of functions and passes."""

from collections.abc import Callable, Container
from itertools import groupby
from pathlib import PurePath

from arctui.report.steps import Place, deltas
from arctui.report.styled import LazyLines, Line, Span, line
from arctui.sessions.walk import Walk


def matching_functions(walk: Walk, text: str) -> list[int]:
    comparison, text = walk.comparison, text.lower().lstrip("@")
    if not text:
        return list(range(len(comparison)))
    several = len(comparison.capture.programs) > 1
    subjects = enumerate(map(comparison.subject, range(len(comparison))))
    return [at for at, (program, history) in subjects if text in f"{history.name} {program.name * several}".lower()]


def function_lines(walk: Walk, listed: list[int], badge: Callable[[int], Span]) -> LazyLines:
    several = len(walk.comparison.capture.programs) > 1

    def make(at: int) -> Line:
        program, history = walk.comparison.subject(listed[at])
        pointer = "▸" if listed[at] == walk.function else " "
        text, role = badge(listed[at])
        where = f" {PurePath(program.name).stem}" * several
        return line((pointer, "accent"), history.name, (where, "muted"), (text, f"right {role}"))

    return LazyLines(len(listed), make)


def pass_lines(walk: Walk, touched: Container[int], faulty: Container[int]) -> tuple[list[Line], int]:
    """The rows, and which of them is the current step."""
    lines: list[Line] = []
    cursor = 0
    for quiet, group in groupby(range(len(walk.track.steps)), lambda at: at != walk.index and walk.is_quiet(at)):
        indexes = list(group)
        if quiet:
            lines.append(line((f" · {len(indexes)} unchanged", "muted"), link=Place(step=indexes[0])))
            continue
        for index in indexes:
            step = walk.track.steps[index]
            cursor = len(lines) if index == walk.index else cursor
            pointer = "▸" if index == walk.index else "◆" if index in touched else " "
            pin = "⚑" if step.phase == walk.pinned else ""
            name = (step.phase, "") if step.has_ir else (f"#{step.phase}", "muted")
            summary = "".join(text for text, _ in deltas(step)) or " ~" * step.changed
            right = (f"{summary} ✗", "right fault") if index in faulty else (summary, "right changed")
            lines.append(line((pointer + pin, "accent"), name, right, link=Place(step=index)))
    return lines, cursor
