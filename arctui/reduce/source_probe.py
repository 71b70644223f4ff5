"""Whether a source still shows a failure. The cheap steps come first, and the first that differs ends the try."""

import time
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.blame.execution import Execution
from arctui.blame.judge import Blamed, Judgement
from arctui.captures.model import Capture
from arctui.dual.model import DualRun
from arctui.dual.runner import DualRequest, require_back_ends, run_dual
from arctui.dual.verdict import DualVerdict
from arctui.engines.reducing import ReducingSupport
from arctui.engines.runs import Run, RunSettings
from arctui.machine.endings import Ending
from arctui.machine.machine import MAX_STEPS
from arctui.reduce.choosing import choose, faults_in
from arctui.reduce.model import NothingToKeep, ReduceRequest
from arctui.reduce.scratch import Scratch
from arctui.reduce.search import Trial
from arctui.reduce.signature import cause_of, first_logged, of_crash, of_finding, of_main, signatures_of
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target

_SLOWEST = 20
"""A step may take this many times as long as it did for the target. One that takes longer has most likely hung."""
_LEAST_TO_INTERPRET = 0.5
_LEAST_TO_BUILD = 3.0
_SPARE_STEPS = 50_000


class Shown(Struct, frozen=True):
    """What a text shows."""

    interpreted: Run | None = None
    fault: Blamed | None = None


class SourceProbe(Struct, frozen=True, kw_only=True):
    signature: str
    is_first: bool
    """It was the first failure to be reported, and stays so."""
    scratch: Scratch
    building: Target
    interpreting: Target
    """The same engine with a shorter time limit, since an edit can make a loop endless."""
    arguments: tuple[str, ...]
    ending: Ending | None
    """The interpreter's."""
    is_the_checkers: bool = False
    is_latent: bool = False
    harms_the_run: bool = False
    """The checker's fault is also a run's memory fault, and stays one."""
    unlinked: Target | None = None
    """A shortcut: a build that is not linked comes first, where it shows a crash or the logged cause."""
    machine_steps: int | None = None
    """A shortcut: the machine stands in for the compiled run, with this many steps."""
    skips_valgrind: bool = False
    """A shortcut."""
    is_hasty: bool = True
    """A compiled run that reaches the short time limit has hung, however long the interpreter took."""

    @property
    def without_shortcuts(self) -> "SourceProbe":
        return replace(self, unlinked=None, machine_steps=None, skips_valgrind=False)

    def as_dual_would(self, target: Target) -> "SourceProbe":
        """With the user's own time limits too, which a busy machine does not run into."""
        return replace(self.without_shortcuts, building=target, interpreting=target, is_hasty=False)

    def holds(self, trial: Trial, job: Job) -> bool:
        return self.shown_by(trial.text, job) is not None

    def shown_by(self, text: str, job: Job) -> Shown | None:
        with self.scratch.holding(text) as path:
            interpreted = None
            if self.building.compiler.has_main(text):
                interpreted = self._interpret(path, job)
                if interpreted.ending not in (self.ending, Ending.RETURNED):
                    return None
            elif self.harms_the_run:
                return None
            target = self.building.document(path)
            if self.is_the_checkers:
                return self._checked(target, interpreted, job)
            if self.unlinked and not self.is_built_alike(path, job):
                return None
            if self.unlinked and self._is_a_crash:
                return Shown(interpreted)
            run = self._run(target, interpreted, job)
            is_shown = self._is_among(signatures_of(_judged(target, run.capture, job), run))
            return Shown(interpreted) if is_shown else None

    def _interpret(self, path: Path, job: Job) -> Run:
        return require_back_ends(self.interpreting).interpret(path, RunSettings(path.parent, self.arguments), job)

    def _is_among(self, signatures: list[str]) -> bool:
        return self.signature in (signatures[:1] if self.is_first else signatures)

    def _checked(self, target: Target, interpreted: Run | None, job: Job) -> Shown | None:
        try:
            capture = target.capture(job)
        except ArctuiError:
            return None
        judgement = _judged(target, capture, job)
        faults = [fault for fault in judgement.faults if of_finding(fault) == self.signature]
        fault = next((fault for fault in faults if self.is_latent or not fault.is_latent), None)
        if not fault or capture.programs[0].refused or not self._is_among(signatures_of(judgement)):
            return None
        if self.harms_the_run and not self._is_harmed(target, capture, interpreted, job):
            return None
        return Shown(interpreted, fault)

    def _is_harmed(self, target: Target, capture: Capture, interpreted: Run | None, job: Job) -> bool:
        if self.machine_steps:
            return _steps_to_a_fault(target, capture, self.arguments, self.machine_steps, job) is not None
        return self._run(target, interpreted, job).main.verdict is DualVerdict.MEMORY_FAULT

    def _run(self, target: Target, interpreted: Run | None, job: Job) -> DualRun:
        # In bulk, a compiler's binary is spared the build of a file with no @main, on which it may yet crash.
        in_bulk = not target.engine.origin.binary
        request = DualRequest(target, self.arguments, in_bulk=in_bulk, skips_valgrind=self.skips_valgrind)
        if interpreted and self.is_hasty:
            interpreted = replace(interpreted, seconds=0.0)
        return run_dual(request, job, explain=False, interpreted=interpreted)

    def is_built_alike(self, path: Path, job: Job) -> bool:
        assert self.unlinked
        build = require_back_ends(self.unlinked).build(path, RunSettings(path.parent), job)
        if build.crash:
            return of_crash(build.crash, build.program) == self.signature
        return not self._is_a_crash and cause_of(self.signature) == first_logged(build.program)

    @property
    def _is_a_crash(self) -> bool:
        return self.signature.startswith(DualVerdict.COMPILER_CRASH)


