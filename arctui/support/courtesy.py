"""Work in the background stands still for a moment after each key.

Threads share the interpreter equally, so a key would otherwise take twice as long to paint.
"""

import threading
import time

_PAUSE_SECONDS = 0.025


class _Worker(threading.local):
    since = float("inf")
    """When this thread's background work began. Any other thread never pauses."""


_worker = _Worker()
_last_key = 0.0


def begin_background_work() -> None:
    _worker.since = time.monotonic()


def note_key() -> None:
    global _last_key
    _last_key = time.monotonic()


def give_way() -> None:
    """It is cheap enough for an inner loop. Work that the key itself began goes on."""
    if _last_key and _last_key > _worker.since:
        time.sleep(max(0.0, _last_key + _PAUSE_SECONDS - time.monotonic()))
        _worker.since = time.monotonic()
