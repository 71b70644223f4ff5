"""Changing baselines: only the owning engine's, only as they were shown, and always undoably."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from arctui.engines.compiler import Ability
from arctui.snapshots.journal import Batch, FileChange, Journal
from arctui.snapshots.model import Decision, Snapshot
from arctui.support.config import FILE_NAME, EngineName
from arctui.support.errors import ArctuiError
from arctui.support.files import SCRATCH_PATTERN, locked, read_if_present, read_text, write_atomic
from arctui.support.job import Job
from arctui.support.walk import walk
from arctui.targets.registry import compiler_of_engine
from arctui.targets.settings import declaring_folder, read_config


class Conflict(ArctuiError):
    """A file changed after it was shown, so nothing was written."""


class Blesser:
    def __init__(self, root: Path, engine: EngineName) -> None:
        compiler = compiler_of_engine(engine)
        baselines = compiler.baselines()
        if not baselines:
            raise ArctuiError(compiler.refusal(Ability.SNAPSHOT))
        self.root = Path(os.path.realpath(root))
        self.engine = engine
        self._baselines = baselines
        self._ir_suffix = compiler.signs.ir_suffix
        self._claimed = False
        self._swept: set[Path] = set()
        self.journal = Journal(self.root)

    def require_ownership(self, folders: Iterable[Path]) -> None:
        """A declaration above the root can forbid, but only one at or below it can permit."""
        is_new = cache(self._is_new)
        default_owner = self._baselines.default_owner.name
        for folder in {Path(os.path.realpath(folder)) for folder in set(folders)}:
            declaring = declaring_folder(folder / "_")
            owner = read_config(declaring).baselines_by if declaring else default_owner
            if declaring and owner != default_owner and not declaring.is_relative_to(self.root):
                raise ArctuiError(f"{self.root} lies inside the corpus {declaring}; bless that, with a name filter")
            if owner != self.engine and (declaring or not is_new()):
                holder = f"the baselines in {folder} belong to the {owner} engine"
                raise ArctuiError(f"{holder}, so the {self.engine} engine may not change them")

    def _is_new(self) -> bool:
        return not walk(self.root, self._ir_suffix) and not self._baselines.is_reserved(self.root)

    def _claim_if_new(self) -> None:
        if self._claimed:
            return
        config = read_config(self.root)
        path = self.root / FILE_NAME
        self._claimed = True
        if not config.baselines_by and self._is_new():
            keys = f'baselines_by = "{self.engine}"\n'
            if not config.engine:
                keys += f'engine = "{self.engine}"\n'
            # Keys must come before any table.
            write_atomic(path, keys + (read_text(path) if path.exists() else ""))

    @contextmanager
    def _writing(self, path: Path) -> Iterator[None]:
        """The lock is on the file's own folder, so reviews of a corpus and of a part of it exclude each other too."""
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            raise ArctuiError(f"{path} leads outside the corpus, so it is left alone")
        try:
            with locked(path.parent):
                self._remove_leftovers(path.parent)
                yield
        except OSError as error:
            raise ArctuiError(f"cannot change {path}: {error.strerror}") from error

    def _remove_leftovers(self, folder: Path) -> None:
        if folder not in self._swept:
            for leftover in folder.glob(SCRATCH_PATTERN):
                leftover.unlink()
            self._swept.add(folder)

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
        accepted = []
        refused = []
        for done, snapshot in enumerate(failing):
            job.progress(f"checking {done}/{len(failing)}")
            if allow_faults or not snapshot.assessment.objections:
                accepted.append(snapshot)
            else:
                refused.append(snapshot)
        for snapshot in refused:
            snapshot.decision = Decision.REFUSED
        return self._write_batch(accepted) if accepted else (None, [])

    def _write_batch(self, snapshots: list[Snapshot]) -> tuple[Batch | None, list[ArctuiError]]:
        planned = self.journal.new_batch(list(map(self._change_for, snapshots)))
        self.journal.record(planned)
        written = []
        errors = []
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
        path = snapshot.path
        program = snapshot.program
        with self._writing(path):
            for file, shown in ((program.source, program.text), (path, snapshot.expected)):
                if read_if_present(file) != shown:
                    raise Conflict(f"{file.name} changed after it was shown, so nothing was written")
            self._claim_if_new()
            _put(path, snapshot.blessed_bytes)
        snapshot.decision = Decision.DELETED if snapshot.actual is None else Decision.BLESSED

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
        outstanding = self._outstanding(batch.changes)
        self.journal.record(batch)
        self._apply_whole(outstanding)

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
