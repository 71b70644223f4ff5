"""Changing baselines: only the owning engine's, only as they were shown, and always undoably."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from arctui.ori.driver.checkout import find_checkout
from arctui.snapshots.journal import Batch, FileChange, Journal
from arctui.snapshots.model import Snapshot
from arctui.support.config import FILE_NAME, read_config
from arctui.support.errors import ArctuiError
from arctui.support.files import SCRATCH_PATTERN, ancestors, locked, read_if_present, read_text, write_atomic
from arctui.support.job import Job
from arctui.support.walk import walk


class Conflict(ArctuiError):
    """A file changed after it was shown, so nothing was written."""


class Blesser:
    def __init__(self, root: Path, engine: str) -> None:
        self.root, self.engine = Path(os.path.realpath(root)), engine
        self._claimed = False
        self._swept: set[Path] = set()
        self.journal = Journal(self.root)

    def require_ownership(self, folders: Iterable[Path]) -> None:
        """A declaration above the root can forbid, but only one at or below it can permit."""
        is_new = cache(self._is_new)
        for folder in {Path(os.path.realpath(folder)) for folder in set(folders)}:
            declaring = next((above for above in ancestors(folder / "_") if read_config(above).baselines_by), None)
            owner = read_config(declaring).baselines_by if declaring else None
            if declaring and owner == "builtin" and not declaring.is_relative_to(self.root):
                raise ArctuiError(f"{self.root} lies inside the corpus {declaring}; bless that, with a name filter")
            if owner != self.engine and (owner or (self.engine != "ori" and not is_new())):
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

    def bless(self, snapshot: Snapshot) -> Batch:
        """Write the actual IR as the baseline or, for a stale one, delete it."""
        self.require_ownership([snapshot.path.parent])
        batch = self.journal.new_batch([self._change_for(snapshot)])
        self.journal.record(batch)
        try:
            self._write(snapshot)
        except ArctuiError:
            self.journal.forget(batch)
            raise
        return batch

    def bless_all(
        self, snapshots: Iterable[Snapshot], job: Job, *, allow_faults: bool = False
    ) -> tuple[Batch | None, list[ArctuiError]]:
        """Never deletes. Returns what was written, and why the rest could not be.

        It can be cancelled only before the first write.
        """
        failing = [snapshot for snapshot in snapshots if snapshot.is_failing]
        self.require_ownership(snapshot.path.parent for snapshot in failing)
        accepted, refused = [], []
        for done, snapshot in enumerate(failing):
            job.progress(f"checking {done}/{len(failing)}")
            if allow_faults or not snapshot.assessment.objections:
                accepted.append(snapshot)
            else:
                refused.append(snapshot)
        for snapshot in refused:
            snapshot.decision = "refused"
        return self._write_batch(accepted) if accepted else (None, [])

    def _write_batch(self, snapshots: list[Snapshot]) -> tuple[Batch | None, list[ArctuiError]]:
        planned = self.journal.new_batch(list(map(self._change_for, snapshots)))
        self.journal.record(planned)
        written, errors = [], []
        for snapshot, change in zip(snapshots, planned.changes, strict=True):
            try:
                self._write(snapshot)
                written.append(change)
            except ArctuiError as error:
                errors.append(error)
        if not written:
            self.journal.forget(planned)
            return None, errors
        batch = replace(planned, changes=written)
        if errors:
            self.journal.record(batch)
        return batch, errors

    def _change_for(self, snapshot: Snapshot) -> FileChange:
        folder = os.path.relpath(os.path.realpath(snapshot.path.parent), self.root)
        return FileChange(os.fsencode(Path(folder, snapshot.path.name)), snapshot.expected, snapshot.blessed_bytes)

    def _write(self, snapshot: Snapshot) -> None:
        path, program = snapshot.path, snapshot.program
        with self._writing(path):
            for file, shown in ((program.source, program.text), (path, snapshot.expected)):
                if read_if_present(file) != shown:
                    raise Conflict(f"{file.name} changed after it was shown, so nothing was written")
            self._claim_if_new()
            _put(path, snapshot.blessed_bytes)
        snapshot.decision = "deleted" if snapshot.actual is None else "blessed"

    def path_of(self, change: FileChange) -> Path:
        return self.root / os.fsdecode(change.path)

    def can_undo(self, batch: Batch) -> bool:
        try:
            return bool(self._outstanding([change.reversed() for change in batch.changes]))
        except ArctuiError:
            return False

    def undo(self, batch: Batch) -> None:
        self._apply_whole([change.reversed() for change in batch.changes])
        self.journal.forget(batch)

    def redo(self, batch: Batch) -> None:
        self.require_ownership(self.path_of(change).parent for change in batch.changes)
        self._outstanding(batch.changes)
        self.journal.record(batch)
        self._apply_whole(batch.changes)

    def _outstanding(self, changes: list[FileChange]) -> list[FileChange]:
        """Those that are still to be made. Raises if any file is neither as a change expects nor as it leaves it."""
        outstanding = []
        for change in changes:
            path = self.path_of(change)
            if not path.parent.is_dir():
                raise Conflict(f"the folder of {path.name} is gone")
            content = read_if_present(path)
            if content not in (change.old, change.new):
                raise Conflict(f"{path.name} has changed since")
            if content != change.new:
                outstanding.append(change)
        return outstanding

    def _apply_whole(self, changes: list[FileChange]) -> None:
        """Make every change or, if one cannot be made, none."""
        made: list[FileChange] = []
        try:
            for change in self._outstanding(changes):
                self._apply(change)
                made.append(change)
        except BaseException:
            for change in made:
                with suppress(ArctuiError):
                    self._apply(change.reversed())
            raise

    def _apply(self, change: FileChange) -> None:
        path = self.path_of(change)
        with self._writing(path):
            if read_if_present(path) != change.old:
                raise Conflict(f"{path.name} has changed since")
            _put(path, change.new)


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink()
    else:
        write_atomic(path, content)
