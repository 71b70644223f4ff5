"""Each file's versions, as a graph with the shape of the commits'."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from arctui.history.model import Commit
from arctui.history.repository import Change, LogEntry
from arctui.history.selection import Place
from arctui.support.errors import ArctuiError

MAX_VERSIONS = 200_000
Contents = frozenset[tuple[str, str]]
"""The path and the blob of each file of one program."""


class Version(Struct, eq=False):
    """A file, once a commit has changed it or any other file of its program."""

    commit: Commit
    path: str
    blob: str | None
    """None once it is gone from this path."""
    parents: "list[Version]"
    """The first is the one that it is compared with."""
    contents: Contents = frozenset()
    names: frozenset[str] = frozenset()
    """Every path that it has had."""
    moved_to: "Version | None" = None


Files = dict[str, Version]
"""Of one program, by path. Commits share these, so none is ever changed."""


class Turn(Struct):
    """What one commit did."""

    commit: Commit
    before: dict[str, Files]
    after: dict[str, Files]
    """The programs that differ from its first parent's."""
    made: list[Version]
    """Those that no parent has."""


def _contents(files: Files) -> Contents:
    return frozenset((path, version.blob) for path, version in files.items() if version.blob)


class _Tree:
    def __init__(self, programs: dict[str, Files], places: Mapping[str, Place]) -> None:
        self.programs = programs
        self._places = places

    def find(self, path: str) -> Version | None:
        """One that moved away is no longer here, but a deleted one may be brought back."""
        place = self._places.get(path)
        version = self.programs.get(place.program, {}).get(path) if place else None
        return version if version and not version.moved_to else None


def replay(log: list[LogEntry], places: Mapping[str, Place]) -> list[Turn]:
    """One turn for each commit. Only the files in `places` are followed."""
    last_child = {parent: entry.commit.id for entry in log for parent in entry.commit.parents}
    trees: dict[str, _Tree] = {}
    turns = []
    count = 0
    for entry in log:
        commit = entry.commit
        parents = [trees[parent] for parent in commit.parents] or [_Tree({}, places)]
        turn = _TurnMaker(commit, parents, places).make(entry.changes)
        turns.append(turn)
        trees[commit.id] = _Tree(parents[0].programs | turn.after, places) if turn.after else parents[0]
        for parent in set(commit.parents):
            if last_child[parent] == commit.id:
                del trees[parent]
        count += len(turn.made)
        if count > MAX_VERSIONS:
            raise ArctuiError(f"this history has more than {MAX_VERSIONS:,} versions of files; name a part of it")
    return turns


class _TurnMaker:
    def __init__(self, commit: Commit, parents: list[_Tree], places: Mapping[str, Place]) -> None:
        self._commit = commit
        self._parents = parents
        self._places = places
        self._turn = Turn(commit, {}, {}, [])
        self._renamed_from: dict[str, str] = {}

    def make(self, changes: list[Change]) -> Turn:
        turn = self._turn
        for program, blobs in self._blobs_by_program(changes).items():
            turn.before[program] = self._parents[0].programs.get(program, {})
            turn.after[program] = self._files(program, blobs)
        made = {version.path: version for version in turn.made}
        for new, old in self._renamed_from.items():
            if old in made and not made[old].blob and new in self._places:
                made[old].moved_to = turn.after[self._places[new].program][new]
        return turn

    def _blobs_by_program(self, changes: list[Change]) -> dict[str, dict[str, str | None]]:
        places = self._places
        blobs: dict[str, str | None] = {change.renamed_from: None for change in changes if change.renamed_from}
        for change in changes:
            blobs[change.path] = change.blob
            if change.renamed_from and self._may_be_one_file(change.renamed_from, change.path):
                self._renamed_from[change.path] = change.renamed_from
        by_program: dict[str, dict[str, str | None]] = {}
        for path, blob in blobs.items():
            if path in places:
                by_program.setdefault(places[path].program, {})[path] = blob
        return by_program

    def _may_be_one_file(self, old: str, new: str) -> bool:
        """Small functions are so alike that git pairs any that goes with any that comes."""
        if old not in self._places or new not in self._places:
            return False
        was = self._places[old]
        now = self._places[new]
        same = (Path(was.program).name == Path(now.program).name, was.function == now.function, was.phase == now.phase)
        return not was.phase or not now.phase or sum(same) >= 2

    def _files(self, program: str, changed: dict[str, str | None]) -> Files:
        before = self._turn.before[program]
        blobs = {path: version.blob for path, version in before.items() if version.blob} | changed
        contents = frozenset((path, blob) for path, blob in blobs.items() if blob)
        for tree in self._parents[1:]:
            theirs = tree.programs.get(program, {})
            if theirs and _contents(theirs) == contents:
                return {path: version for path, version in before.items() if not version.blob} | theirs
        made = {path: self._version(path, blob, contents) for path, blob in blobs.items()}
        self._turn.made += made.values()
        return before | made

    def _version(self, path: str, blob: str | None, contents: Contents) -> Version:
        first = self._parents[0].find(self._renamed_from.get(path, path))
        names = first.names if first and path in first.names else frozenset([path, *(first.names if first else ())])
        parents = [first] if first else []
        for tree in self._parents[1:]:
            # The other branch may not have seen a rename.
            theirs = next(filter(None, map(tree.find, [path, *sorted(names)])), None)
            if theirs and theirs not in parents:
                parents.append(theirs)
        parents.sort(key=lambda parent: (parent.blob != blob, parent.blob is None))
        return Version(self._commit, path, blob, parents, contents, names)
