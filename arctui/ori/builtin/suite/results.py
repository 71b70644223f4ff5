"""What a test's run, or its failure to compile, comes to under its attributes."""

from collections.abc import Sequence

from msgspec.structs import replace

from arctui.engines.runs import Run
from arctui.engines.suites import TestResult, TestStatus
from arctui.machine.endings import Ending
from arctui.ori.builtin.errors import CompileError, ErrorKind
from arctui.ori.builtin.syntax.tree import ExpectedError


def result_of_run(run: Run) -> TestResult:
    if run.ending is Ending.COMPILE_ERROR:
        return TestResult(TestStatus.BLOCKED, run.message)
    if run.ending is Ending.UNSUPPORTED:
        return TestResult(TestStatus.LOST, run.message)
    if run.ending.is_normal:
        status = TestStatus.PASS if run.ending is Ending.RETURNED else TestStatus.FAIL
        return TestResult(status, run.message, run.stdout, seconds=run.seconds)
    if run.ending is Ending.LEAK:
        return TestResult(TestStatus.FAIL, run.message, run.stdout, run.ending, seconds=run.seconds)
    return TestResult.of_stopped(run)


def expecting_failure(result: TestResult, text: str | None) -> TestResult:
    """Apply `#fail(text)`, if the test has it. A memory fault is never the failure that was expected."""
    if text is None or not result.status.is_finished or result.ending:
        return result
    if result.status is TestStatus.PASS:
        return replace(result, status=TestStatus.FAIL, message=f"expected test to fail with '{text}', but test passed")
    if text in result.message:
        return replace(result, status=TestStatus.PASS, message="")
    return replace(result, message=f"expected failure containing '{text}', but got: {result.message}")


def result_of_compiling(expected: Sequence[ExpectedError], error: CompileError | None) -> TestResult:
    """For `#compile_fail`. The engine has its own words and accepts more, so it may be unable to say."""
    if error and error.unsupported:
        return _undecided(str(error))
    first, *others = expected
    if others or first.details:
        return _undecided("the built-in engine stops at the first error, and has neither the codes nor the positions")
    if error and (first.text in str(error) or (error.kind and first.text in error.kind)):
        return TestResult(TestStatus.PASS, output="", compile_only=True)
    is_looked_for = any(kind.startswith(first.text) for kind in ErrorKind)
    if not is_looked_for or (error and not error.kind):
        return _undecided(f"the built-in engine cannot tell whether the real compiler would say '{first.text}'")
    found = f"got: {error}" if error else "compilation succeeded"
    message = f"expected compilation to fail with '{first.text}', but {found}"
    return TestResult(TestStatus.FAIL, message, output="", compile_only=True)


def _undecided(reason: str) -> TestResult:
    return TestResult(TestStatus.LOST, reason, compile_only=True)
