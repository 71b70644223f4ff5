"""A report's content."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from arctui.report.styled import LazyLines, Line, Span
from arctui.support.files import refuse_foreign

SIGNATURE = "<!DOCTYPE html>\n<!-- arctui report"


class TableRow(Struct):
    cells: list[Span]
    evidence: list[str]
    """Shown under the last cell, when that is opened."""


class Table(Struct):
    titles: list[str]
    groups: list[tuple[Line | None, list[TableRow]]]
    """Each under its heading, until the reader sorts by a column."""


class Section(Struct):
    """Readable with scripts off. A line whose link is a string leads to that place in the stepper."""

    title: str
    lines: Sequence[Line]
    open: bool = True
    half: bool = False
    share: float | None = None
    """For a census bucket: the length of its bar, from 0 to 1."""
    role: str = ""
    is_index: bool = False
    """It scrolls in a few rows, so that the stepper which it leads to is in view too."""
    table: Table | None = None
    anchors: Sequence[str] = ()
    """The links that end here when scripts are off."""


class HeapChart(Struct):
    events: int
    peak: int
    outline: str
    """The live count, as the points of an SVG polygon in a 1000 by 100 box."""
    lives: list[tuple[list[tuple[str, str]], float, float, bool]]
    """Each object's story, start, end, and whether it is at fault. Each part of a story may have a link."""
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
    without_scripts: Callable[[Sequence[str]], list[Section]] | None = None
    """What stands in for the stepper, given the page's links."""
    start: str = ""
    """The link at which the stepper opens. With none, it opens at the first fault."""

    def links(self) -> list[str]:
        """To places in the stepper, the one that it opens at first."""
        found = [self.start]
        for section in (*self.sections, *self.appendix):
            # Lines that are made lazily are listings, which have no links.
            if not isinstance(section.lines, LazyLines):
                found += [entry.link for entry in section.lines if isinstance(entry.link, str)]
        if self.heap:
            found += [link for story, *_ in self.heap.lives for _, link in story]
        return [link for link in dict.fromkeys(found) if link.startswith("#")]


def guard(path: Path) -> None:
    refuse_foreign(path, SIGNATURE, "report")
