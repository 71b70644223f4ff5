"""Share work on data that is already in memory among the cores. Unlike `pool`, it starts in a millisecond."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    """One beside any other thread, whose locks a fork would copy while they are held."""
    if threading.active_count() > 1:
        return 1
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_forks(work: Callable[[T], R], shares: Sequence[T]) -> list[R]:
    """The first share is done here, and each other in a child, whose result is pickled and whose effects are lost.

    A share whose child fails in any way is done again here, so an error is raised just as it would be on one core.
    """
    with ExitStack() as stack:
        children = []
        for share in shares[1:]:
            children.append(_Child(work, share))
            stack.callback(children[-1].stop)
        return [*map(work, shares[:1]), *[child.result() for child in children]]


class _Child(Generic[T, R]):
    def __init__(self, work: Callable[[T], R], share: T) -> None:
        import pickle  # noqa: PLC0415 - only a large input needs it

        self._work = work
        self._share = share
        self._load = pickle.loads
        self._pid: int | None = None
        reading, writing = os.pipe()
        self._pipe = open(reading, "rb")  # noqa: SIM115 - `stop` closes it
        with open(writing, "wb") as pipe:
            with suppress(OSError):
                self._pid = os.fork()
            if self._pid == 0:
                # However this ends, the child must not return into its parent's code, or run its clean-up.
                try:
                    self._pipe.close()
                    pickle.dump(work(share), pipe, pickle.HIGHEST_PROTOCOL)
                    pipe.close()
                finally:
                    os._exit(0)

    def result(self) -> R:
        data = self._pipe.read()
        with suppress(Exception):
            result: R = self._load(data)
            return result
        return self._work(self._share)

    def stop(self) -> None:
        self._pipe.close()
        if self._pid:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)
