"""Judge one document: the gate, the execution, and what the machine reached."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from arctui.blame.execution import Execution
from arctui.blame.judge import Judgement
from arctui.captures.comparison import Comparison
from arctui.captures.model import TIMED_OUT, Capture
from arctui.census.model import Case, Coverage, Judged, classify, digest_of, static_bucket
from arctui.dual.model import DualRun, TestPair
from arctui.dual.runner import DualRequest, run_dual
from arctui.engines.runs import MEMORY_FAULTS
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.machine.machine import FAULTS, Outcome
from arctui.ori.driver.engine import declared_tests, has_main
from arctui.snapshots.directives import read_directives
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.support.sharing import hide_home_in_message
from arctui.support.text import first_of, shortened, spell_bytes
from arctui.targets.target import Target

_REACH_STEPS = 3_000_000


class Gate:
    """The static verdict: the checker, the oracle, and the audit's errors."""

    def __init__(self, capture: Capture, target: Target, run: DualRun | None = None) -> None:
        judgement = Judgement(capture, target.config.builtins, Job())
        audit = run.results.audit if run else None
        errors = [finding.text for finding in audit.findings if finding.severity == "error"] if audit else []
        self.kinds = [blamed.finding.kind for blamed in judgement.faults] + ["audit"] * bool(errors)
        self.verdict = "fault" if self.kinds else judgement.verdict if judgement.functions else "unverified"
        reasons = [b for b in judgement.blamed if b.severity == ("fault" if self.kinds else "doubt")]
        said = [f"@{b.history.name} at {b.phase}: {b.finding.kind}: {b.finding.message}" for b in reasons] + errors
        self.evidence = [f"gate: {text}" for text in first_of(said, 3) or [self.verdict]]


class Reach:
    """What the machine executes of a program's last IR."""

    def __init__(self, capture: Capture, target: Target, entries: Iterable[str]) -> None:
        program = capture.programs[-1]
        self.functions = {name: listing.function for name, listing in program.at().items() if listing.function}
        self.rows: dict[str, set[int]] = defaultdict(set)
        self.outcomes: dict[str, Outcome] = {}
        for entry in self.functions.keys() & set(entries):
            with suppress(ArctuiError):
                execution = Execution(program, entry, None, target.config.builtins)
                machine, self.outcomes[entry] = execution.run(
                    tracing=True, max_steps=_REACH_STEPS, memory_mib=target.options.memory_mib
                )
                for name, rows in machine.reached.items():
                    self.rows[name] |= rows

    def unreached(self, function: Function) -> set[int]:
        return _runnable(function).keys() - self.rows[function.name]

    def describe(self, case: Case, capture: Capture) -> None:
        constructs = set()
        for name, function in self.functions.items():
            runnable, missed = _runnable(function), self.unreached(function)
            counting = {row for row, instr in runnable.items() if isinstance(instr, ops.RcInc | ops.Release)}
            case.coverage[name] = Coverage(len(runnable), len(missed), len(counting), len(counting & missed))
            for row, instr in function.instrs:
                if row in self.rows[name]:
                    constructs.update(_constructs(instr))
        fired = (step.phase for track in Comparison(capture) for step in track.steps if step.changed)
        case.constructs = sorted(constructs | {f"pass {phase}" for phase in fired})


def _constructs(instr: Instr) -> list[str]:
    """Its names in the constructs ledger."""
    names = [f"instruction {instr.mnemonic}"]
    if isinstance(instr, ops.RcOp):
        strategy = instr.strategy if isinstance(instr, ops.RcInc | ops.RcDec) else None
        names.append(f"strategy {strategy or ''}")
    return names


def _runnable(function: Function) -> dict[int, Instr]:
    """The instructions that some run could execute, by row."""
    return {
        row: instr
        for block in reverse_postorder(function)
        for row, instr in function.instrs_of(block)
        if type(instr) is not ops.Unreachable
    }


def _unmet(text: str, exit_code: int | None, stdout: str) -> list[str]:
    """Each `@expect-stdout` is one line; a JSON string may stand for all of them."""
    wanted, unmet = read_directives(text).values, []
    if (codes := wanted.get("expect-exit")) and codes[-1] != str(exit_code):
        unmet.append(f"expected exit code {codes[-1]}, got {exit_code}")
    if lines := wanted.get("expect-stdout"):
        quoted = (json.dumps(stdout, ensure_ascii=False), json.dumps(stdout.removesuffix("\n"), ensure_ascii=False))
        if lines != [line.strip() for line in stdout.removesuffix("\n").split("\n")] and "".join(lines) not in quoted:
            unmet.append(f"expected stdout {json.dumps(lines)}, got {shortened(quoted[0], 200)}")
    return unmet


