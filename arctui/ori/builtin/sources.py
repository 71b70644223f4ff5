"""The files of one program.

In the front end, each file's lines are numbered on from those of the file before it, so a span alone says which file
it is in. That is also how a name finds its module, even in a constant or a default that is expanded elsewhere.
"""

from bisect import bisect_left
from pathlib import Path

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.support.errors import FileLine
from arctui.support.files import read_text
from arctui.support.text import strip_colour


class SourceFile(Struct, frozen=True, eq=False):
    path: Path
    text: str
    lines_before: int
    last_line: int

    def holds(self, span: SourceRange) -> bool:
        return self.lines_before < span[0] <= self.last_line

    def own_span(self, span: SourceRange) -> SourceRange:
        """With the line that an editor would show."""
        if not self.lines_before:
            return span
        line, column, end = span
        return line - self.lines_before, column, end


class Sources:
    def __init__(self, path: Path, text: str) -> None:
        self.files: list[SourceFile] = []
        self._last_lines: list[int] = []
        self.root = self.add(path, text)

    @staticmethod
    def starting_at(path: Path) -> "Sources":
        return Sources(path, read_source(path))

    def add(self, path: Path, text: str) -> SourceFile:
        lines_before = self._last_lines[-1] if self.files else 0
        file = SourceFile(path, text, lines_before, lines_before + text.count("\n") + 1)
        self.files.append(file)
        self._last_lines.append(file.last_line)
        return file

    def file_at(self, span: SourceRange) -> SourceFile:
        # The engine's own declarations are numbered from 1, and may have more lines than the program.
        return self.files[bisect_left(self._last_lines, span[0], hi=len(self.files) - 1)]

    def location(self, span: SourceRange) -> FileLine:
        file = self.file_at(span)
        return file.path, file.own_span(span)[0]


def read_source(path: Path) -> str:
    return strip_colour(read_text(path))
