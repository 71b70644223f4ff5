"""A function's repairs, as a diff."""

from arctui.diff.changes import FunctionDiff
from arctui.ir.model import Function
from arctui.repair.model import Mended
from arctui.report.repairs import advice
from arctui.report.styled import Line, line
from arctui.report.text_steps import unified_text


def preview_lines(function: Function, mended: Mended) -> list[Line]:
    """All of a function's repairs, since it is together that they pass."""
    lines = [line(advice(edit, function)) for repair in mended.repairs for edit in repair.edits]
    together = "these repairs together" if len(mended.repairs) > 1 else "this repair"
    result = "passes" if mended.is_clean else "finds no fault in"
    diff = unified_text(FunctionDiff(function, mended.function), colour=True, whole=False)
    return [
        *lines,
        line(),
        *diff,
        line(),
        line((f"The checker {result} {function.dialect.sigil}{function.name} with {together}.", "clean")),
    ]
