"""Tokens, and a cursor over them."""

import re
from bisect import bisect_right
from collections.abc import Callable
from enum import Enum
from typing import TypeVar

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.ori.builtin.errors import CompileError, refuse

T = TypeVar("T")
MAX_NESTING = 1000
_KEYWORDS = frozenset({"let", "if", "then", "else", "for", "in", "do", "yield", "loop", "while", "match", "break"})
_KEYWORDS |= {"continue", "type", "trait", "impl", "pub", "use", "uses", "with", "where", "as", "div", "true", "false"}
# `>` is never joined with what follows, so that `Option<Set<int>>= x` closes its brackets.
_TOKEN = re.compile(
    r"""(?:\s+|//[^\n]*)*+
    (?: (?P<name>[A-Za-z_][A-Za-z0-9_]*)
      | (?P<number>(?<=[^.]\.)[0-9]+|0x[0-9a-fA-F_]+|0b[01_]+
          |[0-9][0-9_]*(?:\.[0-9][0-9_]*)?(?:[eE][-+]?[0-9]+)?[a-z]*)
      | (?P<string>"(?:[^"\\\n]|\\.)*+")
      | (?P<char>'(?:[^'\\\n]|\\[^\n][^'\n]*)')
      | (?P<symbol>\.\.\.|\.\.=|\.\.|->|\*\*=?|<<=?|&&=?|\|\|=?|\?\?|\|>|::|[-+*/%&|^<=!]=
          |[-+*/%&|^~<>=!?.,:;@$\#()\[\]{}`])
      | (?P<end>\Z)
      | (?P<stray>.))""",
    re.VERBOSE,
)
_TEMPLATE_TEXT = re.compile(r"(?:[^`{}\\]|\\u\{[0-9a-fA-F]+\}|\\.|\{\{|\}\})*+", re.DOTALL)
_DOUBLED_BRACE = re.compile(r"\\u\{\w*\}|(?P<brace>[{}])(?P=brace)")
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,6}\}|x[0-7][0-9a-fA-F]|.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\", '"': '"', "'": "'", "`": "`"}


class TokenKind(Enum):
    """The values are the groups of `_TOKEN`, which reads a keyword as a name."""

    NAME = "name"
    KEYWORD = "keyword"
    NUMBER = "number"
    STRING = "string"
    CHAR = "char"
    SYMBOL = "symbol"
    END = "end"
    STRAY = "stray"


_KINDS = {kind.value: kind for kind in TokenKind}


class Token(Struct, frozen=True):
    """A symbol or a keyword is told by its text, which no token of another kind can have."""

    kind: TokenKind
    text: str
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.kind is TokenKind.NAME

    @property
    def is_word(self) -> bool:
        """After `.` or `@`, and as a label, a keyword is as good as a name."""
        return self.kind in (TokenKind.NAME, TokenKind.KEYWORD)


