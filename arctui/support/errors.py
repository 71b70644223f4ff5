"""Failures that are told to the user in a sentence, not a traceback."""

from pathlib import Path

FileLine = tuple[Path, int]


class ArctuiError(Exception):
    """A usage, input or infrastructure failure. The command line exits with 2."""

    def __init__(self, message: str, location: FileLine | None = None) -> None:
        """`location` is where an editor should open to mend it."""
        super().__init__(message)
        self.location = location


def error_at(file: str, line: int, reason: str) -> ArctuiError:
    return ArctuiError(f"{file}:{line}: {reason}", (Path(file), line))


class Cancelled(Exception):
    """The user, or a newer run, stopped the work."""
