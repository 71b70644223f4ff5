"""`//` comments, which people add to IR. The compiler prints none."""

import re

from arctui.ori.dialect.spelling import LITERAL_BYTES

# Seldom needed, so compiled when first used.
_STRING_START = r'%\d+(?:: [^=/]*)? = "'
_AFTER_STRING = r'"(\s*//)'
_COMMENT_START = r"^\s*//|//(?:\s|$)"


def without_comment(line: str) -> str:
    """What a line says, with no space around it. A string literal may make it several lines."""
    text = line.strip()
    if "//" not in text:
        return text
    opening = re.match(_STRING_START, text)
    if not opening:
        return text[: text.index("//")].rstrip()
    rest = text[opening.end() :]
    # Quotes in a literal are not escaped, so what the compiler could have printed is taken to be all literal.
    if rest.endswith('"') and len(rest[:-1].encode()) <= LITERAL_BYTES:
        return text
    comment = re.search(_AFTER_STRING, rest)
    return text[: opening.end() + comment.start(1)] if comment else text


def is_commented_out(margin: str) -> bool:
    """Whether what follows this on its line is in a comment. A CI log's prefix may hold `//` in a URL or a target."""
    return "//" in margin and re.search(_COMMENT_START, margin) is not None