class Tokens:
    """Reads on demand, because the text of a template string is not made of tokens."""

    def __init__(self, source: str, lines_before: int = 0) -> None:
        self.source = source
        self._lines_before = lines_before
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", source))]
        self._read: dict[int, Token] = {}
        self.depth = 0
        self.offset = 0
        """Where the last token that was taken ends."""
        self.token = self.token_at(0)

    def token_at(self, offset: int) -> Token:
        token = self._read.get(offset)
        if token is None:
            found = _TOKEN.match(self.source, offset)
            assert found and found.lastgroup
            group = found.lastgroup
            text = found[group]
            kind = TokenKind.KEYWORD if text in _KEYWORDS else _KINDS[group]
            token = Token(kind, text, found.start(group), found.end())
            self._read[offset] = token
        return token

    @property
    def following(self) -> Token:
        return self.token_at(self.token.end)

    @property
    def touching(self) -> bool:
        """Whether no space parts this token from the last."""
        return self.token.start == self.offset

    @property
    def after_brace(self) -> bool:
        return self.source[self.offset - 1] == "}"

    @property
    def at_capitalised_member(self) -> bool:
        """At `.Name`, which after a module's alias is one of its types or variants."""
        return self.at(".") and self.following.text[:1].isupper()

    def at(self, *texts: str) -> bool:
        return self.token.text in texts

    def seek(self, offset: int) -> None:
        self.offset = offset
        self.token = self.token_at(offset)

    def take(self) -> Token:
        token = self.token
        self.seek(token.end)
        return token

    def accept(self, text: str) -> bool:
        if self.token.text != text:
            return False
        self.take()
        return True

    def expect(self, text: str, what: str | None = None) -> Token:
        if self.token.text != text:
            raise self.unexpected(f"`{text}`" if what is None else what)
        return self.take()

    def name(self, what: str = "a name") -> str:
        if not self.token.is_name:
            raise self.unexpected(what)
        return self.take().text

    def span(self, start: int, end: int | None = None) -> SourceRange:
        """From an offset to the last token taken, cut at the end of its first line."""
        if end is None:
            end = self.offset
        line = bisect_right(self._line_starts, start)
        line_end = self._line_starts[line] - 1 if line < len(self._line_starts) else len(self.source)
        base = self._line_starts[line - 1] - 1
        return self._lines_before + line, start - base, max(start + 1, min(end, line_end)) - base

    @property
    def here(self) -> SourceRange:
        if self.token.kind is TokenKind.END:
            return self.span(self.offset)
        return self.span(self.token.start, self.token.end)

    def unexpected(self, wanted: str) -> CompileError:
        if self.at('"', "'"):
            return CompileError("this literal is not closed on its line", self.here)
        found = "the end of the file" if self.token.kind is TokenKind.END else f"`{self.token.text[:30]}`"
        return CompileError(f"expected {wanted}, found {found}", self.here)

    def refuse(self, construct: str) -> CompileError:
        return refuse(construct, self.here)

    def listed(self, item: Callable[[], T], closer: str) -> list[T]:
        """Comma-separated items up to a closing bracket, which is taken too."""
        items = []
        while not self.accept(closer):
            items.append(item())
            if not self.accept(",") and not self.at(closer):
                raise self.unexpected(f"`,` or `{closer}`")
        return items

    def accept_label_colon(self) -> bool:
        """After a label: whether a value follows. Both `label` and `label:` are short for `label: label`."""
        return self.accept(":") and not self.at(",", ")", "}")

    def closed_after_comma(self, start: int) -> bool:
        """Whether the brackets just closed end as in `(x,)`, which is a tuple of one."""
        return self.source[start : self.offset - 1].rstrip().endswith(",")

    def deepen(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise CompileError(f"this is nested past the limit of {MAX_NESTING:,} levels", self.here)

    def nested(self) -> "_Nesting":
        """One level deeper, until the `with` ends. That also undoes any `deepen` inside it."""
        self.deepen()
        return _Nesting(self, self.depth - 1)

    def template_text(self) -> str:
        """The plain text of a template, from the last token up to a hole or the closing backtick."""
        found = _TEMPLATE_TEXT.match(self.source, self.offset)
        assert found
        start = self.offset
        self.seek(found.end())
        return self.unescape(_DOUBLED_BRACE.sub(_single_brace, found[0]), start)

    def unescape(self, text: str, start: int) -> str:
        def character(found: re.Match[str]) -> str:
            if len(found[1]) > 1:
                code = int(found[1].strip("ux{}"), 16)
                if code < 0xD800 or 0xE000 <= code <= 0x10FFFF:
                    return chr(code)
            if found[1] not in _ESCAPES:
                raise CompileError(f"unknown escape `{found[0]}`", self.span(start))
            return _ESCAPES[found[1]]

        return _ESCAPE.sub(character, text)


def _single_brace(found: re.Match[str]) -> str:
    """The braces of a Unicode escape stay as they are."""
    return found["brace"] if found["brace"] else found[0]


class _Nesting(Struct):
    tokens: Tokens
    outer_depth: int

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_error: object) -> None:
        self.tokens.depth = self.outer_depth
