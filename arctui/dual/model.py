"""A dual run and its verdict."""

from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import Capture, Program
from arctui.captures.saved import RECORDED_CAPTURE, WithCapture, freeze, thaw
from arctui.engines.runs import MEMORY_FAULTS, UNFINISHED, Audit, Run, TestResult, Trace
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.rules import rules_of
from arctui.ori.driver.rc_trace import read_trace
from arctui.ori.llvm_dump import LlvmDump
from arctui.support.errors import ArctuiError
from arctui.support.sharing import hide_home_in_message
from arctui.support.stored import Format

EXIT_CODES = {"match": 0, "mismatch": 1, "memory-fault": 1, "build-failed": 2, "timeout": 3, "unsupported": 3}


class Cause(Struct, omit_defaults=True):
    kind: str
    """pass, codegen or unknown."""
    text: str
    phase: str | None = None
    function: str | None = None
    behaviours: dict[str, str] = {}
    """What the machine did at each checkpoint."""


class TestPair(Struct, frozen=True):
    __test__ = False

    name: str
    interpreter: TestResult
    llvm: TestResult

    @property
    def verdict(self) -> str:
        statuses = {self.interpreter.status, self.llvm.status}
        if statuses == {"pass", "fail"}:
            return "mismatch"
        if "blocked" in statuses:
            return "build-failed"
        return "skipped" if statuses == {"skip"} else "unsupported" if "skip" in statuses else "match"


class Results(Struct, omit_defaults=True):
    """Filled in step by step."""

    verdict: str = ""
    reason: str = ""
    arguments: tuple[str, ...] = ()
    interpreter: Run | None = None
    aot: Run | None = None
    audit: Audit | None = None
    tests: list[TestPair] = []
    cause: Cause | None = None
    trace: Trace | None = None


class DualRun(Struct, dict=True):
    capture: Capture
    results: Results
    raw_trace: str = ""
    kept_in: str = ""
    interrupted: bool = False
    """Some step was ended from outside, so another try may go otherwise."""

    @property
    def program(self) -> Program:
        return self.capture.programs[0]

    @cached_property
    def llvm(self) -> LlvmDump | None:
        return LlvmDump(self.program.llvm) if self.program.llvm else None

    @property
    def arc_text(self) -> str | None:
        return "\n".join(listing.text for listing in self.program.at().values()) or None

    @property
    def differing_line(self) -> int | None:
        """Where the two outputs part. A test runner's output is not compared."""
        left, right = self.results.interpreter, self.results.aot
        if not (left and right) or left.stdout == right.stdout or self.results.tests:
            return None
        return first_difference(left.stdout, right.stdout)

    def load_trace(self) -> Trace | None:
        results = self.results
        if results.trace is None and self.raw_trace and results.aot:
            results.trace = read_trace(self.raw_trace, leaked=results.aot.ending == "leak")
            self.raw_trace = ""
        return results.trace


def compare(interpreter: Run, aot: Run) -> tuple[str, str]:
    """The verdict, and its reason."""
    runs = {"the interpreter": interpreter, "the compiled program": aot}
    # A fault that stops the program also cuts its output short.
    consistent = interpreter.stdout.startswith(aot.stdout) if aot.ending != "leak" else interpreter.stdout == aot.stdout
    if aot.ending in MEMORY_FAULTS and (consistent or interpreter.ending in UNFINISHED):
        return "memory-fault", f"{aot.ending}: {aot.message}"
    for verdict, endings in (
        ("build-failed", ("compile-error",)),
        ("unsupported", ("unsupported",)),
        ("timeout", UNFINISHED),
    ):
        for side, run in runs.items():
            if run.ending in endings:
                return verdict, f"{side}: {run.message}"
    differences = []
    if (interpreter.stdout, interpreter.digest) != (aot.stdout, aot.digest):
        differences.append(f"stdout differs from line {first_difference(interpreter.stdout, aot.stdout) + 1}")
    if (interpreter.ending, interpreter.exit_code) != (aot.ending, aot.exit_code):
        differences.append(" but ".join(f"{side} {describe(run)}" for side, run in runs.items()))
    if differences:
        return "mismatch", "; ".join(differences)
    return ("unsupported", "both crashed") if aot.ending == "crashed" else ("match", f"both {describe(aot)}")


def describe(run: Run) -> str:
    if run.ending == "returned":
        return f"returned {run.exit_code}"
    return run.ending if run.ending.endswith("ed") else f"ended in {run.ending}"


def first_difference(left: str, right: str) -> int:
    """The index of the first line that differs."""
    sides = left.split("\n"), right.split("\n")
    return next(
        (at for at, (one, other) in enumerate(zip(*sides, strict=False)) if one != other), min(map(len, sides)) - 1
    )


class _Recording(WithCapture):
    results: Results


RECORDING = Format(RECORDED_CAPTURE.kind, RECORDED_CAPTURE.version, _Recording)


def save_recording(path: Path, run: DualRun) -> None:
    run.load_trace()
    results = run.results
    shared = replace(results, interpreter=_shared(results.interpreter), aot=_shared(results.aot))
    if run.program.failed or results.verdict == "build-failed":
        shared.reason = hide_home_in_message(results.reason)
    if results.audit:
        shared.audit = replace(results.audit, reason=hide_home_in_message(results.audit.reason))
    RECORDING.save(path, _Recording(freeze(run.capture), shared))


def _shared(run: Run | None) -> Run | None:
    """A run that never started has the compiler's diagnostics in place of the program's output."""
    if not run or run.ending not in ("compile-error", "unsupported"):
        return run
    return replace(run, message=hide_home_in_message(run.message), stderr=hide_home_in_message(run.stderr))


def load_recording(text: str, path: Path) -> DualRun:
    recording = RECORDING.load(text, path)
    trace = recording.results.trace
    if (
        recording.results.verdict not in EXIT_CODES
        or not recording.capture.programs
        or (trace and not trace.history.is_sound())
    ):
        raise ArctuiError(f"{path}: damaged recording")
    saved = recording.capture
    return DualRun(thaw(saved, path, ORI, rules_of(saved.origin.engine)), recording.results)
