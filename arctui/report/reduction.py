"""A reduction as text."""

from pathlib import Path

from arctui.captures.model import Origin
from arctui.reduce.model import NothingToKeep, Reduction
from arctui.report.styled import Line, first_lines, line, message, paragraph
from arctui.support.text import first_of, plural

_SHOWN_LINES = 60
_SHOWN_OTHERS = 5


def reduction_lines(reduction: Reduction, out: Path | None = None) -> list[Line]:
    """`out` is where it was written, if it was."""
    lines = _origin_lines(reduction.origin)
    lines.append(line("kept: ", (reduction.signature, "fault")))
    lines += [line(), *first_lines(paragraph(reduction.text.rstrip("\n"), indent="  "), _SHOWN_LINES), line()]
    if reduction.imports:
        lines += message(f"it still imports {', '.join(reduction.imports)}, by paths from the input's folder")
    if reduction.others:
        lines.append(line(("the input also shows these, each of which --keep takes:", "muted")))
        lines += [line((f"  {other}", "muted")) for other in first_of(reduction.others, _SHOWN_OTHERS)]
    if reduction.interrupted:
        lines.append(line(("stopped early: this is the best so far, and reducing it again goes on", "unverified")))
    return lines + message(f"wrote {out}: {summary_of(reduction)}" if out else summary_of(reduction), "strong")


def refusal_lines(refusal: NothingToKeep) -> list[Line]:
    return _origin_lines(refusal.origin) + message(str(refusal), "unverified")


def _origin_lines(origin: Origin | None) -> list[Line]:
    return message(f"origin: {origin.label}", "muted") if origin else []


def summary_of(reduction: Reduction) -> str:
    before, after = reduction.before, reduction.after
    lines = f"{before.lines:,} → {plural(after.lines, 'line')}"
    return f"{lines}, {before.tokens:,} → {plural(after.tokens, 'token')}, in {plural(reduction.attempts, 'attempt')}"
