"""A bordered list with a cursor. It owns its cursor, scroll position and search, and reports the mouse by messages."""

import re
from collections.abc import Sequence
from math import ceil
from typing import Any

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from arctui.report.styled import Line, Span, wrapped
from arctui.sessions.views import PaneView
from arctui.support.text import printable
from arctui.tui.strips import Strips, same_lines

_MARGIN = 3
BORDERS = 2
_WHEEL_ROWS = 3
_TITLE_INDENT = 3


class Pane(Strips, can_focus=True):
    DEFAULT_CSS = """
    Pane { border: round $border-blurred; width: 1fr; height: 1fr; }
    Pane:focus { border: heavy $border; }
    Pane.-maximized { width: 1fr !important; height: 1fr !important; max-height: 100% !important; }
    """

    class Moved(Message):
        """The mouse moved the cursor."""

        def __init__(self, pane: "Pane") -> None:
            super().__init__()
            self.pane = pane

    class Clicked(Message):
        def __init__(self, pane: "Pane", word: str, twice: bool) -> None:
            super().__init__()
            self.pane = pane
            self.word = word
            self.twice = twice

    class TitleClicked(Message):
        def __init__(self, word: str) -> None:
            super().__init__()
            self.word = word

    class HeaderClicked(Message):
        def __init__(self, word: str) -> None:
            super().__init__()
            self.word = word

    def __init__(self, id: str, *, always_marked: bool = True) -> None:
        super().__init__(id)
        self.cursor = 0
        self.top = 0
        self.twin: Pane | None = None
        """A pane that scrolls with this one."""
        self._always_marked = always_marked
        self._view = PaneView([], ())

    def present(self, view: PaneView) -> None:
        old, self._view = self._view, view
        if view.title != old.title:
            self._draw_title()
        is_new = not same_lines(view.lines, old.lines) or view.topic != old.topic
        if view.topic != old.topic:
            self.cursor = self.top = self.pan = 0
            self.redraw()
        if view.header != old.header:
            self.refresh()
        if view.tallest != old.tallest:
            self.styles.max_height = None if view.tallest is None else view.tallest + BORDERS
        if is_new:
            self.show(self._fitted(view))
        if view.cursor is not None:
            self.place(view.cursor)
        elif is_new and view.start is not None:
            self.place(view.start)
        elif is_new and not self.twin:
            self.place(self.cursor)

    def _fitted(self, view: PaneView) -> Sequence[Line]:
        if not view.prose:
            return view.lines
        return [row for entry in view.lines for row in wrapped(entry, self.size.width - 1)]

    def _draw_title(self) -> None:
        parts = [(printable(text), self.app.style_of("", role)) for text, role in self._view.title]
        self.border_title = Text.assemble(*parts)

    def restyle(self) -> None:
        self._draw_title()
        self.redraw()

    @property
    def _header_rows(self) -> int:
        return 1 if self._view.header else 0

    @property
    def page_height(self) -> int:
        return max(0, self.size.height - self._header_rows)

    @property
    def current(self) -> Line | None:
        return self.lines[self.cursor] if self.cursor < len(self.lines) else None

    @property
    def link(self) -> Any:
        """Where the row at the cursor leads."""
        return self.current.link if self.current else None

    def positions(self) -> dict[int, int]:
        """Of each row, by its number."""
        return self._view.positions() if self._view.positions else dict(enumerate(range(len(self.lines)), 1))

    @property
    def _sides(self) -> tuple["Pane", ...]:
        return (self, self.twin) if self.twin else (self,)

    def place(self, cursor: int, top: int | None = None) -> None:
        cursor = max(0, min(cursor, len(self.lines) - 1))
        top = self._top_for(cursor, self.top if top is None else top)
        for pane in self._sides:
            if top != pane.top:
                pane.refresh()
            elif cursor != pane.cursor:
                first = top - pane._header_rows
                pane.refresh(*(Region(0, row - first, pane.size.width, 1) for row in (cursor, pane.cursor)))
            pane.cursor = cursor
            pane.top = top

    def _top_for(self, cursor: int, wanted: int) -> int:
        """The first row to show, which keeps a margin round the cursor."""
        height = self.page_height
        if not height:
            return 0
        is_jump = not wanted - 1 <= cursor <= wanted + height
        top = cursor - height // 3 if is_jump else wanted
        margin = min(_MARGIN, (height - 1) // 2)
        top = max(top, cursor + margin + 1 - height)
        return max(0, min(top, cursor - margin, len(self.lines) - height))

    def move(self, rows: int, *, scroll: bool = False) -> bool:
        """Returns whether the cursor moved."""
        before = self.cursor
        self.place(self.cursor + rows, self.top + rows if scroll else None)
        return self.cursor != before

    def shift(self, columns: int) -> None:
        for pane in self._sides:
            pane.pan = max(0, pane.pan + columns)
            pane.redraw()

    def set_search(self, search: re.Pattern[str] | None) -> None:
        for pane in self._sides:
            pane.search = search
            pane.redraw()

    def find(self, direction: int, *, here: bool = False) -> int | None:
        """The next row that matches the search, on either side, wrapping round."""
        count, search = len(self.lines), self.search
        if not count or not search:
            return None
        sides = [pane.lines for pane in self._sides if pane.display and len(pane.lines) == count]
        for distance in range(0 if here else 1, count + 1):
            row = (self.cursor + direction * distance) % count
            if any(search.search(lines[row].text) for lines in sides):
                return row
        return None

    def render_line(self, y: int) -> Strip:
        if self._view.header and not y:
            return Strip(self.draw(self._view.header, "", self.size.width), self.size.width)
        y -= self._header_rows
        index = self.top + y
        marked = index == self.cursor < len(self.lines) and (self._always_marked or self.has_focus)
        return self.strip(index, "cursor_row" if marked else "", self.size.width, self._scroll_bar(y))

    def _scroll_bar(self, y: int) -> str:
        height, count = self.page_height, len(self.lines)
        if count <= height:
            return ""
        start = min(self.top * height // count, height - 1)
        length = max(1, ceil(height * height / count))
        return "▐" if start <= y < start + length else " "

    def on_resize(self) -> None:
        self.show(self._fitted(self._view))
        if self.can_focus:
            self.place(self.cursor)

    def _move_by_mouse(self, rows: int, *, scroll: bool) -> None:
        if self.move(rows, scroll=scroll):
            self.post_message(self.Moved(self))

    def on_mouse_scroll_down(self) -> None:
        self._move_by_mouse(_WHEEL_ROWS, scroll=True)

    def on_mouse_scroll_up(self) -> None:
        self._move_by_mouse(-_WHEEL_ROWS, scroll=True)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None:
            if event.y == 0:
                self.post_message(self.TitleClicked(_span_at(self._view.title, event.x - _TITLE_INDENT)))
            return
        y = offset.y - self._header_rows
        if self._view.header and y < 0:
            self.post_message(
                self.HeaderClicked(_span_at(self.fit(self._view.header.spans, self.size.width), offset.x))
            )
        elif self.top + y < len(self.lines):
            self._move_by_mouse(self.top + y - self.cursor, scroll=False)
            width = self.size.width - len(self._scroll_bar(y))
            word = _span_at(self.fit(self.lines[self.cursor].spans, width), offset.x)
            self.post_message(self.Clicked(self, word, event.chain > 1))


def _span_at(spans: list[Span], column: int) -> str:
    for text, _ in spans:
        column -= Segment(printable(text)).cell_length
        if column < 0:
            return text
    return ""
