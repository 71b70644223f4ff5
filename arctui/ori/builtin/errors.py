"""Errors in an Ori program."""

from enum import StrEnum

from arctui.ir.model import SourceRange
from arctui.ori.builtin.sources import Sources


class ErrorKind(StrEnum):
    """The errors that both this engine and the real compiler look for, by what the real one calls them."""

    TYPE_MISMATCH = "type mismatch"
    UNKNOWN_NAME = "unknown identifier"
    MISSING_CASE = "non-exhaustive match"


class CompileError(Exception):
    def __init__(
        self, message: str, span: SourceRange, kind: ErrorKind | None = None, *, unsupported: bool = False
    ) -> None:
        super().__init__(message)
        self.span = span
        self.kind = kind
        self.unsupported = unsupported

    def render(self, sources: Sources) -> str:
        file = sources.file_at(self.span)
        line, column, end = file.own_span(self.span)
        source_lines = file.text.split("\n")
        text = source_lines[line - 1].replace("\t", " ") if line <= len(source_lines) else ""
        start = max(0, column - 100)
        gutter = " " * len(str(line))
        carets = " " * (column - 1 - start) + "^" * max(1, min(end - column, 100))
        lines = [
            f"error: {self}",
            f"{gutter}--> {file.path}:{line}:{column}",
            f"{line} | {text[start : start + 220]}",
            f"{gutter} | {carets}",
        ]
        if self.unsupported:
            lines.append(f"{gutter} = help: use the real compiler for this program (--ori BINARY)")
        return "\n".join(lines)


def refuse(construct: str, span: SourceRange) -> CompileError:
    return CompileError(f"the built-in engine does not support {construct}", span, unsupported=True)
