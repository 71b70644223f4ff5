"""Limits on resident memory. A cap on address space would break valgrind and the sanitizers."""

import time
from contextlib import suppress

DEFAULT_MIB = 2048
_SAMPLE_SECONDS = 0.02


def _resident_bytes(pid: int | None) -> int:
    """Of a child and all its descendants or, for None, of this process alone."""
    import psutil  # noqa: PLC0415 - every command loads this module, and few run long enough to take a sample

    if pid is None:
        return psutil.Process().memory_info().rss
    total = 0
    with suppress(psutil.Error):
        child = psutil.Process(pid)
        for process in (child, *child.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


class MemoryLimit:
    """On a child's processes or, with no `pid`, on how much this process grows."""

    def __init__(self, mib: int = DEFAULT_MIB, pid: int | None = None) -> None:
        self.mib = mib
        self._pid = pid
        self._allowed = mib * 2**20 if pid else None
        self._next_sample = time.monotonic() + _SAMPLE_SECONDS

    def is_exceeded(self) -> bool:
        """Cheap enough to ask at every turn of a loop."""
        now = time.monotonic()
        if now < self._next_sample:
            return False
        resident = _resident_bytes(self._pid)
        self._next_sample = time.monotonic() + _SAMPLE_SECONDS
        if self._allowed is None:
            self._allowed = resident + self.mib * 2**20
        return resident > self._allowed


def over_limit(mib: int) -> str:
    return f"it used more than {mib:,} MiB of memory; raise --max-memory if it needs more"