def judge_document(task: tuple[Target, str]) -> Judged:
    """`task` is the document and its id."""
    target, name = task
    try:
        text = read_text(target.path)
    except ArctuiError as error:
        return Judged([], finished=False, unread=[str(error)])
    case = Case(name, "", digest_of(text))
    try:
        judged = _judge_source(target, case, text) if target.is_source else _judge_ir(target, case, text)
    except ArctuiError as error:
        _not_built(case, "build-failed", str(error).replace(str(target.path), name))
        judged = Judged([case], finished=False)
    for each in judged.cases:
        # What is recorded must not depend on where the corpus lies.
        each.evidence = [shortened(spell_bytes(line.replace(str(target.path), name)), 300) for line in each.evidence]
        judged.finished &= each.bucket != "timeout"
    return judged


def _not_built(case: Case, bucket: str, reason: str) -> None:
    case.bucket = bucket
    case.evidence = first_of(hide_home_in_message(reason).split("\n"), 6)


def _judge_ir(target: Target, case: Case, text: str) -> Judged:
    capture = target.capture(Job())
    gate = Gate(capture, target)
    if not any(history.name == "main" for history in capture.programs[-1].functions):
        case.bucket, case.evidence = static_bucket(gate.verdict, gate.kinds), gate.evidence
        return Judged([case])
    reach = Reach(capture, target, ["main"])
    if "main" not in reach.outcomes:
        raise ArctuiError("\n".join(capture.damage()) or "@main cannot be run")
    judge_outcome(case, gate, reach.outcomes["main"], text)
    reach.describe(case, capture)
    return Judged([case])


def judge_outcome(case: Case, gate: Gate, outcome: Outcome, text: str) -> None:
    fault = outcome.outcome if outcome.outcome in FAULTS else None
    unmet = [] if fault else _unmet(text, outcome.exit_code, outcome.stdout)
    unjudged = {"limit": "timeout", "unsupported": "unsupported"}.get(outcome.outcome)
    case.bucket = unjudged or classify(gate.verdict, gate.kinds, fault, False, not unmet)
    case.evidence = [*gate.evidence, f"run: {outcome.outcome} {outcome.message or outcome.exit_code}", *unmet]
    case.counts_references = outcome.rc_ops > 0


def _judge_source(target: Target, case: Case, text: str) -> Judged:
    run = run_dual(DualRequest(target), Job(), explain=False)
    results, program = run.results, run.program
    # A build that failed after the front end may owe that to the machine, as a failed link does.
    finished = not run.interrupted and (program.refused or not program.failed)
    if not results.tests and not results.aot:
        bucket = "timeout" if program.has_diagnostic(TIMED_OUT) else results.verdict
        _not_built(case, bucket if program.failed else "no-main", results.reason.replace(str(target.path), case.id))
        return Judged([case], finished)
    gate, reach = Gate(run.capture, target, run), Reach(run.capture, target, ["main", *(t.name for t in results.tests)])
    cases = [_test_case(case, pair, run, gate) for pair in results.tests]
    if has_main(text) and results.aot:
        fault = results.aot.ending if results.aot.ending in MEMORY_FAULTS else None
        # Tests are compared only after @main has matched.
        verdict = "match" if results.tests else results.verdict
        unmet = _unmet(text, results.aot.exit_code, results.aot.stdout) if verdict == "match" else []
        judged = classify(gate.verdict, gate.kinds, fault, verdict == "mismatch", not unmet)
        case.bucket = judged if verdict in ("match", "mismatch", "memory-fault") else verdict
        case.evidence = [*gate.evidence, f"run: {results.reason}", *unmet]
        cases.insert(0, case)
    for each in cases:
        outcome = reach.outcomes.get(each.id.removeprefix(case.id).removeprefix("::") or "main")
        each.counts_references = bool(outcome and outcome.rc_ops)
    reach.describe(cases[0], run.capture)
    return Judged(cases, finished)


def _test_case(file: Case, pair: TestPair, run: DualRun, gate: Gate) -> Case:
    results = run.results
    case = Case(f"{file.id}::{pair.name}", "", file.digest)
    case.evidence = [
        *gate.evidence,
        f"run: interpreter {pair.interpreter.status}, LLVM {pair.llvm.status} {pair.llvm.message}".strip(),
    ]
    # The runner does not say which test had a memory fault: any that did not pass, or else all of them.
    suspect = pair.llvm.status != "pass" or all(other.llvm.status == "pass" for other in results.tests)
    fault = results.aot.ending if results.aot and results.verdict == "memory-fault" and suspect else None
    if not fault and pair.verdict in ("build-failed", "unsupported", "skipped"):
        blocked = "timeout" if results.verdict == "timeout" else "build-failed"
        case.bucket = blocked if pair.verdict == "build-failed" else "unsupported"
    else:
        case.bucket = classify(gate.verdict, gate.kinds, fault, pair.verdict == "mismatch", pair.llvm.status == "pass")
    return case


def unreached_rows(target: Target, function: str) -> tuple[Function, set[int]] | None:
    """One function's last IR, and its rows that the machine never executed."""
    capture = target.capture(Job())
    reach = Reach(capture, target, ["main", *declared_tests(capture.programs[0].source)])
    return (
        (reach.functions[function], reach.unreached(reach.functions[function])) if function in reach.functions else None
    )
