"""Running the tests in a file, whichever engine does it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from arctui.engines.runs import Limit, MemoryFault, Run, RunSettings
from arctui.machine.endings import Ending
from arctui.support.job import Job

TOGETHER = "(all together)"
"""The label for what goes wrong in a run of the whole file, and in no test on its own."""
SOME_TEST = "(some test)"
"""The label for a memory fault that was not narrowed to its test."""


class BackEnd(StrEnum):
    INTERPRETER = "the interpreter"
    LLVM = "LLVM"


class TestStatus(StrEnum):
    __test__ = False

    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"
    BLOCKED = "blocked"
    """It did not compile."""
    CRASH = "crash"
    TIMEOUT = "timeout"
    LOST = "lost"
    """The runner gave no result for it, as when another test brought the runner down."""

    @property
    def is_finished(self) -> bool:
        """Whether the test ran to its own end."""
        return self in (TestStatus.PASS, TestStatus.FAIL)


class TestResult(Struct, frozen=True, omit_defaults=True):
    __test__ = False

    status: TestStatus
    message: str = ""
    output: str | None = None
    """None if it is not known apart from that of the other tests."""
    ending: Ending | None = None
    """Only for a crash, a limit or a memory fault."""
    limit: Limit | None = None
    in_compiler: bool = False
    """It was the compiler that crashed, and not the test's code."""
    unworded: str = ""
    """How `message` would read on a back end that drops the words of a panic, if it has any."""
    compile_only: bool = False
    """The test asks for a compile error, so nothing of it runs."""
    line: int = 0
    """Of its declaration, if that is known."""
    seconds: float = 0.0
    """Of the whole process that ran it."""

    @classmethod
    def of_stopped(cls, run: Run) -> "TestResult":
        """For a test that took its runner with it."""
        status = TestStatus.TIMEOUT if run.ending.is_unfinished and not run.limit else TestStatus.CRASH
        return cls(status, run.message, run.stdout, run.ending, run.limit, run.crash is not None, seconds=run.seconds)


class MemoryFindings(Struct):
    faults: dict[str, MemoryFault] = {}
    """By label."""
    unchecked: str = ""
    """Why some tests' memory was not checked."""
    interrupted: bool = False


class TestRunner(Protocol):
    def run_tests(
        self, source: Path, back_end: BackEnd, settings: RunSettings, job: Job
    ) -> tuple[Run, dict[str, TestResult]]:
        """The run of the whole file, whose stdout is what the tests printed, and each result by its label."""

    def run_alone(
        self, source: Path, label: str, back_end: BackEnd, settings: RunSettings, job: Job
    ) -> TestResult | None:
        """One test, with its own output. None if there is no such test."""
        return TestResult(TestStatus.LOST)

    def check_memory(
        self, source: Path, results: Mapping[str, TestResult], settings: RunSettings, job: Job
    ) -> MemoryFindings:
        """For the tests that gave these results through LLVM, where running them did not check it already."""
        return MemoryFindings()


def labels_of(names: Iterable[str]) -> list[str]:
    """Tests may share a name. The second `add` is `add#2`."""
    seen: Counter[str] = Counter()
    labels = []
    for name in names:
        seen[name] += 1
        labels.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return labels
