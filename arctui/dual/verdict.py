"""What two runs of one program, or of one test, come to."""

from enum import StrEnum
from typing import assert_never

from msgspec import Struct

from arctui.engines.runs import Run, TestResult, TestStatus
from arctui.machine.endings import Ending
from arctui.support.exit_codes import ExitCode


class DualVerdict(StrEnum):
    MATCH = "match"
    MISMATCH = "mismatch"
    MEMORY_FAULT = "memory-fault"
    BUILD_FAILED = "build-failed"
    TIMEOUT = "timeout"
    UNSUPPORTED = "unsupported"

    @property
    def exit_code(self) -> ExitCode:
        match self:
            case DualVerdict.MATCH:
                return ExitCode.CLEAN
            case DualVerdict.MISMATCH | DualVerdict.MEMORY_FAULT:
                return ExitCode.FAULT
            case DualVerdict.BUILD_FAILED:
                return ExitCode.FAILURE
            case DualVerdict.TIMEOUT | DualVerdict.UNSUPPORTED:
                return ExitCode.UNVERIFIED
            case _:
                assert_never(self)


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


def compare(interpreter: Run, aot: Run) -> tuple[DualVerdict, str]:
    """The verdict, and its reason."""
    runs = {"the interpreter": interpreter, "the compiled program": aot}
    if aot.ending.is_memory_fault and _fault_explains_output(interpreter, aot):
        return DualVerdict.MEMORY_FAULT, f"{aot.ending}: {aot.message}"
    if undecided := _undecided(runs):
        return undecided
    differences = []
    if (interpreter.stdout, interpreter.digest) != (aot.stdout, aot.digest):
        differences.append(f"stdout differs from line {first_difference(interpreter.stdout, aot.stdout) + 1}")
    if (interpreter.ending, interpreter.exit_code) != (aot.ending, aot.exit_code):
        differences.append(" but ".join(f"{side} {describe(run)}" for side, run in runs.items()))
    if differences:
        return DualVerdict.MISMATCH, "; ".join(differences)
    if aot.ending is Ending.CRASHED:
        return DualVerdict.UNSUPPORTED, "both crashed"
    return DualVerdict.MATCH, f"both {describe(aot)}"


def _fault_explains_output(interpreter: Run, aot: Run) -> bool:
    if interpreter.ending.is_unfinished:
        return True
    if aot.ending is Ending.LEAK:
        return interpreter.stdout == aot.stdout
    # A fault that stops the program also cuts its output short.
    return interpreter.stdout.startswith(aot.stdout)


def _undecided(runs: dict[str, Run]) -> tuple[DualVerdict, str] | None:
    """Why there is nothing to compare, if so."""
    for verdict, endings in (
        (DualVerdict.BUILD_FAILED, [Ending.COMPILE_ERROR]),
        (DualVerdict.UNSUPPORTED, [Ending.UNSUPPORTED]),
        (DualVerdict.TIMEOUT, [Ending.TIMEOUT, Ending.LIMIT]),
    ):
        for side, run in runs.items():
            if run.ending in endings:
                return verdict, f"{side}: {run.message}"
    return None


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


def describe(run: Run) -> str:
    match run.ending:
        case Ending.RETURNED:
            return f"returned {run.exit_code}"
        case Ending.PANICKED | Ending.CRASHED | Ending.UNSUPPORTED:
            return str(run.ending)
        case (
            Ending.LEAK
            | Ending.DOUBLE_FREE
            | Ending.USE_AFTER_FREE
            | Ending.SHARED_MUTATION
            | Ending.CORRUPTION
            | Ending.TIMEOUT
            | Ending.LIMIT
            | Ending.COMPILE_ERROR
            | Ending.NOT_RUN
        ):
            return f"ended in {run.ending}"
        case _:
            assert_never(run.ending)


def first_difference(left: str, right: str) -> int:
    """The index of the first line that differs or, if one output only stops early, of its last."""
    pairs = list(zip(left.split("\n"), right.split("\n"), strict=False))
    return next((at for at, (one, other) in enumerate(pairs) if one != other), len(pairs) - 1)
