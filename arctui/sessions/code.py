"""A running function as the debugger and the replay show it: with the user's names, and beside its source."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import PurePath

from arctui.captures.identity import Identities, identities_for
from arctui.captures.model import Program
from arctui.ir.listing import Listing
from arctui.ir.model import Function, SourceRange
from arctui.machine.history import NO_ROW, Site
from arctui.report.naming import Naming
from arctui.report.side_by_side import Column
from arctui.report.steps import source_lines
from arctui.report.styled import Line
from arctui.sessions.views import Memo, PaneView, label

Labels = tuple[tuple[Site, str], ...]
_KEPT_LISTINGS = 64


def _by_row(name: str, labels: Labels) -> dict[int, str]:
    return {row: text for (function, row), text in labels if function == name and row != NO_ROW}


class Code:
    def __init__(self, program: Program, listings: dict[str, Listing]) -> None:
        self._program = program
        self._listings = listings
        self._memo = Memo()
        self.naming = cache(self._naming)
        self._identities = cache(self._identities_of)
        self.lines = lru_cache(_KEPT_LISTINGS)(self._lines)

    def _function(self, name: str) -> Function:
        function = self._listings[name].function
        assert function
        return function

    def _naming(self, name: str) -> Naming:
        return Naming(self._program, self._function(name))

    def _identities_of(self, name: str) -> Identities:
        return identities_for(self._program, self._function(name))

    def _lines(self, name: str, path: Labels = (), faults: Labels = ()) -> Sequence[Line]:
        column = Column(self._function(name), self._identities(name))
        marks = column.marks
        marks.names = self.naming(name).comments()
        marks.faults = _by_row(name, faults)
        marks.path = {row: text for row, text in _by_row(name, path).items() if row not in marks.faults}
        return column.lines()

    def name_of(self, function: Function, var: int) -> str:
        return self.naming(function.name).variables.get(var, f"%{var}")

    @property
    def has_source(self) -> bool:
        return bool(self._program.source)

    def span(self, name: str, row: int) -> SourceRange | None:
        """Where the IR has no span for a row, that of the function's declaration."""
        instr = self._function(name).instr_at(row)
        if instr and instr.span:
            return instr.span
        _, source = self._program.source_behind(self._listings[name])
        return self._program.dialect.declaration(source, name)

    def source_pane(self, name: str, row: int) -> PaneView:
        path, source = self._program.source_behind(self._listings[name])
        span = self.span(name, row)
        lines = self._memo(source_lines, self._program.dialect, source, span)
        return PaneView(label(PurePath(path).name), lines, start=span[0] - 1 if span else 0)

    def source_line(self, name: str, row: int) -> Line | None:
        """For a screen with room for one."""
        pane = self.source_pane(name, row)
        if pane.start is None or not self.span(name, row) or pane.start >= len(pane.lines):
            return None
        _, *code = [span for span in pane.lines[pane.start].spans if span[0]]
        if code:
            code[0] = code[0][0].lstrip(), code[0][1]
        return Line([(f" {Line(pane.title).text}:{pane.start + 1}  ", "muted"), *code])
