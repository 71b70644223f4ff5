"""Repaired IR as text."""

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.listing import Listing
from arctui.ir.model import Block, Function
from arctui.repair.edits import Edit, Splices, text_of


def patched(text: bytes, edits: Mapping[Listing, Iterable[Edit]]) -> bytes:
    """The file that the listings were read from, with no line changed but those of the edits."""
    separator = b"\n" if b"\n" in text else b"\r"
    lines = text.split(separator)
    removed: set[int] = set()
    inserted: dict[int, list[bytes]] = {}
    for listing, made in edits.items():
        function = listing.function
        assert function
        splices = Splices(made)
        removed.update(listing.file_line(row) - 1 for row in splices.removed)
        for row, instrs in splices.inserted.items():
            at = listing.file_line(row) - 1
            if at < len(lines):
                inserted[at] = [_like(lines[at], function.row_text(row), text_of(new, function)) for new in instrs]
    result: list[bytes] = []
    for at, line in enumerate(lines):
        result += inserted.get(at, ())
        if at not in removed:
            result.append(line)
    return separator.join(result)


def _like(neighbour: bytes, its_text: str, text: str) -> bytes:
    """A new line with the margin and the line end of the one that it goes before."""
    margin, found, _ = neighbour.partition(re.split(r"[ :]", its_text)[0].encode())
    ending = b"\r" if neighbour.endswith(b"\r") else b""
    return (margin if found else b"    ") + text.encode() + ending


def whole_text(function: Function) -> str:
    """With each string literal whole, unless it could not be read back so."""
    dialect = function.dialect
    literals = [instr.text for _, instr in function.instrs if type(instr) is ops.String]
    if all(dialect.printed_part(text) == text for text in literals):
        return dialect.exact_text(function)
    rows = [dialect.print_row(function, row) for row in range(len(function.rows))]
    for row, instr in function.instrs:
        if type(instr) is ops.String and (printed := dialect.printed_part(instr.text)) != instr.text:
            start, _, end = rows[row].rpartition(printed)
            if _reads_back(start + instr.text + end, instr, function):
                rows[row] = start + instr.text + end
    return "".join([f"{row}\n" for row in rows])


def _reads_back(line: str, literal: ops.String, function: Function) -> bool:
    holder = replace(function, attributes=(), blocks=(Block(function.entry, (), (literal, ops.Unreachable())),))
    header, label, _, end = [function.dialect.print_row(holder, row) for row in range(len(holder.rows))]
    read = Listing(function.dialect, f"{header}\n{label}\n{line}\n{end}\n").function
    return read is not None and is_same_code([read], [holder])


def is_same_code(ones: Sequence[Function], others: Sequence[Function]) -> bool:
    """Apart from what no text shows: spans, notes, and whether a literal that looks cut is."""
    return list(map(_code, ones)) == list(map(_code, others))


def _code(function: Function) -> tuple[list[str], list[str]]:
    literals = [instr.text for _, instr in function.instrs if type(instr) is ops.String]
    return [function.row_text(row) for row in range(1, len(function.rows))], literals
