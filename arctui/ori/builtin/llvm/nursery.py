"""A child that has loaded the runtime and LLVM, and forks for each native run. Loading is most of a run's time."""

import atexit
import os
import signal
import subprocess
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import NoReturn

from arctui.support.errors import ArctuiError
from arctui.support.files import read_if_present
from arctui.support.job import Job
from arctui.support.memory import MemoryLimit
from arctui.support.pool import start_interpreter
from arctui.support.process import Finished, Stop

_POLL_SECONDS = 0.025
_STDERR = "stderr"
_idle: dict[int, list["_Nursery"]] = defaultdict(list)
"""By the process that started them, since a fork of this one must not share them."""


class _Nursery:
    def __init__(self) -> None:
        self._pipe, self._process = start_interpreter(__name__, subprocess.DEVNULL)

    def run(self, given: Path, folder: Path, seconds: float, job: Job, memory_mib: int | None) -> int | Stop:
        """The run's exit code. After a `Stop`, it is still going."""
        deadline = time.monotonic() + seconds
        self._pipe.send((given, folder))
        memory = MemoryLimit(memory_mib, self._process.pid) if memory_mib else None
        while not self._pipe.poll(_POLL_SECONDS):
            job.check()
            if time.monotonic() > deadline:
                return Stop.TIMEOUT
            if memory and memory.is_exceeded():
                return Stop.MEMORY_LIMIT
        code: int = self._pipe.recv()
        return code

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._pipe.close()


def run_forked(given: Path, folder: Path, seconds: float, job: Job, memory_mib: int | None) -> Finished:
    """As starting `native` with these two paths would."""
    started = time.monotonic()
    idle = _idle[os.getpid()]
    try:
        nursery = idle.pop()
    except IndexError:
        nursery = _Nursery()
    ended: int | Stop | None = None
    try:
        ended = nursery.run(given, folder, seconds, job, memory_mib)
    except (EOFError, OSError) as error:
        raise ArctuiError("the process that starts native runs has died") from error
    finally:
        if isinstance(ended, int):
            idle.append(nursery)
        else:
            nursery.stop()
    stderr = read_if_present(folder / _STDERR) or b""
    if isinstance(ended, Stop):
        return Finished(-signal.SIGKILL, b"", stderr, ended, time.monotonic() - started)
    return Finished(ended, b"", stderr, None, time.monotonic() - started)


@atexit.register
def _stop_idle() -> None:
    for nursery in _idle.pop(os.getpid(), []):
        nursery.stop()


def _serve(pipe: Connection, run: Callable[[Path, Path], NoReturn]) -> NoReturn:
    """The pipe closes however arctui ends, and then the nursery ends its whole group."""
    with suppress(EOFError, OSError):
        while True:
            given, folder = pipe.recv()
            ending, held_by_fork = os.pipe()
            pid = os.fork()
            if not pid:
                pipe.close()
                os.dup2(os.open(folder / _STDERR, os.O_WRONLY | os.O_CREAT), 2)
                try:
                    run(given, folder)
                finally:
                    # An error must not carry the fork on into the nursery's own loop.
                    traceback.print_exc()
                    os._exit(1)
            os.close(held_by_fork)
            if pipe in wait([pipe, ending]):
                break
            os.close(ending)
            pipe.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os.killpg(0, signal.SIGKILL)
    raise AssertionError


if __name__ == "__main__":
    from arctui.ori.builtin.llvm.native import run_job

    _serve(Connection(int(sys.argv[1])), run_job)
