"""Work is counted in calls, which do not depend on the machine."""

import sys
from contextlib import contextmanager


@contextmanager
def counting_calls(split_at=None):
    """Yields a list with one count, and one more for each call of the function `split_at`."""
    counts = [0]

    def count(frame, event, _):
        if split_at and event == "call" and frame.f_code is split_at.__code__:
            counts.append(0)
        else:
            counts[-1] += 1

    sys.setprofile(count)
    try:
        yield counts
    finally:
        sys.setprofile(None)
