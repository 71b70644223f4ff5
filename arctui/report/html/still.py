"""What a report shows in place of its stepper when scripts are off."""

from collections.abc import Iterable, Iterator
from itertools import islice

from arctui.captures.comparison import Track
from arctui.report.html.page import Section
from arctui.report.styled import Line, line
from arctui.report.text_steps import unified_text

_SHOWN_LINES = 1500


def still_sections(tracks: Iterable[Track], *, with_last_ir: bool = False, only: str | None = None) -> list[Section]:
    """`only` names the one phase to show, which is then shown whole."""
    sections = []
    room = _SHOWN_LINES
    for title, lines in _listings(tracks, with_last_ir or bool(only), only):
        shown = list(islice(lines, room))
        room -= len(shown)
        sections.append(Section(title, shown))
        if not room:
            shown.append(line((f"… cut at {_SHOWN_LINES:,} lines. The rest needs scripts.", "muted")))
            break
    return sections


def _listings(tracks: Iterable[Track], with_last_ir: bool, only: str | None) -> Iterator[tuple[str, Iterator[Line]]]:
    for track in tracks:
        steps = [step for step in track.steps if step.has_ir and only in (None, step.phase)]
        for step in steps:
            is_whole = with_last_ir and step is steps[-1]
            if step.changed or is_whole:
                yield f"{track.title} at {step.phase}", iter(unified_text(step.diff, colour=False, whole=is_whole))
