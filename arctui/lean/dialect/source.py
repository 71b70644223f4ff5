"""Lean source as a screen shows it: its colours, and where a definition is."""

import re

from arctui.ir.dialect import Fragment
from arctui.ir.model import SourceRange
from arctui.lean.dialect.names import written_as

# Compiled when first used, since every command loads this.
_TOKEN = r"""(?x)
       (?P<comment>--.*|/-.*?(?:-/|$))
      |(?P<literal>"(?:\\.|[^"\\])*"|\b(?:\d[\w.]*|true|false)\b)
      |(?P<callee>@\[[^\]]*\]|\#[a-z_]+)
      |(?P<keyword>\b(?:def|abbrev|instance|structure|inductive|class|theorem|example|opaque|where|with|fun|let|mut|have
                      |if|then|else|match|do|for|in|while|repeat|return|import|open|namespace|section|end|deriving
                      |private|protected|public|partial|unsafe|mutual|by)\b)
      |(?P<type>\b[A-Z][\w.]*)"""


def highlight_source(text: str) -> list[Fragment]:
    text = text.expandtabs(4)
    fragments: list[Fragment] = []
    end = 0
    for found in re.finditer(_TOKEN, text):
        fragments += Fragment(text[end : found.start()]), Fragment(found[0], found.lastgroup or "")
        end = found.end()
    return [fragment for fragment in (*fragments, Fragment(text[end:])) if fragment.text]


def declaration(source: str, function: str) -> SourceRange | None:
    """By the text alone, so a namespace may have to be left off."""
    parts = written_as(function).split(".")
    for first in range(len(parts)):
        name = re.escape(".".join(parts[first:]))
        if found := re.search(rf"(?m)^(.*?\b(?:def|abbrev|instance|opaque) +){name}(?![\w.'?!])", source):
            return source.count("\n", 0, found.start()) + 1, len(found[1]) + 1, len(found[0]) + 1
    return None
