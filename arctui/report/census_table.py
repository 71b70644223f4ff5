"""A bucket's cases as a table, under a heading for each cause."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from arctui.census.model import Case
from arctui.census.ordering import Order, by_cause, in_order
from arctui.census.standing import Standing
from arctui.report.census import case_mark, cause_line
from arctui.report.styled import LazyLines, Line, line
from arctui.report.table import TableColumn, table_header, table_row

_MARK = " " * 6


def _width(order: Order, texts: Iterable[str], most: int) -> int:
    """A column with nothing in it has none."""
    widest = max(map(cell_len, set(texts)), default=0)
    return max(len(order) + 1, min(widest, most)) if widest else 0


class CaseTable:
    def __init__(self, standing: Standing, cases: Sequence[Case], order: Order, descending: bool, width: int) -> None:
        self._standing = standing
        self._has_marks = standing.baseline is not None
        has_reasons = any(case.why for case in cases)
        longest_name = width // 3 if has_reasons else width - 20
        self._columns = [
            TableColumn(Order.NAME, _width(Order.NAME, (case.id for case in cases), longest_name), keeps_end=True),
            TableColumn(Order.SIZE, 6 if any(case.lines for case in cases) else 0, "muted", is_number=True),
            TableColumn(Order.PASS, _width(Order.PASS, (case.phase for case in cases), width // 6)),
            TableColumn(Order.FUNCTION, _width(Order.FUNCTION, map(function_of, cases), width // 7), "callee"),
            TableColumn(Order.REASON, len(Order.REASON) + 1 if has_reasons else 0),
        ]
        self.orders = [Order.CAUSE, *(Order(column.title) for column in self._columns if column.width)]
        indent = _MARK if self._has_marks else "  "
        self.header = line(indent, *table_header(self._columns, order, descending=descending))
        self.rows: list[Case | Line] = []
        if order is Order.CAUSE:
            for signature, alike in by_cause(cases).items():
                self.rows += [cause_line(signature, alike), *alike] if signature else alike
        else:
            self.rows += in_order(cases, order)[:: -1 if descending else 1]
        self.lines = LazyLines(len(self.rows), self._line)

    def _line(self, at: int) -> Line:
        case = self.rows[at]
        if isinstance(case, Line):
            return case
        mark = case_mark(self._standing, case) if self._has_marks else ("  ", "")
        texts = case.id, f"{case.lines:,}" if case.lines else "", case.phase, function_of(case)
        return line(mark, *table_row(self._columns[:-1], texts, [(case.why, "muted")]), link=case)


def function_of(case: Case) -> str:
    return f"@{case.function}" if case.function else ""
