"""Telling that files changed without reading them."""

from collections.abc import Iterable
from pathlib import Path

from arctui.support.walk import walk

Stamps = dict[Path, tuple[int, int, int, int] | None]


def stamp(paths: Iterable[Path], suffixes: tuple[str, ...] = ()) -> Stamps:
    """What would differ if a file were edited, added or removed. A folder stands for its files with these suffixes."""
    stamps: Stamps = {}
    for path in paths:
        files = walk(path, *suffixes) if path.is_dir() else _matches(path, suffixes)
        for file in files:
            try:
                status = file.stat()
                stamps[file] = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
            except OSError:
                stamps[file] = None
    return stamps


def _matches(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """A star before the suffix stands for all such files, as a program's baselines, even those not yet written."""
    stem, star, suffix = path.name.rpartition("*")
    if not star or suffix not in suffixes:
        return [path]
    return [file for file in path.parent.glob(f"*{suffix}") if file.name.startswith(stem)]
