"""Judge one document: the gate's verdict against what a run of it does."""

import re
from functools import lru_cache
from typing import assert_never

from arctui.captures.model import DiagnosticCode
from arctui.census.buckets import BucketFamily, classify, static_bucket
from arctui.census.causes import give_cause
from arctui.census.documents import support_for
from arctui.census.gate import Gate
from arctui.census.model import Case, Judged, digest_of
from arctui.census.outcomes import case_of_outcome, unmet_expectations
from arctui.census.reach import Reach
from arctui.census.suites import case_of_test
from arctui.dual.model import DualRun
from arctui.dual.runner import DualRequest, run_dual
from arctui.dual.verdict import DualVerdict
from arctui.engines.census import Expectation
from arctui.reduce.signature import of_audit, of_main
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.job import Job
from arctui.support.sharing import hide_home_in_message
from arctui.support.text import first_of, shortened, spell_bytes
from arctui.targets.target import Target

_UNSTEADY = re.compile(r"\b0x[0-9a-f]{6,}|(?:(?<= in )|(?<= after ))\d+\.\d+(?= s\b)")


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
        case.lines = text.removesuffix("\n").count("\n") + 1
        # What is recorded must not depend on where the corpus lies.
        case.evidence = [_steady(line.replace(str(target.path), name)) for line in case.evidence]
        case.reason = _steady(case.reason.replace(str(target.path), name))
        case.signature = _steady(case.signature.replace(str(target.path), "_"))
        if case.family is BucketFamily.TIMEOUT:
            judged.finished = False
    return judged


@lru_cache(maxsize=64)
def _steady(line: str) -> str:
    """Without times and addresses, so that recording again changes no file. A file's tests share most lines."""
    return shortened(spell_bytes(_UNSTEADY.sub("…", line)), 300)


def _not_run(target: Target, name: str, family: BucketFamily, reason: str, signature: str | None = None) -> Case:
    reason = hide_home_in_message(reason.replace(str(target.path), name))
    return give_cause(Case(name, family.bucket(), evidence=first_of(reason.split("\n"), 6)), None, reason, signature)


def _judge_ir(target: Target, name: str, text: str) -> Judged:
    try:
        capture = target.capture(Job())
    except ArctuiError as error:
        return Judged([], finished=False, unread=[str(error)])
    if unread := capture.problems + capture.damage():
        return Judged([], finished=False, unread=unread)
    gate = Gate(capture, target)
    if not any(history.name == "main" for history in capture.programs[-1].functions):
        case = Case(name, static_bucket(gate.verdict, gate.kinds), evidence=gate.evidence)
        return Judged([give_cause(case, gate, gate.evidence[0])])
    reach = Reach(capture, target, ["main"])
    if "main" not in reach.outcomes:
        raise ArctuiError("@main cannot be run")
    case = case_of_outcome(name, gate, reach.outcomes["main"], support_for(target).expectation(text))
    case.coverage = reach.coverage()
    case.constructs = reach.constructs()
    return Judged([case])


def _judge_source(target: Target, name: str, text: str) -> Judged:
    run = run_dual(DualRequest(target, in_bulk=True), Job(), explain=False)
    results = run.results
    # A build that failed after the front end may owe that to the machine, as a failed link does.
    finished = not run.interrupted and (run.program.refused or not run.program.failed or results.crash is not None)
    if not results.tests and not results.aot:
        return Judged([_not_run(target, name, _why_not_run(run, run.verdict), results.reason, of_main(run))], finished)
    gate = Gate(run.capture, target, results.audit)
    reach = Reach(run.capture, target, ["main", *(pair.name for pair in results.tests)])
    by_entry = {}
    if target.compiler.has_main(text):
        by_entry["main"] = _main_case(target, name, run, gate, support_for(target).expectation(text))
    for pair in results.tests:
        by_entry[pair.name] = case_of_test(name, run, pair, gate)
    for entry, case in by_entry.items():
        case.counts_references = reach.counts_references(entry)
    cases = list(by_entry.values())
    cases[0].coverage = reach.coverage()
    cases[0].constructs = reach.constructs()
    return Judged(cases, finished and not any(pair.was_interrupted for pair in results.tests))


def _why_not_run(run: DualRun, verdict: DualVerdict) -> BucketFamily:
    if not run.program.failed and not run.results.interpreter:
        return BucketFamily.NO_MAIN
    if run.program.has_diagnostic(DiagnosticCode.TIMED_OUT):
        return BucketFamily.TIMEOUT
    return _family_if_undecided(verdict) or BucketFamily.BUILD_FAILED


def _family_if_undecided(verdict: DualVerdict) -> BucketFamily | None:
    match verdict:
        case DualVerdict.MATCH | DualVerdict.MISMATCH | DualVerdict.MEMORY_FAULT:
            return None
        case DualVerdict.COMPILER_CRASH:
            return BucketFamily.COMPILER_CRASH
        case DualVerdict.BUILD_FAILED:
            return BucketFamily.BUILD_FAILED
        case DualVerdict.TIMEOUT:
            return BucketFamily.TIMEOUT
        case DualVerdict.UNSUPPORTED:
            return BucketFamily.UNSUPPORTED
        case _:
            assert_never(verdict)


def _main_case(target: Target, name: str, run: DualRun, gate: Gate, wanted: Expectation) -> Case:
    main = run.main
    aot = run.results.aot
    if not aot:
        return _not_run(target, name, _why_not_run(run, main.verdict), main.reason, of_main(run))
    unmet = unmet_expectations(wanted, aot.exit_code, aot.stdout) if main.verdict is DualVerdict.MATCH else []
    if family := _family_if_undecided(main.verdict):
        bucket = family.bucket()
    else:
        # A leak beside a wrong result is the lesser news, where no gate has been shown wrong by it.
        is_the_news = main.verdict is DualVerdict.MEMORY_FAULT or gate.has_ir
        fault = aot.ending if aot.ending.is_memory_fault and is_the_news else None
        diverges = main.verdict is DualVerdict.MISMATCH
        bucket = classify(gate.verdict, gate.kinds, fault, diverges, not unmet, checked=not aot.unchecked)
    reason = hide_home_in_message(main.reason)
    case = Case(name, bucket, evidence=[*gate.evidence, *f"run: {reason}".split("\n"), *unmet])
    return give_cause(case, gate, next(iter(unmet), reason), of_main(run) or of_audit(run))
