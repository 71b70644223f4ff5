"""A heap's history at one moment: its live objects, one object's life, and the live count over time."""

from collections.abc import Callable
from itertools import islice, pairwise
from typing import assert_never

from arctui.machine.history import NEVER, NO_ROW, HeapEvent, HeapHistory, Site
from arctui.report.styled import LazyLines, Line, Span, line

SHOWN_OBJECTS = 60
_BARS = "▁▂▃▄▅▆▇█"


def listed_objects(history: HeapHistory, position: int, watched: int | None) -> list[int]:
    """The watched object, then the newest live ones."""
    alive = list(islice(history.alive_at(position), SHOWN_OBJECTS))
    if watched is None:
        return alive
    return [watched, *(subject for subject in alive if subject != watched)]


def heap_lines(
    history: HeapHistory, position: int, subjects: list[int], watched: int | None, describe: Callable[[int], list[Span]]
) -> LazyLines:
    hidden = history.live_count(position) - SHOWN_OBJECTS

    def make(at: int) -> Line:
        if at == len(subjects):
            return line((f" … and {hidden:,} older" if subjects else " The heap is empty.", "muted"))
        subject = subjects[at]
        count = _count_span(history, subject, position)
        return line(("◉" if subject == watched else " ", "accent"), count, " ", *describe(subject), link=subject)

    has_footer = hidden > 0 or not subjects
    return LazyLines(len(subjects) + 1 if has_footer else len(subjects), make)


def _count_span(history: HeapHistory, subject: int, position: int) -> Span:
    life = history.lives[subject]
    if life.events[0] >= position:
        return "unborn", "fault"
    if life.end < position:
        return "freed", "fault"
    return f"rc={history.count_of(subject, position)}", "retain"


def _role_of(kind: HeapEvent) -> str:
    match kind:
        case HeapEvent.RETAIN:
            return "retain"
        case HeapEvent.RELEASE | HeapEvent.FREE:
            return "release"
        case HeapEvent.FAULT:
            return "fault"
        case HeapEvent.ALLOC | HeapEvent.MUTATE:
            return ""
        case _:
            assert_never(kind)


def site_text(site: Site) -> str:
    function, row = site
    return f"@{function}" if row == NO_ROW else f"@{function} row {row + 1}"


def landmarks(history: HeapHistory, subject: int | None) -> tuple[tuple[Site, str], ...]:
    """Where an object is born and freed or, if it never is, last changed. On a shared row the later one is told."""
    if subject is None:
        return ()
    life = history.lives[subject]
    words = {life.events[0]: "is born here"}
    if life.end != NEVER:
        words[life.end] = "is freed here"
    elif (last := history.last_change(subject)) not in words:
        words[last] = "last changes here"
    return tuple((site, f"#{subject} {word}") for event, word in words.items() if (site := history.sites[event]))


def life_lines(history: HeapHistory, subject: int, position: int) -> LazyLines:
    """Each row links to its event."""
    events = history.lives[subject].events

    def make(at: int) -> Line:
        event = events[at]
        kind = history.kind_of(event)
        site = history.sites[event]
        where = site_text(site) if site else "not tied to the IR"
        name = f" {kind.label:<8}", _role_of(kind)
        return line(
            ("·" if event >= position else "•", "accent"),
            name,
            f"rc={history.counts[event]}  ",
            (where, "muted"),
            link=event,
        )

    return LazyLines(len(events), make)


class Sparkline:
    """The peak number of live objects in each slice of the run."""

    def __init__(self, history: HeapHistory, end: int, width: int, position_at: Callable[[int], int]) -> None:
        self.end = end
        self.width = max(1, width)
        edges = [position_at(-(-column * (end + 1) // self.width)) for column in range(self.width + 1)]
        peaks = self.peaks = [max(history.live[max(0, start - 1) : stop], default=0) for start, stop in pairwise(edges)]
        self.peak = max(peaks)
        self._bars = "".join(_BARS[-(-peak * 7 // self.peak) if peak else 0] for peak in peaks)

    def spans(self, time: int) -> list[Span]:
        at = min(self.width - 1, (time * self.width + self.width // 2) // (self.end + 1))
        return [(self._bars[:at], "accent"), ("┃", "changed"), (self._bars[at + 1 :], "muted")]
