"""Changing baselines: only the owning engine's, only as they were shown, and always undoably."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from arctui.snapshots.model import Snapshot
from arctui.sources.checkout import find_checkout
from arctui.support.config import FILE_NAME, read_config
from arctui.support.errors import ArctuiError
from arctui.support.files import SCRATCH_PATTERN, ancestors, locked, read_bytes, read_text, walk, write_atomic
from arctui.support.stored import Format


class Conflict(ArctuiError):
    """A file changed after it was shown, so nothing was written."""


class _Change(Struct):
    path: str
    old: bytes | None
    new: bytes | None
    batch: int


_UNDO = Format("undo", 1, _Change, private=True)


def _content(path: Path) -> bytes | None:
    return read_bytes(path) if os.path.lexists(path) else None


def corpus_root_of(source: Path) -> Path:
    """The nearest folder that declares whose baselines lie below it; otherwise the source's own."""
    return next((folder for folder in ancestors(source) if read_config(folder).baselines_by), source.parent)


class Blesser:
    def __init__(self, root: Path, engine: str) -> None:
        from platformdirs import user_state_path

        self.root, self.engine = Path(os.path.realpath(root)), engine
        self._claimed = False
        self._swept: set[Path] = set()
        self._journal = user_state_path("arctui") / "undo" / sha256(os.fsencode(self.root)).hexdigest()[:16]

    def require_ownership(self, folders: Iterable[Path]) -> None:
        """A declaration above the root can forbid, but only one at or below it can permit."""
        for folder in {Path(os.path.realpath(folder)) for folder in folders}:
            declaring = next((above for above in ancestors(folder / "_") if read_config(above).baselines_by), None)
            owner = read_config(declaring).baselines_by if declaring else None
            if declaring and owner == "builtin" and not declaring.is_relative_to(self.root):
                raise ArctuiError(f"{self.root} lies inside the corpus {declaring}; bless that, with a name filter")
            if owner != self.engine and (owner or (self.engine != "ori" and not self._is_new())):
                holder = f"the baselines in {folder} belong to the {owner or 'ori'} engine"
                raise ArctuiError(f"{holder}, so the {self.engine} engine may not change them")

    def _is_new(self) -> bool:
        checkout = find_checkout(self.root)
        return not walk(self.root, ".arc") and not (checkout and self.root.is_relative_to(checkout.corpus.resolve()))

    def _claim_if_new(self) -> None:
        if self._claimed:
            return
        config, path = read_config(self.root), self.root / FILE_NAME
        self._claimed = True
        if not config.baselines_by and self._is_new():
            # Keys must come before any table.
            keys = f'baselines_by = "{self.engine}"\n' + f'engine = "{self.engine}"\n' * (not config.engine)
            write_atomic(path, keys + (read_text(path) if path.exists() else ""))

    @contextmanager
    def _writing(self, path: Path) -> Iterator[None]:
        """The lock is on the file's own folder, so reviews of a corpus and of a part of it exclude each other too."""
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            raise ArctuiError(f"{path} leads outside the corpus, so it is left alone")
        try:
            with locked(path.parent):
                for leftover in () if path.parent in self._swept else path.parent.glob(SCRATCH_PATTERN):
                    leftover.unlink()
                self._swept.add(path.parent)
                yield
        except OSError as error:
            raise ArctuiError(f"cannot change {path}: {error.strerror}") from error

    def bless(self, snapshot: Snapshot, batch: int | None = None) -> None:
        """Write the actual IR as the baseline or, for a stale one, delete it. One undo takes back a whole batch."""
        path, program = snapshot.path, snapshot.program
        with self._writing(path):
            self.require_ownership([path.parent])
            for file, shown in ((program.source, program.text), (path, snapshot.expected)):
                if _content(file) != shown:
                    raise Conflict(f"{file.name} changed after it was shown, so nothing was written")
            self._claim_if_new()
            relative = os.path.relpath(os.path.realpath(path.parent), self.root)
            change = _Change(
                f"{relative}/{path.name}", snapshot.expected, snapshot.blessed_bytes, batch or time.time_ns()
            )
            _UNDO.save(self._journal / f"{time.time_ns():020}-{os.getpid()}.json", change)
            _put(path, change.new)
        snapshot.decision = "deleted" if change.new is None else "blessed"

    def bless_all(self, snapshots: Iterable[Snapshot], *, allow_faults: bool = False) -> list[ArctuiError]:
        """Never deletes. Returns what could not be written."""
        batch, errors = time.time_ns(), []
        for snapshot in (snapshot for snapshot in snapshots if snapshot.is_failing):
            if snapshot.assessment.objections and not allow_faults:
                snapshot.decision = "refused"
                continue
            try:
                self.bless(snapshot, batch)
            except ArctuiError as error:
                errors.append(error)
        return errors

    def undo(self) -> list[Path]:
        """Take back the last batch. Returns the files that were put back."""
        restored: list[Path] = []
        batch = None
        for entry in sorted(self._journal.glob("*.json"), reverse=True):
            change = _UNDO.load(read_text(entry), entry)
            if restored and change.batch != batch:
                break
            path, batch = self.root / change.path, change.batch
            with self._writing(path):
                if (current := _content(path)) == change.new:
                    _put(path, change.old)
                    restored.append(path)
                elif current != change.old:
                    kept = entry.rename(entry.with_suffix(".kept"))
                    raise Conflict(
                        f"{path.name} changed after it was blessed, so it is left alone; its older text is in {kept}"
                    )
                entry.unlink(missing_ok=True)
        return restored


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink()
    else:
        write_atomic(path, content)
