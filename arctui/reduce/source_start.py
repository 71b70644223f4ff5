"""Run a source once, to find the failure to keep and the quickest way to look for it."""

import time
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.blame.judge import Blamed, Judgement
from arctui.dual.model import DualRun
from arctui.dual.runner import DualRequest, run_dual
from arctui.dual.verdict import DualVerdict
from arctui.engines.reducing import ReducingSupport
from arctui.machine.endings import Ending
from arctui.reduce.choosing import choose, faults_in
from arctui.reduce.model import NothingToKeep, ReduceRequest
from arctui.reduce.scratch import Scratch
from arctui.reduce.sighting import Sighting, complaint_of, sighting_of
from arctui.reduce.signature import cause_of, of_finding, of_main, signatures_of
from arctui.reduce.source_probe import SourceProbe, steps_to_a_fault
from arctui.support.errors import ArctuiError
from arctui.support.job import Job

_SLOWEST = 20
"""A step may take this many times as long as it did for the target. One that takes longer has most likely hung."""
_LEAST_TO_INTERPRET = 0.5
_LEAST_TO_BUILD = 3.0
_SPARE_STEPS = 50_000


class Start(Struct, frozen=True):
    probe: SourceProbe
    sighting: Sighting
    others: tuple[str, ...]
    """The signatures of the target's other failures."""


def start_of(request: ReduceRequest, support: ReducingSupport, job: Job) -> Start:
    target = request.target
    quick = target.with_options(env={**support.quick_env, **target.options.env})
    started = time.monotonic()
    run = run_dual(DualRequest(quick, request.arguments), job, explain=False)
    seconds = time.monotonic() - started
    judgement = Judgement(run.capture, target.config.builtins, job)
    found = signatures_of(judgement, run)
    faults = faults_in(judgement, request.function)
    offered = list(map(of_finding, faults)) if request.function else found
    if not found:
        raise _why_there_is_none(target.path, run)
    signature = choose(offered, request.signature, target.path)
    interpreted = run.results.interpreter if not run.results.has_only_tests else None
    to_interpret = max(_LEAST_TO_INTERPRET, _SLOWEST * interpreted.seconds if interpreted else 0)
    probe = SourceProbe(
        signature=signature,
        is_first=signature == found[0],
        scratch=Scratch.for_source(target),
        building=quick.with_options(timeout=target.options.timeout or _time_to_build(run, seconds)),
        interpreting=quick.with_options(timeout=min(to_interpret, target.options.timeout or to_interpret)),
        arguments=request.arguments,
        ending=interpreted.ending if interpreted else None,
    )
    if interpreted and interpreted.ending is Ending.PANICKED:
        probe = replace(probe, complaint=complaint_of(interpreted, run.program.source))
    meant = [fault for fault in faults if of_finding(fault) == signature]
    probe = _of_a_finding(probe, meant, run, job) if meant else _of_a_run(probe, run, support, job)
    kept = (signature, of_main(run) if probe.harms_the_run else None)
    return Start(probe, sighting_of(run, signature), tuple([other for other in found if other not in kept]))


def _of_a_finding(probe: SourceProbe, faults: list[Blamed], run: DualRun, job: Job) -> SourceProbe:
    harms_the_run = run.main.verdict is DualVerdict.MEMORY_FAULT and not run.results.has_only_tests and probe.is_first
    steps = steps_to_a_fault(probe.building, run.capture, probe.arguments, None, job) if harms_the_run else None
    return replace(
        probe,
        is_the_checkers=True,
        is_latent=all(fault.is_latent for fault in faults),
        harms_the_run=harms_the_run,
        machine_steps=None if steps is None else _SLOWEST * steps + _SPARE_STEPS,
    )


def _of_a_run(probe: SourceProbe, run: DualRun, support: ReducingSupport, job: Job) -> SourceProbe:
    """With each shortcut that the target itself passes by."""
    aot = run.results.aot
    # Only valgrind tells a stack overflow from a bad access.
    probe = replace(probe, skips_valgrind=probe.signature.startswith(DualVerdict.MISMATCH) and not (aot and aot.limit))
    shows_in_the_build = run.results.crash or cause_of(probe.signature) != probe.signature
    if not run.capture.origin.binary or not shows_in_the_build or probe.signature != of_main(run):
        return probe
    flags = (*probe.building.options.build_flags, *support.unlinked_flags)
    quicker = replace(probe, unlinked=probe.building.with_options(build_flags=flags))
    with probe.scratch.holding(run.program.source) as path:
        return quicker if quicker.is_built_alike(path, job) else probe


def _time_to_build(run: DualRun, seconds: float) -> float:
    """It limits the compiled run too, and only that where the engine builds in this process."""
    aot = run.results.aot
    if aot and aot.ending is Ending.TIMEOUT:
        return max(_LEAST_TO_BUILD, _SLOWEST / 2 * (seconds - aot.seconds))
    if aot and not run.capture.origin.binary:
        return max(2 * _LEAST_TO_INTERPRET, 2 * aot.seconds)
    return max(_LEAST_TO_BUILD, _SLOWEST / 2 * seconds)


def _why_there_is_none(path: Path, run: DualRun) -> ArctuiError:
    if run.verdict is DualVerdict.BUILD_FAILED:
        advice = "it does not compile; to keep this error, give --test a command that looks for it"
        return ArctuiError(f"{run.results.reason}\n{path}: {advice}", run.program.error_location)
    return NothingToKeep(f"{path} shows no failure to keep; {run.verdict}: {run.results.reason}", run.capture.origin)
