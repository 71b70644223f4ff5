"""What a finished run can tell of how it went wrong."""

from msgspec import Struct

from arctui.machine.endings import Ending
from arctui.machine.history import HeapEvent, HeapHistory, Site
from arctui.machine.machine import Machine, Outcome
from arctui.machine.objects import Obj

MAX_EVENTS = 200


class Moment(Struct, frozen=True):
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
