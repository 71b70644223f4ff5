"""A remark has byte offsets and names no file. This finds the file, the line and the column."""

import re
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.account import RetainRemark, SourcePosition
from arctui.captures.model import Program
from arctui.ori.driver.imports import imported_files
from arctui.support.files import read_if_present

_DECLARATION = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:pub )?@(\w+)")


def locate_remarks(program: Program, source: Path) -> None:
    accounts = [
        (history.name, point.account)
        for history in program.functions
        for point in history.checkpoints
        if point.account and point.account.remarks
    ]
    if not accounts:
        return
    # As they are on disk: the offsets count carriage returns.
    paths = {path.resolve(): path for path in (*imported_files(source), source) if path.is_file()}
    files = {path: read_if_present(path) or b"" for path in paths.values()}
    for function, account in accounts:
        account.remarks = [_located(remark, function, files) for remark in account.remarks]


def _located(remark: RetainRemark, function: str, files: dict[Path, bytes]) -> RetainRemark:
    """It stays as it is unless one file alone has that function there. A library's generic is in none of them."""
    if not remark.offsets:
        return remark
    start, end = remark.offsets
    holders = [path for path, data in files.items() if start < end <= len(data) and _is_within(function, data, start)]
    if len(holders) != 1:
        return remark
    data = files[holders[0]]
    line_start = data.rfind(b"\n", 0, start) + 1
    column = len(data[line_start:start].decode("utf-8-sig", errors="replace")) + 1
    width = len(data[start:end].splitlines()[0].decode(errors="replace"))
    span = data.count(b"\n", 0, start) + 1, column, column + width
    return replace(remark, position=SourcePosition(holders[0].name, span))


def _is_within(function: str, data: bytes, offset: int) -> bool:
    """Whether the declaration around an offset is of that function, or of the one that it was made from."""
    declared = _DECLARATION.findall(data, 0, offset)
    if not declared:
        return False
    name = declared[-1].decode()
    return re.match(rf"(?:.*\.)?(?:{name}|__(?:lambda|impl_\d+)_{name}(?:_\d+)?)(?:$|[$#])", function) is not None
