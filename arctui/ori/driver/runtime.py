"""Where the real compiler looks for the runtime library that it links into each program."""

import os
from collections.abc import Mapping
from pathlib import Path

_LIBRARY = "libori_rt.a"
_PROFILES = ("debug", "release")


def runtime_libraries(binary: Path, env: Mapping[str, str]) -> list[Path]:
    """Most do not exist, but one that appears may be taken in place of another."""
    folder = binary.resolve().parent
    targets = [folder.parent, folder.parent.parent / "compiler/ori_rt/target"]
    if workspace := {**os.environ, **env}.get("ORI_WORKSPACE_DIR"):
        targets.append(Path(workspace, "target"))
    builds = (target / profile for target in targets for profile in _PROFILES)
    return [place / _LIBRARY for place in dict.fromkeys([binary.parent, folder, folder.parent / "lib", *builds])]
