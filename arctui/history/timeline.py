"""The log, with the edits that are not committed as one more commit, and the renames that git does not see."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path, PurePosixPath
from typing import TypeVar

from arctui.history.model import UNCOMMITTED, Commit
from arctui.history.repository import LINK, Change, LogEntry, Repository
from arctui.history.selection import Selection
from arctui.support.errors import ArctuiError
from arctui.support.files import read_bytes

T = TypeVar("T")


class Timeline:
    def __init__(self, repository: Repository, selection: Selection) -> None:
        self._repository = repository
        self.entries = repository.log(selection.patterns)
        self.uncommitted: dict[str, bytes | ArctuiError] = {}
        """The contents that only the working tree has, by blob."""
        for entry in self.entries:
            entry.changes = _with_moves(entry.changes, _file_name)
        if changes := self._edits(selection):
            self.entries.append(LogEntry(Commit("", UNCOMMITTED, parents=(repository.head,)), changes))

    def _committed(self) -> dict[str, str | None]:
        """Each file's blob at HEAD."""
        blobs: dict[str, str | None] = {}
        for entry in mainline({entry.commit: entry for entry in self.entries}):
            for change in entry.changes:
                blobs.setdefault(change.path, change.blob)
            for change in entry.changes:
                if change.renamed_from:
                    blobs.setdefault(change.renamed_from, None)
        return blobs

    def _edits(self, selection: Selection) -> list[Change]:
        """The disk has the last word, whatever is staged."""
        committed = self._committed()
        edits = self._repository.edits(selection.patterns)
        root = self._repository.root
        moves = {edit.path: edit.renamed_from for edit in edits if edit.renamed_from}
        moves = {new: old for new, old in moves.items() if not (root / old).exists()}
        paths = dict.fromkeys(path for edit in edits for path in (edit.path, edit.renamed_from) if path)
        paths |= dict.fromkeys(path for path in selection.on_disk() if committed.get(path) in (None, LINK))
        moved = set(moves.values())
        changes = [Change(path, self._read(root / path), moves.get(path)) for path in paths if path not in moved]
        changes = [change for change in changes if change.blob != committed.get(change.path)]
        for change in changes:
            change.is_new = not committed.get(change.path)

        def content(change: Change) -> Hashable:
            return change.blob or committed[change.path]

        return _with_moves(_with_moves(changes, _file_name), content)

    def _read(self, path: Path) -> str | None:
        if not path.is_file():
            return None
        try:
            content = read_bytes(path)
        except ArctuiError as error:
            self.uncommitted[str(path)] = error
            return str(path)
        blob = self._repository.blob_of(content)
        self.uncommitted[blob] = content
        return blob


def mainline(by_commit: Mapping[Commit, T]) -> list[T]:
    """For the last commit, its first parent, and so on."""
    by_id = {commit.id: commit for commit in by_commit}
    line = [next(reversed(by_id.values()))]
    while line[-1].parents:
        line.append(by_id[line[-1].parents[0]])
    return [by_commit[commit] for commit in line]


def _file_name(change: Change) -> Hashable:
    return PurePosixPath(change.path).name


def _with_moves(changes: list[Change], likeness: Callable[[Change], Hashable]) -> list[Change]:
    """A file that goes is taken to be the one that comes, if no other is as like it."""
    gone = defaultdict(list)
    come = defaultdict(list)
    for change in changes:
        if change.blob is None:
            gone[likeness(change)].append(change)
        elif change.is_new and not change.renamed_from:
            come[likeness(change)].append(change)
    moved = set()
    for key, (old, *others) in gone.items():
        if not others and len(come[key]) == 1:
            come[key][0].renamed_from = old.path
            moved.add(old.path)
    return [change for change in changes if change.path not in moved]
