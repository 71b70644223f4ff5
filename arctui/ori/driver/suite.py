"""`ori test`."""

import re
from pathlib import Path

from arctui.engines.runs import Run, RunSettings
from arctui.engines.suites import BackEnd, TestResult, TestRunner, TestStatus
from arctui.ori.driver.back_ends import execute, logging_for
from arctui.ori.driver.builder import BUILD_SECONDS, OriBuilder, as_argument
from arctui.ori.driver.runs import read_run
from arctui.ori.source import declared_tests
from arctui.support.files import decode, read_text
from arctui.support.job import Job
from arctui.support.text import strip_colour

_TEST_LINE = re.compile(r"^ *(PASS|FAIL|SKIP|LLVM COMPILE FAIL): (\S+)(?: - (.*))?", re.MULTILINE)
_STATUSES = {
    "PASS": TestStatus.PASS,
    "FAIL": TestStatus.FAIL,
    "SKIP": TestStatus.SKIP,
    "LLVM COMPILE FAIL": TestStatus.BLOCKED,
}


class OriTestRunner(TestRunner):
    def __init__(self, builder: OriBuilder) -> None:
        self._builder = builder
        self._options = builder.options

    def run_tests(
        self, source: Path, back_end: BackEnd, settings: RunSettings, job: Job
    ) -> tuple[Run, dict[str, TestResult]]:
        command: list[str | Path] = [self._builder.binary, "test", "--verbose"]
        if back_end is BackEnd.LLVM:
            command.append("--backend=llvm")
        command.append(as_argument(source))
        env = {**logging_for(settings), "ORI_CHECK_LEAKS": "1"}
        finished = execute(command, env, self._options, job, BUILD_SECONDS)
        ran = read_run(finished, decode(finished.stderr), self._options.memory_mib)
        return ran, read_tests(ran, declared_tests(read_text(source)))


def read_tests(run: Run, declared: list[str]) -> dict[str, TestResult]:
    """When a whole file fails to compile, the runner names no test, or fails them all for that reason."""
    lines = _TEST_LINE.findall(strip_colour(run.stdout))
    results = {name: TestResult(_STATUSES[word], text) for word, name, text in lines}
    error = re.search(r"^ *ERROR: (.*)", run.stdout, re.MULTILINE)
    if error:
        blocked = TestResult(TestStatus.BLOCKED, error[1])
        failed = {name: blocked for name, result in results.items() if result.status is TestStatus.FAIL}
        results = failed | {name: result for name, result in results.items() if name not in failed}
    else:
        blocked = TestResult(TestStatus.BLOCKED, run.message or "the runner did not report it")
    return {name: results.get(name, blocked) for name in dict.fromkeys([*declared, *results])}
