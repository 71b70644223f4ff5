"""Whether a text is proper Ori.

A compiler with bugs also takes programs that it should refuse. A test that leans on that is no use once it is mended.
"""

from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.front import check_source
from arctui.support.job import Job


def is_well_typed(text: str) -> bool:
    """By the built-in engine, so never for a text that has something which the engine lacks."""
    try:
        check_source(text, Job())
    except CompileError:
        return False
    return True
