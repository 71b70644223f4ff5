"""Limits on resident memory. A cap on address space would break valgrind and the sanitizers."""

import os
import time
from contextlib import suppress

DEFAULT_MIB = 2048
_SAMPLE_SECONDS = 0.02
_SEARCH_SECONDS = 0.15
"""A search for descendants reads every process on the machine, and most children have ended by then."""


def _resident_bytes(pids: list[int]) -> int:
    import psutil  # noqa: PLC0415 - every command loads this module, and few run long enough to take a sample

    total = 0
    for pid in pids:
        with suppress(psutil.Error):
            total += psutil.Process(pid).memory_info().rss
    return total


def _descendants(pid: int) -> list[int]:
    import psutil  # noqa: PLC0415 - as above

    with suppress(psutil.Error):
        return [process.pid for process in psutil.Process(pid).children(recursive=True)]
    return []


class MemoryLimit:
    """On a child and all its descendants or, with no `pid`, on how much this process grows."""

    def __init__(self, mib: int = DEFAULT_MIB, pid: int | None = None) -> None:
        self.mib = mib
        self._pid = pid
        self._watched = [pid or os.getpid()]
        self._allowed = mib * 2**20 if pid else None
        self._next_sample = time.monotonic() + (_SEARCH_SECONDS if pid else _SAMPLE_SECONDS)
        self._next_search = self._next_sample

    def is_exceeded(self) -> bool:
        """Cheap enough to ask at every turn of a loop."""
        now = time.monotonic()
        if now < self._next_sample:
            return False
        if self._pid and now >= self._next_search:
            self._watched = [self._pid, *_descendants(self._pid)]
            self._next_search = now + _SEARCH_SECONDS
        resident = _resident_bytes(self._watched)
        self._next_sample = time.monotonic() + _SAMPLE_SECONDS
        if self._allowed is None:
            self._allowed = resident + self.mib * 2**20
        return resident > self._allowed


def over_limit(mib: int) -> str:
    return f"it used more than {mib:,} MiB of memory; raise --max-memory if it needs more"
