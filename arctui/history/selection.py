"""Which files of a repository a target means, under the names that they have now or ever had."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from msgspec import Struct

from arctui.history.repository import LogEntry, top_of
from arctui.support.walk import is_passed_over, walk
from arctui.targets.inputs import find_inputs
from arctui.targets.registry import ir_suffixes
from arctui.targets.target import Target

_OWN_REPOSITORY = "this is a git repository of its own; name it as a target to read its history"


class Place(Struct, frozen=True):
    """What a file's name says of it."""

    program: str
    """The files of one program are checked together. Any file that is no baseline is a program of its own."""
    function: str = ""
    phase: str = ""


class Selection:
    """Its paths are git's: from the top of the repository."""

    def __init__(self, target: Target, root: Path) -> None:
        self._target = target
        self._root = root
        self._real = Path(os.path.realpath(target.path))
        self._name = self._real.relative_to(root).as_posix()
        self._baselines = target.compiler.baselines()
        self._endings = tuple(suffix + packing for suffix in ir_suffixes() for packing in ("", ".gz"))
        self._is_folder = self._real.is_dir()
        self.places: dict[str, Place] = {}
        """Of the target's files, their earlier selves, and the other files of their programs."""
        self.own: set[str] = set()
        """The paths that the target itself names."""
        self.unread: list[str] = []

    @property
    def patterns(self) -> list[str]:
        """They reach across the repository, since a file may have been moved from anywhere."""
        patterns = [f":(icase)*{ending}" for ending in self._endings]
        if self._is_folder or self._target.is_source:
            return patterns
        suffix = self._real.suffix
        return [*patterns, f"*{suffix}" if suffix[1:].isalnum() else f":(literal){self._name}"]

    @property
    def is_one_file(self) -> bool:
        return self.own == {self._name}

    def on_disk(self) -> list[str]:
        """Whether or not git knows them."""
        if self._is_folder:
            inputs = find_inputs(self._real)
            tops = {folder: top_of(folder) for folder in {path.parent for path in inputs.ir_files}}
            inner = {top for top in tops.values() if top and top != self._root and top.is_relative_to(self._real)}
            names = sorted(self.shown(top.relative_to(self._root).as_posix()) for top in inner)
            self.unread = [*inputs.unread, *(f"{name}: {_OWN_REPOSITORY}" for name in names)]
            files = [path for path in inputs.ir_files if tops[path.parent] not in inner]
        else:
            siblings = [path for path in self._real.parent.glob("*") if self._is_ir(path.name)]
            named = [] if self._target.is_source else [self._real]
            files = sorted(path for path in {*named, *siblings} if path.is_file())
        return [path.relative_to(self._root).as_posix() for path in files]

    def settle(self, log: list[LogEntry]) -> None:
        """Fill `own` and `places` in."""
        changes = [change for entry in log for change in entry.changes]
        places = self._places_of({change.path for change in changes})
        self.own = {path for path, place in places.items() if self._is_own(path, place)}
        earlier = defaultdict(list)
        for change in changes:
            if change.renamed_from:
                earlier[change.path].append(change.renamed_from)
        paths = set(self.own)
        pending = list(paths)
        while pending:
            found = set(earlier[pending.pop()]) - paths
            paths |= found
            pending += found
        programs = {places[path].program for path in paths}
        self.places = {path: place for path, place in places.items() if place.program in programs}

    def _is_ir(self, name: str) -> bool:
        return name.lower().endswith(self._endings)

    def _is_own(self, path: str, place: Place) -> bool:
        if self._name in (path, place.program):
            return True
        name = PurePosixPath(path)
        if not self._is_ir(path) or not name.is_relative_to(self._name):
            return False
        return not any(map(is_passed_over, name.relative_to(self._name).parts))

    def _places_of(self, paths: Iterable[str]) -> dict[str, Place]:
        places = {path: Place(path) for path in paths}
        if self._baselines:
            suffix = self._target.source_suffix
            sources = walk(self._real, suffix) if self._is_folder else self._real.parent.glob(f"*{suffix}")
            groups = self._baselines.group(map(Path, places), [], {source.stem for source in sources})
            for source, files in groups.items():
                places |= {file.path.as_posix(): Place(source.as_posix(), file.function, file.phase) for file in files}
        return places

    def shown(self, path: str) -> str:
        """As the user would name it."""
        target = self._target.path
        if path == self._name:
            return str(target)
        if PurePosixPath(path).is_relative_to(self._name):
            return str(target / PurePosixPath(path).relative_to(self._name))
        return str(self._root / path) if target.is_absolute() else os.path.relpath(self._root / path)
