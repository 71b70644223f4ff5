"""Python's garbage collector takes a tenth of the time to read a large dump, and finds nothing there."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # This makes all that is left count as old, or the next allocation would look through it.
        gc.freeze()
        gc.unfreeze()
        if was_enabled:
            gc.enable()
