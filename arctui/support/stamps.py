"""Telling that files changed without reading them."""

from collections.abc import Iterable
from pathlib import Path

from arctui.support.walk import walk

_SUFFIXES = (".ori", ".arc", ".toml")
Stamps = dict[Path, tuple[int, int, int, int] | None]


def stamp(paths: Iterable[Path]) -> Stamps:
    """What would differ if a file, or a program or baseline in a folder, were edited, added or removed."""
    stamps: Stamps = {}
    for path in paths:
        for file in walk(path, *_SUFFIXES) if path.is_dir() else _matches(path):
            try:
                status = file.stat()
                stamps[file] = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
            except OSError:
                stamps[file] = None
    return stamps


def _matches(path: Path) -> list[Path]:
    """`stem.*.arc` stands for a program's baselines, including those not yet written."""
    stem = path.name.removesuffix("*.arc")
    if stem == path.name:
        return [path]
    return [file for file in path.parent.glob("*.arc") if file.name.startswith(stem)]
