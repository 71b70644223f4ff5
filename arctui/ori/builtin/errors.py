"""Errors in an Ori program."""

from arctui.ir.model import SourceRange


class CompileError(Exception):
    def __init__(self, message: str, span: SourceRange, *, unsupported: bool = False) -> None:
        super().__init__(message)
        self.span, self.unsupported = span, unsupported

    def render(self, file: str, source: str) -> str:
        line, column, end = self.span
        text = [*source.split("\n"), ""][min(line, source.count("\n") + 2) - 1].replace("\t", " ")
        start = max(0, column - 100)
        gutter = " " * len(str(line))
        carets = " " * (column - 1 - start) + "^" * max(1, min(end - column, 100))
        lines = [f"error: {self}", f"{gutter}--> {file}:{line}:{column}", f"{line} | {text[start : start + 220]}"]
        advice = [f"{gutter} = help: use the real compiler for this program (--ori BINARY)"] * self.unsupported
        return "\n".join([*lines, f"{gutter} | {carets}", *advice])


def refuse(construct: str, span: SourceRange) -> CompileError:
    return CompileError(f"the built-in engine does not support {construct}", span, unsupported=True)
