"""The folder that `-o` names. Shards write no file in common, so copying their folders together merges them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from arctui.fuzz.model import LANES, Lane, Result, Setting, number_of
from arctui.support.errors import ArctuiError
from arctui.support.files import locked, read_if_present, read_text, write_atomic
from arctui.support.stored import Format, unknown_value

LANE = Format("fuzz-lane", 1, Lane)
_LONGEST_NAME = 60
_DIFFERENCES = {
    "seed": "another seed",
    "generator": "another version of arctui",
    "engine": "another engine",
    "binary": "another build of the compiler",
    "options": "other options or variables",
    "left_out": "a compiler that took other features",
    "towards": "another --towards",
}


class FuzzFolder:
    def __init__(self, path: Path, suffix: str) -> None:
        self.path = path
        self._suffix = suffix
        self._programs = path / "programs"
        self._reduced = path / "reduced"
        self._lanes = path / "lanes"

    def program(self, number: int) -> Path:
        return self._programs / f"{number:05}{self._suffix}"

    def reduced(self, result: Result) -> Path:
        """That this file exists is the only record that the program was reduced."""
        words = "-".join(re.findall(r"[a-z0-9]+", result.cause.lower()))
        if len(words) > _LONGEST_NAME:
            words = words[:_LONGEST_NAME].rpartition("-")[0]
        return self._reduced / f"{result.number:05}-{words}{self._suffix}"

    def write_program(self, number: int, text: str) -> Path:
        """An interrupted run may have written it already."""
        path = self.program(number)
        present = read_if_present(path)
        if present is None:
            write_atomic(path, text, sync=False)
        elif present != text.encode():
            raise ArctuiError(f"{path} is in the way, and is not the program of that number; move it elsewhere")
        return path

    def _lane_file(self, lane: int) -> Path:
        return self._lanes / f"{lane:02}" / "lane.json"

    def read_lane(self, lane: int) -> Lane | None:
        path = self._lane_file(lane)
        if not os.path.lexists(path):
            return None
        found = LANE.load(read_text(path), path)
        for turn, result in enumerate(found.results):
            if result.number != number_of(lane, turn):
                raise LANE.damaged(path, f"program {result.number} is where {number_of(lane, turn)} belongs")
            if not result.family:
                raise LANE.damaged(path, unknown_value(result.bucket, f"results[{turn}].bucket"))
        return found

    def write_lane(self, lane: int, kept: Lane) -> None:
        LANE.save(self._lane_file(lane), kept)

    def any_setting(self) -> Setting | None:
        """That of the run which the folder holds, if it holds one."""
        if self.path.exists() and not self.path.is_dir():
            raise ArctuiError(f"{self.path} is not a folder")
        if not self._lanes.is_dir():
            for taken in (self._programs, self._reduced, self._lanes):
                if os.path.lexists(taken):
                    raise ArctuiError(f"{taken} exists and is not part of a fuzzing run; choose another folder")
        return next((lane.setting for lane in map(self.read_lane, range(LANES)) if lane), None)

    def require_same(self, held: Setting, asked: Setting) -> None:
        for field, difference in _DIFFERENCES.items():
            if getattr(held, field) != getattr(asked, field):
                raise ArctuiError(f"{self.path} holds a run with {difference}; choose another folder")

    @contextmanager
    def holding(self, lanes: Iterable[int]) -> Iterator[None]:
        with ExitStack() as stack:
            for lane in lanes:
                folder = self._lane_file(lane).parent
                try:
                    folder.mkdir(parents=True, exist_ok=True)
                except OSError as error:
                    raise ArctuiError(f"cannot write {self.path}: {error.strerror}") from error
                if not stack.enter_context(locked(folder, wait=False)):
                    raise ArctuiError(f"another run is writing the same programs to {self.path}")
            yield
