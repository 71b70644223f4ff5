"""Tokens, and a cursor over them."""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from arctui.ir.model import SourceRange
from arctui.ori.builtin.errors import CompileError, refuse

T = TypeVar("T")
MAX_NESTING = 1000
KEYWORDS = frozenset({"let", "if", "then", "else", "for", "in", "do", "yield", "loop", "while", "match", "break"})
KEYWORDS |= {"continue", "type", "trait", "impl", "pub", "use", "uses", "with", "where", "as", "div", "true", "false"}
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
_TEMPLATE_TEXT = re.compile(r"(?:[^`{}\\]|\\.|\{\{|\}\})*+", re.DOTALL)
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,6}\}|x[0-7][0-9a-fA-F]|.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\", '"': '"', "'": "'", "`": "`"}


class Token(NamedTuple):
    kind: str
    """For a symbol or a keyword, its own text."""
    text: str
    start: int
    end: int


class Tokens:
    """Reads on demand, because the text of a template string is not made of tokens."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", source))]
        self._read: dict[int, Token] = {}
        self.depth = 0
        self.offset = 0
        """Where the last token that was taken ends."""
        self.token = self.token_at(0)

    def token_at(self, offset: int) -> Token:
        if not (token := self._read.get(offset)):
            found = _TOKEN.match(self.source, offset)
            assert found and found.lastgroup
            kind, text = found.lastgroup, found[found.lastgroup]
            token = Token(text if kind == "symbol" or text in KEYWORDS else kind, text, found.start(kind), found.end())
            self._read[offset] = token
        return token

    @property
    def following(self) -> Token:
        return self.token_at(self.token.end)

    def seek(self, offset: int) -> None:
        self.offset, self.token = offset, self.token_at(offset)

    def take(self) -> Token:
        token = self.token
        self.seek(token.end)
        return token

    def accept(self, text: str) -> bool:
        if self.token.text != text:
            return False
        self.take()
        return True

    def expect(self, kind: str, what: str = "") -> Token:
        if self.token.kind != kind:
            raise self.unexpected(what or f"`{kind}`")
        return self.take()

    def name(self) -> str:
        return self.expect("name", "a name").text

    def span(self, start: int, end: int | None = None) -> SourceRange:
        """From an offset to the last token taken, cut at the end of its first line."""
        line = bisect_right(self._line_starts, start)
        stop = self._line_starts[line] - 1 if line < len(self._line_starts) else len(self.source)
        base = self._line_starts[line - 1] - 1
        return line, start - base, max(start + 1, min(self.offset if end is None else end, stop)) - base

    @property
    def here(self) -> SourceRange:
        return self.span(self.offset) if self.token.kind == "end" else self.span(self.token.start, self.token.end)

    def unexpected(self, wanted: str) -> CompileError:
        if self.token.kind == "stray" and self.token.text in "\"'":
            return CompileError("this literal is not closed on its line", self.here)
        found = "the end of the file" if self.token.kind == "end" else f"`{self.token.text[:30]}`"
        return CompileError(f"expected {wanted}, found {found}", self.here)

    def refuse(self, construct: str) -> CompileError:
        return refuse(construct, self.here)

    def listed(self, item: Callable[[], T], closer: str) -> list[T]:
        """Comma-separated items up to a closing bracket, which is taken too."""
        items = []
        while not self.accept(closer):
            items.append(item())
            if not self.accept(",") and self.token.kind != closer:
                raise self.unexpected(f"`,` or `{closer}`")
        return items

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
        return self.unescape(re.sub(r"\\u\{\w*\}|([{}])\1", lambda pair: pair[1] or pair[0], found[0]), start)

    def unescape(self, text: str, start: int) -> str:
        def character(found: re.Match[str]) -> str:
            if len(found[1]) > 1 and ((code := int(found[1].strip("ux{}"), 16)) < 0xD800 or 0xE000 <= code <= 0x10FFFF):
                return chr(code)
            if found[1] not in _ESCAPES:
                raise CompileError(f"unknown escape `{found[0]}`", self.span(start))
            return _ESCAPES[found[1]]

        return _ESCAPE.sub(character, text)


class _Nesting(NamedTuple):
    tokens: Tokens
    outer_depth: int

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_error: object) -> None:
        self.tokens.depth = self.outer_depth
