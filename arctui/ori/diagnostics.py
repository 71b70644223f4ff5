"""Where the compiler's diagnostics point."""

import re
from pathlib import Path

from arctui.captures.model import Program
from arctui.support.errors import FileLine

_POINTER = r"--> ([^\s:][^:\n]*):(\d{1,9})\b"


def first_error_location(program: Program) -> FileLine | None:
    found = re.search(_POINTER, program.errors)
    return (Path(found[1]), int(found[2])) if found else None
