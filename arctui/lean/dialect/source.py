"""Lean source: its colours, and the definitions that compiled functions come from."""

import re

from arctui.ir.dialect import Fragment
from arctui.ir.model import SourceRange

# Compiled when first used, since every command loads this.
_TOKEN = r"""(?x)
       (?P<comment>--.*|/-.*?(?:-/|$))
      |(?P<literal>"(?:\\.|[^"\\])*"|\b(?:\d[\w.]*|true|false)\b)
      |(?P<callee>@\[[^\]]*\]|\#[a-z_]+)
      |(?P<keyword>\b(?:def|abbrev|instance|structure|inductive|class|theorem|example|opaque|where|with|fun|let|mut|have
                      |if|then|else|match|do|for|in|while|repeat|return|import|open|namespace|section|end|deriving
                      |private|protected|public|partial|unsafe|mutual|by)\b)
      |(?P<type>\b[A-Z][\w.]*)"""
_SPECIALISED_AT = r"\._at_?\."
_PRIVATE = r"^_private\..*?\.0\."
_MADE = r"(?:\.(?:_?spec_\d+|_(?:e?lam|e?lambda|closed|boxed_const)_\d+|_redArg|_rarg|_boxed|_unsafe_rec|_override))+$"
_BY_THE_WAY = r"\.(?:_boxed|_(?:closed|boxed_const)_\d+)$|\.(?:ctorIdx|toCtorIdx|ctorElim|elim|noConfusion)\b"


def highlight_source(text: str) -> list[Fragment]:
    text = text.expandtabs(4)
    fragments: list[Fragment] = []
    end = 0
    for found in re.finditer(_TOKEN, text):
        fragments += Fragment(text[end : found.start()]), Fragment(found[0], found.lastgroup or "")
        end = found.end()
    return [fragment for fragment in (*fragments, Fragment(text[end:])) if fragment.text]


def written_as(function: str) -> str:
    """A specialisation counts as part of the definition that it was made for, whose loop body it often holds."""
    return re.sub(_MADE, "", telling_end(function))


def made_from(function: str) -> str:
    return written_as(re.split(_SPECIALISED_AT, function)[0])


def telling_end(function: str) -> str:
    """Without what it is a specialisation of, or the module that it is private to."""
    return re.sub(_PRIVATE, "", re.split(_SPECIALISED_AT, function)[-1])


def short_name(function: str) -> str:
    end = telling_end(function)
    return end if end == function else f"…{end}"


def is_by_the_way(function: str) -> bool:
    """Whether it is a wrapper, a constant or a type's helper, which few want to see first."""
    return bool(re.search(_BY_THE_WAY, function))


def declaration(source: str, function: str) -> SourceRange | None:
    """By the text alone, so a namespace may have to be left off."""
    parts = written_as(function).split(".")
    for first in range(len(parts)):
        name = re.escape(".".join(parts[first:]))
        if found := re.search(rf"(?m)^(.*?\b(?:def|abbrev|instance|opaque) +){name}(?![\w.'?!])", source):
            return source.count("\n", 0, found.start()) + 1, len(found[1]) + 1, len(found[0]) + 1
    return None
