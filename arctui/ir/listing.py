"""One version of a function, and where its text came from."""

import re
from bisect import bisect_right
from functools import cached_property

from arctui.ir.cfg import missing_blocks
from arctui.ir.model import Function
from arctui.ir.parser import FunctionReader, IrError
from arctui.ir.printer import print_function


class Listing:
    """Holds text, and parses it when it is first needed."""

    def __init__(self, raw: str, file: str = "", line: int = 1, margin: str = "") -> None:
        self.raw, self.file, self.line = raw, file, line
        self.may_be_cut = False
        """Whether it ends a dump that has no end, so that a missing block is the log's fault and not the IR's."""
        self._margin = margin
        self._skipped: list[int] = []

    @staticmethod
    def of(function: Function, file: str = "", line: int = 1, skipped: list[int] | None = None) -> "Listing":
        listing = Listing("", file, line)
        listing.__dict__["_parsed"] = function
        listing._skipped = skipped or []
        return listing

    @staticmethod
    def damaged(raw: str, file: str, line: int, reason: str) -> "Listing":
        listing = Listing(raw, file)
        listing.__dict__["_parsed"] = f"{file}:{line}: {reason}"
        return listing

    @cached_property
    def _parsed(self) -> Function | str:
        text = self.raw
        if self._margin.strip():
            # A CI log stamps every line, and `cat -n` numbers it; only the digits and their padding vary.
            words = [re.sub(r"\d+", r"\\d+", re.escape(word)) for word in self._margin.split()]
            text = re.sub(r"(?m)^[ \t]*" + r"[ \t]+".join(words) + r"[ \t]?", "", text)
        try:
            reader = FunctionReader(text)
        except IrError as error:
            return f"{self.file}:{self.line + error.line}: {error}"
        if self.may_be_cut and (missing := missing_blocks(reader.function)):
            return f"{self.file}:{self.line + reader.last_line}: the function is cut off before bb{min(missing)}"
        self._skipped = reader.skipped
        return reader.function

    @property
    def function(self) -> Function | None:
        """None if the text is damaged."""
        return None if isinstance(self._parsed, str) else self._parsed

    @property
    def damage(self) -> str:
        return self._parsed if isinstance(self._parsed, str) else ""

    @property
    def skipped(self) -> list[int]:
        return self._skipped if self.function else []

    @property
    def text(self) -> str:
        return print_function(self.function) if self.function else self.raw

    def file_line(self, row: int) -> int:
        """The line of `file` behind a row: of Ori source if the row has a span, otherwise of the IR text."""
        if self.function and (spans := self._span_lines):
            return spans[row]
        skipped = self.skipped
        return self.line + row + bisect_right(range(len(skipped)), row, key=lambda at: skipped[at] - at)

    @cached_property
    def _span_lines(self) -> list[int]:
        assert self.function
        spans = {row: instr.span[0] for row, instr in self.function.instrs if instr.span}
        line = min(spans.values(), default=0)
        return [line := spans.get(row, line) for row in range(len(self.function.rows))] if spans else []
