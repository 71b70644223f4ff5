"""Where the real compiler looks for the runtime library that it links into each program."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

_LIBRARY = "libori_rt.a"
_WORKSPACE = "ORI_WORKSPACE_DIR"
_PROFILES = ("debug", "release")


def runtime_libraries(binary: Path, env: Mapping[str, str]) -> list[Path]:
    """Most do not exist, but one that appears may be taken in place of another."""
    workspace = env.get(_WORKSPACE, os.environ.get(_WORKSPACE))
    return list(_places(binary, binary.resolve().parent, workspace))


@cache
def _places(binary: Path, folder: Path, workspace: str | None) -> tuple[Path, ...]:
    targets = [folder.parent, folder.parent.parent / "compiler/ori_rt/target"]
    if workspace:
        targets.append(Path(workspace, "target"))
    builds = (target / profile for target in targets for profile in _PROFILES)
    return tuple(place / _LIBRARY for place in dict.fromkeys([binary.parent, folder, folder.parent / "lib", *builds]))
