"""Give a real trace's events their rows of IR, for as far as the machine's run of the final IR does the same."""

from bisect import bisect_left

from msgspec import Struct
from msgspec.structs import replace

from arctui.dual.cause import execution_of_main, is_undecided
from arctui.dual.model import DualRun
from arctui.engines.runs import Trace
from arctui.machine.history import FrozenHistory, HeapEvent, HeapHistory, Site
from arctui.support.config import Config
from arctui.support.job import Job

_UNLOGGED = (HeapEvent.MUTATE, HeapEvent.FAULT)


class _LoggedEvent(Struct, gc=False):
    """One of the machine's events, as the real runtime would log it."""

    kind: int
    subject: int
    count: int
    site: Site | None
    time: int


def tied_to_ir(run: DualRun, trace: Trace, config: Config, job: Job) -> Trace:
    execution = execution_of_main(run, None, config)
    if not execution:
        return replace(trace, remark="There is no ARC IR of @main, so no event is tied to an instruction.")
    job.progress("lining the RC trace up with the machine")
    real = trace.history
    machine, outcome = execution.run(run.results.arguments, job, tracing=True, max_steps=100_000 + 20 * len(real.kinds))
    assert machine.heap.history is not None
    ours = _logged_events(machine.heap.history)
    theirs = [event for event, kind in enumerate(real.kinds) if kind not in _UNLOGGED]
    agreed = _count_agreeing(real, theirs, ours)
    whole = agreed == len(theirs) and (agreed == len(ours) or trace.culprit is not None)
    while not whole and agreed and ours[agreed - 1].kind == HeapEvent.ALLOC:
        # Any two runs agree that something is allocated; that alone is no evidence.
        agreed -= 1
    tied = replace(trace, history=_with_sites(real, theirs[:agreed], ours))
    if not whole:
        has_stopped = is_undecided(outcome) and agreed == len(ours)
        why = f"the machine stops ({outcome.message})" if has_stopped else "the runs part"
        tied.remark = f"{agreed:,} of {len(theirs):,} events line up with the machine's run of the IR; then {why}."
    elif run.results.aot and outcome.stdout == run.results.aot.stdout:
        times = [own.time for own in ours[:agreed]]
        ends = [*theirs, len(real.kinds)]
        tied.output = [(ends[bisect_left(times, time)], text, site) for time, text, site in machine.heap.output]
        tied.stopped_at = outcome.at
    return tied


def _logged_events(history: HeapHistory) -> list[_LoggedEvent]:
    numbers: dict[int, int] = {}
    events = []
    for event, (kind, subject, count) in enumerate(zip(history.kinds, history.subjects, history.counts, strict=True)):
        if history.lives[subject].latent or kind in _UNLOGGED:
            continue
        number = numbers.setdefault(subject, len(numbers))
        # The runtime logs a batched retain once for each reference.
        first = history.count_of(subject, event) + 1 if kind == HeapEvent.RETAIN else count
        for each in range(first, count + 1):
            events.append(_LoggedEvent(kind, number, each, history.sites[event], history.times[event]))
    return events


def _count_agreeing(real: FrozenHistory, theirs: list[int], ours: list[_LoggedEvent]) -> int:
    for at, (event, own) in enumerate(zip(theirs, ours, strict=False)):
        if (real.kinds[event], real.subjects[event], real.counts[event]) != (own.kind, own.subject, own.count):
            return at
    return min(len(theirs), len(ours))


def _with_sites(real: FrozenHistory, theirs: list[int], ours: list[_LoggedEvent]) -> FrozenHistory:
    places = list(real.places)
    numbers = {site: number for number, site in enumerate(real.sites)}
    for event, own in zip(theirs, ours, strict=False):
        if own.site:
            places[event] = numbers.setdefault(own.site, len(numbers))
    return replace(real, places=places, sites=list(numbers))
