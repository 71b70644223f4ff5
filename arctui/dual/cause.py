"""Run the machine at each checkpoint, to find where behaviour changed."""

from arctui.analysis.conduct import Conduct
from arctui.analysis.scope import Scope
from arctui.blame.execution import Execution
from arctui.blame.judge import Blamed, Judgement
from arctui.blame.repairs import Mender
from arctui.captures.model import Maker, Program
from arctui.dual.model import Cause, CauseKind, DualRun, Parting
from arctui.dual.parting import find_parting
from arctui.machine.arguments import parse_arguments
from arctui.machine.endings import Ending
from arctui.machine.machine import MAX_STEPS, Machine, Outcome
from arctui.support.config import Config
from arctui.support.errors import ArctuiError
from arctui.support.job import Job

_MAX_REVERTS = 30


def execution_of_main(run: DualRun, phase: str | None, config: Config) -> Execution | None:
    if not any(history.name == "main" for history in run.program.functions):
        return None
    try:
        return Execution(run.program, "main", phase, config.builtins)
    except ArctuiError:
        return None


def is_undecided(outcome: Outcome) -> bool:
    return outcome.outcome in (Ending.UNSUPPORTED, Ending.LIMIT)


def judged(run: DualRun, config: Config, job: Job) -> Judgement:
    if not run.judgement:
        run.judgement = Mender(config.builtins, job).explain(Judgement(run.capture, config.builtins, job))
    return run.judgement


def find_cause(run: DualRun, config: Config, job: Job) -> Cause:
    search = _CauseSearch(run, config, job)
    search.run_each_checkpoint()
    cause = search.conclude()
    cause.behaviours = search.behaviours()
    return cause


