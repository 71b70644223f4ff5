"""A row of IR, told so that a reader needs no other file to find it."""

from typing import TYPE_CHECKING, Literal

from msgspec import UNSET, Struct, UnsetType

from arctui.captures.model import Program
from arctui.ir.listing import Listing
from arctui.ir.model import Function, SourceRange

if TYPE_CHECKING:
    from arctui.machine.history import Site

Precision = Literal["instruction", "nearby", "function"]


class SourceLine(Struct, frozen=True):
    """The line of source behind some IR."""

    file: str
    line: int
    column: int
    end_column: int
    text: str
    precision: Precision
    """Whose line it is: the instruction's own, that of the nearest one above it that has any, or the declaration's."""


class Spot(Struct, frozen=True):
    """One row of a function's IR."""

    function: str
    file: str
    line: int
    """In `file`, which is the IR's own or, where the IR was never in a file, its source."""
    instruction: str
    block: str | None
    ir_line: int
    """In the function's printed IR, whose header is line 1."""
    source: SourceLine | None
    note: str | UnsetType = UNSET
    """What a pass noted beside it, which its text does not show."""


def block_name(function: Function, row: int) -> str | None:
    block = function.block_at(row)
    return function.block_name(block.id) if block else None


class Locator:
    """Tells the rows of one program."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._source_lines: dict[str, list[str]] = {}
        self._spans: dict[int, list[tuple[SourceRange, Precision] | None]] = {}

    def spot(self, name: str, listing: Listing | None, row: int | None) -> Spot | None:
        function = listing.function if listing else None
        # A row may come from a recording, which may have been edited.
        if not listing or not function or row is None or not 0 <= row < len(function.rows):
            return None
        instr = function.instr_at(row)
        return Spot(
            function=name,
            file=listing.file,
            line=listing.file_line(row),
            instruction=function.row_text(row),
            block=block_name(function, row),
            ir_line=function.line_of(row),
            source=self._source(name, listing, function, row),
            note=instr.note if instr and instr.note else UNSET,
        )

    def site(self, listings: dict[str, Listing], site: "Site | None") -> Spot | None:
        return self.spot(site[0], listings.get(site[0]), site[1]) if site else None

    def declaration(self, name: str) -> SourceLine | None:
        """For a function of the program's own source, where there is no IR to go by."""
        span = self._program.dialect.declaration(self._program.source, name)
        return self._line(None, span, "function") if span else None

    def _source(self, name: str, listing: Listing, function: Function, row: int) -> SourceLine | None:
        _, source = self._program.source_behind(listing)
        if not source:
            return None
        if id(function) not in self._spans:
            self._spans[id(function)] = _spans_by_row(function, function.dialect.declaration(source, name))
        found = self._spans[id(function)][row]
        return self._line(listing, *found) if found else None

    def _line(self, listing: Listing | None, span: SourceRange, precision: Precision) -> SourceLine | None:
        path, source = self._program.source_behind(listing)
        if path not in self._source_lines:
            self._source_lines[path] = source.split("\n")
        lines = self._source_lines[path]
        return SourceLine(path, *span, lines[span[0] - 1], precision) if span[0] <= len(lines) else None


def _spans_by_row(function: Function, declaration: SourceRange | None) -> list[tuple[SourceRange, Precision] | None]:
    spans: list[tuple[SourceRange, Precision] | None] = []
    inherited: tuple[SourceRange, Precision] | None = (declaration, "function") if declaration else None
    for row in range(len(function.rows)):
        instr = function.instr_at(row)
        if instr and instr.span:
            spans.append((instr.span, "function" if instr.span == declaration else "instruction"))
            inherited = instr.span, "nearby"
        else:
            spans.append(inherited)
    return spans
