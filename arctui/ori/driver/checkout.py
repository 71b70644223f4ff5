"""An Ori checkout, and what lies where in it."""

import os
import re
from pathlib import Path

from arctui.support.files import ancestors
from arctui.support.walk import walk

_SWITCH = rb"\bORI_DISABLE_[A-Z0-9_]*[A-Z0-9]\b"


def find_checkout(start: Path) -> "Checkout | None":
    for folder in ancestors(start):
        if (folder / "compiler/oric").is_dir() or (folder / "compiler/ori_arc").is_dir():
            return Checkout(folder.resolve())
    return None


def nearest_library(target: Path, checkout: "Checkout | None") -> Path | None:
    """The compiler looks above the path only as it was given, and never in its own checkout."""
    roots = [*ancestors(target), checkout.root] if checkout else ancestors(target)
    return next((root / "library" for root in roots if os.path.isdir(root / "library/std")), None)


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.sources = root / "compiler"
        self.corpus = root / "compiler/oric/tests/aims-snapshots"

    @property
    def binary(self) -> Path | None:
        builds = (self.root / "target" / profile / "ori" for profile in ("debug", "release"))
        return next((path for path in builds if path.is_file()), None)

    @property
    def build_advice(self) -> str:
        return f"build it with `cargo build -p oric` in {self.root}"

    def switch_names(self) -> list[str]:
        names = {name for path in walk(self.sources, ".rs") for name in re.findall(_SWITCH, path.read_bytes())}
        return sorted(name.decode() for name in names)