class _CauseSearch:
    def __init__(self, run: DualRun, config: Config, job: Job) -> None:
        assert run.results.interpreter
        self._run = run
        self._config = config
        self._job = job
        self._expected = run.results.interpreter
        self._outcomes: dict[str, Outcome] = {}
        self._behaves: dict[str, bool] = {}
        """Whether the machine did as the interpreter, at each phase where it could tell."""

    def run_each_checkpoint(self) -> None:
        expected = self._expected.ending, self._expected.exit_code, self._expected.stdout
        budget = MAX_STEPS
        previous: tuple[Execution, Outcome] | None = None
        for phase in _phases_to_run(self._run.program):
            execution = execution_of_main(self._run, phase, self._config)
            if not execution:
                continue
            self._job.progress(f"running the IR of {phase} on the machine")
            if previous and _runs_alike(previous[0], execution):
                outcome = previous[1]
            else:
                _, outcome = execution.run(self._run.results.arguments, self._job, max_steps=budget)
            previous = execution, outcome
            self._outcomes[phase] = outcome
            # Once an earlier checkpoint has finished, running many times longer is itself a change.
            overran = outcome.outcome == Ending.LIMIT and budget < MAX_STEPS
            if is_undecided(outcome) and not overran:
                continue
            self._behaves[phase] = _observable(outcome) == expected and not self._strands(outcome)
            if self._behaves[phase]:
                budget = min(budget, 20 * outcome.steps + 100_000)

    def _strands(self, outcome: Outcome) -> bool:
        """The machine pardons what a missing unwind edge leaves behind, and the compiled program does not."""
        aot = self._run.results.aot
        return outcome.stranded > 0 and aot is not None and aot.ending is Ending.LEAK

    def behaviours(self) -> dict[str, str | None]:
        return {
            phase: None if self._behaves.get(phase) else self._deviation(outcome)
            for phase, outcome in self._outcomes.items()
        }

    def _deviation(self, outcome: Outcome) -> str:
        if outcome.message:
            said = outcome.message
        elif self._strands(outcome):
            said = outcome.notes[0]
        elif outcome.stdout == self._expected.stdout:
            said = f"returned {outcome.exit_code}"
        else:
            said = f"returned {outcome.exit_code} with other output"
        return said if outcome.outcome == Ending.RETURNED else f"{outcome.outcome}: {said}"

    def conclude(self) -> Cause:
        last = next(reversed(self._outcomes), None)
        if last and self._behaves.get(last):
            text = "the final ARC IR behaves as the interpreter does, so the fault is below it, in code generation"
            return Cause(CauseKind.CODEGEN, text, last)
        faults = judged(self._run, self._config, self._job).faults
        if not last:
            return _from_checker("there is no IR of @main to run", faults)
        if last not in self._behaves:
            return _from_checker(f"the machine cannot run the final IR ({self._outcomes[last].message})", faults)
        return self._first_lasting_change(faults)

    def _first_lasting_change(self, faults: list[Blamed]) -> Cause:
        """A later pass may mend what an earlier one left, so the run of bad checkpoints that reaches the end counts."""
        decided = list(self._behaves)
        good = next((phase for phase in reversed(decided) if self._behaves[phase]), None)
        main = next(history for history in self._run.program.functions if history.name == "main")
        if good:
            bad = decided[decided.index(good) + 1]
            passes = main.passes_between(main.phases.index(good), main.phases.index(bad))
            text = f"behaviour first changes in {passes}"
        else:
            bad = decided[0]
            text = f"the IR already differs from the interpreter at {main.passes_between(None, main.phases.index(bad))}"
        if self._outcomes[bad].latent:
            text += " (on a value with no heap memory, which a real run may not notice)"
        function = self._faulty_in_the_run(bad, [fault for fault in faults if fault.phase == bad])
        if function is None and good:
            function = self._mended_by_reverting(good, bad)
        parting = self._parting(good, bad, function) if good else None
        return Cause(CauseKind.PASS, text, bad, parting.function if parting else function, parting=parting)

    def _faulty_in_the_run(self, phase: str, faults: list[Blamed]) -> str | None:
        """A pass often breaks several functions, and this run may have met only some of them."""
        execution = execution_of_main(self._run, phase, self._config)
        if not faults or not execution:
            return None
        outcome = self._outcomes[phase]
        machine, _ = execution.run(self._run.results.arguments, self._job, max_steps=outcome.steps + 1, tracing=True)
        handlers = {site[0] for site in (outcome.born, outcome.ended) if site}

        def evidence(fault: Blamed) -> tuple[bool, bool, bool]:
            name = fault.history.name
            return fault.finding.row in machine.reached[name], name in handlers, not fault.is_latent

        entered = [fault for fault in faults if machine.reached[fault.history.name]]
        return max(entered, key=evidence).history.name if entered else None

    def _parting(self, good: str, bad: str, function: str | None) -> Parting | None:
        """A memory fault needs none: the machine stops at it."""
        old = execution_of_main(self._run, good, self._config)
        new = execution_of_main(self._run, bad, self._config)
        if not old or not new or self._outcomes[bad].outcome.is_memory_fault:
            return None
        self._job.progress(f"comparing the runs before and after {bad}")
        suspects = {name for name in _changed(old, new) if function in (None, name)}
        return find_parting(old, new, suspects, self._run.results.arguments, self._job)

    def _mended_by_reverting(self, good: str, bad: str) -> str | None:
        """The one function that, put back as it was before the pass, makes the program behave again."""
        old = execution_of_main(self._run, good, self._config)
        new = execution_of_main(self._run, bad, self._config)
        if not old or not new or old.counting != new.counting:
            return None
        wanted = self._outcomes[good]
        for name in _changed(old, new)[:_MAX_REVERTS]:
            scope = Scope({**new.functions, name: old.functions[name]})
            machine = Machine(
                scope.linker,
                counting=new.counting,
                conduct=Conduct(scope, new.convention.rules),
                max_steps=20 * wanted.steps + 1000,
            )
            main = machine.linker.functions["main"]
            ran = machine.run(main, parse_arguments(main, self._run.results.arguments), self._job)
            if _observable(ran) == _observable(wanted):
                return name
        return None


def _phases_to_run(program: Program) -> list[str]:
    """The harness's IR says where the build went wrong only if the two agree wherever both have IR."""
    left_out: set[str] = set()
    for history in program.functions:
        points = [point for point in history.checkpoints if point.listing]
        if any(point.maker is Maker.BUILD for point in points):
            left_out.update(point.phase for point in points if point.maker is Maker.HARNESS)
    return [phase for phase in program.phases_with_ir if phase not in left_out]


def _changed(old: Execution, new: Execution) -> list[str]:
    return [name for name, function in new.functions.items() if old.functions.get(name, function) != function]


def _runs_alike(one: Execution, other: Execution) -> bool:
    return one.counting == other.counting and one.functions == other.functions


def _observable(outcome: Outcome) -> tuple[Ending, int | None, str]:
    return outcome.outcome, outcome.exit_code, outcome.stdout


def _from_checker(why_not_run: str, faults: list[Blamed]) -> Cause:
    if not faults:
        return Cause(CauseKind.UNKNOWN, why_not_run)
    fault = faults[0]
    text = f"{why_not_run}, but the checker finds a {fault.finding.kind} from {fault.introduced_by or fault.phase}"
    return Cause(CauseKind.PASS, text, fault.phase, fault.history.name)
