"""Share work on data that is already in memory among the cores. Unlike `pool`, it starts in a millisecond."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from arctui.support.crew import Child, Deserted, Link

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
            children.append(Child(partial(_send, work, share)))
            stack.callback(children[-1].stop)
        return [
            *map(work, shares[:1]),
            *[_result(child, work, share) for child, share in zip(children, shares[1:], strict=True)],
        ]


def _send(work: Callable[[T], R], share: T, parent: Link) -> None:
    parent.send(work(share))


def _result(child: Child, work: Callable[[T], R], share: T) -> R:
    try:
        result: R = child.link.receive()
    except Deserted:
        return work(share)
    return result
