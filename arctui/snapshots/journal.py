"""The record of what was blessed, kept outside the corpus so that it can be taken back later."""

import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from platformdirs import user_state_path

from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.stored import Format

MAX_BATCHES = 200
MAX_BYTES = 64 * 2**20
_PRUNE_EVERY = 50
_ORPHAN_SECONDS = 30 * 86400


class FileChange(Struct, frozen=True):
    """None stands for no file."""

    path: bytes
    """Below the corpus root. It is bytes because a file's name need not be UTF-8."""
    old: bytes | None
    new: bytes | None

    def reversed(self) -> "FileChange":
        return FileChange(self.path, self.new, self.old)


class Batch(Struct, frozen=True):
    """What one key or one `test --bless` wrote."""

    root: bytes
    time_ns: int
    changes: list[FileChange]


class _Version1Entry(Struct):
    path: str
    old: bytes | None
    new: bytes | None
    batch: int


_BATCH = Format("undo", 2, Batch)
_VERSION_1 = Format("undo", 1, _Version1Entry)


class Journal:
    def __init__(self, root: Path) -> None:
        self._root = os.fsencode(root)
        self.folder = user_state_path("arctui") / "undo" / sha256(self._root).hexdigest()[:16]
        self._writes = 0

    def new_batch(self, changes: list[FileChange]) -> Batch:
        return Batch(self._root, time.time_ns(), changes)

    def record(self, batch: Batch) -> None:
        _BATCH.save(self._file(batch), batch)
        if self._writes % _PRUNE_EVERY == 0:
            with suppress(OSError):
                self._migrate()
                self._prune()
                self._prune_orphans()
        self._writes += 1

    def forget(self, batch: Batch) -> None:
        with suppress(OSError):
            self._file(batch).unlink()

    def batches(self) -> Iterator[Batch]:
        """The newest first. A file that cannot be read never blocks those behind it."""
        self._migrate()
        return _readable_batches(self.folder)

    def _file(self, batch: Batch) -> Path:
        return self.folder / f"batch-{batch.time_ns:020}.json"

    def _migrate(self) -> None:
        """Version 1 had one file for each write."""
        entries: dict[int, dict[Path, _Version1Entry]] = defaultdict(dict)
        for path in sorted(self.folder.glob("[0-9]*.json")):
            with suppress(ArctuiError):
                entry = _VERSION_1.load(read_text(path), path)
                entries[entry.batch][path] = entry
        for time_ns, files in entries.items():
            changes = [FileChange(os.fsencode(Path(entry.path)), entry.old, entry.new) for entry in files.values()]
            batch = Batch(self._root, time_ns, changes)
            # It exists if an earlier migration was stopped while it removed the old files.
            if not self._file(batch).exists():
                _BATCH.save(self._file(batch), batch)
            for path in files:
                path.unlink(missing_ok=True)

    def _prune(self) -> None:
        newest_first = sorted(self.folder.glob("batch-*.json"), reverse=True)
        size = 0
        for count, path in enumerate(newest_first):
            size += path.stat().st_size
            if count and (count >= MAX_BATCHES or size > MAX_BYTES):
                path.unlink()

    def _prune_orphans(self) -> None:
        """Remove the journals of corpora that are gone, and have not been blessed for a month."""
        for folder in self.folder.parent.iterdir():
            if time.time() - folder.stat().st_mtime > _ORPHAN_SECONDS:
                newest = next(_readable_batches(folder), None)
                if newest and not os.path.exists(newest.root):
                    shutil.rmtree(folder)


def _readable_batches(folder: Path) -> Iterator[Batch]:
    for path in sorted(folder.glob("batch-*.json"), reverse=True):
        try:
            batch = _BATCH.load(read_text(path), path)
        except ArctuiError:
            continue
        yield batch
