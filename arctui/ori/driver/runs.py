"""Reading how the real interpreter and a compiled program ended."""

import re
import signal
from hashlib import sha256
from typing import assert_never

from arctui.engines.runs import OUT_OF_TIME, Run
from arctui.machine.endings import Ending
from arctui.support.memory import over_limit
from arctui.support.process import Finished, Stop
from arctui.support.text import shortened, strip_colour

_KEPT_CHARACTERS = 2**20
# Exit codes 1 and 2 are also what @main may return, so stderr decides.
_ENDINGS = [
    (re.compile(pattern, re.MULTILINE), ending)
    for pattern, ending in (
        (r"^ori: (?:FATAL|ORI_RT_DEBUG).*(?:already-freed|double-free).*|^.*double free.*", Ending.DOUBLE_FREE),
        (r"^ori: ORI_RT_DEBUG.*use-after-free.*", Ending.USE_AFTER_FREE),
        (r"^ori: FATAL.*|^(?:free|malloc|realloc|munmap_chunk)\(\): .*", Ending.CORRUPTION),
        (r"^ori: \d+ RC allocation.*not freed.*", Ending.LEAK),
        (r"^ori panic:.*|^error\[E6\d+\]:.*", Ending.PANICKED),
        (r"^error\[E\d+\]:.*", Ending.COMPILE_ERROR),
        (r"^thread '.*' (?:panicked|has overflowed).*", Ending.CRASHED),
    )
]


def read_run(finished: Finished, stderr: str, memory_mib: int) -> Run:
    stdout = finished.stdout.decode(errors="backslashreplace")
    stderr = strip_colour(stderr)
    dropped = len(stderr) - _KEPT_CHARACTERS
    if dropped > 0:
        stderr = f"… {dropped:,} earlier characters\n{stderr[dropped:]}"
    run = Run(Ending.RETURNED, finished.code, stdout, stderr, seconds=finished.seconds)
    run.interrupted = finished.interrupted
    if len(stdout.encode()) != len(finished.stdout):
        run.digest = sha256(finished.stdout).hexdigest()
    if finished.stopped:
        run.exit_code = None
        run.stdout = shortened(stdout, _KEPT_CHARACTERS)
        run.ending, run.message = _ending_of_stop(finished.stopped, memory_mib)
    elif finished.code:
        run.ending, run.message = _ending_of_exit(finished.code, stderr)
        if finished.code < 0:
            run.exit_code = 128 - finished.code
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


def _ending_of_exit(code: int, stderr: str) -> tuple[Ending, str]:
    ending, message = _ending_told_in(stderr)
    if code < 0 and ending.is_normal:
        ending = Ending.CORRUPTION if -code in (signal.SIGSEGV, signal.SIGBUS) else Ending.CRASHED
        message = f"killed by signal {-code} ({signal.strsignal(-code)})"
    return ending, message


def _ending_told_in(stderr: str) -> tuple[Ending, str]:
    for pattern, ending in _ENDINGS:
        if found := pattern.search(stderr):
            return ending, found[0]
    return Ending.RETURNED, ""
