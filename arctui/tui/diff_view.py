"""Two aligned panes that fold into one."""

from textual.app import ComposeResult
from textual.containers import Horizontal

from arctui.captures.comparison import Step
from arctui.diff.changes import AlignedRow
from arctui.report.side_by_side import Marks, SideBySide
from arctui.report.steps import Place, without_ir
from arctui.report.styled import Line, Span
from arctui.tui.pane import Pane

_REMEMBERED = 32


class DiffView(Horizontal):
    def __init__(self) -> None:
        super().__init__(id="diff")
        self.old, self.new = Pane("before"), Pane("after")
        self.old.twin, self.new.twin = self.new, self.old
        self.old.can_focus = False
        self.rows: list[AlignedRow] = []
        self.prefer_unified: bool | None = None
        self._views: dict[int, SideBySide] = {}
        self._showing: object = None

    def compose(self) -> ComposeResult:
        yield self.old
        yield self.new

    def on_click(self) -> None:
        self.new.focus()

    def show(
        self, step: Step, titles: tuple[list[Span], list[Span]], marks: tuple[Marks, Marks], *, narrow: bool
    ) -> None:
        """The cursor keeps its screen row; `reveal` moves it."""
        unified = narrow if self.prefer_unified is None else self.prefer_unified
        single = step.alone or (unified and step.has_ir)
        self.old.display = not single
        self.old.set_title(*titles[0])
        self.new.set_title(*([*titles[0], (" → ", "muted")] if single and not step.alone else []), *titles[1])
        if not step.has_ir:
            self.rows, self._showing = [], None
            self.old.lines = without_ir(step.before)
            self.old.redraw()
            self.new.show(without_ir(step.after), 0)
            return
        if len(self._views) > _REMEMBERED:
            self._views.clear()
        view = self._views.get(id(step.diff)) or self._views.setdefault(id(step.diff), SideBySide(step.diff))
        if self._showing == (view, single, marks):
            return
        self._showing = view, single, marks
        for column, mark in zip((view.old, view.new), marks, strict=True):
            if column:
                column.marks = mark
        self.rows = view.unified_rows if single else step.diff.rows
        self.old.lines = view.side(old=True)
        self.new.lines = view.unified() if single else view.side(old=False)
        self.old.redraw()
        self.new.redraw()

    def show_text(self, lines: list[Line], title: str) -> None:
        self.rows, self._showing, self.old.display = [], None, False
        self.new.set_title((title, "label"))
        self.new.show(lines, 0)

    def toggle_layout(self, narrow: bool) -> None:
        self.prefer_unified = not (narrow if self.prefer_unified is None else self.prefer_unified)

    def reveal(self, place: Place, *, steady: bool = False) -> None:
        if place.after is not None:
            # A row can only be pushed down by the rows of the other side.
            found = (y for y in range(place.after, len(self.rows)) if self.rows[y].after == place.after)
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
        """Move to the start of the next run of changed rows."""
        rows = self.rows
        start = (-1 if direction > 0 else len(rows)) if from_edge else self.new.cursor
        for y in range(start + direction, len(rows) if direction > 0 else -1, direction):
            if rows[y].status != "same" and (y == 0 or rows[y - 1].status == "same"):
                self.new.move(y - self.new.cursor)
                return True
        return False
