"""The value of `@main`, from an interpreter that prints it instead of exiting with it."""

import re

from msgspec.structs import replace

from arctui.engines.runs import Run
from arctui.machine.endings import Ending
from arctui.support.process import Finished

_INTEGER = re.compile(rb"-?\d{1,20}\n")
_UNIT = "()\n"


def without_printed_value(finished: Finished, main_type: str) -> tuple[Finished, int]:
    """The run with only the program's own output, and the exit code that a process would have for the value."""
    stdout = finished.stdout
    start = stdout.rfind(b"\n", 0, -1) + 1
    if main_type == "str":
        # A string is printed in quotes, with its line ends as they are.
        start = stdout.rfind(b'\n"', 0, -2) + 1
    is_integer = main_type == "int" and _INTEGER.fullmatch(stdout, start)
    return replace(finished, stdout=stdout[:start]), int(stdout[start:]) % 256 if is_integer else 0


def without_printed_unit(interpreted: Run, compiled: Run) -> Run:
    """A void `@main` that ends in `()` has that printed as its value. A program may also print it, on both sides."""
    lines, compiled_lines = (run.stdout.splitlines(keepends=True) for run in (interpreted, compiled))
    is_added = lines[-1:] == [_UNIT] and lines.count(_UNIT) > compiled_lines.count(_UNIT)
    if not is_added or interpreted.ending is not Ending.RETURNED:
        return interpreted
    return replace(interpreted, stdout=interpreted.stdout.removesuffix(_UNIT))
