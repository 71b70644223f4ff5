"""Run a file's tests on both back ends, and narrow a crash, a hang or a difference in output to its test."""

from pathlib import Path

from msgspec.structs import replace

from arctui.dual.suite_verdict import TestPair
from arctui.engines.runs import Run, RunSettings
from arctui.engines.suites import TOGETHER, BackEnd, TestResult, TestRunner, TestStatus
from arctui.machine.endings import Ending
from arctui.support.job import Job

_MOST_HANGS = 5
_GIVEN_UP = TestResult(TestStatus.LOST, f"not tried alone, since {_MOST_HANGS} other tests ran out of time")
_UNREPORTED = TestResult(TestStatus.LOST, "the runner did not report it")


class SuiteSide:
    """One back end's run of the whole file, and its results as they are narrowed."""

    def __init__(self, runner: TestRunner, source: Path, back_end: BackEnd, settings: RunSettings, job: Job) -> None:
        self._runner = runner
        self._source = source
        self._back_end = back_end
        self._settings = settings
        self._job = job
        self._hangs = 0
        self.recovered: set[str] = set()
        job.progress(f"running the tests in {back_end}")
        self.run, self.results = runner.run_tests(source, back_end, settings, job)
        self.has_all_output = not self._was_stopped()

    def _was_stopped(self) -> bool:
        cut_short = TestStatus.CRASH, TestStatus.TIMEOUT, TestStatus.LOST
        return _ended_badly(self.run) or any(result.status in cut_short for result in self.results.values())

    def _alone(self, label: str) -> TestResult | None:
        if self._hangs >= _MOST_HANGS:
            return _GIVEN_UP
        self._job.progress(f"running {label} alone in {self._back_end}")
        result = self._runner.run_alone(self._source, label, self._back_end, self._settings, self._job)
        if result and result.status is TestStatus.TIMEOUT:
            self._hangs += 1
        return result

    def recover(self, label: str) -> None:
        """Get a result that the whole run did not give."""
        known = self.results.get(label)
        if known and known.status is not TestStatus.LOST:
            return
        self.has_all_output = False
        alone = self._alone(label)
        if not alone:
            self.results.pop(label, None)
        elif alone.status is not TestStatus.LOST or alone.message:
            self.results[label] = alone
            self.recovered.add(label)

    def isolate(self, label: str) -> None:
        """Take the result that it has alone, in place of that from the whole run."""
        alone = None if label in self.recovered else self._alone(label)
        if alone and alone.status is not TestStatus.LOST:
            self.results[label] = alone

    def separate_output(self, label: str) -> None:
        known = self.results[label]
        if known.output is not None:
            return
        if known.compile_only or (self.has_all_output and not self.run.stdout):
            self.results[label] = replace(known, output="")
        elif (alone := self._alone(label)) and alone.status.is_finished:
            self.results[label] = replace(known, output=alone.output)

    def unexplained_ending(self) -> TestResult | None:
        if not _ended_badly(self.run) or any(result.ending for result in self.results.values()):
            return None
        return replace(TestResult.of_stopped(self.run), output=None)

    def whole(self) -> TestResult:
        return TestResult(TestStatus.PASS, seconds=self.run.seconds)


def _ended_badly(run: Run) -> bool:
    return not run.ending.is_normal and run.ending not in (Ending.COMPILE_ERROR, Ending.UNSUPPORTED)


def _recover_all(interpreter: SuiteSide, llvm: SuiteSide) -> list[str]:
    """Returns the file's labels, each of which then has a result on both sides."""
    for label in list(interpreter.results | llvm.results):
        interpreter.recover(label)
    labels = list(interpreter.results)
    for label in labels:
        llvm.recover(label)
        llvm.results.setdefault(label, _UNREPORTED)
        was_alone = label in interpreter.recovered or label in llvm.recovered
        if was_alone and TestPair(label, interpreter.results[label], llvm.results[label]).verdict.differs:
            # A test may go otherwise among the rest, as when a namesake's body is run for it.
            interpreter.isolate(label)
            llvm.isolate(label)
    return labels


def pair_up(interpreter: SuiteSide, llvm: SuiteSide) -> list[TestPair]:
    labels = _recover_all(interpreter, llvm)
    sides = interpreter, llvm
    ran = [label for label in labels if all(side.results[label].status.is_finished for side in sides)]
    comparable = all(side.has_all_output for side in sides) and all(
        interpreter.results[label].status.is_finished == llvm.results[label].status.is_finished for label in labels
    )
    outputs_differ = interpreter.run.stdout != llvm.run.stdout
    if outputs_differ or not comparable:
        for label in ran:
            interpreter.separate_output(label)
            llvm.separate_output(label)
    pairs = [TestPair(label, interpreter.results[label], llvm.results[label]) for label in labels]
    endings = [side.unexplained_ending() for side in sides]
    if any(endings):
        pairs.append(TestPair(TOGETHER, endings[0] or interpreter.whole(), endings[1] or llvm.whole()))
    elif comparable and outputs_differ and not any(pair.outputs_differ for pair in pairs):
        pairs.append(TestPair(TOGETHER, *(replace(side.whole(), output=side.run.stdout) for side in sides)))
    return pairs
