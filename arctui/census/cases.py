"""Judge one document: the gate's verdict against what a run of it does."""

from typing import assert_never

from arctui.captures.model import DiagnosticCode
from arctui.census.buckets import BucketFamily, classify, static_bucket
from arctui.census.documents import support_for
from arctui.census.gate import Gate
from arctui.census.model import Case, Judged, digest_of
from arctui.census.outcomes import case_of_outcome, unmet_expectations
from arctui.census.reach import Reach
from arctui.dual.model import DualRun
from arctui.dual.runner import DualRequest, run_dual
from arctui.dual.suite_verdict import TestPair, TestVerdict
from arctui.dual.verdict import DualVerdict
from arctui.engines.census import Expectation
from arctui.engines.runs import Run
from arctui.engines.suites import TestStatus
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.support.sharing import hide_home_in_message
from arctui.support.text import first_of, shortened, spell_bytes
from arctui.targets.target import Target


def judge_document(task: tuple[Target, str]) -> Judged:
    """`task` is the document and its id."""
    target, name = task
    try:
        text = read_text(target.path)
    except ArctuiError as error:
        return Judged([], finished=False, unread=[str(error)])
    try:
        judged = _judge_source(target, name, text) if target.is_source else _judge_ir(target, name, text)
    except ArctuiError as error:
        judged = Judged([_not_run(target, name, BucketFamily.BUILD_FAILED, str(error))], finished=False)
    digest = digest_of(text)
    for case in judged.cases:
        case.digest = digest
        # What is recorded must not depend on where the corpus lies.
        case.evidence = [shortened(spell_bytes(line.replace(str(target.path), name)), 300) for line in case.evidence]
        if case.family is BucketFamily.TIMEOUT:
            judged.finished = False
    return judged


def _not_run(target: Target, name: str, family: BucketFamily, reason: str) -> Case:
    reason = hide_home_in_message(reason.replace(str(target.path), name))
    return Case(name, family.bucket(), evidence=first_of(reason.split("\n"), 6))


def _judge_ir(target: Target, name: str, text: str) -> Judged:
    try:
        capture = target.capture(Job())
    except ArctuiError as error:
        return Judged([], finished=False, unread=[str(error)])
    if unread := capture.problems + capture.damage():
        return Judged([], finished=False, unread=unread)
    gate = Gate(capture, target)
    if not any(history.name == "main" for history in capture.programs[-1].functions):
        return Judged([Case(name, static_bucket(gate.verdict, gate.kinds), evidence=gate.evidence)])
    reach = Reach(capture, target, ["main"])
    if "main" not in reach.outcomes:
        raise ArctuiError("@main cannot be run")
    case = case_of_outcome(name, gate, reach.outcomes["main"], support_for(target).expectation(text))
    case.coverage = reach.coverage()
    case.constructs = reach.constructs()
    return Judged([case])


def _judge_source(target: Target, name: str, text: str) -> Judged:
    run = run_dual(DualRequest(target), Job(), explain=False)
    results = run.results
    # A build that failed after the front end may owe that to the machine, as a failed link does.
    finished = not run.interrupted and (run.program.refused or not run.program.failed)
    if not results.tests and not results.aot:
        return Judged([_not_run(target, name, _why_not_run(run), results.reason)], finished)
    gate = Gate(run.capture, target, results.audit)
    reach = Reach(run.capture, target, ["main", *(pair.name for pair in results.tests)])
    by_entry = {}
    if target.compiler.has_main(text) and results.aot:
        by_entry["main"] = _main_case(name, run, results.aot, gate, support_for(target).expectation(text))
    for pair in results.tests:
        by_entry[pair.name] = _test_case(name, pair, run, gate)
    for entry, case in by_entry.items():
        case.counts_references = reach.counts_references(entry)
    cases = list(by_entry.values())
    cases[0].coverage = reach.coverage()
    cases[0].constructs = reach.constructs()
    return Judged(cases, finished)


def _why_not_run(run: DualRun) -> BucketFamily:
    if not run.program.failed:
        return BucketFamily.NO_MAIN
    if run.program.has_diagnostic(DiagnosticCode.TIMED_OUT):
        return BucketFamily.TIMEOUT
    return BucketFamily.UNSUPPORTED if run.verdict is DualVerdict.UNSUPPORTED else BucketFamily.BUILD_FAILED


def _main_case(name: str, run: DualRun, aot: Run, gate: Gate, wanted: Expectation) -> Case:
    # Tests are compared only after @main has matched.
    verdict = DualVerdict.MATCH if run.results.tests else run.verdict
    unmet = unmet_expectations(wanted, aot.exit_code, aot.stdout) if verdict is DualVerdict.MATCH else []
    match verdict:
        case DualVerdict.MATCH | DualVerdict.MISMATCH | DualVerdict.MEMORY_FAULT:
            fault = aot.ending if aot.ending.is_memory_fault else None
            bucket = classify(gate.verdict, gate.kinds, fault, verdict is DualVerdict.MISMATCH, expected=not unmet)
        case DualVerdict.BUILD_FAILED:
            bucket = BucketFamily.BUILD_FAILED.bucket()
        case DualVerdict.TIMEOUT:
            bucket = BucketFamily.TIMEOUT.bucket()
        case DualVerdict.UNSUPPORTED:
            bucket = BucketFamily.UNSUPPORTED.bucket()
        case _:
            assert_never(verdict)
    return Case(name, bucket, evidence=[*gate.evidence, f"run: {run.results.reason}", *unmet])


def _test_case(file: str, pair: TestPair, run: DualRun, gate: Gate) -> Case:
    ran = f"run: interpreter {pair.interpreter.status}, LLVM {pair.llvm.status} {pair.llvm.message}".strip()
    return Case(f"{file}::{pair.name}", _test_bucket(pair, run, gate), evidence=[*gate.evidence, ran])


def _test_bucket(pair: TestPair, run: DualRun, gate: Gate) -> str:
    results = run.results
    passed = pair.llvm.status is TestStatus.PASS
    diverges = pair.verdict is TestVerdict.MISMATCH
    # The runner does not say which test had a memory fault: any that did not pass, or else all of them.
    is_suspect = not passed or all(other.llvm.status is TestStatus.PASS for other in results.tests)
    if results.aot and run.verdict is DualVerdict.MEMORY_FAULT and is_suspect:
        return classify(gate.verdict, gate.kinds, results.aot.ending, diverges, passed)
    match pair.verdict:
        case TestVerdict.MATCH | TestVerdict.MISMATCH:
            return classify(gate.verdict, gate.kinds, None, diverges, passed)
        case TestVerdict.BUILD_FAILED:
            family = BucketFamily.TIMEOUT if run.verdict is DualVerdict.TIMEOUT else BucketFamily.BUILD_FAILED
            return family.bucket()
        case TestVerdict.UNSUPPORTED | TestVerdict.SKIPPED:
            return BucketFamily.UNSUPPORTED.bucket()
        case _:
            assert_never(pair.verdict)
