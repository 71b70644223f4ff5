"""Some compiled code says `explicit panic` in place of a panic's words. That alone is no difference between sides."""

import re
from pathlib import Path

from arctui.ori.declared_tests import QUOTED
from arctui.ori.driver.imports import imported_files
from arctui.support.files import read_text

_PLACEHOLDER = "explicit panic"
_UNEXPECTED_FAILURE = re.compile(r"expected failure containing '.*?', but got: ", re.DOTALL)
_VARYING = re.compile(r"\\u\{\w+\}|\\.|\{[^{}]*\}")


def unworded(message: str, source: Path) -> str:
    """The message without the words of the program's own panic. Empty if the words are the runtime's."""
    found = _UNEXPECTED_FAILURE.match(message)
    lead = found[0] if found else ""
    words = message.removeprefix(lead)
    for path in filter(Path.is_file, imported_files(source)):
        text = read_text(path)
        for literal in re.finditer(QUOTED, text):
            follows_panic = re.search(
                r"\bpanic\(\s*(?:msg:\s*)?$", text[max(0, literal.start() - 80) : literal.start()]
            )
            is_joined = text[literal.end() : literal.end() + 80].lstrip().startswith("+")
            if follows_panic and _could_give(literal[0][1:-1], words, is_start=is_joined):
                return lead + _PLACEHOLDER
    return ""


def _could_give(literal: str, words: str, *, is_start: bool) -> bool:
    """Any text may stand for an escape, or for a hole in a template."""
    pieces = _VARYING.split(literal)
    if is_start:
        pieces.append("")
    if len(pieces) == 1:
        return words == literal
    if not any(pieces) or not words.startswith(pieces[0]):
        return False
    rest = words.removeprefix(pieces[0])
    for piece in filter(None, pieces[1:-1]):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return rest.endswith(pieces[-1])
