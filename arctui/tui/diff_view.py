"""Two aligned panes that fold into one."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal

from arctui.diff.changes import AlignedRow, Status
from arctui.report.places import Place
from arctui.sessions.diff import DiffPanes, Reveal
from arctui.tui.pane import Pane


class DiffView(Horizontal):
    ALLOW_MAXIMIZE = True

    def __init__(self) -> None:
        super().__init__(id="diff")
        self.old = Pane("before")
        self.new = Pane("after")
        self.old.twin = self.new
        self.new.twin = self.old
        self.old.can_focus = False
        self.rows: Sequence[AlignedRow] = ()

    def compose(self) -> ComposeResult:
        yield self.old
        yield self.new

    def on_click(self) -> None:
        self.new.focus()

    def present(self, panes: DiffPanes, reveal: Reveal | None) -> None:
        self.rows = panes.rows
        self.old.display = panes.old is not None
        if panes.old:
            self.old.present(panes.old)
        self.new.present(panes.new)
        if reveal:
            self.reveal(reveal.place, steady=reveal.steady)
            if reveal.first_change:
                self.next_change(reveal.first_change, from_edge=True)

    def reveal(self, place: Place, *, steady: bool = False) -> None:
        if place.after is not None:
            # The rows of the other side push a row down, and unwritten ones pull it up.
            start = min(place.after, len(self.rows))
            while start and ((above := self.rows[start - 1].after) is None or above >= place.after):
                start -= 1
            later = ((y, self.rows[y].after) for y in range(start, len(self.rows)))
            found = (y for y, after in later if after is not None and after >= place.after)
        else:
            found = (y for y, row in enumerate(self.rows) if row.before == place.before)
        cursor = next(found, 0)
        self.new.place(cursor, self.new.top + cursor - self.new.cursor if steady else None)

    @property
    def current(self) -> AlignedRow | None:
        return self.rows[self.new.cursor] if self.new.cursor < len(self.rows) else None

    @property
    def after_row(self) -> int:
        """The newer side's row at the cursor, or the nearest above it."""
        above = (self.rows[y].after for y in range(min(self.new.cursor, len(self.rows) - 1), -1, -1))
        return next((row for row in above if row is not None), 0)

    def next_change(self, direction: int, *, from_edge: bool = False) -> bool:
        """Move to the start of the next run of changed rows. Returns whether there is one."""
        rows = self.rows
        if direction > 0:
            candidates = range(0 if from_edge else self.new.cursor + 1, len(rows))
        else:
            candidates = range((len(rows) if from_edge else min(self.new.cursor, len(rows))) - 1, -1, -1)
        for y in candidates:
            if rows[y].status is not Status.SAME and (y == 0 or rows[y - 1].status is Status.SAME):
                self.new.place(y)
                return True
        return False
