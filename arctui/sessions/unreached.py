"""A function's IR, with the rows that no case executed shaded."""

from arctui.captures.identity import identities_for
from arctui.census.reach import unreached_rows
from arctui.report.side_by_side import Column
from arctui.sessions.views import PaneView, label
from arctui.targets.target import Target


def unreached_pane(document: Target, name: str) -> PaneView | None:
    found = unreached_rows(document, name)
    if not found:
        return None
    program, function, rows = found
    column = Column(function, identities_for(program, function))
    column.marks.unreached = rows
    return PaneView(label("Evidence"), column.lines(), start=min(rows, default=0))
