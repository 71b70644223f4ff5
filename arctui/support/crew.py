"""Forked processes that each work on one share, and stop now and then to pool what they have learnt."""

import os
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Gather(Protocol):
    def __call__(self, mine: T) -> list[T]:
        """Waits for every process, and returns what each gave, in the order of their shares."""


def alone(mine: T) -> list[T]:
    return [mine]


class Deserted(Exception):
    """A child could not be started, or has died."""


def in_step(work: Callable[[T, Gather], R], shares: Sequence[T]) -> list[R] | None:
    """The first share is done here. None if a child fails in any way, so that the work can be done again on one core.

    Every process must gather the same number of times.
    """
    with ExitStack() as stack, suppress(Deserted):
        children: list[Child] = []
        for share in shares[1:]:
            children.append(Child(partial(_do_share, work, share)))
            stack.callback(children[-1].stop)

        def gather(mine: Any) -> list[Any]:
            everyones = [mine, *[child.link.receive() for child in children]]
            for child in children:
                child.link.send(everyones)
            return everyones

        return [work(shares[0], gather), *[child.link.receive() for child in children]]
    return None


def _do_share(work: Callable[[T, Gather], R], share: T, parent: "Link") -> None:
    parent.send(work(share, parent.exchange))


class Link:
    """One end of a pair of pipes that carry pickles."""

    def __init__(self, reading: int, writing: int) -> None:
        import pickle  # noqa: PLC0415 - only a large input needs it

        self._pickle = pickle
        self._reading = open(reading, "rb")  # noqa: SIM115 - `close` closes it
        self._writing = open(writing, "wb")  # noqa: SIM115

    def send(self, message: object) -> None:
        try:
            self._writing.write(self._pickle.dumps(message, self._pickle.HIGHEST_PROTOCOL))
            self._writing.flush()
        except OSError:
            raise Deserted from None

    def receive(self) -> Any:
        try:
            return self._pickle.load(self._reading)
        except (EOFError, OSError, self._pickle.UnpicklingError):
            raise Deserted from None

    def exchange(self, mine: object) -> Any:
        self.send(mine)
        return self.receive()

    def close(self) -> None:
        self._reading.close()
        with suppress(OSError):
            self._writing.close()


class Child:
    """Its effects are lost, apart from what it sends. If it cannot be started, its link is silent."""

    def __init__(self, life: Callable[[Link], None]) -> None:
        from_child, to_parent = os.pipe()
        from_parent, to_child = os.pipe()
        self.link = Link(from_child, to_child)
        parent = Link(from_parent, to_parent)
        self._pid: int | None = None
        with suppress(OSError):
            self._pid = os.fork()
        if self._pid == 0:
            # However this ends, the child must not return into its parent's code, or run its clean-up.
            try:
                self.link.close()
                life(parent)
            finally:
                os._exit(0)
        parent.close()

    def stop(self) -> None:
        if self._pid:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)
        self.link.close()
