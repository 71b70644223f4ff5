"""Run one function over many inputs on every core, in processes whose crash or hang costs only one input."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, TypeVar

from arctui.support.errors import ArctuiError
from arctui.support.job import Job

T = TypeVar("T")
R = TypeVar("R")


def _serve(pipe: Connection) -> None:
    """The worker's whole life."""

    def stop_with_parent() -> None:
        # The parent never writes here, so this returns when it closes the pipe or dies.
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    # Leaving by an exception removes temporary files and ends child processes.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=stop_with_parent, daemon=True).start()
    sys.path[:] = pipe.recv()
    work = pipe.recv()
    while True:
        task = pipe.recv()
        try:
            pipe.send(work(task))
        except Exception as error:
            pipe.send(ArctuiError(str(error) if isinstance(error, ArctuiError) else f"arctui failed on it: {error!r}"))


class _Worker:
    """A fresh interpreter: forking is unsafe beside the app's threads, and multiprocessing needs the real stderr."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        self.pipe.send(sys.path)
        self.pipe.send(work)
        self.index, self.deadline = -1, 0.0

    def stop(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=1)
        self.process.kill()
        self.process.wait()
        self.pipe.close()


def in_parallel(
    work: Callable[[T], R], tasks: Sequence[T], job: Job, *, seconds: float, quick: int = 0
) -> Iterator[R | Exception]:
    """Results in order, with an exception for a task that failed, or a TimeoutError for one that hung.

    Up to `quick` tasks are done in this process, where that costs less than starting others.
    """
    if len(tasks) <= quick:
        yield from map(work, tasks)
        return
    busy: list[_Worker] = []
    idle: list[_Worker] = []
    finished: dict[int, R | Exception] = {}
    started = 0
    try:
        for index in range(len(tasks)):
            while index not in finished:
                job.check()
                while started < len(tasks) and len(busy) < (os.cpu_count() or 1):
                    busy.append(worker := idle.pop() if idle else _Worker(work))
                    worker.index, worker.deadline, started = started, time.monotonic() + seconds, started + 1
                    worker.pipe.send(tasks[worker.index])
                ready = wait([worker.pipe for worker in busy], 0.05)
                for worker in [w for w in busy if w.pipe in ready or time.monotonic() > w.deadline]:
                    busy.remove(worker)
                    try:
                        if worker.pipe not in ready:
                            raise TimeoutError(f"it took more than {seconds:.0f} s")
                        finished[worker.index] = worker.pipe.recv()
                        idle.append(worker)
                    except (EOFError, OSError) as error:
                        worker.stop()
                        finished[worker.index] = (
                            error if isinstance(error, TimeoutError) else ArctuiError("its process died")
                        )
            yield finished.pop(index)
    finally:
        for worker in busy + idle:
            worker.stop()


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
