"""Try each of the compiler's switches on its own."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import Program
from arctui.diff.changes import FunctionDiff, summarise
from arctui.dual.model import DualRun
from arctui.dual.runner import DualRequest, run_dual
from arctui.dual.verdict import DualVerdict
from arctui.engines.compiler import Ability
from arctui.engines.protocol import Switches
from arctui.machine.endings import Ending
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target


class SweepEffect(StrEnum):
    """Most telling first."""

    FIXED = "fixed"
    BROKE = "broke"
    RUN_CHANGED = "run-changed"
    IR_CHANGED = "ir-changed"
    NO_EFFECT = "no-effect"


class Trial(Struct, frozen=True):
    switch: str
    effect: SweepEffect
    verdict: DualVerdict
    reason: str
    changes: int
    """How many instructions of the final IR differ."""


def _switches_of(target: Target) -> Switches:
    if not target.is_source:
        raise ArctuiError(f"--sweep compiles the program again, so it needs the `{target.source_suffix}` source")
    switches = target.engine.switches()
    if not switches:
        raise target.refusal(Ability.SWITCH)
    return switches


def find_switches(target: Target) -> list[str]:
    return _switches_of(target).switch_names()


def require_switches(target: Target) -> None:
    """So that a sweep that cannot be made fails before the long run that it starts from."""
    _switches_of(target)


def with_switch(target: Target, switch: str) -> Target:
    return target.with_engine(_switches_of(target).with_switch(switch))


def sweep(
    request: DualRequest, usual: DualRun, job: Job, on_trial: Callable[[Trial], object] = lambda _: None
) -> list[Trial]:
    switches = find_switches(request.target)
    quiet = job.quietly()
    trials: list[Trial] = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            job.progress(f"trying {len(switches)} switches")
            for future in as_completed([pool.submit(_attempt, switch, request, usual, quiet) for switch in switches]):
                trials.append(future.result())
                on_trial(trials[-1])
                job.progress(f"tried {len(trials)} of {len(switches)} switches")
        finally:
            quiet.cancel()
            pool.shutdown(cancel_futures=True)
    return ranked(trials)


def _attempt(switch: str, request: DualRequest, usual: DualRun, job: Job) -> Trial:
    switched = replace(request, target=with_switch(request.target, switch), keep_temp=False)
    interpreted = None if usual.results.has_only_tests else usual.results.interpreter
    run = run_dual(switched, job, explain=False, interpreted=interpreted)
    changes = _count_changes(usual.program, run.program)
    return Trial(switch, _effect(usual, run, changes), run.verdict, run.results.reason.partition("\n")[0], changes)


def _count_changes(usual: Program, switched: Program) -> int:
    before = {name: listing.function for name, listing in usual.at().items()}
    after = {name: listing.function for name, listing in switched.at().items()}
    if not after:
        return 0
    return sum(summarise(FunctionDiff(before.get(name), after.get(name)) for name in before | after).values())


def _effect(usual: DualRun, switched: DualRun, changes: int) -> SweepEffect:
    if switched.verdict is not usual.verdict:
        if switched.verdict is DualVerdict.MATCH:
            return SweepEffect.FIXED
        if usual.verdict is DualVerdict.MATCH or switched.program.failed:
            return SweepEffect.BROKE
    if _behaviour(switched) != _behaviour(usual):
        return SweepEffect.RUN_CHANGED
    if changes or switched.program.llvm != usual.program.llvm:
        return SweepEffect.IR_CHANGED
    return SweepEffect.NO_EFFECT


def _behaviour(run: DualRun) -> tuple[Ending, int | None, str] | None:
    """What a run prints before it is stopped depends on the clock, and a test runner prints its timings."""
    aot = run.results.aot
    if not aot or run.results.has_only_tests:
        return None
    return aot.ending, aot.exit_code, "" if aot.ending.is_unfinished else aot.stdout


def ranked(trials: list[Trial]) -> list[Trial]:
    order = list(SweepEffect)
    return sorted(trials, key=lambda trial: (order.index(trial.effect), trial.switch))
