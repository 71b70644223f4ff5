"""The names of upstream's snapshot files."""

import re
from pathlib import Path

from arctui.ori.dialect.phases import LOWERED

_PHASE = re.compile(r"(?:^|\.)(?:(lowered)|(\w+)\.after)\.arc(?:\.gz)?$")


def baseline_name(stem: str, function: str, phase: str) -> str:
    return f"{stem}.{function}.lowered.arc" if phase == LOWERED else f"{stem}.{function}.{phase}.after.arc"


def phase_of(path: Path) -> str | None:
    found = _PHASE.search(path.name)
    if not found:
        return None
    return found[1] or found[2]
