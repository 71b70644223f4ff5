"""The one widget that every list, listing and status line is drawn with."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from arctui.report.styled import Line, Span, wrapped
from arctui.support.text import printable

if TYPE_CHECKING:
    from arctui.tui.app import ArctuiApp

_MARGIN = 3
_CACHED_STRIPS = 1000


class Strips(Widget):
    """Draws only the visible lines, and each of them once."""

    app: "ArctuiApp"
    ALLOW_SELECT = False
    surface = ""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Line] = ()
        self.pan = 0
        self.query_text: re.Pattern[str] | None = None
        self._strips: dict[tuple[int, str, int, str], Strip] = {}

    def show(self, lines: Sequence[Line]) -> None:
        if type(lines) is not list or lines != self.lines:
            self.lines = lines
            self.redraw()

    def redraw(self) -> None:
        self._strips.clear()
        self.refresh()

    def strip(self, index: int, tone: str, width: int, edge: str = "") -> Strip:
        """`edge` is the scroll bar's cell."""
        if (strip := self._strips.get(key := (index, tone, width, edge))) is None:
            if len(self._strips) > _CACHED_STRIPS:
                self._strips.clear()
            line = self.lines[index] if index < len(self.lines) else Line([])
            segments = self._draw(line, f"{self.surface} {line.tone} {tone}", max(0, width - len(edge)))
            if edge:
                segments.append(Segment(edge, self.app.style_of("", "muted")))
            strip = self._strips[key] = Strip(segments, width)
        return strip

    def _draw(self, line: Line, tone: str, width: int) -> list[Segment]:
        style, spans = self.app.style_of, line.spans
        if self.query_text:
            spans = _marked(spans, self.query_text)
        if "cursor_row" in tone and self.app.no_color:
            tone += " followed"
        segments = [Segment(printable(text), style(tone, roles)) for text, roles in spans]
        right = [segments.pop()] if spans and spans[-1][1].startswith("right") else []
        room = width - Segment.get_line_length(right)
        if room <= 0:
            return Segment.adjust_line_length(right, width)
        if self.pan:
            segments = list(Strip(segments).crop(self.pan, self.pan + room))
        return Segment.adjust_line_length(segments, room, style(tone, "")) + right

    def render_line(self, y: int) -> Strip:
        return self.strip(y, "", self.size.width)


class Bar(Strips):
    DEFAULT_CSS = "Bar { height: 1; }"
    surface = "panel"


class Follower:
    """A screen that follows its panes' cursors. A message would come a frame late, and cost a second paint."""

    def moved(self, pane: "Pane") -> None:
        pass


