"""A file's tests, in the evaluator or in native code. Each has a fresh heap and a time limit of its own."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import assert_never

from msgspec.structs import replace

from arctui.engines.protocol import Options
from arctui.engines.runs import Run, RunSettings
from arctui.engines.suites import BackEnd, TestResult, TestRunner, TestStatus, labels_of
from arctui.ir.model import Function
from arctui.machine.endings import Ending
from arctui.ori.builtin.check.program import CoreProgram, first_error_in
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.front import check_linked, link_sources, lower
from arctui.ori.builtin.llvm.emit import emit_module
from arctui.ori.builtin.llvm.launch import NativeJob, run_entries
from arctui.ori.builtin.lower.symbols import symbol_among
from arctui.ori.builtin.modules.linking import LinkedProgram, LinkedTest
from arctui.ori.builtin.pipeline import Compiled
from arctui.ori.builtin.runs import evaluated, native_finished, native_seconds, native_stopped, not_compiled
from arctui.ori.builtin.sources import Sources
from arctui.ori.builtin.stack import with_deep_stack
from arctui.ori.builtin.suite.results import expecting_failure, result_of_compiling, result_of_run
from arctui.ori.source import declared_tests
from arctui.support.job import Job


class BuiltinTestRunner(TestRunner):
    def __init__(self, options: Options, run_passes: Callable[[list[Function], Job], Compiled]) -> None:
        self._options = options
        self._run_passes = run_passes

    def run_tests(
        self, source: Path, back_end: BackEnd, settings: RunSettings, job: Job
    ) -> tuple[Run, dict[str, TestResult]]:
        started = time.monotonic()
        sources = Sources.starting_at(source)
        try:
            linked = link_sources(sources, job)
        except CompileError as error:
            refusal = not_compiled(error, sources)
            return refusal, dict.fromkeys(labels_of(declared_tests(sources.root.text)), result_of_run(refusal))
        to_run = [test for test in linked.tests if test.decl.skip is None and not test.decl.compile_fail]
        try:
            program = check_linked(linked, job)
        except CompileError as error:
            refusal = not_compiled(error, sources)
            return refusal, _results(linked, dict.fromkeys(to_run, refusal), error, job)
        runs = dict(zip(to_run, self._run(program, to_run, back_end, job, started), strict=True))
        results = _results(linked, runs, None, job)
        return _whole_run(results.values(), time.monotonic() - started), results

    def _run(
        self, program: CoreProgram, tests: list[LinkedTest], back_end: BackEnd, job: Job, started: float
    ) -> list[Run]:
        names = [program.catalogue.function(test.function).stem for test in tests]
        match back_end:
            case BackEnd.INTERPRETER:
                return [evaluated(program, name, (), self._options, job, started) for name in names]
            case BackEnd.LLVM:
                return self._run_natively(program, names, job)
            case _:
                assert_never(back_end)

    def _run_natively(self, program: CoreProgram, names: list[str], job: Job) -> list[Run]:
        """One child runs them all, unless a test ends it. Another then takes the rest."""
        functions = self._run_passes(lower(program), job).functions
        task = NativeJob(list(functions.values()), emit_module(functions), [], traced=False)
        entries = [symbol_among(name, functions) for name in names]
        runs: list[Run] = []
        while len(runs) < len(entries):
            started = time.monotonic()
            rest = replace(task, entries=entries[len(runs) :])
            results, stopped = run_entries(rest, native_seconds(self._options), job, self._options.memory_mib)
            seconds = time.monotonic() - started
            runs += [native_finished(result, seconds) for result in results]
            # A test is blamed for a limit only once it has had the whole allowance to itself.
            if stopped and not results:
                runs.append(native_stopped(stopped, seconds, self._options))
        return runs


def _results(
    linked: LinkedProgram, runs: dict[LinkedTest, Run], file_error: CompileError | None, job: Job
) -> dict[str, TestResult]:
    def result_of(test: LinkedTest) -> TestResult:
        if test.decl.skip is not None:
            return TestResult(TestStatus.SKIP, test.decl.skip)
        if test in runs:
            return result_of_run(runs[test])
        # As upstream has it, an error elsewhere in the file will do where the test has none of its own.
        error = with_deep_stack(lambda: first_error_in(linked, test.function, job)) or file_error
        return result_of_compiling(test.decl.compile_fail, error)

    labels = labels_of(test.decl.function.name for test in linked.tests)
    return {
        label: replace(expecting_failure(result_of(test), test.decl.fail), line=test.function.span[0])
        for label, test in zip(labels, linked.tests, strict=True)
    }


def _whole_run(results: Iterable[TestResult], seconds: float) -> Run:
    whole = Run(Ending.RETURNED, 0, seconds=seconds)
    for result in results:
        whole.stdout += result.output or ""
        if result.status is TestStatus.FAIL or result.ending:
            whole.exit_code = 1
    return whole
