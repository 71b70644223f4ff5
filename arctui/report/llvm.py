"""LLVM IR as lines: highlighted, demangled, with every RC call marked."""

from functools import cache
from typing import TYPE_CHECKING, assert_never

from arctui.engines.llvm_dump import LlvmDump, RcCall
from arctui.report.styled import LazyLines, Line, Span
from arctui.support.text import shortened

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_TOKEN_ROLES = {
    "Token.Comment": "comment",
    "Token.Keyword.Type": "type",
    "Token.Keyword": "keyword",
    "Token.Name.Label": "label",
    "Token.Literal": "literal",
}


@cache
def _lexer() -> "Lexer":
    from pygments.lexers.asm import LlvmLexer  # noqa: PLC0415 - most text reports show no LLVM IR

    return LlvmLexer()


def _call_role(kind: RcCall) -> str:
    match kind:
        case RcCall.ALLOC | RcCall.INC:
            return "retain"
        case RcCall.DEC | RcCall.FREE:
            return "release"
        case RcCall.COW | RcCall.OTHER:
            return "changed"
        case _:
            assert_never(kind)


def _span(part: str, token: str) -> Span:
    if part.startswith("@"):
        role = "callee"
    else:
        role = next((role for prefix, role in _TOKEN_ROLES.items() if token.startswith(prefix)), "")
    return part.rstrip("\n"), role


def llvm_line(dump: LlvmDump, number: int, lexed: bool = True) -> Line:
    text = shortened(dump.lines[number], 2000)
    kind = dump.rc_calls.get(number)
    spans = [
        (f"{number + 1:>{len(str(len(dump.lines)))}} ", "muted"),
        (f"{kind:<6}", _call_role(kind)) if kind else (" " * 6, ""),
    ]
    if lexed:
        spans += (_span(part, str(token)) for _, token, part in _lexer().get_tokens_unprocessed(text + "\n"))
    else:
        spans.append(_span(text, ""))
    if names := [dump.symbols.demangle(symbol) for symbol in dump.symbols.mangled_in(text)]:
        spans.append((f"  ‹{', '.join(names)}›", "comment"))
    return Line(spans)


def llvm_lines(dump: LlvmDump, *, lexed: bool = True) -> LazyLines:
    """Lexing is slow, so a caller that wants every line of a large module may go without."""
    return LazyLines(len(dump.lines), lambda number: llvm_line(dump, number, lexed))
