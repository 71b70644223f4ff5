"""Take the first move that keeps the failure, again and again, until none does."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from hashlib import blake2b
from typing import Protocol

from msgspec import Struct

from arctui.engines.reducing import Draft, Move
from arctui.reduce.lessons import Lessons
from arctui.reduce.sighting import Sighting
from arctui.support.errors import Cancelled
from arctui.support.job import Job
from arctui.support.pool import Pool, core_count

_SECONDS_ALONE = 1.0
"""A search that ends sooner is over before workers would have started."""
_LONGEST_TRY = 3600


class Trial(Struct, frozen=True):
    text: str
    mended: str | None = None


class Probe(Protocol):
    """It is pickled, to be sent to the workers."""

    def sight(self, trial: Trial, job: Job) -> Sighting | None:
        """None if the text does not show the failure."""


class _Work(Struct, frozen=True):
    probe: Probe

    def __call__(self, trial: Trial, job: Job | None = None) -> Sighting | None:
        try:
            return self.probe.sight(trial, job or Job())
        except Cancelled:
            raise
        except Exception:
            # A text that nothing can make sense of is one more that does not show the failure.
            return None


class Tries:
    """Tries each text once, on every core."""

    def __init__(self, probe: Probe, job: Job, cores: int | None) -> None:
        self.count = 0
        self.known: dict[bytes, Sighting | None] = {}
        self.last = Sighting()
        """In the text that the search has come to."""
        self._work = _Work(probe)
        self._job = job
        self._cores = cores or core_count()
        self._started = time.monotonic()
        self._pool: Pool[Trial, Sighting | None] | None = None
        self._running: dict[int, bytes] = {}

    def has_room(self) -> bool:
        if not self._pool and self._cores > 1 and time.monotonic() - self._started > _SECONDS_ALONE:
            self._pool = Pool(self._work, _LONGEST_TRY, self._cores)
        return not self._pool or self._pool.has_room

    def begin(self, draft: Draft) -> bytes:
        """Gives the key under which the result will be known. There must be room."""
        key = key_of(draft.text)
        if key not in self.known and key not in self._running.values():
            self.count += 1
            trial = Trial(draft.text, draft.mended)
            if self._pool:
                self._running[self.count] = key
                self._pool.begin(self.count, trial)
            else:
                self.known[key] = self._work(trial, self._job.quietly())
        return key

    def wait(self) -> None:
        self._job.check()
        if self._pool:
            self._pool.collect()
            while self._pool.finished:
                index, result = self._pool.finished.popitem()
                self.known[self._running.pop(index)] = result if isinstance(result, Sighting) else None

    def has_held(self, key: bytes) -> bool:
        sighting = self.known.get(key)
        return sighting is not None and sighting.follows(self.last)

    def go_on_from(self, draft: Draft) -> None:
        self.last = self.known.get(key_of(draft.text)) or self.last

    def shows_the_signature(self, draft: Draft) -> bool:
        while not self.has_room():
            self.wait()
        key = self.begin(draft)
        while key not in self.known:
            self.wait()
        return self.known[key] is not None

    def stop(self) -> None:
        if self._pool:
            self._pool.stop()


def key_of(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=16).digest()


class _Candidate(Struct, frozen=True):
    move: Move
    draft: Draft
    removed: frozenset[int]


def improvements(draft: Draft, tries: Tries, on_try: Callable[[], object]) -> Iterator[Draft]:
    """Each draft that holds, smaller than the last. It ends when no single move improves on one."""
    lessons = Lessons()
    while True:
        tries.go_on_from(draft)
        if better := _first_that_holds(draft, lessons, tries, on_try):
            draft = better
            lessons.go_on_from(draft)
            yield draft
        elif not lessons.try_all_again():
            return


def _candidates(draft: Draft, lessons: Lessons) -> Iterator[_Candidate]:
    for move in draft.moves():
        if not lessons.has_failed(move) and (new := move.make()):
            removed = draft.parts - new.parts
            if not lessons.loses_the_failure(move, removed) and new.is_worth_a_try_after(draft):
                yield _Candidate(move, new, removed)


def _first_that_holds(draft: Draft, lessons: Lessons, tries: Tries, on_try: Callable[[], object]) -> Draft | None:
    """Later moves are tried meanwhile, but count only in their turn, so the number of cores changes nothing."""
    candidates = _candidates(draft, lessons)
    waiting: deque[tuple[_Candidate, bytes]] = deque()
    while True:
        on_try()
        while waiting and waiting[0][1] in tries.known:
            first, key = waiting.popleft()
            if lessons.loses_the_failure(first.move, first.removed):
                continue
            if tries.has_held(key):
                return first.draft
            lessons.learn(first.move, first.removed)
        has_a_winner = any(tries.has_held(key) for _, key in waiting)
        if has_a_winner or not tries.has_room():
            tries.wait()
        elif candidate := next(candidates, None):
            waiting.append((candidate, tries.begin(candidate.draft)))
        elif waiting:
            tries.wait()
        else:
            return None
