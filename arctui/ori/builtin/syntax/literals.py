"""Numbers, strings, characters and booleans."""

import re

from arctui.ir.model import SourceRange
from arctui.machine.plain import MAX_INT, MIN_INT, Char
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.tokens import TokenKind, Tokens
from arctui.ori.builtin.syntax.tree import Literal

_LITERAL_KINDS = (TokenKind.NUMBER, TokenKind.STRING, TokenKind.CHAR)
_BASES = {"0x": 16, "0b": 2}
_UNIT_SUFFIX = re.compile(r"(?:[nmu]?s|m|h|[kmgt]?b)$")


def at_literal(tokens: Tokens) -> bool:
    """Not counting a minus sign."""
    return tokens.token.kind in _LITERAL_KINDS or tokens.at("true", "false")


def parse_literal(tokens: Tokens) -> Literal:
    """A minus sign is part of the number, or the smallest integer could not be written."""
    start = tokens.token.start
    negative = tokens.accept("-")
    if not at_literal(tokens) or (negative and tokens.token.kind is not TokenKind.NUMBER):
        raise tokens.unexpected("a literal")
    token = tokens.take()
    span = tokens.span(start)
    if token.kind is TokenKind.NUMBER:
        return Literal(span, _number(token.text, negative, span))
    if token.kind is TokenKind.KEYWORD:
        return Literal(span, token.text == "true")
    text = tokens.unescape(token.text[1:-1], start)
    if token.kind is TokenKind.STRING:
        return Literal(span, text)
    if len(text) != 1:
        raise CompileError("a character literal holds one character", span)
    return Literal(span, Char(text))


def _number(text: str, negative: bool, span: SourceRange) -> int | float:
    base = _BASES.get(text[:2], 10)
    if base == 10 and _UNIT_SUFFIX.search(text):
        raise refuse("durations and sizes", span)
    digits = text.replace("_", "")
    try:
        number = int(digits, base) if base != 10 or digits.isdecimal() else float(digits)
    except ValueError:
        raise CompileError("this is not a number", span) from None
    if negative:
        number = -number
    if isinstance(number, int) and not MIN_INT <= number <= MAX_INT:
        raise CompileError("this number does not fit in 64 bits", span)
    return number
