"""The builds in a saved log, each with all its modules."""

import re

from arctui.captures.model import Diagnostic, DiagnosticCode, Program
from arctui.ori.dialect import phases
from arctui.ori.dialect.log import read_log

_THREAD = "thread 'ori-main'"
"""The one that compiles. Another's panic may be of any program that wrote to the log."""
_CRASH = rf"(?m)^[^/\"\n]*{_THREAD}(?: \(\d+\))? (panicked at .*\n?.*|has overflowed its stack)"


def read_builds(text: str, file: str, phase: str = phases.FINAL) -> tuple[list[Program], list[str]]:
    programs, problems = read_log(text, file, phase)
    if crash := _crash_in(text):
        programs[-1].diagnostics.append(crash)
        programs[-1].failed = True
    if len(programs) == 1:
        return programs, problems
    from arctui.ori.dialect.modules import builds_among  # noqa: PLC0415 - most logs have one module

    return builds_among(programs), problems


def _crash_in(text: str) -> Diagnostic | None:
    found = re.search(_CRASH, text) if _THREAD in text else None
    return Diagnostic(f"the compiler crashed: it {found[1].strip()}", DiagnosticCode.CRASHED) if found else None
