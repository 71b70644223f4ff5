"""The glyphs that go before a dual run's verdicts."""

from typing import assert_never

from arctui.dual.verdict import DualVerdict
from arctui.report.styled import Span
from arctui.support.exit_codes import ExitCode

# Each is a glyph and a role.
GOOD = "✓", "clean"
BAD = "✗", "fault"
OPEN = "?", "unverified"
QUIET = "·", "muted"


def marked(mark: Span, word: str, width: int = 0) -> Span:
    glyph, role = mark
    return f"{glyph} {word:<{width}}", role


def verdict_mark(verdict: DualVerdict) -> Span:
    match verdict.exit_code:
        case ExitCode.CLEAN:
            return GOOD
        case ExitCode.FAULT | ExitCode.FAILURE:
            return BAD
        case ExitCode.UNVERIFIED:
            return OPEN
        case _:
            assert_never(verdict.exit_code)
