"""Run one function over many inputs on every core, in processes whose crash or hang costs only one input."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from arctui.support.errors import ArctuiError
from arctui.support.job import Job

T = TypeVar("T")
R = TypeVar("R")


def _serve(work: Callable[[Any], Any], pipe: Connection) -> None:
    # Ctrl-C is the parent's to handle, and nothing here may write on its screen.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    while True:
        try:
            task = pipe.recv()
        except EOFError:
            return
        try:
            pipe.send(work(task))
        except Exception as error:
            pipe.send(ArctuiError(str(error) if isinstance(error, ArctuiError) else f"arctui failed on it: {error!r}"))


def _leave(*_: object) -> None:
    raise SystemExit


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class _Worker:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        # Forking is unsafe beside the app's threads, and much quicker without them.
        context = multiprocessing.get_context("fork" if threading.active_count() == 1 else "spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, theirs), daemon=True)  # type: ignore[attr-defined]
        self.process.start()
        theirs.close()
        self.index, self.deadline = -1, 0.0

    def stop(self) -> None:
        """Politely first, so that it removes its temporary files."""
        self.process.terminate()
        self.process.join(1)
        self.process.kill()
        self.process.join()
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
