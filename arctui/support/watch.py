"""Waiting for files to change."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from arctui.support.files import ancestors, walk
from arctui.support.job import Job

_SUFFIXES = (".ori", ".arc", ".toml")
Stamp = dict[Path, tuple[int, int, int] | None]


def stamp(paths: Iterable[Path]) -> Stamp:
    """What would differ if a file, or a program or baseline in a folder, were edited, added or removed."""
    stamps: Stamp = {}
    for path in paths:
        for file in walk(path, *_SUFFIXES) if path.is_dir() else _matches(path):
            try:
                status = file.stat()
                stamps[file] = status.st_mtime_ns, status.st_size, status.st_ino
            except OSError:
                stamps[file] = None
    return stamps


def _matches(path: Path) -> list[Path]:
    """`stem.*.arc` stands for a program's baselines, including those not yet written."""
    stem = path.name.removesuffix("*.arc")
    if stem == path.name:
        return [path]
    return [file for file in path.parent.glob("*.arc") if file.name.startswith(stem)]


def changes(watched: Callable[[], Iterable[Path]], job: Job, since: Stamp | None = None) -> Iterator[None]:
    """Yield after each change to the watched paths, until the job is cancelled.

    Folders are watched, not files, because editors and linkers replace a file by renaming.
    Events only wake the loop: stamps decide, so an edit made while the watcher is being set up still counts.
    """
    from watchfiles import watch

    seen = since or {}
    paths: list[Path] = []
    while not job.cancelled:
        known, paths = paths, list(watched())
        fresh = stamp(path for path in paths if path not in known)
        seen = seen if since and not known else {**fresh, **seen}
        folders = _folders(paths)
        if not folders:
            return
        for _ in watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=15,
            debounce=200,
            rust_timeout=200,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if job.cancelled or list(watched()) != paths:
                break
            now = stamp(paths)
            if any(seen.get(file) != value for file, value in now.items()) or _lost(seen, now):
                seen = now
                yield
                if _folders(paths) != folders:
                    break


def _lost(seen: Stamp, now: Stamp) -> bool:
    return any(value and file not in now and not file.exists() for file, value in seen.items())


def _folders(paths: Iterable[Path]) -> set[Path]:
    folders = set()
    for path in paths:
        for name in (path, Path(os.path.realpath(path))):
            folders.add(next(folder for folder in ancestors(name) if folder.is_dir()))
        if path.is_dir():
            folders.update(file.parent for file in walk(path, *_SUFFIXES))
    return folders
