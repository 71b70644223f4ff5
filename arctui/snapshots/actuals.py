"""A corpus's actual IR, from the files that a run elsewhere left."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from arctui.engines.baselines import BaselineFile, Baselines, Produced, SnapshotSource
from arctui.support.errors import ArctuiError
from arctui.support.files import read_bytes
from arctui.support.job import Job
from arctui.targets.inputs import find_inputs


class _Candidate(Struct, frozen=True):
    """Files that may be a program's."""

    shared_parts: int
    """How much of the end of its path they have too."""
    files: list[BaselineFile]

    @property
    def folder(self) -> Path:
        return self.files[0].path.parent


class ActualFiles(SnapshotSource):
    """Files are found by name. Programs that share a name are told apart by the folders that they lie in."""

    def __init__(self, folder: Path, all_sources: Sequence[Path], baselines: Baselines, ir_suffix: str) -> None:
        self._folder = folder
        self._all_sources = all_sources
        self._baselines = baselines
        self._ir_suffix = ir_suffix
        self.found = find_inputs(folder, hidden=True)

    def produce(self, sources: Sequence[Path], job: Job) -> Iterator[Produced]:
        candidates = self._candidates()
        for source in sources:
            found = sorted(candidates.get(source, ()), key=lambda candidate: -candidate.shared_parts)
            if not found:
                yield Produced()
            elif len(found) > 1 and found[0].shared_parts == found[1].shared_parts:
                yield Produced(error=f"both {found[0].folder} and {found[1].folder} have its files")
            else:
                yield Produced({file.key: read_bytes(file.path) for file in found[0].files})

    def _candidates(self) -> dict[Path, list[_Candidate]]:
        paths = self.found.ir_files
        if not paths:
            wanted = self._baselines.actuals_folder
            raise ArctuiError(f"{self._folder}: no `{self._ir_suffix}` files here; --actual wants {wanted}")
        by_tail: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for source in self._all_sources:
            for tail in _tails(source):
                by_tail[tail].append(source)
        stems = {source.stem for source in self._all_sources}
        candidates = defaultdict(list)
        for program, files in self._baselines.group(paths, (), stems).items():
            longest = next((tail for tail in _tails(program) if tail in by_tail), ())
            if len(by_tail.get(longest, ())) == 1:
                candidates[by_tail[longest][0]].append(_Candidate(len(longest), files))
        return candidates


def _tails(path: Path) -> list[tuple[str, ...]]:
    """Each way that a path ends, the longest first."""
    parts = tuple(os.path.abspath(path).split("/"))
    return [parts[start:] for start in range(len(parts))]
