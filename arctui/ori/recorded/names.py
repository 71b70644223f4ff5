"""The names of upstream's snapshot files, and whose files they are."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from arctui.engines.baselines import BaselineFile
from arctui.ori.dialect.phases import LOWERED
from arctui.support.walk import walk

_NAME = re.compile(r"(.+\..+)\.(?:lowered|(\w+)\.after)\.arc", re.DOTALL)
_PHASE = re.compile(r"(?:^|\.)(?:(lowered)|(\w+)\.after)\.arc(?:\.gz)?$")


def baseline_name(stem: str, function: str, phase: str) -> str:
    return f"{stem}.{function}.lowered.arc" if phase == LOWERED else f"{stem}.{function}.{phase}.after.arc"


def phase_of(path: Path) -> str | None:
    found = _PHASE.search(path.name)
    if not found:
        return None
    return found[1] or found[2]


def group_baselines(
    files: Iterable[Path], sources: Collection[Path], anywhere: Collection[str] = ()
) -> dict[Path, list[BaselineFile]]:
    stems = defaultdict(set)
    for source in sources:
        stems[source.parent].add(source.stem)
    groups: dict[tuple[Path, str], list[BaselineFile]] = defaultdict(list)
    for path in files:
        if found := _NAME.fullmatch(path.name):
            # Stems and function names may both hold dots, so the longest stem that exists wins.
            head = found[1]
            folder = path.parent
            cuts = [at for at in range(len(head) - 2, 0, -1) if head[at] == "."]
            cut = next((at for at in cuts if head[:at] in stems[folder] or head[:at] in anywhere), cuts[0])
            groups[folder, head[:cut]].append(BaselineFile(path, head[cut + 1 :], found[2] or LOWERED))
    return {folder / f"{stem}.ori": members for (folder, stem), members in groups.items()}


def baselines_beside(source: Path) -> list[BaselineFile]:
    siblings = sorted(path for path in source.parent.glob("*") if path.name.startswith(source.stem + "."))
    return group_baselines(siblings, [path for path in siblings if path.suffix == ".ori"]).get(source, [])


def has_baselines(target: Path) -> bool:
    """Whether a source, or any source in a folder, has some."""
    if not target.is_dir():
        return bool(baselines_beside(target))
    sources = walk(target, ".ori")
    return not group_baselines(walk(target, ".arc"), sources).keys().isdisjoint(sources)
