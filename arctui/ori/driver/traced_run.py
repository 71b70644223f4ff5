"""Running a compiled program with its runtime's trace and checks on."""

from collections.abc import Callable

from arctui.ori.driver.backtraces import with_backtraces
from arctui.ori.driver.builder import Variables
from arctui.ori.driver.runtime_checks import is_false_alarm
from arctui.support.files import decode
from arctui.support.process import Finished, Stop

_HEAVY_TRACE_EVENTS = 10_000
_NAMED_EVENTS = 5_000
"""A backtrace takes about a kilobyte."""
UNTRACED: Variables = {"ORI_TRACE_RC": None, "ORI_RT_DEBUG": None}
"""Only the trace can tell the runtime's reports from its false alarms."""


def run_traced(execute: Callable[[Variables], Finished], *, names_functions: bool) -> tuple[Finished, str]:
    """The run that counts, and its stderr with any backtraces put in."""
    env: Variables = {"ORI_TRACE_RC": "1", "ORI_RT_DEBUG": "1"}
    finished = execute(env)
    if finished.code and is_false_alarm(decode(finished.stderr)):
        env = {**env, "ORI_RT_DEBUG": None}
        finished = execute(env)
    events = finished.stderr.count(b"[RC] ")
    if finished.stopped in (Stop.TIMEOUT, Stop.OUTPUT_LIMIT) and events > _HEAVY_TRACE_EVENTS:
        # Tracing slows a program and swells its output, so it gets a chance without.
        finished = execute(UNTRACED)
    elif names_functions and not finished.stopped and 0 < events <= _NAMED_EVENTS:
        # Taking backtraces is slow and stirs the heap, so that run gives nothing else.
        verbose = execute({**env, "ORI_TRACE_RC": "verbose"})
        return finished, with_backtraces(decode(finished.stderr), decode(verbose.stderr))
    return finished, decode(finished.stderr)
