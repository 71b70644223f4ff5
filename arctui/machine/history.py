"""The life of every heap object in a run. The machine and a real RC trace both fill one."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

Site = tuple[str, int]
"""A function's name and a row in it."""

ALLOC, RETAIN, RELEASE, FREE, MUTATE, FAULT = range(6)
EVENT_NAMES = ("alloc", "retain", "release", "free", "mutate", "fault")
NEVER = 2**62


class Life:
    __slots__ = ("end", "events", "label", "latent")

    def __init__(self, label: str, latent: bool = False) -> None:
        self.label, self.latent = label, latent
        self.events: list[int] = []
        self.end = NEVER
        """The event that freed it."""


class HeapHistory:
    """Events in columns, so that a million of them stay small. A position counts the events that have happened."""

    def __init__(self) -> None:
        self.lives: list[Life] = []
        self.times = array("q")
        self.kinds = bytearray()
        self.subjects = array("i")
        self.counts = array("q")
        self.live = array("i")
        self.sites: list[Site | None] = []
        self._live = 0

    def __len__(self) -> int:
        return len(self.kinds)

    def record(self, time: int, kind: int, subject: int, count: int, site: Site | None = None) -> None:
        life, event = self.lives[subject], len(self.kinds)
        life.events.append(event)
        if kind == ALLOC:
            self._live += 1
        elif kind == FREE:
            self._live -= 1
            life.end = event
        self.times.append(time)
        self.kinds.append(kind)
        self.subjects.append(subject)
        self.counts.append(count)
        self.live.append(self._live)
        self.sites.append(site)

    def position_at(self, time: int) -> int:
        """How many events happened before a step."""
        return bisect_left(self.times, time)

    def count_of(self, subject: int, position: int) -> int:
        events = self.lives[subject].events
        before = bisect_left(events, position)
        return self.counts[events[before - 1]] if before else 0

    def live_count(self, position: int) -> int:
        return self.live[position - 1] if position else 0

    @cached_property
    def _outlived_by(self) -> list[int]:
        """For each object, the nearest older one that dies later: a shortcut past the dead."""
        links: list[int] = []
        for subject, life in enumerate(self.lives):
            older = subject - 1
            while older >= 0 and self.lives[older].end <= life.end:
                older = links[older]
            links.append(older)
        return links

    def alive_at(self, position: int) -> Iterator[int]:
        """The live objects, newest first."""
        subject = bisect_left(self.lives, position, key=lambda life: life.events[0]) - 1
        while subject >= 0:
            if self.lives[subject].end >= position:
                yield subject
                subject -= 1
            else:
                subject = self._outlived_by[subject]
