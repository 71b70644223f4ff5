"""What two runs of one test, or of a file of tests, come to."""

from enum import StrEnum
from typing import assert_never

from msgspec import Struct

from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import Run
from arctui.engines.suites import TestResult, TestStatus


class TestVerdict(StrEnum):
    """Worst first."""

    __test__ = False

    MISMATCH = "mismatch"
    BUILD_FAILED = "build-failed"
    UNSUPPORTED = "unsupported"
    MATCH = "match"
    SKIPPED = "skipped"

    @property
    def for_file(self) -> DualVerdict:
        """That of a file in which this is the worst."""
        match self:
            case TestVerdict.MISMATCH:
                return DualVerdict.MISMATCH
            case TestVerdict.BUILD_FAILED:
                return DualVerdict.BUILD_FAILED
            case TestVerdict.MATCH:
                return DualVerdict.MATCH
            case TestVerdict.UNSUPPORTED | TestVerdict.SKIPPED:
                return DualVerdict.UNSUPPORTED
            case _:
                assert_never(self)


class TestPair(Struct, frozen=True):
    __test__ = False

    name: str
    interpreter: TestResult
    llvm: TestResult

    @property
    def verdict(self) -> TestVerdict:
        statuses = {self.interpreter.status, self.llvm.status}
        if statuses == {TestStatus.PASS, TestStatus.FAIL}:
            return TestVerdict.MISMATCH
        if TestStatus.BLOCKED in statuses:
            return TestVerdict.BUILD_FAILED
        if statuses == {TestStatus.SKIP}:
            return TestVerdict.SKIPPED
        return TestVerdict.UNSUPPORTED if TestStatus.SKIP in statuses else TestVerdict.MATCH


def compare_tests(pairs: list[TestPair], interpreter: Run, aot: Run) -> tuple[DualVerdict, str]:
    """The verdict of a file of tests, and its reason. The two runs are those of the test runner."""
    verdicts = [pair.verdict for pair in pairs]
    if aot.ending.is_memory_fault:
        return DualVerdict.MEMORY_FAULT, f"{aot.ending}: {aot.message}"
    stopped = [run for run in (interpreter, aot) if run.ending.is_unfinished]
    if stopped and TestVerdict.MISMATCH not in verdicts:
        return DualVerdict.TIMEOUT, stopped[0].message
    worst = next((verdict for verdict in TestVerdict if verdict in verdicts), TestVerdict.SKIPPED)
    tally = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in dict.fromkeys(verdicts))
    return worst.for_file, f"tests: {tally}"
