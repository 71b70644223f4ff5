"""Styled lines: what both the app and the text reports are made of."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from textwrap import wrap
from typing import TYPE_CHECKING, Any, overload

from msgspec import Struct

from arctui.support.text import and_more, printable

if TYPE_CHECKING:
    from arctui.support.themes import Theme

Span = tuple[str, str]
"""Text, and the theme roles that style it."""


class Line(Struct):
    spans: list[Span]
    tone: str = ""
    """A role for the whole row."""
    link: Any = None
    """Where choosing the row leads."""

    @property
    def text(self) -> str:
        return "".join([text for text, _ in self.spans])


def line(*parts: Span | str, tone: str = "", link: Any = None) -> Line:
    return Line([(part, "") if isinstance(part, str) else part for part in parts], tone, link)


def paragraph(text: str, role: str = "", indent: str = "", width: int | None = None) -> list[Line]:
    parts = text.split("\n")
    if width:
        parts = [piece for part in parts for piece in wrap(part, width) or [""]]
    return [line((indent + part, role)) for part in parts]


def message(text: str, role: str = "") -> list[Line]:
    """A paragraph that may name files. Only text with the role `paths` has the home folder hidden in a report."""
    return paragraph(text, f"paths {role}")


def indented(lines: Iterable[Line], indent: str) -> Iterator[Line]:
    """Without their tones and links."""
    return (Line([(indent, ""), *entry.spans]) for entry in lines)


def first_lines(lines: Sequence[Line], limit: int) -> list[Line]:
    """A list that is cut says how many more there are."""
    if len(lines) <= limit:
        return list(lines)
    return [*lines[:limit], line((and_more(len(lines) - limit), "muted"))]


def wrapped(entry: Line, width: int) -> list[Line]:
    """Break a line between words. Each piece keeps its tone and link."""
    if len(entry.text) <= width or width < 20:
        return [entry]
    rows: list[list[Span]] = [[]]
    indent = " " * min(8, len(entry.text) - len(entry.text.lstrip()) + 2)
    used = 0
    for text, roles in entry.spans:
        for word in re.findall(r"\s*\S+\s?|\s+", text):
            if used > len(indent) and used + len(word.rstrip()) > width:
                rows[-1][-1] = rows[-1][-1][0].rstrip(), rows[-1][-1][1]
                rows.append([(indent, "")])
                used = len(indent)
                word = word.lstrip()
            rows[-1].append((word, roles))
            used += len(word)
    return [Line(spans, entry.tone, entry.link) for spans in rows]


class LazyLines(Sequence[Line]):
    """Lines that are made when they are looked at."""

    def __init__(self, count: int, make: Callable[[int], Line]) -> None:
        self._indexes = range(count)
        self._make = make

    def __len__(self) -> int:
        return len(self._indexes)

    def __iter__(self) -> Iterator[Line]:
        return map(self._make, self._indexes)

    @overload
    def __getitem__(self, index: int) -> Line: ...
    @overload
    def __getitem__(self, index: slice) -> list[Line]: ...
    def __getitem__(self, index: int | slice) -> Line | list[Line]:
        if isinstance(index, slice):
            return [self._make(at) for at in self._indexes[index]]
        return self._make(self._indexes[index])


def render(lines: Iterable[Line], theme: "Theme | None" = None) -> Iterator[str]:
    """Terminal text, with colour if a theme is given."""
    for item in lines:
        if theme:
            yield "".join([theme.style(roles).render(printable(text)) for text, roles in item.spans]) + "\n"
        else:
            yield printable(item.text).rstrip() + "\n"
