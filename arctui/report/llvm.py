"""LLVM IR as lines: highlighted, demangled, with every RC call marked."""

import re
from functools import cache
from typing import Any

from arctui.ori.llvm_dump import LlvmDump, demangle
from arctui.report.styled import LazyLines, Line, Span
from arctui.support.text import shortened

_ROLES = {
    "Comment": "comment",
    "Keyword.Type": "type",
    "Keyword": "keyword",
    "Name.Label": "label",
    "Literal": "literal",
}
_MARKS = {"alloc": "retain", "inc": "retain", "dec": "release", "free": "release", "cow": "changed", "other": "changed"}
_SYMBOL = re.compile(r'@"?(_ori_[\w$.]+)')


@cache
def _lexer() -> Any:
    from pygments.lexers.asm import LlvmLexer

    return LlvmLexer()


def llvm_line(dump: LlvmDump, number: int, lexed: bool = True) -> Line:
    text, kind = shortened(dump.lines[number], 2000), dump.rc_calls.get(number)
    spans: list[Span] = [(f"{kind or '':<6}", _MARKS.get(kind or "", ""))]
    for _, token, part in _lexer().get_tokens_unprocessed(text + "\n") if lexed else [(0, "", text)]:
        role = next((role for prefix, role in _ROLES.items() if str(token).startswith(f"Token.{prefix}")), "")
        spans.append((part.rstrip("\n"), "callee" if part.startswith("@") else role))
    if names := [demangle(symbol) for symbol in _SYMBOL.findall(text)]:
        spans.append((f"  ‹{', '.join(names)}›", "comment"))
    return Line(spans)


def llvm_lines(dump: LlvmDump, *, lexed: bool = True) -> LazyLines:
    """Lexing is slow, so a caller that wants every line of a large module may go without."""
    return LazyLines(len(dump.lines), lambda number: llvm_line(dump, number, lexed))
