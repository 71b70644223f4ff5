"""The ways in which a run can end, on the machine or anywhere else. The values are stored, and printed in JSON."""

from enum import StrEnum


class Ending(StrEnum):
    RETURNED = "returned"
    PANICKED = "panicked"
    LEAK = "leak"
    DOUBLE_FREE = "double-free"
    USE_AFTER_FREE = "use-after-free"
    SHARED_MUTATION = "shared-mutation"
    CORRUPTION = "corruption"
    """A real process damaged its heap in a way that it did not name."""
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    LIMIT = "limit"
    """On steps, depth, memory or output."""
    UNSUPPORTED = "unsupported"
    COMPILE_ERROR = "compile-error"
    NOT_RUN = "not-run"

    @property
    def is_memory_fault(self) -> bool:
        return self in (self.LEAK, self.DOUBLE_FREE, self.USE_AFTER_FREE, self.SHARED_MUTATION, self.CORRUPTION)

    @property
    def is_normal(self) -> bool:
        """Whether the program came to its own end."""
        return self in (self.RETURNED, self.PANICKED)

    @property
    def is_unfinished(self) -> bool:
        return self in (self.TIMEOUT, self.LIMIT)
