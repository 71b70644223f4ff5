"""Columns of text that share a width."""

from collections.abc import Sequence

from msgspec import Struct

from arctui.report.fitting import ELLIPSIS, fitted
from arctui.report.styled import Span

_GAP = "  ", ""


class TableColumn(Struct, frozen=True):
    title: str
    width: int
    role: str = ""
    is_number: bool = False
    keeps_end: bool = False
    """A path gives way at its start."""

    def cell(
        self,
        text: str,
    ) -> list[Span]:
        if self.is_number:
            return [(text.rjust(self.width), self.role)]
        if self.keeps_end and len(text) > self.width:
            text = ELLIPSIS + text[len(text) - self.width + 1 :]
        return fitted([(text, self.role)], self.width)


def table_row(columns: Sequence[TableColumn], texts: Sequence[str], rest: Sequence[Span]) -> list[Span]:
    """`rest` takes whatever room is left."""
    spans: list[Span] = []
    for column, text in zip(columns, texts, strict=True):
        if column.width:
            spans += *column.cell(text), _GAP
    return [*spans, *rest]


def table_header(columns: Sequence[TableColumn], sorted_by: str = "", *, descending: bool = False) -> list[Span]:
    """Each title is a span of its own, so that a click can name it. A column needs room for its title and a mark."""
    spans: list[Span] = []
    for column in columns:
        if not column.width:
            continue
        title = [(column.title, "label")]
        if column.title == sorted_by:
            title = [(column.title, "accent"), ("▼" if descending else "▲", "accent")]
        padding = " " * (column.width - sum(len(text) for text, _ in title)), ""
        spans += [padding, *title, _GAP] if column.is_number else [*title, padding, _GAP]
    return spans
