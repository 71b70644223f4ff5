"""Who checks a compiled program's memory, and what that makes of its run."""

from msgspec.structs import replace

from arctui.engines.runs import SEGFAULT_EXIT, STACK_OVERFLOW, Limit, MemoryChecker, MemoryFault, Run
from arctui.machine.endings import Ending
from arctui.ori.driver.valgrind import ValgrindReport
from arctui.support.text import plural

NO_CHECKER = "this binary has no leak check, and valgrind is not installed"


def wants_valgrind(run: Run, *, forced: bool) -> bool:
    """`run` is the plain one. A program that did not end then would only take longer not to."""
    if run.ending.is_unfinished:
        return False
    # Only valgrind can tell a bad access from a stack overflow, and say where it was.
    return forced or run.checked_by is None or run.ending is Ending.CORRUPTION


def without_valgrind(run: Run) -> Run:
    if run.ending is Ending.CORRUPTION and run.exit_code == SEGFAULT_EXIT:
        return replace(run, message=f"{run.message}; only valgrind can say where, or that it was a stack overflow")
    return run if run.checked_by else replace(run, unchecked=NO_CHECKER)


def with_report(run: Run, report: ValgrindReport) -> Run:
    """The output, the time and the exit code stay those of the plain run."""
    # A program that panics or dies leaves its blocks behind.
    has_cleaned_up = run.ending in (Ending.RETURNED, Ending.LEAK)
    faults = [fault for fault in report.faults if has_cleaned_up or fault.kind is not Ending.LEAK]
    run = replace(run, faults=faults or run.faults, interrupted=run.interrupted or report.interrupted)
    if faults or not report.failure:
        run = replace(run, checked_by=MemoryChecker.VALGRIND, unchecked="")
    elif run.checked_by is None:
        run.unchecked = report.failure
    if faults:
        return replace(run, ending=faults[0].kind, message=_message(faults), plain_ending=run.ending)
    if report.overflowed_stack and not run.ending.is_normal:
        return replace(run, ending=Ending.LIMIT, limit=Limit.STACK, message=STACK_OVERFLOW)
    return run


def _message(faults: list[MemoryFault]) -> str:
    first, *others = faults
    parts = [first.summary]
    if not first.at and not first.history:
        parts.append("no function is named, as with a stripped build or a damaged stack")
    if others:
        parts.append(f"and {plural(len(others), 'more fault')}")
    return "; ".join(parts)
