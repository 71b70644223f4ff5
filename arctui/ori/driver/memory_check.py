"""Who checks a compiled program's memory, and what that makes of its run."""

from msgspec.structs import replace

from arctui.engines.runs import STACK_OVERFLOW, Limit, MemoryChecker, Run
from arctui.machine.endings import Ending
from arctui.ori.driver.valgrind import Report

NO_CHECKER = "this binary has no leak check, and valgrind is not installed"


def wants_valgrind(run: Run, *, forced: bool) -> bool:
    """`run` is the plain one. A program that did not end then would only take longer not to."""
    if run.ending.is_unfinished or run.interrupted:
        return False
    # Only valgrind can tell a bad access from a stack overflow, and say where it was.
    return forced or run.checked_by is None or run.ending is Ending.CORRUPTION


def with_report(run: Run, report: Report) -> Run:
    """The output, the time and the exit code stay those of the plain run."""
    # A program that panics or dies leaves its blocks behind.
    has_cleaned_up = run.ending in (Ending.RETURNED, Ending.LEAK)
    faults = [fault for fault in report.faults if has_cleaned_up or fault.kind is not Ending.LEAK]
    run = replace(run, faults=faults, interrupted=report.interrupted)
    if faults or not report.failure:
        run = replace(run, checked_by=MemoryChecker.VALGRIND, unchecked="")
    elif run.checked_by is None:
        run.unchecked = report.failure
    if faults:
        return replace(run, ending=faults[0].kind, message=faults[0].summary, plain_ending=run.ending)
    if report.overflowed_stack and not run.ending.is_normal:
        return replace(run, ending=Ending.LIMIT, limit=Limit.STACK, message=STACK_OVERFLOW)
    return run
