"""What two runs of one program, or of one test, come to."""

from enum import StrEnum
from itertools import permutations
from typing import assert_never

from msgspec.structs import replace

from arctui.engines.runs import HANG_FACTOR, SEGFAULT_EXIT, Run
from arctui.machine.endings import Ending
from arctui.support.exit_codes import ExitCode
from arctui.support.text import shortened

_LONGEST_WHY = 160


class DualVerdict(StrEnum):
    MATCH = "match"
    MISMATCH = "mismatch"
    MEMORY_FAULT = "memory-fault"
    COMPILER_CRASH = "compiler-crash"
    BUILD_FAILED = "build-failed"
    TIMEOUT = "timeout"
    UNSUPPORTED = "unsupported"

    @property
    def exit_code(self) -> ExitCode:
        match self:
            case DualVerdict.MATCH:
                return ExitCode.CLEAN
            case DualVerdict.MISMATCH | DualVerdict.MEMORY_FAULT | DualVerdict.COMPILER_CRASH:
                return ExitCode.FAULT
            case DualVerdict.BUILD_FAILED:
                return ExitCode.FAILURE
            case DualVerdict.TIMEOUT | DualVerdict.UNSUPPORTED:
                return ExitCode.UNVERIFIED
            case _:
                assert_never(self)


def compare(interpreter: Run, aot: Run) -> tuple[DualVerdict, str]:
    """The verdict, and its reason."""
    if aot.ending.is_memory_fault and _fault_comes_first(interpreter, aot):
        return DualVerdict.MEMORY_FAULT, f"{aot.ending}: {aot.message}"
    aot = _as_it_ended(aot)
    if aot.may_have_returned and (interpreter.ending, interpreter.exit_code) == (Ending.RETURNED, aot.exit_code):
        aot = replace(aot, ending=Ending.RETURNED, message="")
    runs = {"the interpreter": interpreter, "the compiled program": aot}
    if runaway := _runaway(runs):
        return DualVerdict.MISMATCH, runaway
    if undecided := _undecided(runs):
        return undecided
    differences = _differences(interpreter, aot)
    if differences and (doubt := interpreter.doubt or aot.doubt):
        return DualVerdict.UNSUPPORTED, f"{doubt}; see `arctui doctor`"
    if differences:
        return DualVerdict.MISMATCH, "; ".join(differences)
    if aot.ending is Ending.CRASHED:
        return DualVerdict.UNSUPPORTED, "both crashed"
    if aot.unchecked:
        return DualVerdict.MATCH, f"both {describe(aot)}, but memory was not checked: {aot.unchecked}"
    return DualVerdict.MATCH, f"both {describe(aot)}"


def _as_it_ended(run: Run) -> Run:
    return replace(run, ending=run.plain_ending, message="") if run.plain_ending else run


def _differences(interpreter: Run, aot: Run) -> list[str]:
    differences = []
    if (interpreter.stdout, interpreter.digest) != (aot.stdout, aot.digest):
        differences.append(f"stdout differs from line {first_difference(interpreter.stdout, aot.stdout) + 1}")
    if ends_differently(interpreter, aot):
        differences.append(f"the interpreter {_with_why(interpreter)} but the compiled program {_with_why(aot)}")
    return differences


def ends_differently(interpreter: Run, aot: Run) -> bool:
    aot = _as_it_ended(aot)
    # The exit code of a panic is the back end's, not the program's.
    codes_differ = interpreter.exit_code != aot.exit_code and aot.ending is not Ending.PANICKED
    return interpreter.ending != aot.ending or codes_differ


def _with_why(run: Run) -> str:
    why = shortened(run.message.partition("\n")[0], _LONGEST_WHY)
    return f"{describe(run)} ({why})" if why else describe(run)


def _fault_comes_first(interpreter: Run, aot: Run) -> bool:
    """Whether a memory fault is the verdict, whatever else differs."""
    if aot.ending is Ending.LEAK:
        if interpreter.ending.is_unfinished:
            return True
        # The runtime's own check replaces the exit code, and valgrind leaves it.
        keeps_code = aot.plain_ending is Ending.RETURNED
        return not _differences(interpreter, _as_it_ended(aot)) if keeps_code else interpreter.stdout == aot.stdout
    if aot.faults:
        return True
    if aot.ending is Ending.CORRUPTION:
        # With nothing to tell them apart, a segfault where the interpreter never ends is endless recursion.
        return not (interpreter.ending.is_unfinished and aot.exit_code == SEGFAULT_EXIT)
    # A fault that stops the program also cuts its output short.
    return interpreter.ending.is_unfinished or interpreter.stdout.startswith(aot.stdout)


def _runaway(runs: dict[str, Run]) -> str | None:
    """How one side went on and on, where the other came to its end."""
    for (side, run), (other_side, other) in permutations(runs.items()):
        if not other.ending.is_normal:
            continue
        ended = f"{other_side} {describe(other)} in {other.seconds:.3f} s"
        if run.ending is Ending.TIMEOUT and run.seconds >= HANG_FACTOR * other.seconds:
            return f"{side} hangs: it was stopped after {run.seconds:.1f} s, and {ended}"
        if run.limit:
            return f"{side} did not finish: {run.message}, and {ended}"
    return None


def _undecided(runs: dict[str, Run]) -> tuple[DualVerdict, str] | None:
    """Why there is nothing to compare, if so."""
    stopped = {f"{side}: {run.message}": _verdict_if_unfinished(run) for side, run in runs.items()}
    for reason, verdict in stopped.items():
        if verdict is DualVerdict.BUILD_FAILED:
            return verdict, reason
    for verdict in (DualVerdict.UNSUPPORTED, DualVerdict.TIMEOUT):
        if verdict in stopped.values():
            return verdict, "; ".join(reason for reason in stopped if stopped[reason])
    return None


def _verdict_if_unfinished(run: Run) -> DualVerdict | None:
    if run.ending is Ending.COMPILE_ERROR:
        return DualVerdict.BUILD_FAILED
    if run.ending is Ending.UNSUPPORTED or run.limit:
        return DualVerdict.UNSUPPORTED
    return DualVerdict.TIMEOUT if run.ending.is_unfinished else None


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
