"""Try each of the compiler's `ORI_DISABLE_*` switches on its own."""

import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed

from msgspec import Struct
from msgspec.structs import replace

from arctui.diff.changes import FunctionDiff, summarise
from arctui.dual.model import DualRun
from arctui.dual.runner import DualRequest, run_dual
from arctui.ori.driver.engine import OriEngine
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.walk import walk
from arctui.targets.target import Target

EFFECTS = ("fixed", "broke", "ir-changed", "no-effect")


class Trial(Struct, frozen=True):
    switch: str
    effect: str
    verdict: str
    reason: str
    changes: int
    """How many instructions of the final ARC IR differ."""


def find_switches(target: Target) -> list[str]:
    if not target.is_source:
        raise ArctuiError("--sweep compiles the program again, so it needs the `.ori` source")
    if not isinstance(engine := target.engine, OriEngine):
        from arctui.ori.builtin.engine import SWITCHES

        return list(SWITCHES)
    if not engine.checkout:
        raise ArctuiError("--sweep reads the switches from an Ori checkout, and none holds the source or the binary")
    sources = walk(engine.checkout.root / "compiler", ".rs")
    names = {name for path in sources for name in re.findall(rb"\bORI_DISABLE_[A-Z0-9_]*[A-Z0-9]\b", path.read_bytes())}
    if not names:
        raise ArctuiError(f"no ORI_DISABLE_* switch is named in {engine.checkout.root / 'compiler'}")
    return sorted(name.decode() for name in names)


def with_switch(target: Target, switch: str) -> Target:
    """The same binary, so that it is not looked for again."""
    engine = target.engine
    env = {**target.options.env, switch: "1"}
    switched = target.with_options(env=env, full=False)
    if isinstance(engine, OriEngine):
        switched.engine = OriEngine(engine.binary, engine.checkout, switched.options, engine.origin.reason)
    return switched


def sweep(
    request: DualRequest, usual: DualRun, job: Job, on_trial: Callable[[Trial], object] = lambda _: None
) -> list[Trial]:
    switches, before = find_switches(request.target), usual.program.at()
    quiet = job.quietly()

    def attempt(switch: str) -> Trial:
        switched = replace(request, target=with_switch(request.target, switch), keep_temp=False)
        run = run_dual(
            switched, quiet, explain=False, interpreted=None if usual.results.tests else usual.results.interpreter
        )
        after, verdicts = run.program.at(), (usual.results.verdict, run.results.verdict)
        pairs = (
            tuple(side[name].function if name in side else None for side in (before, after)) for name in before | after
        )
        changes = sum(summarise(FunctionDiff(*pair) for pair in pairs).values()) if after else 0
        if verdicts[0] != verdicts[1] and ("match" in verdicts or verdicts[1] == "build-failed"):
            effect = "fixed" if verdicts[1] == "match" else "broke"
        else:
            effect = "ir-changed" if changes or run.program.llvm != usual.program.llvm else "no-effect"
        return Trial(switch, effect, verdicts[1], run.results.reason.partition("\n")[0], changes)

    trials: list[Trial] = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            job.progress(f"trying {len(switches)} switches")
            for future in as_completed([pool.submit(attempt, switch) for switch in switches]):
                trials.append(future.result())
                on_trial(trials[-1])
                job.progress(f"tried {len(trials)} of {len(switches)} switches")
        finally:
            quiet.cancel()
            pool.shutdown(cancel_futures=True)
    return ranked(trials)


def ranked(trials: list[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: (EFFECTS.index(trial.effect), trial.switch))
