"""Whether a source still shows a failure. The cheap steps come first, and the first that differs ends the try."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.blame.execution import Execution
from arctui.blame.judge import Blamed, Judgement
from arctui.captures.model import Capture
from arctui.dual.model import DualRun
from arctui.dual.runner import DualRequest, require_back_ends, run_dual
from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import Run, RunSettings
from arctui.machine.endings import Ending
from arctui.machine.machine import MAX_STEPS
from arctui.reduce.scratch import Scratch
from arctui.reduce.search import Trial
from arctui.reduce.sighting import Sighting, complaint_of, sighting_of
from arctui.reduce.signature import cause_of, first_logged, of_crash, of_finding, signatures_of
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target


class Shown(Struct, frozen=True):
    """What a text shows."""

    interpreted: Run | None = None
    fault: Blamed | None = None
    sighting: Sighting = Sighting()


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
    complaint: frozenset[str] = frozenset()
    """Why the interpreter panicked, if it did. An edit can give it many another reason."""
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

    def sight(self, trial: Trial, job: Job) -> Sighting | None:
        shown = self.shown_by(trial.text, job)
        return shown.sighting if shown else None

    def shown_by(self, text: str, job: Job) -> Shown | None:
        with self.scratch.holding(text) as path:
            interpreted = None
            if self.building.compiler.has_main(text):
                interpreted = self._interpret(path, job)
                if not self._ends_alike(interpreted):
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
            return Shown(interpreted, sighting=sighting_of(run, self.signature)) if is_shown else None

    def _ends_alike(self, interpreted: Run) -> bool:
        if interpreted.ending is Ending.RETURNED:
            return True
        return interpreted.ending is self.ending and self.complaint <= complaint_of(interpreted)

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
            return steps_to_a_fault(target, capture, self.arguments, self.machine_steps, job) is not None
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


def _judged(target: Target, capture: Capture, job: Job) -> Judgement:
    return Judgement(capture, target.config.builtins, job)


def steps_to_a_fault(
    target: Target, capture: Capture, arguments: tuple[str, ...], limit: int | None, job: Job
) -> int | None:
    """None if the machine comes to no memory fault that a real run would notice."""
    try:
        execution = Execution(capture.programs[0], "main", None, target.config.builtins)
        _, outcome = execution.run(arguments, job, max_steps=limit or MAX_STEPS)
    except ArctuiError:
        return None
    return outcome.steps if outcome.outcome.is_memory_fault and not outcome.latent else None
