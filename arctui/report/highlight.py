"""Syntax colouring for ARC IR and Ori source."""

import re

from arctui.ir.model import MARKERS, RELEASES, Function
from arctui.ir.printer import print_row
from arctui.ir.syntax import KEYWORDS
from arctui.report.styled import Span

_IR = re.compile(
    r"""(?P<literal>(?<== )["'].*|(?<== )(?:-?\d\S*|true|false|null|\(\))$)
      |(?P<var>%\d+)
      |(?P<label>\bbb\d+)
      |(?P<callee>@[^\s(]+)
      |(?P<muted>\[(?:Scalar|RcPtr|FatVal|Aggregate)\])
      |(?P<keyword>\[(?:own|borrow)\]|\b(?:fn|normal|unwind|default)\b)
      |(?P<type>(?<=\d:\ )(?!\(%)(?:(?!\ \[(?:own|borrow|Scalar|RcPtr|FatVal|Aggregate)\]|\ =\ |,\ %|\)$).)+)
      |(?P<word>\w+)""".replace("(?<== )", r"(?<==\ )"),
    re.VERBOSE | re.DOTALL,
)
_ORI = re.compile(
    r"""(?P<comment>//.*)
      |(?P<literal>"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])'|\b(?:\d[\w.]*|true|false)\b)
      |(?P<callee>@\w+|\#\w+)
      |(?P<keyword>\b(?:let|if|then|else|for|in|do|yield|loop|while|match|break|continue|type|trait|impl|extend
                      |use|uses|with|pub|where|as|by|div|self|tests|catch|try|recurse)\b)
      |(?P<type>\b(?:[A-Z]\w*|int|float|bool|str|char|byte|void)\b)""",
    re.VERBOSE,
)


def tokens(pattern: re.Pattern[str], text: str) -> list[Span]:
    """Cut text into spans, each named after the group that matched it."""
    spans, end = [], 0
    for found in pattern.finditer(text):
        if found.start() > end:
            spans.append((text[end : found.start()], ""))
        spans.append((found[0], found.lastgroup or ""))
        end = found.end()
    return [*spans, (text[end:], "")] if end < len(text) else spans


def _word_role(word: str) -> str:
    op = KEYWORDS.get(word)
    if op in MARKERS:
        return "muted"
    return "retain" if op == "RcInc" else "release" if op in RELEASES else "keyword" if op else ""


def ir_spans(function: Function, row: int) -> list[Span]:
    """Variables get the role `var`, which the caller replaces with their alias colour."""
    spans = tokens(_IR, print_row(function, row))
    return [(text, _word_role(text)) if role == "word" else (text, role) for text, role in spans]


def ori_spans(text: str) -> list[Span]:
    return tokens(_ORI, text.expandtabs(4))
