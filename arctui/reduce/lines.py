"""Reducing by lines and then by words, for a failure that is lost as soon as its text is laid out anew."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from arctui.engines.reducing import Draft, Move, chunks

_WORD = re.compile(r"\s*(?:\w+|\S)|\s+")
_Part = tuple[int, str]
"""A number that later drafts know it by, and its text."""


class PlainDraft(Draft):
    def __init__(self, parts: Sequence[_Part]) -> None:
        self._parts = parts
        self.text = "".join([text for _, text in parts])

    @staticmethod
    def of_lines(text: str) -> "PlainDraft":
        return PlainDraft(list(enumerate(text.splitlines(keepends=True))))

    @staticmethod
    def of_words(text: str) -> "PlainDraft":
        return PlainDraft(list(enumerate(_WORD.findall(text))))

    def moves(self) -> Iterator[Move]:
        for chunk in chunks([number for number, _ in self._parts]):
            if len(chunk) < len(self._parts):
                yield Move(frozenset(chunk), partial(self._without, frozenset(chunk)))

    def _without(self, numbers: frozenset[int]) -> Draft:
        return PlainDraft([part for part in self._parts if part[0] not in numbers])
