"""Which `lean` compiles a file, and how to call it. Finding that out runs nothing."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from arctui.support.errors import ArctuiError
from arctui.support.files import ancestors
from arctui.support.text import cut_in_middle

LAKE_FILES = ("lakefile.toml", "lakefile.lean")
HOW_TO_GET = "install it with elan, or as conda-forge's lean4 package; a pasted trace opens without it"
_SHOWN_CHARACTERS = 4000


class Toolchain(Struct, frozen=True):
    program: str
    """`lake` in a project, and otherwise `lean`."""
    folder: Path
    """Where it runs, which is how elan picks a version."""
    is_lake: bool
    env: Mapping[str, str]

    @property
    def lean(self) -> list[str]:
        return [self.program, "env", "lean"] if self.is_lake else [self.program]

    def running(self, script: str, *arguments: str) -> list[str]:
        """The command for one of the scripts in this folder."""
        return [*self.lean, "--run", str(Path(__file__).with_name(script)), *arguments]

    @property
    def reason(self) -> str:
        return f"it is the `lean` of the Lake project in {self.folder}" if self.is_lake else "it is the `lean` on PATH"


def find_toolchain(target: Path, env: Mapping[str, str]) -> Toolchain:
    """`env` may have a PATH of its own."""
    folders = ancestors(target)
    project = next((folder for folder in folders if any((folder / name).is_file() for name in LAKE_FILES)), None)
    name = "lake" if project else "lean"
    program = shutil.which(name, path=env.get("PATH"))
    if not program:
        raise ArctuiError(f"{target}: this needs Lean 4, and there is no `{name}` on PATH; {HOW_TO_GET}")
    folder = project or next(folder for folder in folders if folder.is_dir())
    return Toolchain(os.path.abspath(program), folder, project is not None, env)


def what_it_said(output: bytes, code: int | None) -> str:
    """Of a run that failed."""
    return cut_in_middle(output.decode(errors="replace").strip(), _SHOWN_CHARACTERS) or f"it ended with {code}"
