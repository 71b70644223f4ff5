"""What two runs of one test, or of a file of tests, come to."""

from collections import Counter
from enum import StrEnum
from functools import cached_property
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from arctui.dual.verdict import DualVerdict, first_difference
from arctui.engines.runs import HANG_FACTOR
from arctui.engines.suites import TestResult, TestStatus
from arctui.support.sharing import hide_home_in_message
from arctui.support.text import first_of


class TestVerdict(StrEnum):
    """Worst first."""

    __test__ = False

    MEMORY_FAULT = "memory-fault"
    COMPILER_CRASH = "compiler-crash"
    MISMATCH = "mismatch"
    BUILD_FAILED = "build-failed"
    TIMEOUT = "timeout"
    LLVM_GAP = "llvm-gap"
    UNSUPPORTED = "unsupported"
    BOTH_FAIL = "both-fail"
    MATCH = "match"
    SKIPPED = "skipped"

    @property
    def for_file(self) -> DualVerdict:
        """That of a file in which this is the worst."""
        match self:
            case TestVerdict.MEMORY_FAULT:
                return DualVerdict.MEMORY_FAULT
            case TestVerdict.COMPILER_CRASH:
                return DualVerdict.COMPILER_CRASH
            case TestVerdict.MISMATCH:
                return DualVerdict.MISMATCH
            case TestVerdict.BUILD_FAILED:
                return DualVerdict.BUILD_FAILED
            case TestVerdict.TIMEOUT:
                return DualVerdict.TIMEOUT
            case TestVerdict.MATCH | TestVerdict.BOTH_FAIL:
                return DualVerdict.MATCH
            case TestVerdict.LLVM_GAP | TestVerdict.UNSUPPORTED | TestVerdict.SKIPPED:
                return DualVerdict.UNSUPPORTED
            case _:
                assert_never(self)

    @property
    def rank(self) -> int:
        return list(TestVerdict).index(self)

    @property
    def differs(self) -> bool:
        return self in (TestVerdict.MEMORY_FAULT, TestVerdict.COMPILER_CRASH, TestVerdict.MISMATCH)


class TestPair(Struct, frozen=True, dict=True):
    __test__ = False

    name: str
    interpreter: TestResult
    llvm: TestResult

    @cached_property
    def verdict(self) -> TestVerdict:
        if undecided := self._went_wrong() or self._did_not_run() or self._did_not_end():
            return undecided
        if self.interpreter.status is not self.llvm.status or self.outputs_differ or self.messages_differ:
            return TestVerdict.MISMATCH
        return TestVerdict.BOTH_FAIL if self.llvm.status is TestStatus.FAIL else TestVerdict.MATCH

    @property
    def was_interrupted(self) -> bool:
        """Another try may go otherwise."""
        return TestStatus.TIMEOUT in (self.interpreter.status, self.llvm.status)

    @property
    def ran_alike(self) -> bool:
        return self.verdict.for_file is DualVerdict.MATCH and not self.llvm.compile_only

    @property
    def outputs_differ(self) -> bool:
        outputs = self.interpreter.output, self.llvm.output
        return None not in outputs and outputs[0] != outputs[1]

    @property
    def differing_line(self) -> int | None:
        return first_difference(self.interpreter.output or "", self.llvm.output or "") if self.outputs_differ else None

    @property
    def messages_differ(self) -> bool:
        if self.interpreter.unworded and self.interpreter.unworded == self.llvm.message:
            return False
        return self.interpreter.message != self.llvm.message

    def shared(self) -> "TestPair":
        """With the home folder hidden in the compiler's words. A test's own are never changed."""
        return TestPair(self.name, _shared(self.interpreter), _shared(self.llvm))

    def _went_wrong(self) -> TestVerdict | None:
        if self.llvm.ending and self.llvm.ending.is_memory_fault:
            return TestVerdict.MEMORY_FAULT
        if self.interpreter.in_compiler or self.llvm.in_compiler:
            return TestVerdict.COMPILER_CRASH
        return None

    def _did_not_run(self) -> TestVerdict | None:
        statuses = {self.interpreter.status, self.llvm.status}
        if self.interpreter.status is TestStatus.BLOCKED:
            return TestVerdict.BUILD_FAILED
        if self.llvm.status is TestStatus.BLOCKED:
            return TestVerdict.LLVM_GAP
        if statuses == {TestStatus.SKIP}:
            return TestVerdict.SKIPPED
        return TestVerdict.UNSUPPORTED if statuses & {TestStatus.SKIP, TestStatus.LOST} else None

    def _did_not_end(self) -> TestVerdict | None:
        for stopped, other in ((self.llvm, self.interpreter), (self.interpreter, self.llvm)):
            if stopped.status is TestStatus.TIMEOUT:
                hangs = other.status.is_finished and stopped.seconds >= HANG_FACTOR * other.seconds > 0
                return TestVerdict.MISMATCH if hangs else TestVerdict.TIMEOUT
        neither_ends = all(
            result.limit or result.status is TestStatus.CRASH for result in (self.interpreter, self.llvm)
        )
        return TestVerdict.UNSUPPORTED if neither_ends else None


def _shared(result: TestResult) -> TestResult:
    return result if result.status.is_finished else replace(result, message=hide_home_in_message(result.message))


def worst_first(pairs: list[TestPair]) -> list[TestPair]:
    return sorted(pairs, key=lambda pair: pair.verdict.rank)


def compare_tests(pairs: list[TestPair]) -> tuple[DualVerdict, str]:
    """The verdict of a file of tests, and its reason, which names those that differ."""
    counts = Counter(pair.verdict for pair in pairs)
    found = [verdict for verdict in TestVerdict if verdict in counts]
    parts = []
    for verdict in found:
        count = counts[verdict]
        part = f"{count} failed alike on both sides" if verdict is TestVerdict.BOTH_FAIL else f"{count} {verdict}"
        if verdict.differs or verdict is TestVerdict.TIMEOUT:
            names = [pair.name for pair in pairs if pair.verdict is verdict]
            part += f" ({', '.join(first_of(names, 3))})"
        parts.append(part)
    return found[0].for_file, f"tests: {', '.join(parts)}"
