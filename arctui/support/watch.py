"""Waiting for files to change."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from watchfiles import watch

from arctui.support.files import ancestors
from arctui.support.job import Job
from arctui.support.stamps import Stamps, stamp
from arctui.support.walk import survey

_RUNS_PER_COLLECTION = 20


class _Cancellation:
    """A job, in the shape of the event that watchfiles asks for."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def is_set(self) -> bool:
        return self._job.cancelled


def changes(
    watched: Callable[[], list[Path]], job: Job, since: Stamps, suffixes: tuple[str, ...] = ()
) -> Iterator[None]:
    """Yield after each change to the watched paths, until the job is cancelled.

    Folders are watched, not files, because editors and linkers replace a file by renaming.
    Events only wake the loop, and stamps decide. Nothing is read while there is no event.
    """
    seen = since
    reported = 0
    while not job.cancelled:
        folders = _folders(watched())
        # An edit may have come before the watcher was set up, so the first wake always looks.
        must_look = True
        for events in watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=15,
            debounce=200,
            rust_timeout=200,
            yield_on_timeout=True,
            stop_event=_Cancellation(job),
            ignore_permission_denied=True,
        ):
            if not events and not must_look:
                continue
            must_look = False
            paths = watched()
            now = stamp(paths, suffixes)
            if now != seen:
                seen = now
                yield
                reported += 1
                # Full collections are made rare for speed, and each run leaves a few cycles that only they free.
                if reported % _RUNS_PER_COLLECTION == 0:
                    gc.collect()
            if _folders(paths) != folders:
                break


def _folders(paths: Iterable[Path]) -> set[Path]:
    folders = set()
    for path in paths:
        for name in (path, Path(os.path.realpath(path))):
            folders.add(next(folder for folder in ancestors(name) if folder.is_dir()))
        if path.is_dir():
            folders.update(survey(path).folders)
    return folders
