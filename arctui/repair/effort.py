"""How often a function may be checked again, so that repairing stays linear in the input."""

from arctui.ir.model import Function
from arctui.support.job import Job

_FREE_TRIES = 6
"""Every faulty function gets these, however large it is and however many there are."""
_MAX_TRIES = 400
_SPARE_ROWS = 250_000
"""Further tries are paid for by the row, from this much for a whole target."""
_ROWS_PER_TRY = 30
"""What a check costs apart from its rows."""


class Effort:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._spare_rows = _SPARE_ROWS

    def allows(self, function: Function, tries_made: int) -> bool:
        """Whether there may be one more try. If so, it is paid for."""
        self.job.check()
        if tries_made < _FREE_TRIES:
            return True
        cost = len(function.rows) + _ROWS_PER_TRY
        if tries_made >= _MAX_TRIES or cost > self._spare_rows:
            return False
        self._spare_rows -= cost
        return True
