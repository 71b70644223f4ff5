"""The life of every heap object in a run. The machine and a real RC trace both fill one."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

Site = tuple[str, int]
"""A function's name and a row in it."""

ALLOC, RETAIN, RELEASE, FREE, MUTATE, FAULT = range(6)
EVENT_NAMES = ("alloc", "retain", "release", "free", "mutate", "fault")
_GROWTH = (1, 0, 0, -1, 0, 0)
NEVER = 2**62


class Life:
    __slots__ = ("end", "events", "label", "latent")

    def __init__(self, label: str, latent: bool = False) -> None:
        self.label, self.latent = label, latent
        self.events: list[int] = []
        self.end = NEVER
        """The event that freed it."""


class FrozenHistory(Struct):
    """A history as it is stored. `places` indexes `sites`, with -1 for an event that is tied to no instruction."""

    labels: list[str]
    latent: list[int]
    kinds: list[int]
    subjects: list[int]
    counts: list[int]
    places: list[int]
    sites: list[Site]

    def is_sound(self) -> bool:
        """Whether it can be thawed: a stored one may have been edited."""
        columns = self.kinds, self.subjects, self.counts, self.places
        objects = range(len(self.labels))
        bounds = (range(len(EVENT_NAMES)), objects, range(NEVER), range(-1, len(self.sites)), objects)
        within = all(
            not values or (min(values) in ok and max(values) in ok)
            for values, ok in zip((*columns, self.latent), bounds, strict=True)
        )
        return within and len(set(map(len, columns))) == 1 and len(set(self.subjects)) == len(self.labels)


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
        self._live += _GROWTH[kind]
        if kind == FREE:
            life.end = event
        self.times.append(time)
        self.kinds.append(kind)
        self.subjects.append(subject)
        self.counts.append(count)
        self.live.append(self._live)
        self.sites.append(site)

    def freeze(self) -> FrozenHistory:
        numbers = {site: at for at, site in enumerate(dict.fromkeys(filter(None, self.sites)))}
        places = [numbers[site] if site else -1 for site in self.sites]
        latent = [subject for subject, life in enumerate(self.lives) if life.latent]
        labels = [life.label for life in self.lives]
        return FrozenHistory(
            labels, latent, list(self.kinds), list(self.subjects), list(self.counts), places, list(numbers)
        )

    @staticmethod
    def thaw(frozen: FrozenHistory) -> "HeapHistory":
        """The time of each event is its own number."""
        history = HeapHistory()
        lives = history.lives = list(map(Life, frozen.labels))
        for subject in frozen.latent:
            lives[subject].latent = True
        for event, (kind, subject) in enumerate(zip(frozen.kinds, frozen.subjects, strict=True)):
            lives[subject].events.append(event)
            if kind == FREE:
                lives[subject].end = event
        history.times, history.kinds = array("q", range(len(frozen.kinds))), bytearray(frozen.kinds)
        history.subjects, history.counts = array("i", frozen.subjects), array("q", frozen.counts)
        history.live = array("i", accumulate(map(_GROWTH.__getitem__, frozen.kinds)))
        history.sites = list(map([*frozen.sites, None].__getitem__, frozen.places))
        return history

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

    def build_index(self) -> None:
        """Ahead of the first `alive_at`, which would otherwise have to."""
        _ = self._outlived_by

    def alive_at(self, position: int) -> Iterator[int]:
        """The live objects, newest first."""
        subject = bisect_left(self.lives, position, key=lambda life: life.events[0]) - 1
        while subject >= 0:
            if self.lives[subject].end >= position:
                yield subject
                subject -= 1
            else:
                subject = self._outlived_by[subject]
