"""What a command's exit code says."""

from enum import IntEnum


class ExitCode(IntEnum):
    CLEAN = 0
    FAULT = 1
    """A fault, a mismatch or a difference."""
    FAILURE = 2
    """Of usage, a compilation or the infrastructure."""
    UNVERIFIED = 3
    """Nothing was found wrong, but something is unverified, or there was nothing to check."""
