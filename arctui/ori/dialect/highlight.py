"""Syntax colouring for ARC IR and Ori source. Each group of a pattern is named for its theme role."""

import re

from arctui.ir import ops
from arctui.ir.dialect import Fragment
from arctui.ir.ops import Instr
from arctui.ori.dialect.templates import KEYWORDS

# Compiled when first used, since most commands colour nothing.
_IR = r"""(?xs)
       (?P<literal>(?<==\ )["'].*|(?<==\ )(?:-?\d\S*|true|false|null|\(\))$)
      |(?P<var>%\d+)
      |(?P<label>\bbb\d+)
      |(?P<callee>@[^\s(]+)
      |(?P<representation>\ \[(?:Scalar|RcPtr|FatVal|Aggregate)\])
      |(?P<keyword>\[(?:own|borrow)\]|\b(?:fn|normal|unwind|default)\b)
      |(?P<type>(?<=\d:\ )(?!\(%)(?:(?!\ \[(?:own|borrow|Scalar|RcPtr|FatVal|Aggregate)\]|\ =\ |,\ %|\)$).)+)
      |(?P<word>\w+)"""
_SOURCE = r"""(?x)
       (?P<comment>//.*)
      |(?P<literal>"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])'|\b(?:\d[\w.]*|true|false)\b)
      |(?P<callee>@\w+|\#\w+)
      |(?P<keyword>\b(?:let|if|then|else|for|in|do|yield|loop|while|match|break|continue|type|trait|impl|extend
                      |use|uses|with|pub|where|as|by|div|self|tests|catch|try|recurse)\b)
      |(?P<type>\b(?:[A-Z]\w*|int|float|bool|str|char|byte|void)\b)"""
SCRIPT_PATTERN = "|".join(
    [
        r"""(?<literal>(?<== )["'].*|(?<== )(?:-?\d\S*|true|false|null|\(\))$)""",
        r"(?<variable>%\d+)|(?<label>\bbb\d+)|(?<callee>@[^\s(]+)",
        r"(?<detail> \[(?:Scalar|RcPtr|FatVal|Aggregate)\])|(?<muted>burden_(?:inc|dec)\b)",
        r"(?<type>(?<=\d: )(?!\(%)(?:(?! \[(?:own|borrow|Scalar|RcPtr|FatVal|Aggregate)\]| = |, %|\)$).)+)",
        r"(?<retain>RcInc)|(?<release>RcDec|(?:rc|burden)_dec_\w+)|(?<keyword>\[(?:own|borrow)\]|(?<=^ +|= )[A-Z]\w+)",
    ]
)
_DIGITS = 20


def _role_of(op: type[Instr]) -> str:
    if issubclass(op, ops.Marker):
        return "muted"
    if issubclass(op, ops.Release):
        return "release"
    return "retain" if op is ops.RcInc else "keyword"


_WORD_ROLES = {word: _role_of(op) for word, op in KEYWORDS.items()}


def highlight_ir(text: str) -> list[Fragment]:
    return _fragments(_IR, text)


def highlight_source(text: str) -> list[Fragment]:
    return _fragments(_SOURCE, text.expandtabs(4))


def _fragments(pattern: str, text: str) -> list[Fragment]:
    fragments = []
    end = 0
    for found in re.finditer(pattern, text):
        if found.start() > end:
            fragments.append(Fragment(text[end : found.start()]))
        fragments.append(_fragment(found[0], found.lastgroup or ""))
        end = found.end()
    if end < len(text):
        fragments.append(Fragment(text[end:]))
    return fragments


def _fragment(text: str, group: str) -> Fragment:
    if group == "var":
        return Fragment(text, var=int(text.removeprefix("%")[:_DIGITS]))
    if group == "representation":
        return Fragment(text, "muted", is_representation=True)
    if group == "word":
        return Fragment(text, _WORD_ROLES.get(text, ""))
    if group == "label":
        return Fragment(text, group, block=int(text.removeprefix("bb")[:_DIGITS]))
    return Fragment(text, group)
