"""A report's content."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from arctui.report.styled import Line, Span
from arctui.support.files import refuse_foreign

SIGNATURE = "<!DOCTYPE html>\n<!-- arctui report"


class Section(Struct):
    """Readable with scripts off. A line whose link is a string leads to that place in the stepper."""

    title: str
    lines: Sequence[Line]
    open: bool = True
    half: bool = False
    share: float | None = None
    """For a census bucket: the length of its bar, from 0 to 1."""
    role: str = ""


class HeapChart(Struct):
    events: int
    peak: int
    outline: str
    """The live count, as the points of an SVG polygon in a 1000 by 100 box."""
    lives: list[tuple[str, float, float, bool]]
    """Each object's story, start, end, and whether it is at fault."""
    hidden: int
    at_fault: int
    """How many objects are, drawn or not."""


class Page(Struct):
    title: str
    verdict: Span | None
    origin: str
    command: str
    sections: list[Section] = []
    stepper: list[dict[str, Any]] = []
    heap: HeapChart | None = None
    appendix: list[Section] = []
    answer: list[Span] = []
    """The verdict and its cause, in a sentence."""
    without_scripts: list[Section] = []
    """What stands in for the stepper."""
    start: str = ""
    """The link at which the stepper opens. With none, it opens at the first fault."""


def guard(path: Path) -> None:
    refuse_foreign(path, SIGNATURE, "report")
