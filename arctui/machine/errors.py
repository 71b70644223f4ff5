"""What interrupts a running program. Any other exception is a bug in arctui, and is left to surface as one."""

from arctui.machine.endings import Ending


class Panic(Exception):
    """The program panicked."""


class Halt(Exception):
    """The run cannot go on."""

    def __init__(self, ending: Ending, message: str) -> None:
        super().__init__(message)
        self.ending = ending


def unsupported(message: str) -> Halt:
    return Halt(Ending.UNSUPPORTED, message)


def past_limit(message: str) -> Halt:
    return Halt(Ending.LIMIT, message)


def wrong_operand() -> Halt:
    """IR text is not type-checked, so any operand can be of the wrong kind."""
    return unsupported("an operand is not the kind of value that this instruction needs")


def nested_too_deeply() -> Halt:
    return past_limit("a value is nested too deeply to compare or print")
