"""One test as a case."""

from functools import lru_cache
from typing import assert_never

from arctui.census.buckets import BucketFamily, classify
from arctui.census.causes import give_cause
from arctui.census.gate import Gate
from arctui.census.model import Case
from arctui.dual.model import DualRun
from arctui.dual.suite_verdict import TestPair, TestVerdict
from arctui.engines.suites import TestStatus
from arctui.reduce.signature import of_test
from arctui.support.sharing import hide_home_in_message
from arctui.support.text import first_of

_MESSAGE_LINES = 6


def case_of_test(file: str, run: DualRun, pair: TestPair, gate: Gate) -> Case:
    unchecked = run.results.tests_unchecked if pair.ran_alike else ""
    statuses = f"interpreter {pair.interpreter.status}, LLVM {pair.llvm.status}"
    evidence = [*gate.evidence, f"run: {statuses}"]
    for side, result in (("interpreter", pair.interpreter), ("LLVM", pair.llvm)):
        if result.message:
            evidence += _quoted(side, result.message)
    if pair.outputs_differ:
        evidence.append("the output differs")
    if unchecked:
        evidence.append(f"memory was not checked: {unchecked}")
    case = Case(f"{file}::{pair.name}", _bucket(pair, gate, checked=not unchecked), evidence=evidence)
    otherwise = "the output differs" if pair.outputs_differ else statuses
    reason = pair.llvm.message or pair.interpreter.message or unchecked or otherwise
    return give_cause(case, gate, hide_home_in_message(reason), of_test(run, pair))


@lru_cache(maxsize=8)
def _quoted(side: str, message: str) -> tuple[str, ...]:
    """What keeps a file from compiling is the message of all its tests."""
    return tuple(first_of(f"{side}: {hide_home_in_message(message)}".split("\n"), _MESSAGE_LINES))


def _bucket(pair: TestPair, gate: Gate, *, checked: bool) -> str:
    verdict = pair.verdict
    match verdict:
        case TestVerdict.MEMORY_FAULT | TestVerdict.MISMATCH | TestVerdict.BOTH_FAIL | TestVerdict.MATCH:
            fault = pair.llvm.ending if verdict is TestVerdict.MEMORY_FAULT else None
            passed = pair.llvm.status is TestStatus.PASS
            return classify(gate.verdict, gate.kinds, fault, verdict is TestVerdict.MISMATCH, passed, checked=checked)
        case TestVerdict.COMPILER_CRASH:
            return BucketFamily.COMPILER_CRASH.bucket()
        case TestVerdict.BUILD_FAILED:
            return BucketFamily.BUILD_FAILED.bucket()
        case TestVerdict.TIMEOUT:
            return BucketFamily.TIMEOUT.bucket()
        case TestVerdict.LLVM_GAP:
            return BucketFamily.LLVM_GAP.bucket()
        case TestVerdict.UNSUPPORTED | TestVerdict.SKIPPED:
            return BucketFamily.UNSUPPORTED.bucket()
        case _:
            assert_never(verdict)
