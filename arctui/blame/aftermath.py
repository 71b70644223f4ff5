"""What a finished run can tell of how it went wrong."""

from collections import deque

from msgspec import Struct

from arctui.machine.endings import Ending
from arctui.machine.history import HeapEvent, HeapHistory, Site
from arctui.machine.machine import Machine, Outcome
from arctui.machine.objects import Obj

MAX_EVENTS = 200


class Moment(Struct, frozen=True, gc=False):
    kind: HeapEvent
    count: int
    step: int
    site: Site | None


class Biography(Struct, frozen=True):
    """One object's events. A long life keeps both its ends."""

    subject: int
    label: str
    latent: bool
    events: list[Moment]
    left_out: int


def biography(history: HeapHistory, subject: int) -> Biography:
    life = history.lives[subject]
    left_out = max(0, len(life.events) - MAX_EVENTS)
    half = MAX_EVENTS // 2
    kept = life.events[:half] + life.events[half + left_out :]
    events = [Moment(history.kind_of(at), history.counts[at], history.times[at], history.sites[at]) for at in kept]
    return Biography(subject, life.label, life.latent, events, left_out)


class Biographer(HeapHistory):
    """It follows one object, so its memory does not grow with the run."""

    def __init__(self, subject: int) -> None:
        super().__init__()
        self._subject = subject
        self._identity: tuple[str, bool] | None = None
        self._first: list[Moment] = []
        self._last: deque[Moment] = deque(maxlen=MAX_EVENTS // 2)
        self._count = 0

    def begin(self, subject: int, label: str, latent: bool) -> None:
        if subject == self._subject:
            self._identity = label, latent

    def record(self, time: int, kind: HeapEvent, subject: int, count: int, site: Site | None = None) -> None:
        if subject != self._subject:
            return
        self._count += 1
        if self._count <= MAX_EVENTS // 2:
            self._first.append(Moment(kind, count, time, site))
        else:
            self._last.append(Moment(kind, count, time, site))

    def biography(self) -> Biography | None:
        """None if the run never made the object."""
        if not self._identity:
            return None
        events = [*self._first, *self._last]
        return Biography(self._subject, *self._identity, events, self._count - len(events))


def callers_of(machine: Machine) -> list[Site]:
    """The calls in progress where it stopped, from the innermost."""
    sites = []
    frame = machine.calls.frame
    while frame and frame.caller:
        sites.append((frame.caller.function.name, frame.called_at))
        frame = frame.caller
    return sites


def unreleased_by(machine: Machine, outcome: Outcome) -> list[Obj]:
    """What is left of a run that reached its end, less what lay in frames with no unwind edge."""
    if outcome.outcome not in (Ending.LEAK, Ending.PANICKED) or not machine.heap.counting:
        return []
    pardoned = machine.calls.abandoned.explains(machine.heap)
    return [held for held in machine.heap.live.values() if held.id not in pardoned]
