"""The words of a definition's source that a call in its IR may have come from."""

import re
from collections.abc import Collection, Iterable

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.lean.dialect.names import made_from

_QUOTED = re.compile(
    r"""(?sx) /-.*?-/ | --[^\n]* | (?<![\w'])'(?:\\.|[^'\\])'
      | (?<=!)"(?:\\.|\{[^}]*\}|[^"\\])*" | "(?:\\.|[^"\\])*" """
)
"""A comment, a character, an interpolated string, or a plain one."""
_NOTATIONS = {
    "(?i:append)": r"\+\+|\bappend\b",
    "ForIn|^forIn": r"\b(?:for|while|repeat)\b",
    "GetElem": r"(?<=[\w')\]!?])\[",
    "BEq": "==|!=",
}
"""By a part of the name of the instance or the function that each stands for."""
_ARM = re.compile(r"( *)\|(?!>)(.*?)=>")


class Definition(Struct, rename="camel"):
    """Its name is at the line and the columns, which count from 0."""

    name: str
    line: int
    column: int
    end_column: int
    last_line: int

    @property
    def span(self) -> SourceRange:
        return self.line, self.column + 1, max(self.column, self.end_column) + 1


def word_for(function: str) -> str:
    """The library swaps some functions for a tail-recursive twin before it compiles them."""
    return made_from(function).rpartition(".")[2].removesuffix("TR")


def _blanked(found: re.Match[str]) -> str:
    """What is interpolated is code."""
    kept = r"(\{[^}]*\})" if found.string.endswith("!", 0, found.start()) else r"(\n)"
    pieces = re.split(kept, found[0])
    pieces[::2] = [re.sub(r".", " ", piece) for piece in pieces[::2]]
    return "".join(pieces)


class Source:
    def __init__(self, text: str) -> None:
        self._lines = _QUOTED.sub(_blanked, text).split("\n")

    def mentions(self, definition: Definition, function: str, inner: Iterable[Definition]) -> set[SourceRange]:
        """`inner` are those of its `where` and `let rec`, which are compiled apart."""
        word = word_for(function)
        notation = next((text for sign, text in _NOTATIONS.items() if re.search(sign, word)), None)
        pattern = re.compile(notation or rf"(?<![\w']){re.escape(word)}(?![\w'!?])")
        apart = {number for each in inner for number in range(each.line, each.last_line + 1)}
        return {
            (number, found.start() + 1, found.end() + 1)
            for number, line in enumerate(self._lines[definition.line - 1 : definition.last_line], definition.line)
            if number not in apart
            for found in pattern.finditer(line, definition.end_column if number == definition.line else 0)
        }

    def is_in_another_arm(self, mention: SourceRange, variant: str, others: Collection[str]) -> bool:
        """Whether the arms around it have one of the other constructors in their patterns, and not this one."""
        words: set[str] = set()
        indent = None
        for line in reversed(self._lines[: mention[0]]):
            depth = len(line) - len(line.lstrip())
            if line.strip() and (indent is None or depth < indent):
                indent = depth
                words.update(re.findall(r"[\w']+", arm[2]) if (arm := _ARM.match(line)) else ())
        return word_for(variant) not in words and any(word_for(other) in words for other in others)

    def is_inside(self, mention: SourceRange, earlier: SourceRange) -> bool:
        """Whether it may be in an argument of a call that is mentioned on an earlier line, and so be run first."""
        first, *rest = self._lines[earlier[0] - 1 : mention[0]]
        indents = [len(line) - len(line.lstrip()) for line in (first, *rest) if line.strip()]
        return len(indents) > 1 and min(indents[1:]) > indents[0]

    def names_at(self, mention: SourceRange) -> tuple[str, str]:
        """Those of the result and of the receiver, as in `let ys := xs.push`. Either may be empty."""
        before = self._lines[mention[0] - 1][: mention[1] - 1]
        result = re.fullmatch(r"\s*let (?:mut )?([\w']+)(?: : .*?)? (?::=|←) \(?[\w'.]*\)?[. ]?", before)
        receiver = re.search(r"(?<![\w'.])\(?([\w']+)\)?[. ]$", before)
        return result[1] if result else "", receiver[1] if receiver else ""
