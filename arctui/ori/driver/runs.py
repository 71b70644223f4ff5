"""Reading how the real interpreter and a compiled program ended."""

import re
import signal
from hashlib import sha256
from typing import assert_never

from arctui.engines.runs import OUT_OF_TIME, STACK_OVERFLOW, Limit, Run
from arctui.machine.endings import Ending
from arctui.ori.driver.abilities import Conventions
from arctui.ori.driver.crash import killed_by
from arctui.ori.driver.rust import THREAD
from arctui.support.memory import over_limit
from arctui.support.process import Finished, Stop
from arctui.support.text import cut_in_middle, strip_colour

_KEPT_CHARACTERS = 2**20
_UNOBSERVED = Conventions()
_ALLOCATOR_ABORT = (
    r"^(?:free|malloc|realloc|munmap_chunk|mremap_chunk|malloc_consolidate|_int_\w+)\(\): .*"
    r"|^corrupted (?:size|double-linked|top size).*|^Fatal glibc error: malloc.*|^.*malloc\.c:\d+: .*Assertion.*"
)
_PANIC_LEAD = "ori panic:"
_COMPILED_PANIC = re.compile(f"^{_PANIC_LEAD}", re.MULTILINE)
_PANIC_CODES = (1, -signal.SIGABRT)
# Exit codes 1 and 2 are also what @main may return, so stderr decides.
_ENDINGS = [
    (re.compile(pattern, re.MULTILINE), ending)
    for pattern, ending in (
        (r"^ori: (?:FATAL|ORI_RT_DEBUG).*(?:already-freed|double-free).*", Ending.DOUBLE_FREE),
        (r"^(?:free\(\): )?double free .*|^.*malloc: Double free.*", Ending.DOUBLE_FREE),
        (r"^ori: ORI_RT_DEBUG.*use-after-free.*", Ending.USE_AFTER_FREE),
        (r"^ori: FATAL.*", Ending.CORRUPTION),
        (_ALLOCATOR_ABORT, Ending.CORRUPTION),
        # The leak check prints any balance but zero, and a negative one is more frees than allocations.
        (r"^ori: -\d+ RC allocation.*not freed.*", Ending.DOUBLE_FREE),
        (r"^ori: \d+ RC allocation.*not freed.*", Ending.LEAK),
        (r"^ori panic:.*|^error\[E6\d+\]:.*", Ending.PANICKED),
        (r"^error\[E\d+\]:.*", Ending.COMPILE_ERROR),
        (rf"{THREAD} has overflowed its stack", Ending.LIMIT),
        (rf"{THREAD} panicked.*", Ending.CRASHED),
    )
]


def read_run(finished: Finished, stderr: str, memory_mib: int, conventions: Conventions = _UNOBSERVED) -> Run:
    stdout = finished.stdout.decode(errors="backslashreplace")
    stderr = strip_colour(stderr)
    kept = cut_in_middle(stderr, _KEPT_CHARACTERS)
    run = Run(Ending.RETURNED, finished.code, stdout, kept, seconds=finished.seconds)
    run.interrupted = finished.interrupted
    if len(stdout.encode()) != len(finished.stdout):
        run.digest = sha256(finished.stdout).hexdigest()
    if finished.stopped:
        run.exit_code = None
        run.stdout = cut_in_middle(stdout, _KEPT_CHARACTERS)
        run.ending, run.message = _ending_of_stop(finished.stopped, memory_mib)
        run.limit = Limit.OUTPUT if finished.stopped is Stop.OUTPUT_LIMIT else None
    elif finished.code:
        run.ending, run.message = _ending_of_exit(finished.code, kept, conventions)
        run.limit = Limit.STACK if run.ending is Ending.LIMIT else None
        if finished.code < 0:
            run.exit_code = 128 - finished.code
        if finished.code == conventions.panic_code and not conventions.panic_is_read and stderr:
            run.doubt = "arctui does not know how this binary words a panic"
    return run


def _ending_of_stop(stop: Stop, memory_mib: int) -> tuple[Ending, str]:
    match stop:
        case Stop.TIMEOUT:
            return Ending.TIMEOUT, OUT_OF_TIME
        case Stop.OUTPUT_LIMIT:
            return Ending.LIMIT, "it printed more than 16 MiB"
        case Stop.MEMORY_LIMIT:
            return Ending.LIMIT, over_limit(memory_mib)
        case _:
            assert_never(stop)


def _ending_of_exit(code: int, stderr: str, conventions: Conventions) -> tuple[Ending, str]:
    ending, message = ending_told_in(_without_caught_panics(code, stderr, conventions))
    if ending is Ending.LIMIT:
        return ending, STACK_OVERFLOW
    is_usual_panic = ending is Ending.PANICKED and code == conventions.panic_code
    if code < 0 and ending.is_normal and not is_usual_panic:
        ending = Ending.CORRUPTION if -code in (signal.SIGSEGV, signal.SIGBUS) else Ending.CRASHED
        message = killed_by(-code)
    return ending, message


def _without_caught_panics(code: int, stderr: str, conventions: Conventions) -> str:
    """The runtime tells of a panic before it knows whether that is caught. At most the last one ended the run."""
    *earlier, last = _COMPILED_PANIC.split(stderr)
    if not earlier:
        return stderr
    may_be_fatal = conventions.panic_code is None or code in (conventions.panic_code, *_PANIC_CODES)
    return "".join([*earlier, _PANIC_LEAD if may_be_fatal else "", last])


def ending_told_in(stderr: str) -> tuple[Ending, str]:
    for pattern, ending in _ENDINGS:
        if found := pattern.search(stderr):
            return ending, found[0]
    return Ending.RETURNED, ""
