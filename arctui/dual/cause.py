"""Run the machine at each checkpoint to find where behaviour changed, and tie a real trace to the IR."""

from bisect import bisect_left

from arctui.blame.execution import Execution
from arctui.blame.judge import Judgement
from arctui.dual.model import Cause, DualRun
from arctui.engines.runs import Trace
from arctui.ir.linker import Linker
from arctui.machine.arguments import parse_arguments
from arctui.machine.history import ALLOC, FAULT, MUTATE, RETAIN, HeapHistory, Site
from arctui.machine.machine import MAX_STEPS, Machine, Outcome
from arctui.support.config import Config
from arctui.support.errors import ArctuiError
from arctui.support.job import Job

_MAX_REVERTS = 30
_UNDECIDED = ("unsupported", "limit")


def _execution(run: DualRun, phase: str | None, config: Config) -> Execution | None:
    if not any(history.name == "main" for history in run.program.functions):
        return None
    try:
        return Execution(run.program, "main", phase, config.builtins)
    except ArctuiError:
        return None


def find_cause(run: DualRun, config: Config, job: Job) -> Cause:
    expected = run.results.interpreter
    assert expected
    outcomes: dict[str, Outcome] = {}
    behaves: dict[str, bool] = {}
    budget, previous = MAX_STEPS, None
    for phase in run.program.phases_with_ir:
        if not (execution := _execution(run, phase, config)):
            continue
        job.progress(f"running the IR of {phase} on the machine")
        state = execution.counting, execution.functions
        outcome = (
            previous[1]
            if previous and previous[0] == state
            else execution.run(run.results.arguments, job, max_steps=budget)[1]
        )
        outcomes[phase], previous = outcome, (state, outcome)
        # Once an earlier checkpoint has finished, running many times longer is itself a change.
        if outcome.outcome not in _UNDECIDED or (outcome.outcome == "limit" and budget < MAX_STEPS):
            behaves[phase] = (outcome.outcome, outcome.exit_code, outcome.stdout) == (
                expected.ending,
                expected.exit_code,
                expected.stdout,
            )
            budget = min(budget, 20 * outcome.steps + 100_000) if behaves[phase] else budget
    cause = _conclude(run, outcomes, behaves, config, job)
    for phase, outcome in outcomes.items():
        said = outcome.message or f"returned {outcome.exit_code}" + " with other output" * (
            outcome.stdout != expected.stdout
        )
        cause.behaviours[phase] = (
            "as the interpreter" if behaves.get(phase) else f"{outcome.outcome}: {said}".removeprefix("returned: ")
        )
    return cause


def _conclude(run: DualRun, outcomes: dict[str, Outcome], behaves: dict[str, bool], config: Config, job: Job) -> Cause:
    last = next(reversed(outcomes), None)
    if last and behaves.get(last):
        return Cause(
            "codegen",
            "the final ARC IR behaves as the interpreter does, so the fault is below it, in code generation",
            last,
        )
    faults = Judgement(run.capture, config.builtins, job).faults
    if last not in behaves:
        why = (
            f"the machine cannot run the final IR ({outcomes[last].message})"
            if last
            else "there is no IR of @main to run"
        )
        if not faults:
            return Cause("unknown", why)
        text = (
            f"{why}, but the checker finds a {faults[0].finding.kind} from {faults[0].introduced_by or faults[0].phase}"
        )
        return Cause("pass", text, faults[0].phase, faults[0].history.name)
    # A later pass may mend what an earlier one left, so the run of bad checkpoints that reaches the end counts.
    judged = list(behaves)
    good = next((phase for phase in reversed(judged) if behaves[phase]), None)
    phase = judged[judged.index(good) + 1 if good else 0]
    main = next(history for history in run.program.functions if history.name == "main")
    passes = main.passes_between(main.phases.index(good) if good else None, main.phases.index(phase))
    text = (
        f"behaviour first changes in {passes}" if good else f"the IR already differs from the interpreter at {passes}"
    )
    suspects = [fault.history.name for fault in faults if fault.phase == phase]
    function = suspects[0] if suspects else good and _mended_by_reverting(run, good, phase, outcomes[good], config, job)
    latent = " (on a value with no heap memory, which a real run may not notice)" * outcomes[phase].latent
    return Cause("pass", text + latent, phase, function or None)


