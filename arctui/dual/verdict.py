"""What two runs of one program, or of one test, come to."""

from enum import StrEnum
from typing import assert_never

from arctui.engines.runs import Run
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
