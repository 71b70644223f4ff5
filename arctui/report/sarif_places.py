"""Where an alert goes: on a file that holds the fault, so that it ends when that file is put right."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from arctui.history.repository import top_of
from arctui.report.documents.spots import SourceLine
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.stored import encode_json

Json = dict[str, Any]


class Places:
    """Makes SARIF's physical locations."""

    def __init__(self) -> None:
        self._root = top_of(Path.cwd()) or Path.cwd()
        """Code scanning finds a file by its path from here."""
        self._texts: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}

    def in_text(self, file: str, line: int, source: SourceLine | None) -> Json:
        """The line of IR if that is in a file, and otherwise the line of source."""
        if source and (source.file == file or not os.path.isfile(file)):
            return self._region(source.file, source.line, source.column, source.end_column)
        if file not in self._lines:
            self._lines[file] = _read(file).split("\n")
        text = "".join(self._lines[file][line - 1 : line])
        return self._region(file, line, len(text) - len(text.lstrip()) + 1, len(text) + 1)

    def in_capture(self, file: str, ir: str, ir_line: int | None) -> Json:
        """A line of some IR, inside its JSON string. The file's start, if that spells the IR in another way."""
        if file not in self._texts:
            self._texts[file] = _read(file)
        text = self._texts[file]
        start = text.find(_as_json(ir))
        if start < 0:
            return self._region(file, 1, 1, 1)
        through = "\n".join(ir.split("\n")[: ir_line or 1])
        row = through.rpartition("\n")[2].lstrip()
        end_column = start - text.rfind("\n", 0, start) + len(_as_json(through))
        return self._region(file, text.count("\n", 0, start) + 1, end_column - len(_as_json(row)), end_column)

    def _region(self, file: str, line: int, column: int, end_column: int) -> Json:
        path = Path(os.path.realpath(file))
        uri = quote(os.fsencode(path.relative_to(self._root))) if path.is_relative_to(self._root) else path.as_uri()
        region = {"startLine": line, "startColumn": column, "endLine": line, "endColumn": end_column}
        return {"artifactLocation": {"uri": uri}, "region": region}


def _read(file: str) -> str:
    if os.path.isfile(file):
        with suppress(ArctuiError):
            return read_text(Path(file).absolute())
    return ""


def _as_json(text: str) -> str:
    return encode_json(text)[1:-1]
