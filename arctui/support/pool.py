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
from typing import Any, Generic, TypeVar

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


def start_interpreter(module: str, stdin: int) -> tuple[Connection, subprocess.Popen[bytes]]:
    """Runs a module in a process group of its own. Its one argument is the descriptor of the pipe's other end.

    It is a fresh interpreter: forking is unsafe beside the app's threads, and multiprocessing needs the real stderr.
    """
    pipe, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(theirs.fileno())],
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            process_group=0,
        )
    return pipe, process


class _Worker:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.pipe, self.process = start_interpreter(__name__, subprocess.PIPE)
        self.pipe.send(sys.path)
        self.pipe.send(work)
        self.index = -1
        self.deadline = 0.0

    def begin(self, index: int, task: object, seconds: float) -> None:
        self.index = index
        self.deadline = time.monotonic() + seconds
        self.pipe.send(task)

    def stop(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=1)
        self.process.kill()
        self.process.wait()
        self.pipe.close()


def core_count() -> int:
    """Of those that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Pool(Generic[T, R]):
    """For tasks that depend on earlier results. Workers start when they are first needed, and must be stopped."""

    def __init__(self, work: Callable[[T], R], seconds: float, size: int | None = None) -> None:
        self.finished: dict[int, R | Exception] = {}
        self._size = size or core_count()
        self._work = work
        self._seconds = seconds
        self._busy: list[_Worker] = []
        self._idle: list[_Worker] = []

    @property
    def has_room(self) -> bool:
        return len(self._busy) < self._size

    def begin(self, index: int, task: T) -> None:
        worker = self._idle.pop() if self._idle else _Worker(self._work)
        self._busy.append(worker)
        worker.begin(index, task, self._seconds)

    def collect(self) -> None:
        """Wait a moment, and take the results of the workers that are done, dead or overdue."""
        ready = wait([worker.pipe for worker in self._busy], 0.05)
        for worker in list(self._busy):
            if worker.pipe in ready:
                self._receive(worker)
            elif time.monotonic() > worker.deadline:
                self._abandon(worker, TimeoutError(f"it took more than {self._seconds:.0f} s"))

    def _receive(self, worker: _Worker) -> None:
        try:
            self.finished[worker.index] = worker.pipe.recv()
        except (EOFError, OSError):
            self._abandon(worker, ArctuiError("its process died"))
        else:
            self._busy.remove(worker)
            self._idle.append(worker)

    def _abandon(self, worker: _Worker, reason: Exception) -> None:
        self._busy.remove(worker)
        worker.stop()
        self.finished[worker.index] = reason

    def stop(self) -> None:
        for worker in self._busy + self._idle:
            worker.stop()


def in_parallel(
    work: Callable[[T], R], tasks: Sequence[T], job: Job, *, seconds: float, quick: int = 0
) -> Iterator[R | Exception]:
    """Results in order, with an exception for a task that failed, or a TimeoutError for one that hung.

    Up to `quick` tasks are done in this process, where that costs less than starting others.
    """
    if len(tasks) <= quick:
        yield from map(work, tasks)
        return
    pool = Pool(work, seconds)
    started = 0
    try:
        for index in range(len(tasks)):
            while index not in pool.finished:
                job.check()
                while started < len(tasks) and pool.has_room:
                    pool.begin(started, tasks[started])
                    started += 1
                pool.collect()
            yield pool.finished.pop(index)
    finally:
        pool.stop()


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