def probe_for(request: ReduceRequest, support: ReducingSupport, job: Job) -> tuple[SourceProbe, list[str]]:
    """Runs the target, to find the failure to keep. Also gives the signatures of its others."""
    target = request.target
    quick = target.with_options(env={**support.quick_env, **target.options.env})
    started = time.monotonic()
    run = run_dual(DualRequest(quick, request.arguments), job, explain=False)
    seconds = time.monotonic() - started
    judgement = _judged(target, run.capture, job)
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
    meant = [fault for fault in faults if of_finding(fault) == signature]
    probe = _of_a_finding(probe, meant, run, job) if meant else _of_a_run(probe, run, support, job)
    kept = (signature, of_main(run) if probe.harms_the_run else None)
    return probe, [other for other in found if other not in kept]


def _of_a_finding(probe: SourceProbe, faults: list[Blamed], run: DualRun, job: Job) -> SourceProbe:
    harms_the_run = run.main.verdict is DualVerdict.MEMORY_FAULT and not run.results.has_only_tests and probe.is_first
    steps = _steps_to_a_fault(probe.building, run.capture, probe.arguments, None, job) if harms_the_run else None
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


def _judged(target: Target, capture: Capture, job: Job) -> Judgement:
    return Judgement(capture, target.config.builtins, job)


def _time_to_build(run: DualRun, seconds: float) -> float:
    """It limits the compiled run too, and only that where the engine builds in this process."""
    aot = run.results.aot
    if aot and aot.ending is Ending.TIMEOUT:
        return max(_LEAST_TO_BUILD, _SLOWEST / 2 * (seconds - aot.seconds))
    if aot and not run.capture.origin.binary:
        return max(2 * _LEAST_TO_INTERPRET, 2 * aot.seconds)
    return max(_LEAST_TO_BUILD, _SLOWEST / 2 * seconds)


def _steps_to_a_fault(
    target: Target, capture: Capture, arguments: tuple[str, ...], limit: int | None, job: Job
) -> int | None:
    """None if the machine comes to no memory fault that a real run would notice."""
    try:
        execution = Execution(capture.programs[0], "main", None, target.config.builtins)
        _, outcome = execution.run(arguments, job, max_steps=limit or MAX_STEPS)
    except ArctuiError:
        return None
    return outcome.steps if outcome.outcome.is_memory_fault and not outcome.latent else None


def _why_there_is_none(path: Path, run: DualRun) -> ArctuiError:
    if run.verdict is DualVerdict.BUILD_FAILED:
        advice = "it does not compile; to keep this error, give --test a command that looks for it"
        return ArctuiError(f"{run.results.reason}\n{path}: {advice}", run.program.error_location)
    return NothingToKeep(f"{path} shows no failure to keep; {run.verdict}: {run.results.reason}", run.capture.origin)
