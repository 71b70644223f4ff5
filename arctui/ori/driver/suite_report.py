"""Reading the report that `ori test` prints after the tests' own output, as JSON or as text."""

import re
import signal
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from arctui.engines.runs import OUT_OF_TIME
from arctui.engines.suites import TestResult, TestStatus
from arctui.machine.endings import Ending
from arctui.ori.declared_tests import DeclaredTest
from arctui.ori.driver.runs import read_run
from arctui.ori.driver.rust import first_panic
from arctui.support.process import Finished

_JSON_START = '{"files":['
_SUMMARY = "\nTest Summary:\n"
_ENTRY = re.compile(r"^  (PASS|FAIL|SKIP|LLVM COMPILE FAIL): (\w+)|^ {2,4}(ERROR): |^  \(\d+ tests .*", re.MULTILINE)
_STATUSES = {
    "PASS": TestStatus.PASS,
    "FAIL": TestStatus.FAIL,
    "SKIP": TestStatus.SKIP,
    "LLVM COMPILE FAIL": TestStatus.BLOCKED,
    "Passed": TestStatus.PASS,
    "Failed": TestStatus.FAIL,
    "Skipped": TestStatus.SKIP,
    "SkippedUnchanged": TestStatus.SKIP,
    "LlvmCompileFail": TestStatus.BLOCKED,
}
# Today's runner gives LLVM a worker process, and words its death as a failure or as an error of the file.
_WORKER_DIED = ("test crashed: worker terminated by ", "test worker crashed ", "test worker exited abnormally ")
_NEVER_RAN = ("not run: test worker crashed", "no result record:")
_LEAKED = re.compile(r"ARC leak: \d+ allocation\(s\) not freed")


class RunnerReport(Struct):
    output: str
    """What the tests themselves printed."""
    results: list[tuple[str, TestResult]]
    death: TestResult | None = None
    """Of the worker, outside any test."""


class _JsonResult(Struct):
    name: str
    outcome: str | dict[str, str]


class _JsonFile(Struct):
    results: list[_JsonResult]
    errors: list[str]


class _JsonReport(Struct):
    files: list[_JsonFile]


def read_report(stdout: str, path: str, declared: Sequence[DeclaredTest]) -> RunnerReport | None:
    """None if the runner printed none. `path` is the file as it was given."""
    return _read_json(stdout, declared) or _read_text(stdout, path, declared)


def _read_json(stdout: str, declared: Sequence[DeclaredTest]) -> RunnerReport | None:
    output, start, rest = stdout.rpartition(_JSON_START)
    try:
        files = msgspec.json.decode(start + rest, type=_JsonReport).files
    except msgspec.MsgspecError:
        return None
    results = [(entry.name, _of_outcome(entry.outcome)) for file in files for entry in file.results]
    errors = [error for file in files for error in file.errors]
    if errors and not results:
        results = [(test.name, TestResult(TestStatus.FAIL)) for test in declared]
    return _with_errors(output, results, errors)


def _of_outcome(outcome: str | dict[str, str]) -> TestResult:
    word, message = (outcome, "") if isinstance(outcome, str) else next(iter(outcome.items()), ("", ""))
    if word not in _STATUSES:
        return TestResult(TestStatus.LOST, f"the runner reports `{word}`, which arctui does not know")
    return _result(_STATUSES[word], message)


def _read_text(stdout: str, path: str, declared: Sequence[DeclaredTest]) -> RunnerReport | None:
    before, summary, counts = stdout.rpartition(_SUMMARY)
    if not summary:
        return None
    output, heading, body = before.rpartition(f"\n{path}\n")
    if not heading:
        return RunnerReport(before, []) if "NO TESTS FOUND" in counts else None
    results = []
    errors = []
    entries = list(_ENTRY.finditer(body))
    ends = [entry.start() for entry in entries[1:]] + [len(body)]
    for entry, end in zip(entries, ends, strict=False):
        word, name, is_error = entry.groups()
        text = body[entry.end() : end].removesuffix("\n")
        if is_error:
            errors.append(text)
        elif word:
            results.append((name, _result(_STATUSES[word], text[3:] if text.startswith(" - ") else "")))
    if errors:
        results = _with_unnamed(results, declared, counts)
    return _with_errors(output, results, errors)


def _with_unnamed(
    named: list[tuple[str, TestResult]], declared: Sequence[DeclaredTest], counts: str
) -> list[tuple[str, TestResult]]:
    """For a file with errors, the text names some failures at most. The rest follows from its counts."""
    said = dict(named)
    nothing_ran = re.match(r" *0 passed, 0 failed, 0 skipped", counts) is not None
    failed = re.search(r"(\d+) failed", counts)
    all_failures_named = failed is not None and int(failed[1]) == len(named)
    results = []
    for test in declared:
        if test.name in said:
            result = said[test.name]
        elif nothing_ran or not test.compile_only:
            result = TestResult(TestStatus.FAIL)
        elif test.skipped:
            result = TestResult(TestStatus.SKIP)
        else:
            result = TestResult(TestStatus.PASS if all_failures_named else TestStatus.LOST)
        results.append((test.name, result))
    return results


def _with_errors(output: str, results: list[tuple[str, TestResult]], errors: list[str]) -> RunnerReport:
    """An error of the whole file is the reason that its tests failed."""
    deaths = [_of_death(error) for error in errors if error.startswith(_WORKER_DIED)]
    if deaths:
        lost = TestResult(TestStatus.LOST, deaths[0].message)
        unexplained = TestResult(TestStatus.FAIL)
        return RunnerReport(output, [(name, lost if was == unexplained else was) for name, was in results], deaths[0])
    if not errors:
        return RunnerReport(output, results)
    blocked = TestResult(TestStatus.BLOCKED, "\n".join(dict.fromkeys(errors)))
    stopped = TestStatus.FAIL, TestStatus.BLOCKED
    return RunnerReport(output, [(name, blocked if was.status in stopped else was) for name, was in results])


def _result(status: TestStatus, message: str) -> TestResult:
    if status is not TestStatus.FAIL:
        return TestResult(status, message)
    if message.startswith(_WORKER_DIED):
        return _of_death(message)
    if message.startswith(_NEVER_RAN):
        return TestResult(TestStatus.LOST, message)
    return TestResult(status, message, ending=Ending.LEAK if _LEAKED.search(message) else None)


def _of_death(message: str) -> TestResult:
    """The message gives the worker's exit and its last words, which are read as those of any process."""
    first, _, last_words = message.partition("\n")
    if "watchdog timeout" in first:
        return TestResult(TestStatus.TIMEOUT, OUT_OF_TIME, ending=Ending.TIMEOUT)
    code = -int(signal.SIGABRT)
    if found := re.search(r"signal (\d+)", first):
        code = -int(found[1])
    elif found := re.search(r"exit code (\d+)", first):
        code = int(found[1])
    run = read_run(Finished(code, b"", b"", None, 0.0), last_words, 0)
    ending = Ending.CRASHED if run.ending.is_normal else run.ending
    return TestResult(TestStatus.CRASH, message, None, ending, run.limit, first_panic(last_words) is not None)
