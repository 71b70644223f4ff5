"""A dialect's highlighting, as styled spans."""

from arctui.ir.dialect import Dialect
from arctui.ir.model import Function
from arctui.report.styled import Span


def ir_spans(function: Function, row: int) -> list[Span]:
    return [(fragment.text, fragment.role) for fragment in function.dialect.highlight_row(function, row)]


def source_spans(dialect: Dialect, text: str) -> list[Span]:
    return [(fragment.text, fragment.role) for fragment in dialect.highlight_source(text)]
