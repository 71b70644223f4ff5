"""A heap's history at one moment: its live objects, one object's life, and the live count over time."""

from collections.abc import Callable
from itertools import islice, pairwise

from arctui.machine.history import EVENT_NAMES, FAULT, FREE, RELEASE, RETAIN, HeapHistory
from arctui.report.styled import LazyLines, Line, Span, line

SHOWN_OBJECTS = 60
_BARS = "▁▂▃▄▅▆▇█"
_EVENT_ROLES = {RETAIN: "retain", RELEASE: "release", FREE: "release", FAULT: "fault"}


def listed_objects(history: HeapHistory, position: int, watched: int | None) -> list[int]:
    """The watched object, then the newest live ones."""
    alive = islice(history.alive_at(position), SHOWN_OBJECTS)
    return list(dict.fromkeys([*([] if watched is None else [watched]), *alive]))


def heap_lines(
    history: HeapHistory, position: int, subjects: list[int], watched: int | None, describe: Callable[[int], list[Span]]
) -> LazyLines:
    hidden = history.live_count(position) - SHOWN_OBJECTS

    def make(at: int) -> Line:
        if at == len(subjects):
            return line((f" … and {hidden:,} older" if subjects else " The heap is empty.", "muted"))
        subject, life = subjects[at], history.lives[subjects[at]]
        state = "unborn" if life.events[0] >= position else "freed" if life.end < position else None
        count = (state, "fault") if state else (f"rc={history.count_of(subject, position)}", "retain")
        return line(("◉" if subject == watched else " ", "accent"), count, " ", *describe(subject), link=subject)

    return LazyLines(len(subjects) + (hidden > 0 or not subjects), make)


def life_lines(history: HeapHistory, subject: int, position: int) -> LazyLines:
    """Each row links to its event."""
    events = history.lives[subject].events

    def make(at: int) -> Line:
        event = events[at]
        kind, site = history.kinds[event], history.sites[event]
        where = f"@{site[0]} row {site[1] + 1}" if site else "not tied to the IR"
        name = f" {EVENT_NAMES[kind]:<8}", _EVENT_ROLES.get(kind, "")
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
        self.end, self.width = end, max(1, width)
        edges = [position_at(-(-column * (end + 1) // self.width)) for column in range(self.width + 1)]
        peaks = self.peaks = [max(history.live[max(0, start - 1) : stop], default=0) for start, stop in pairwise(edges)]
        self.peak = max(peaks)
        self._bars = "".join(_BARS[-(-peak * 7 // self.peak) if peak else 0] for peak in peaks)

    def spans(self, time: int) -> list[Span]:
        at = min(self.width - 1, (time * self.width + self.width // 2) // (self.end + 1))
        return [(self._bars[:at], "accent"), ("┃", "changed"), (self._bars[at + 1 :], "muted")]
