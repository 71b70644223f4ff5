"""Whether a text is proper Ori.

A compiler with bugs also takes programs that it should refuse. A test that leans on that is no use once it is mended.
"""

from enum import IntEnum, auto

from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.front import check_source
from arctui.support.job import Job


class Validity(IntEnum):
    ILL_TYPED = auto()
    LAX = auto()
    """It prints a value that is no string."""
    PROPER = auto()


def validity_of(text: str) -> Validity:
    """By the built-in engine, so a text that has something which the engine lacks is ill typed."""
    try:
        program = check_source(text, Job())
    except CompileError:
        return Validity.ILL_TYPED
    return Validity.PROPER if program.catalogue.prints_only_strings else Validity.LAX
