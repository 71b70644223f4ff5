"""Errors in an Ori program."""

from arctui.ir.model import SourceRange


class CompileError(Exception):
    def __init__(self, message: str, span: SourceRange, *, unsupported: bool = False) -> None:
        super().__init__(message)
        self.span = span
        self.unsupported = unsupported

    def render(self, file: str, source: str) -> str:
        line, column, end = self.span
        source_lines = source.split("\n")
        text = source_lines[line - 1].replace("\t", " ") if line <= len(source_lines) else ""
        start = max(0, column - 100)
        gutter = " " * len(str(line))
        carets = " " * (column - 1 - start) + "^" * max(1, min(end - column, 100))
        lines = [
            f"error: {self}",
            f"{gutter}--> {file}:{line}:{column}",
            f"{line} | {text[start : start + 220]}",
            f"{gutter} | {carets}",
        ]
        if self.unsupported:
            lines.append(f"{gutter} = help: use the real compiler for this program (--ori BINARY)")
        return "\n".join(lines)


def refuse(construct: str, span: SourceRange) -> CompileError:
    return CompileError(f"the built-in engine does not support {construct}", span, unsupported=True)
