"""The names of upstream's snapshot files."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec import Struct

from arctui.ori.dialect.phases import LOWERED

_NAME = re.compile(r"(.+\..+)\.(?:lowered|(\w+)\.after)\.arc", re.DOTALL)
_PHASE = re.compile(r"(?:^|\.)(?:(lowered)|(\w+)\.after)\.arc(?:\.gz)?$")


class Baseline(Struct, frozen=True):
    path: Path
    function: str
    phase: str


def baseline_name(stem: str, function: str, phase: str) -> str:
    return f"{stem}.{function}.lowered.arc" if phase == LOWERED else f"{stem}.{function}.{phase}.after.arc"


def phase_of(path: Path) -> str | None:
    found = _PHASE.search(path.name)
    return found[1] or found[2] if found else None


def group_baselines(
    files: Iterable[Path], sources: Collection[Path], anywhere: Collection[str] = ()
) -> dict[Path, list[Baseline]]:
    """Baselines by the program they belong to, which may be gone. Other files are left out.

    `anywhere` holds the stems of programs that may lie in another folder.
    """
    stems = defaultdict(set)
    for source in sources:
        stems[source.parent].add(source.stem)
    groups: dict[tuple[Path, str], list[Baseline]] = defaultdict(list)
    for path in files:
        if found := _NAME.fullmatch(path.name):
            # Stems and function names may both hold dots, so the longest stem that exists wins.
            head, folder = found[1], path.parent
            cuts = [at for at in range(len(head) - 2, 0, -1) if head[at] == "."]
            cut = next((at for at in cuts if head[:at] in stems[folder] or head[:at] in anywhere), cuts[0])
            groups[folder, head[:cut]].append(Baseline(path, head[cut + 1 :], found[2] or LOWERED))
    return {folder / f"{stem}.ori": baselines for (folder, stem), baselines in groups.items()}


def baselines_beside(source: Path) -> list[Baseline]:
    siblings = sorted(path for path in source.parent.glob("*") if path.name.startswith(source.stem + "."))
    return group_baselines(siblings, [path for path in siblings if path.suffix == ".ori"]).get(source, [])
