"""What a program printed, as lines, with what differs from the other side's marked."""

from collections.abc import Sequence
from functools import cached_property

from arctui.engines.runs import Run
from arctui.report.styled import LazyLines, Line, Span, line, message, paragraph
from arctui.support.text import and_more, left_out, shortened

_LONGEST_LINE = 2000
_CONTEXT = 12
_QUOTED = 20
"""Characters from the first that differs, where two lines share one row."""


class Transcript:
    """What one side printed, split once."""

    def __init__(self, printed: str, other: str = "", last_words: Sequence[Line] = ()) -> None:
        self._printed = _split(printed)
        self._other = other
        self._last_words = list(last_words)

    @classmethod
    def of(cls, run: Run | None, other: Run | None = None) -> "Transcript":
        if not run:
            return cls("")
        return cls(run.stdout, other.stdout if other else "", _last_words(run))

    @property
    def height(self) -> int:
        """With a row to say that there is nothing more."""
        return len(self._printed) + len(self._last_words) + 1

    def lines(self, differing: int | None, upto: int | None = None) -> Sequence[Line]:
        """`upto` hides what has not been printed yet."""
        count = len(self._printed)
        if upto is not None:
            count = min(upto, count)
            tail = [line(("  (nothing yet)", "muted"))] if self._printed and not count else []
        elif differing == count:
            tail = [line(("≠ (nothing more)", "fault")), *self._last_words]
        else:
            tail = self._last_words

        def make(at: int) -> Line:
            if at >= count:
                return tail[at - count]
            other = None if differing is None else self._unlike(at, differing)
            if other is None:
                return line("  ", shortened(self._printed[at], _LONGEST_LINE))
            return line(("≠ ", "fault"), *_difference(self._printed[at], other), tone="removed_row")

        return LazyLines(count + len(tail), make)

    @cached_property
    def _others(self) -> list[str]:
        return _split(self._other)

    @cached_property
    def _known_to_other(self) -> set[str]:
        return set(self._others)

    def _unlike(self, at: int, first: int) -> str | None:
        """What a line is to be set against, if it differs. Lines pair off only where neither side has more."""
        other = self._others[at] if at < len(self._others) else ""
        if at <= first:
            return other if at == first else None
        if len(self._others) == len(self._printed):
            return None if other == self._printed[at] else other
        return None if self._printed[at] in self._known_to_other else other

    def brief(self, differing: int | None, limit: int, advice: str = "") -> list[Line]:
        """The output and the last words are cut apart, so that a backtrace cannot push the output out."""
        lines = self.lines(differing)
        printed = LazyLines(len(lines) - len(self._last_words), lambda at: lines[at])
        if differing is None:
            shown = _ends(printed, limit, advice)
        else:
            shown = _excerpt(printed, max(0, differing - limit // 4), limit, advice)
        return shown + _ends(self._last_words, limit, advice)


def _split(printed: str) -> list[str]:
    return printed.removesuffix("\n").split("\n") if printed else []


def printed_line(printed: str, at: int) -> str | None:
    return next(iter(_split(printed)[at : at + 1]), None)


def contrast(wrong: str, right: str, at: int) -> list[Span]:
    """A line of the compiled program's output and of the interpreter's, to end a sentence that has named the line."""
    texts = printed_line(wrong, at), printed_line(right, at)
    if texts[0] == texts[1]:
        return [(": only one ends in a newline", "")]
    return [(": compiled prints ", ""), *_quoted(*texts), (", not ", ""), *_quoted(*reversed(texts))]


def _quoted(text: str | None, other: str | None) -> list[Span]:
    if text is None:
        return [("nothing", "")]
    start = _shared_length(text, other or "")
    near = max(0, start - _CONTEXT)
    end = start + _QUOTED
    return [
        ("“…" if near else "“", ""),
        *_difference(text[near:end], (other or "")[near:end]),
        ("…”" if len(text) > end else "”", ""),
    ]


def _shared_length(text: str, other: str) -> int:
    differing = (at for at, (left, right) in enumerate(zip(text, other, strict=False)) if left != right)
    return next(differing, min(len(text), len(other)))


def _difference(text: str, other: str) -> list[Span]:
    """Marks the characters that differ. What comes well before them gives way, so that they stay in view."""
    start = _shared_length(text, other)
    end = len(text) - _shared_length(text[start:][::-1], other[start:][::-1])
    near = max(0, start - _CONTEXT)
    return [
        (shortened(text[:near], _LONGEST_LINE), "spare"),
        (text[near:start], ""),
        (shortened(text[start:end], _LONGEST_LINE), "word fault"),
        (shortened(text[end:], _LONGEST_LINE), ""),
    ]


def _ends(lines: Sequence[Line], limit: int, advice: str) -> list[Line]:
    if len(lines) <= limit + 1:
        return list(lines)
    gap = line((f"  {left_out(len(lines) - limit, 'line')}{advice}", "muted"))
    return [*lines[: limit // 2], gap, *lines[limit // 2 - limit :]]


def _last_words(run: Run) -> list[Line]:
    said = run.stderr.strip("\n").rstrip()
    if not said and not run.faults:
        said = run.message
    if not said:
        return []
    return message(said, "unverified") if run.has_diagnostics else paragraph(said, "unverified")


def _excerpt(lines: Sequence[Line], start: int, count: int, advice: str) -> list[Line]:
    """It says how many lines are left out before it and after it. `advice` follows the second."""
    shown = list(lines[start : start + count])
    later = len(lines) - start - len(shown)
    if start:
        shown.insert(0, line((f"  … {start:,} earlier lines", "muted")))
    if later > 0:
        shown.append(line((f"  {and_more(later)}{advice}", "muted")))
    return shown
