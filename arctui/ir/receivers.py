"""A call names a builtin by its bare name, so the first argument says which builtin of that name is meant."""

from enum import StrEnum, auto


class Receiver(StrEnum):
    ANY = auto()
    """Every type, the program's own included."""
    STANDARD = auto()
    """Every type but the program's own, on which the name means the program's own method."""
    ABSENT = auto()
    """The call has no arguments."""
    INT = auto()
    FLOAT = auto()
    BOOL = auto()
    CHAR = auto()
    BYTE = auto()
    DURATION = auto()
    SIZE = auto()
    ORDERING = auto()
    STR = auto()
    LIST = auto()
    MAP = auto()
    SET = auto()
    RANGE = auto()
    TUPLE = auto()
    OPTION = auto()
    RESULT = auto()
    ERROR = auto()
    ITERATOR = auto()
    CHANNEL = auto()


BuiltinKey = tuple[Receiver, str]
"""What a builtin is declared on, and its name."""