def _mended_by_reverting(run: DualRun, good: str, bad: str, wanted: Outcome, config: Config, job: Job) -> str | None:
    """The one function that, put back as it was before the pass, makes the program behave again."""
    old, new = _execution(run, good, config), _execution(run, bad, config)
    if not old or not new or old.counting != new.counting:
        return None
    changed = [name for name, function in new.functions.items() if old.functions.get(name, function) != function]
    for name in changed[:_MAX_REVERTS]:
        machine = Machine(
            Linker({**new.functions, name: old.functions[name]}),
            counting=new.counting,
            max_steps=20 * wanted.steps + 1000,
        )
        main = machine.linker.functions["main"]
        ran = machine.run(main, parse_arguments(main, run.results.arguments), job)
        if (ran.outcome, ran.exit_code, ran.stdout) == (wanted.outcome, wanted.exit_code, wanted.stdout):
            return name
    return None


def _visible_events(history: HeapHistory) -> list[tuple[int, int, int, Site | None, int]]:
    """The machine's events as the real runtime would log them, each with its own number last."""
    numbers: dict[int, int] = {}
    events = []
    for event, (kind, subject, count) in enumerate(zip(history.kinds, history.subjects, history.counts, strict=True)):
        if not history.lives[subject].latent and kind not in (MUTATE, FAULT):
            first = history.count_of(subject, event) + 1 if kind == RETAIN else count
            number = numbers.setdefault(subject, len(numbers))
            events += [(kind, number, each, history.sites[event], event) for each in range(first, count + 1)]
    return events


def tie_to_ir(run: DualRun, trace: Trace, config: Config, job: Job) -> None:
    """Give a real trace's events their ARC rows, for as far as the machine's run of the final IR does the same."""
    real = trace.history
    if not (execution := _execution(run, None, config)):
        trace.remark = "There is no ARC IR of @main, so no event is tied to an instruction."
        return
    job.progress("lining the RC trace up with the machine")
    machine, outcome = execution.run(run.results.arguments, job, tracing=True, max_steps=100_000 + 20 * len(real.kinds))
    assert machine.heap.history is not None
    ours = _visible_events(machine.heap.history)
    theirs = [event for event, kind in enumerate(real.kinds) if kind not in (MUTATE, FAULT)]
    pairs = zip(theirs, ours, strict=False)
    tied = next(
        (at for at, (e, own) in enumerate(pairs) if (real.kinds[e], real.subjects[e], real.counts[e]) != own[:3]),
        min(len(theirs), len(ours)),
    )
    whole = tied == len(theirs) and (tied == len(ours) or trace.culprit is not None)
    while not whole and tied and ours[tied - 1][0] == ALLOC:
        # Any two runs agree that something is allocated; that alone is no evidence.
        tied -= 1
    numbers: dict[Site, int] = {}
    for event, (_, _, _, site, _) in zip(theirs[:tied], ours, strict=False):
        real.places[event] = numbers.setdefault(site, len(numbers)) if site else -1
    real.sites = list(numbers)
    if not whole:
        why = (
            f"the machine stops ({outcome.message})"
            if outcome.outcome in _UNDECIDED and tied == len(ours)
            else "the runs part"
        )
        trace.remark = f"{tied:,} of {len(theirs):,} events line up with the machine's run of the IR; then {why}."
    elif run.results.aot and outcome.stdout == run.results.aot.stdout:
        times = [machine.heap.history.times[own[4]] for own in ours[:tied]]
        ends = [*theirs, len(real.kinds)]
        trace.output = [(ends[bisect_left(times, time)], text, site) for time, text, site in machine.heap.output]
        trace.stopped_at = outcome.at
