"""One version of a function, and where its text came from."""

import re
from bisect import bisect_right
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from arctui.ir.cfg import missing_blocks
from arctui.ir.dialect import Dialect, IrError
from arctui.ir.model import Function
from arctui.support.cached import cached
from arctui.support.errors import ArctuiError


class Skimmer(Protocol):
    """Answers from a function's text alone, far quicker than parsing it. False says nothing."""

    def is_whole(self, text: str) -> bool:
        """Whether it can be read with no damage."""

    def are_renumberings(self, old: str, new: str) -> bool:
        """Whether they differ only in what their variables and blocks are called."""


class _Parsed(Struct, frozen=True):
    """A function, or else what is wrong with its text."""

    function: Function | None = None
    skipped: list[int] = []
    damage: ArctuiError | None = None


class Listing:
    """Holds text, and parses it when it is first needed."""

    def __init__(
        self,
        dialect: Dialect,
        raw: str,
        file: str = "",
        line: int = 1,
        margin: str = "",
        skimmer: Skimmer | None = None,
    ) -> None:
        """`margin` is what stands before the header on its line, and so before each line of `raw`."""
        self.dialect = dialect
        self.raw = raw
        self.file = file
        self.line = line
        self.may_be_cut = False
        """Whether it ends a dump that has no end, so that a missing block is the log's fault and not the IR's."""
        self.written_in = ""
        """The imported source that it was compiled from, where that is not `file`."""
        self.is_compiled = not raw
        """Whether `file` is a source, in which the spans of the instructions lie."""
        self._margin = margin
        self._skimmer = None if margin else skimmer
        self._reading: _Parsed | None = None
        self._known_whole = False

    @staticmethod
    def of(function: Function, file: str = "", line: int = 1, skipped: list[int] | None = None) -> "Listing":
        listing = Listing(function.dialect, "", file, line)
        listing._reading = _Parsed(function, skipped or [])
        return listing

    @staticmethod
    def damaged(dialect: Dialect, raw: str, file: str, line: int, reason: str) -> "Listing":
        listing = Listing(dialect, raw, file)
        listing._reading = listing._damage_at(line, reason)
        return listing

    @property
    def _parsed(self) -> _Parsed:
        if self._reading is None:
            self._reading = self._parse()
        return self._reading

    def _parse(self) -> _Parsed:
        try:
            reading = self.dialect.read_function(self._without_margin())
        except IrError as error:
            return self._damage_at(self.line + error.line, str(error))
        missing = missing_blocks(reading.function) if self.may_be_cut else None
        if missing:
            block = reading.function.block_name(min(missing))
            return self._damage_at(self.line + reading.last_line, f"the function is cut off before {block}")
        return _Parsed(reading.function, reading.skipped)

    def _damage_at(self, line: int, reason: str) -> _Parsed:
        if self.raw and self.is_compiled:
            line = self.line
        return _Parsed(damage=ArctuiError(f"{self.file}:{line}: {reason}", (Path(self.file), line)))

    def _without_margin(self) -> str:
        if not self._margin.strip():
            return self.raw
        # A CI log stamps every line, and `cat -n` numbers it; only the digits and their padding vary.
        words = [re.sub(r"\d+", r"\\d+", re.escape(word)) for word in self._margin.split()]
        return re.sub(r"(?m)^[ \t]*" + r"[ \t]+".join(words) + r"[ \t]?", "", self.raw)

    @property
    def function(self) -> Function | None:
        """None if the text is damaged."""
        return (self._reading or self._parsed).function

    @property
    def damage(self) -> str:
        return str(self.damage_error or "")

    @property
    def damage_error(self) -> ArctuiError | None:
        return None if self._known_whole or self._skims_whole() else self._parsed.damage

    def _skims_whole(self) -> bool:
        if self._skimmer and self._reading is None and not self.may_be_cut:
            self._known_whole = self._skimmer.is_whole(self.raw)
        return self._known_whole

    def is_twin_of(self, other: "Listing") -> bool:
        """Whether the texts alone show that both are the same whole function, numbering aside."""
        if not self.raw or self._margin != other._margin or self.may_be_cut or other.may_be_cut:
            return False
        if self.raw == other.raw:
            other._known_whole = self._known_whole = self.damage_error is None
            return self._known_whole
        skimmer = self._skimmer
        if not skimmer or not skimmer.are_renumberings(self.raw, other.raw) or not skimmer.is_whole(self.raw):
            return False
        other._known_whole = self._known_whole = True
        return True

    @property
    def skipped(self) -> list[int]:
        return self._parsed.skipped

    @property
    def text(self) -> str:
        return self.function.text() if self.function else self.raw

    @property
    def exact_text(self) -> str:
        return self.dialect.exact_text(self.function) if self.function else self.raw

    def file_line(self, row: int) -> int:
        """The line of `file` behind a row: of source if the function has spans, otherwise of the IR text."""
        if self._source_lines:
            return self._source_lines[row]
        skipped = self.skipped
        if self.function:
            row = self.function.line_of(row) - 1
        if not skipped or row < skipped[0]:
            return self.line + row
        return self.line + row + bisect_right(range(len(skipped)), row, key=lambda at: skipped[at] - at)

    @cached
    def _source_lines(self) -> list[int]:
        """A row with no span takes the line of the row above it. Text has no spans."""
        if not self.is_compiled or not self.function:
            return []
        spans = {row: instr.span[0] for row, instr in self.function.instrs if instr.span}
        if not spans:
            return []
        lines = []
        line = min(spans.values())
        for row in range(len(self.function.rows)):
            line = spans.get(row, line)
            lines.append(line)
        return lines
