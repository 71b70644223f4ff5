"""The life of every heap object in a run. The machine and a real RC trace both fill one."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

Site = tuple[str, int]
"""A function's name and a row in it."""
NO_ROW = 0
"""The row of a site of which only the function is known. It is the header's, where nothing happens."""


class HeapEvent(IntEnum):
    """The numbers are stored."""

    ALLOC = 0
    RETAIN = 1
    RELEASE = 2
    FREE = 3
    MUTATE = 4
    FAULT = 5

    @property
    def label(self) -> str:
        return self.name.lower()


_GROWTH = (1, 0, 0, -1, 0, 0)
"""How each kind of event changes the number of live objects."""
NEVER = 2**62


class Life:
    __slots__ = ("end", "events", "label", "latent")

    def __init__(self, label: str, latent: bool = False) -> None:
        self.label = label
        self.latent = latent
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
        objects = range(len(self.labels))
        return (
            len(self.kinds) == len(self.subjects) == len(self.counts) == len(self.places)
            and _all_within(self.kinds, range(len(HeapEvent)))
            and _all_within(self.subjects, objects)
            and _all_within(self.counts, range(NEVER))
            and _all_within(self.places, range(-1, len(self.sites)))
            and _all_within(self.latent, objects)
            and len(set(self.subjects)) == len(self.labels)
        )


def _all_within(values: list[int], bounds: range) -> bool:
    return not values or (min(values) in bounds and max(values) in bounds)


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

    def begin(self, subject: int, label: str, latent: bool) -> None:
        """Objects begin in the order of their numbers."""
        self.lives.append(Life(label, latent))

    def record(self, time: int, kind: HeapEvent, subject: int, count: int, site: Site | None = None) -> None:
        life = self.lives[subject]
        event = len(self.kinds)
        life.events.append(event)
        growth = _GROWTH[kind]
        self._live += growth
        if growth < 0:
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
            if _GROWTH[kind] < 0:
                lives[subject].end = event
        history.times = array("q", range(len(frozen.kinds)))
        history.kinds = bytearray(frozen.kinds)
        history.subjects = array("i", frozen.subjects)
        history.counts = array("q", frozen.counts)
        history.live = array("i", accumulate(map(_GROWTH.__getitem__, frozen.kinds)))
        history.sites = list(map([*frozen.sites, None].__getitem__, frozen.places))
        return history

    def kind_of(self, event: int) -> HeapEvent:
        return HeapEvent(self.kinds[event])

    def position_at(self, time: int) -> int:
        """How many events happened before a step."""
        return bisect_left(self.times, time)

    def count_of(self, subject: int, position: int) -> int:
        events = self.lives[subject].events
        before = bisect_left(events, position)
        return self.counts[events[before - 1]] if before else 0

    def last_change(self, subject: int) -> int:
        """Finding it leaked at the exit is no change."""
        events = self.lives[subject].events
        return events[-2] if self.kinds[events[-1]] == HeapEvent.FAULT and len(events) > 1 else events[-1]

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