class Pane(Strips, can_focus=True):
    """A bordered list with a cursor."""

    DEFAULT_CSS = """
    Pane { border: round $border-blurred; width: 1fr; height: 1fr; }
    Pane:focus { border: heavy $border; }
    """

    class Clicked(Message):
        def __init__(self, pane: "Pane", word: str, twice: bool) -> None:
            super().__init__()
            self.pane, self.word, self.twice = pane, word, twice

    def __init__(self, id: str, title: str = "", *, always_marked: bool = True) -> None:
        super().__init__(id)
        self.cursor = self.top = 0
        self.twin: Pane | None = None
        """A pane that scrolls with this one."""
        self._always_marked = always_marked
        self._title: list[Span] = []
        self._prose: Sequence[Line] | None = None
        self.set_title((title, "label"))

    def set_title(self, *spans: Span) -> None:
        if list(spans) != self._title:
            self._title = list(spans)
            if self.is_attached:
                self._draw_title()

    def on_mount(self) -> None:
        self._draw_title()

    def _draw_title(self) -> None:
        self.border_title = Text.assemble(
            *((printable(text), self.app.style_of("", role)) for text, role in self._title)
        )

    def restyle(self) -> None:
        self._draw_title()
        self.redraw()

    @property
    def current(self) -> Line | None:
        return self.lines[self.cursor] if self.cursor < len(self.lines) else None

    def show(self, lines: Sequence[Line], cursor: int | None = None, *, steady: bool = False) -> None:
        """`steady` keeps the cursor at its height on the screen."""
        super().show(lines)
        self._prose = None
        cursor = self.cursor if cursor is None else cursor
        self.place(cursor, self.top + cursor - self.cursor if steady else None)

    def show_prose(self, lines: Sequence[Line], cursor: int | None = None) -> None:
        """Wrapped to the pane's width, now and after a resize."""
        self.show([row for entry in lines for row in wrapped(entry, self.size.width - 1)], cursor)
        self._prose = lines

    def place(self, cursor: int, top: int | None = None) -> None:
        height, count = self.size.height, len(self.lines)
        cursor = max(0, min(cursor, count - 1))
        top = self.top if top is None else top
        margin = min(_MARGIN, max(0, height - 1) // 2)
        if not top - 1 <= cursor <= top + height:
            top = cursor - height // 3
        top = max(0, min(max(top, cursor + margin + 1 - height), cursor - margin, count - height)) if height else 0
        for pane in (self, self.twin) if self.twin else (self,):
            if top != pane.top:
                pane.refresh()
            elif cursor != pane.cursor:
                pane.refresh(*(Region(0, row - top, pane.size.width, 1) for row in (cursor, pane.cursor)))
            pane.cursor, pane.top = cursor, top

    def move(self, rows: int, *, scroll: bool = False) -> None:
        before = self.cursor
        self.place(self.cursor + rows, self.top + rows if scroll else None)
        if self.cursor != before and isinstance(self.screen, Follower):
            self.screen.moved(self)

    def shift(self, columns: int) -> None:
        for pane in (self, self.twin) if self.twin else (self,):
            pane.pan = max(0, pane.pan + columns)
            pane.redraw()

    def find(self, direction: int, *, here: bool = False) -> bool:
        """Move to the next row that matches the search, on either side, wrapping round."""
        count = len(self.lines)
        panes = [pane for pane in (self, self.twin) if pane and pane.display and len(pane.lines) == count]
        for distance in range(not here, count + 1):
            row = (self.cursor + direction * distance) % max(count, 1)
            if count and self.query_text and any(self.query_text.search(pane.lines[row].text) for pane in panes):
                self.move(row - self.cursor)
                return True
        return False

    def render_line(self, y: int) -> Strip:
        (width, height), count, index = self.size, len(self.lines), self.top + y
        marked = index == self.cursor < count and (self._always_marked or self.has_focus)
        edge = ""
        if count > height:
            start = min(self.top * height // count, height - 1)
            edge = "▐" if start <= y < start + max(1, -(-height * height // count)) else " "
        return self.strip(index, "cursor_row" if marked else "", width, edge)

    def on_resize(self) -> None:
        if self._prose is not None:
            self.show_prose(self._prose)
        self.place(self.cursor)

    def on_mouse_scroll_down(self) -> None:
        self.move(3, scroll=True)

    def on_mouse_scroll_up(self) -> None:
        self.move(-3, scroll=True)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            if event.y == 0:
                self.post_message(self.Clicked(self, _span_at(self._title, event.x - 3).strip("[] "), False))
        elif self.top + offset.y < len(self.lines):
            self.move(self.top + offset.y - self.cursor)
            word = _span_at(self.lines[self.cursor].spans, offset.x + self.pan)
            self.post_message(self.Clicked(self, word, event.chain > 1))


def _span_at(spans: list[Span], column: int) -> str:
    for text, _ in spans:
        column -= Segment(printable(text)).cell_length
        if column < 0:
            return text
    return ""


def _marked(spans: list[Span], query: re.Pattern[str]) -> list[Span]:
    """Split the spans so that each match of a search stands out."""
    hits = {at for found in query.finditer("".join(text for text, _ in spans)) for at in range(*found.span())}
    if not hits:
        return spans
    marked, start = [], 0
    for text, roles in spans:
        if hits.isdisjoint(range(start, start + len(text))) or roles.startswith("right"):
            marked.append((text, roles))
        else:
            marked += ((char, f"{roles} match" if at in hits else roles) for at, char in enumerate(text, start))
        start += len(text)
    return marked
