"""`ori test`."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec.structs import replace

from arctui.captures.model import DiagnosticCode
from arctui.engines.runs import RUN_SECONDS, Limit, Run, RunSettings
from arctui.engines.suites import BackEnd, MemoryFindings, TestResult, TestRunner, TestStatus, labels_of
from arctui.machine.endings import Ending
from arctui.ori.declared_tests import DeclaredTest, read_declarations
from arctui.ori.driver.back_ends import execute, logging_for
from arctui.ori.driver.build_warnings import read_warnings
from arctui.ori.driver.builder import OriBuilder, as_argument
from arctui.ori.driver.crash import read_crash
from arctui.ori.driver.memory_check import NO_CHECKER
from arctui.ori.driver.panic_words import unworded
from arctui.ori.driver.probe import abilities_of
from arctui.ori.driver.runs import read_run
from arctui.ori.driver.suite_memory import WatchedTests, find_first_fault, watch_runner
from arctui.ori.driver.suite_report import RunnerReport, read_report
from arctui.ori.driver.suite_subset import MARK, Subset, subset_of
from arctui.ori.driver.valgrind import ValgrindReport, find_valgrind
from arctui.support.files import decode, read_text
from arctui.support.job import Job
from arctui.support.text import first_of, last_of, plural

_AS_JSON = "--format=json"
_THROUGH_LLVM = "--backend=llvm"
_WATCHDOG_LEAD_SECONDS = 2
_LOGGED_LINES = 4
_TOO_DEEP = "maximum recursion depth exceeded"


class OriTestRunner(TestRunner):
    def __init__(self, builder: OriBuilder) -> None:
        self._builder = builder
        self._options = builder.options
        # A runner that does not know the second ignores it or refuses it. What it prints shows which.
        self._flags = ["--verbose", _AS_JSON]

    def run_tests(
        self, source: Path, back_end: BackEnd, settings: RunSettings, job: Job
    ) -> tuple[Run, dict[str, TestResult]]:
        declared = read_declarations(read_text(source))
        run, report = self._run(source, [], declared, back_end, settings, job)
        if report:
            named = report.results
        else:
            named = [(test.name, _without_report(run, TestResult(TestStatus.LOST))) for test in declared]
        by_label = _by_label(declared)
        labels = labels_of(name for name, _ in named)
        return run, {
            label: _completed(result, by_label.get(label), run, source)
            for label, (_, result) in zip(labels, named, strict=True)
        }

    def run_alone(
        self, source: Path, label: str, back_end: BackEnd, settings: RunSettings, job: Job
    ) -> TestResult | None:
        test = _by_label(read_declarations(read_text(source))).get(label)
        if not test:
            return None
        with self._subset(source, [test]) as subset:
            flags = [f"--filter={subset.name_filter}"]
            run, report = self._run(subset.source, flags, (test,), back_end, settings, job)
        if not report:
            return _without_report(run, TestResult.of_stopped(run))
        result = next((result for name, result in report.results if name.removesuffix(MARK) == test.name), None)
        if report.death and (not result or not result.ending):
            result = report.death
        return replace(_completed(result, test, run, source), output=run.stdout) if result else None

    def check_memory(
        self, source: Path, results: Mapping[str, TestResult], settings: RunSettings, job: Job
    ) -> MemoryFindings:
        options = self._options
        if not options.valgrind and abilities_of(self._builder, job).leak_check:
            return MemoryFindings()
        valgrind = find_valgrind(options.env)
        if not valgrind:
            return MemoryFindings(unchecked=NO_CHECKER)
        if settings.in_bulk and not options.valgrind:
            return MemoryFindings(unchecked="this binary has no leak check, and --valgrind takes seconds for each file")
        declared = _by_label(read_declarations(read_text(source)))

        def watch(labels: list[str]) -> ValgrindReport:
            job.progress(f"checking the memory of {plural(len(labels), 'test')} with valgrind")
            with self._subset(source, [declared[label] for label in labels]) as subset:
                arguments = ["test", _THROUGH_LLVM, f"--filter={subset.name_filter}", as_argument(subset.source)]
                return watch_runner(valgrind, [self._builder.binary, *arguments], options, job)

        known = [label for label in results if label in declared]
        panics = [label for label in known if results[label].status is TestStatus.FAIL or declared[label].must_fail]
        returns = [label for label in known if label not in panics]
        batches = [WatchedTests(returns, counts_leaks=True), WatchedTests(panics, counts_leaks=False)]
        return find_first_fault(batches, watch, narrows_leaks=options.valgrind)

    def _subset(self, source: Path, tests: list[DeclaredTest]) -> AbstractContextManager[Subset]:
        return subset_of(source, tests, {**os.environ, **self._options.env})

    def _run(
        self,
        source: Path,
        flags: list[str],
        declared: tuple[DeclaredTest, ...],
        back_end: BackEnd,
        settings: RunSettings,
        job: Job,
    ) -> tuple[Run, RunnerReport | None]:
        path = as_argument(source)
        seconds = self._options.timeout or RUN_SECONDS
        env = {**logging_for(settings), "ORI_CHECK_LEAKS": "1"}
        command: list[str | Path] = [self._builder.binary, "test", *self._flags, *flags]
        if back_end is BackEnd.LLVM:
            command.append(_THROUGH_LLVM)
            # A worker leads a process group of its own, so only its runner can end it, and must do so first.
            watchdog = max(1, int(seconds) - _WATCHDOG_LEAD_SECONDS)
            env["ORI_TEST_WORKER_TIMEOUT_SECS"] = str(watchdog)
            seconds = max(seconds, watchdog + _WATCHDOG_LEAD_SECONDS)
        finished = execute([*command, path], env, replace(self._options, timeout=seconds), job)
        run = read_run(finished, decode(finished.stderr), self._options.memory_mib)
        report = None if finished.stopped else read_report(run.stdout, path, declared)
        if report:
            return _as_reported(run, report), _with_logged(report, run.stderr)
        if _AS_JSON in self._flags and finished.code > 0 and _AS_JSON in run.stderr:
            self._flags.remove(_AS_JSON)
            return self._run(source, flags, declared, back_end, settings, job)
        # A signal through LLVM is the test's own. The interpreter is meant to catch whatever a test does.
        is_compilers = back_end is BackEnd.INTERPRETER or finished.code > 0
        if is_compilers and (crash := read_crash(finished, run.stderr)):
            return replace(run, ending=Ending.CRASHED, limit=None, message=crash.message, crash=crash), None
        return run, None


def _by_label(declared: tuple[DeclaredTest, ...]) -> dict[str, DeclaredTest]:
    return dict(zip(labels_of(test.name for test in declared), declared, strict=True))


def _as_reported(run: Run, report: RunnerReport) -> Run:
    run = replace(run, stdout=report.output, digest="")
    run.interrupted |= any(result.status is TestStatus.TIMEOUT for _, result in report.results)
    if report.death and report.death.ending:
        return replace(run, ending=report.death.ending, message=report.death.message)
    if run.ending.is_memory_fault or run.ending is Ending.CRASHED:
        return run
    return replace(run, ending=Ending.RETURNED, message="")


def _without_report(run: Run, if_stopped: TestResult) -> TestResult:
    if run.ending is Ending.COMPILE_ERROR:
        return TestResult(TestStatus.BLOCKED, run.message)
    if not run.ending.is_normal:
        return if_stopped
    said = last_of((run.stderr or run.stdout).strip().splitlines(), 6)
    return TestResult(TestStatus.LOST, "\n".join(["`ori test` printed no report that arctui can read", *said]))


def _completed(result: TestResult, declared: DeclaredTest | None, run: Run, source: Path) -> TestResult:
    result = replace(result, seconds=run.seconds)
    if declared:
        result = replace(result, compile_only=declared.compile_only, line=declared.line)
    if result.status is TestStatus.FAIL:
        limit = Limit.STACK if result.message.startswith(_TOO_DEEP) else None
        return replace(result, unworded=unworded(result.message, source), limit=limit)
    return result


def _with_logged(report: RunnerReport, stderr: str) -> RunnerReport:
    """The runner says only that code generation failed. Its log says on what."""
    if not any(result.status is TestStatus.BLOCKED for _, result in report.results):
        return report
    logged = [said.text for said in read_warnings(stderr, []) if said.code == DiagnosticCode.LOGGED]
    # An error is what stops the file; a warning may not have.
    lines = first_of(sorted(dict.fromkeys(logged), key=lambda text: not text.startswith("ERROR")), _LOGGED_LINES)
    results = []
    for name, result in report.results:
        is_blocked = result.status is TestStatus.BLOCKED
        results.append((name, replace(result, message="\n".join([result.message, *lines])) if is_blocked else result))
    return replace(report, results=results)
