"""Running the tests in a file, whichever engine does it."""

from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from arctui.engines.runs import Run, RunSettings
from arctui.support.job import Job


class BackEnd(Enum):
    INTERPRETER = auto()
    LLVM = auto()


class TestStatus(StrEnum):
    __test__ = False

    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"
    BLOCKED = "blocked"
    """It did not compile."""


class TestResult(Struct, frozen=True):
    __test__ = False

    status: TestStatus
    message: str = ""


class TestRunner(Protocol):
    def run_tests(
        self, source: Path, back_end: BackEnd, settings: RunSettings, job: Job
    ) -> tuple[Run, dict[str, TestResult]]:
        """The run of the whole file, and the result of each test in it."""
