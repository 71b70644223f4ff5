"""Any text as tokens, grouped by their brackets. Comments are left out."""

import re
from collections.abc import Sequence

from msgspec import Struct

from arctui.ori.builtin.syntax.tokens import TokenKind, Tokens

CLOSERS = {"(": ")", "[": "]", "{": "}"}
BACKTICK = "`"
MAX_NESTING = 60
_TEMPLATE_TEXT = re.compile(r"(?:[^`{\\]|\\u\{\w*\}|\\.|\{\{)*+", re.DOTALL)


class TooDeep(Exception):
    """The text is nested too deeply to be given a structure."""


class Piece(Struct):
    """A token, or a pair of brackets with what is in it."""

    kind: TokenKind
    text: str
    gap: str = ""
    """What parts it from the piece before: nothing, a space or a line break."""
    inside: "list[Piece] | None" = None
    """A template has its texts as strings, and its holes as braces."""
    spelling: str = ""
    """Of a template, its whole text. Of a hole, its format."""

    @property
    def is_word(self) -> bool:
        return self.kind in (TokenKind.NAME, TokenKind.KEYWORD)


def read_pieces(text: str) -> list[Piece]:
    """A bracket with no partner is a token like any other."""
    pieces, _ = _Reader(text).read(0, depth=0)
    return pieces


def count_pieces(pieces: Sequence[Piece]) -> int:
    return sum(1 if piece.inside is None else 2 + count_pieces(piece.inside) for piece in pieces)


def split(pieces: Sequence[Piece], separator: str) -> list[list[Piece]]:
    """A separator at the end adds no part."""
    parts: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece.text == separator:
            parts.append([])
        else:
            parts[-1].append(piece)
    return parts if parts[-1] else parts[:-1]


def index_of(pieces: Sequence[Piece], *texts: str) -> int:
    """Their length if none is there."""
    return next((at for at, piece in enumerate(pieces) if piece.text in texts), len(pieces))


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = Tokens(text)

    def read(self, offset: int, depth: int) -> tuple[list[Piece], int]:
        """To the end of the text or, in a template, to that of a hole's expression. Also where that is."""
        pieces: list[Piece] = []
        opened: list[int] = []
        while (token := self._tokens.token_at(offset)).kind is not TokenKind.END:
            if depth and not opened and token.text in ("}", ":"):
                break
            if depth + len(opened) > MAX_NESTING:
                raise TooDeep
            between = self._text[offset : token.start]
            piece = Piece(token.kind, token.text, "\n" if "\n" in between else " " * bool(between))
            offset = self._template(piece, token.start, depth + len(opened)) if token.text == BACKTICK else token.end
            if opened and token.text == CLOSERS[pieces[opened[-1]].text]:
                start = opened.pop()
                pieces[start].inside = pieces[start + 1 :]
                del pieces[start + 1 :]
                continue
            if token.text in CLOSERS:
                opened.append(len(pieces))
            pieces.append(piece)
        return pieces, token.start

    def _template(self, piece: Piece, start: int, depth: int) -> int:
        """Fills the piece in, and gives its end. One that is never closed takes the rest of the text."""
        parts = []
        offset = start + 1
        while plain := _TEMPLATE_TEXT.match(self._text, offset):
            if plain[0]:
                parts.append(Piece(TokenKind.STRING, plain[0]))
            offset = plain.end() + 1
            if not self._text.startswith("{", plain.end()):
                break
            inside, end = self.read(offset, depth + 1)
            spelling = self._text[end:].partition("}")[0] if self._text.startswith(":", end) else ""
            parts.append(Piece(TokenKind.SYMBOL, "{", inside=inside, spelling=spelling))
            offset = min(end + len(spelling) + 1, len(self._text))
        piece.inside = parts
        piece.spelling = self._text[start:offset]
        return min(offset, len(self._text))
