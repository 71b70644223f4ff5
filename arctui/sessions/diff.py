"""A step as two aligned columns that fold into one, for the stepper and the review."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from arctui.captures.comparison import Step
from arctui.captures.identity import Identities
from arctui.diff.changes import AlignedRow, FunctionDiff
from arctui.report.places import Place
from arctui.report.side_by_side import Marks, SideBySide
from arctui.report.steps import without_ir
from arctui.report.styled import Line, Span
from arctui.sessions.views import NARROW, Memo, PaneView, label

_REMEMBERED = 32


class Reveal(Struct, frozen=True):
    """Where the cursor goes, once."""

    place: Place
    steady: bool = False
    """Keep the cursor at its height on the screen."""
    first_change: int = 0
    """Then go to the first change, looking down (1) or up (-1)."""


class DiffPanes(Struct, frozen=True):
    old: PaneView | None
    new: PaneView
    rows: Sequence[AlignedRow] = ()


def text_panes(title: str, lines: Sequence[Line]) -> DiffPanes:
    return DiffPanes(None, PaneView(label(title), lines, start=0))


class DiffLayout:
    def __init__(self) -> None:
        self._unified = False
        self._preferred: bool | None = None
        self._columns: dict[FunctionDiff, SideBySide] = {}
        self._memo = Memo()

    def toggle(self) -> None:
        self._preferred = not self._unified

    def panes(
        self,
        step: Step,
        titles: tuple[list[Span], list[Span]],
        marks: tuple[Marks, Marks],
        width: int,
        identities: Identities | None = None,
    ) -> DiffPanes:
        """`width` is that of both columns together."""
        self._unified = width < NARROW if self._preferred is None else self._preferred
        old_title, new_title = titles
        if not step.has_ir:
            old_lines, new_lines = self._memo(_stand_ins, step)
            old = None if step.alone else PaneView(old_title, old_lines)
            return DiffPanes(old, PaneView(new_title, new_lines, start=0))
        columns = self._columns_of(step.diff, identities)
        if not step.alone and not self._unified:
            old_lines, new_lines = self._memo(_two_columns, columns, *marks)
            new = PaneView(new_title, new_lines, positions=partial(columns.positions, step.diff.rows))
            return DiffPanes(PaneView(old_title, old_lines), new, step.diff.rows)
        if not step.alone:
            new_title = [*old_title, (" → ", "muted"), *new_title]
        rows = columns.unified_rows
        new = PaneView(new_title, self._memo(_one_column, columns, *marks), positions=partial(columns.positions, rows))
        return DiffPanes(None, new, rows)

    def _columns_of(self, diff: FunctionDiff, identities: Identities | None) -> SideBySide:
        if diff not in self._columns:
            if len(self._columns) > _REMEMBERED:
                self._columns.clear()
            self._columns[diff] = SideBySide(diff, identities)
        return self._columns[diff]


def _stand_ins(step: Step) -> tuple[Sequence[Line], Sequence[Line]]:
    return without_ir(step.before), without_ir(step.after)


def _mark(columns: SideBySide, old: Marks, new: Marks) -> None:
    if columns.old:
        columns.old.marks = old
    if columns.new:
        columns.new.marks = new


def _two_columns(columns: SideBySide, old: Marks, new: Marks) -> tuple[Sequence[Line], Sequence[Line]]:
    _mark(columns, old, new)
    return columns.side(old=True), columns.side(old=False)


def _one_column(columns: SideBySide, old: Marks, new: Marks) -> Sequence[Line]:
    _mark(columns, old, new)
    return columns.unified()
