"""The base of every widget that draws styled lines."""

import re
from collections.abc import Sequence

from rich.segment import Segment
from textual.cache import LRUCache
from textual.strip import Strip
from textual.widget import Widget

from arctui.report.fitting import ASIDE, RIGHT, fitted
from arctui.report.styled import Line, Span
from arctui.tui.app import ArctuiApp

_CACHED_STRIPS = 1000


class Strips(Widget):
    """Draws only the visible lines, and each of them once."""

    app: ArctuiApp
    ALLOW_SELECT = False
    surface = ""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Line] = ()
        self.pan = 0
        self.search: re.Pattern[str] | None = None
        self._strips: LRUCache[tuple[int, str, int, str], Strip] = LRUCache(_CACHED_STRIPS)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.restyle(), immediate=True)

    def restyle(self) -> None:
        self.redraw()

    def show(self, lines: Sequence[Line]) -> None:
        if not same_lines(lines, self.lines):
            self.lines = lines
            self.redraw()

    def redraw(self) -> None:
        self._strips.clear()
        self.refresh()

    def strip(self, index: int, tone: str, width: int, edge: str = "") -> Strip:
        """`edge` is the scroll bar's cell."""
        key = index, tone, width, edge
        strip = self._strips.get(key)
        if strip is None:
            line = self.lines[index] if index < len(self.lines) else Line([])
            segments = self.draw(line, f"{self.surface} {line.tone} {tone}", max(0, width - len(edge)))
            if edge:
                segments.append(Segment(edge, self.app.style_of("", "muted")))
            strip = self._strips[key] = Strip(segments, width)
        return strip

    def draw(self, line: Line, tone: str, width: int) -> list[Segment]:
        style_of = self.app.style_of
        spans = _marked(line.spans, self.search) if self.search else line.spans
        if "cursor_row" in tone and self.app.no_color:
            tone += " followed"
        return [Segment(text, style_of(tone, roles)) for text, roles in self.fit(spans, width)]

    def fit(self, spans: list[Span], width: int) -> list[Span]:
        return fitted(spans, width, pan=self.pan, elide=self.app.elides)

    def render_line(self, y: int) -> Strip:
        return self.strip(y, "", self.size.width)


def same_lines(new: Sequence[Line], old: Sequence[Line]) -> bool:
    """Lazy lines are the same only if they are one object."""
    return new is old or (isinstance(new, list) and new == old)


def _marked(spans: list[Span], search: re.Pattern[str]) -> list[Span]:
    """Split the spans so that each match of a search stands out."""
    hits = {at for found in search.finditer(Line(spans).text) for at in range(*found.span())}
    if not hits:
        return spans
    marked = []
    start = 0
    for text, roles in spans:
        if hits.isdisjoint(range(start, start + len(text))) or roles.startswith((RIGHT, ASIDE)):
            marked.append((text, roles))
        else:
            marked += [(char, f"{roles} match" if at in hits else roles) for at, char in enumerate(text, start)]
        start += len(text)
    return marked
