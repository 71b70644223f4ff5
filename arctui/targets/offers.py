"""What a folder holds that arctui can open."""

import os
from collections import deque
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from arctui.engines.protocol import Options
from arctui.support.config import FILE_NAME
from arctui.support.files import bundled
from arctui.support.shell import ShellCommand
from arctui.targets.command import add_engine_choice, add_settings
from arctui.targets.inputs import CAPTURE_SIGN, RECORDING_SIGN
from arctui.targets.registry import compiler_of_file, compilers, source_suffixes

SEARCH_CUT = "There are more folders than were searched; run arctui in one of them."
TOUR_ENGINE = "builtin"
"""It needs nothing installed."""
_MAX_ENTRIES = 5000
_MAX_DEPTH = 4
_SNIFFED_BYTES = 2**16


class Verb(StrEnum):
    STEP = "step"
    DUAL = "dual"
    REVIEW = "review"
    CENSUS = "census"


class Offer(Struct, frozen=True):
    verb: Verb
    path: Path
    what: str
    opened_with: Options | None = None
    """For a recent one that was not opened with the defaults."""

    def options(self, given: Options) -> Options:
        """The choice of engine applies to what is compiled."""
        if self.opened_with:
            return self.opened_with
        return given if self.path.suffix in source_suffixes() or self.path.is_dir() else given.limits_only()

    def command(self, given: Options) -> str:
        command = ShellCommand(self.verb, self.path)
        add_engine_choice(command, self.options(given))
        add_settings(command, self.options(given))
        return str(command)


class Offers(Struct):
    offers: list[Offer]
    complete: bool


def tour() -> Offer:
    return Offer(Verb.STEP, bundled("sample-ir") / "tour.ori", "the bundled tour")


def offers_in(root: Path) -> Offers:
    """The search is shallow and bounded, since the folder may be a home or a whole checkout."""
    search = _FolderSearch(root)
    while search.can_go_on:
        with suppress(OSError):
            search.look_in_next_folder()
    corpora = search.corpora
    if search.source_folders:
        # The programs' own folder, where the `arctui.toml` that picks their engine applies.
        common = Path(os.path.commonpath(search.source_folders))
        corpora = [Offer(Verb.CENSUS, common, "every program here"), *corpora]
    return Offers([*dict.fromkeys(corpora), *search.files], complete=not search.queue)


class _FolderSearch:
    def __init__(self, root: Path) -> None:
        self.queue = deque([(root, 0)])
        """Folders, each with its depth."""
        self.files: list[Offer] = []
        self.corpora: list[Offer] = []
        self.source_folders: list[Path] = []
        self._root = root
        self._seen = 0
        self._baselines = list(filter(None, (compiler.baselines() for compiler in compilers())))

    @property
    def can_go_on(self) -> bool:
        return bool(self.queue) and self._seen < _MAX_ENTRIES and self.queue[0][1] <= _MAX_DEPTH

    def look_in_next_folder(self) -> None:
        folder, depth = self.queue.popleft()
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".") and entry.name != "target"]
        self._seen += len(entries)
        if (folder / "facts.json").is_file() and (folder / "cases").is_dir():
            self.corpora.append(Offer(Verb.CENSUS, folder, "a recorded census"))
            return
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.is_dir(follow_symlinks=False):
                self.queue.append((folder / entry.name, depth + 1))
            else:
                self._look_at(folder / entry.name)

    def _look_at(self, path: Path) -> None:
        compiler = compiler_of_file(path)
        if any(baselines.is_baseline(path) for baselines in self._baselines):
            owners = (above for above in path.parents if above == self._root or (above / FILE_NAME).exists())
            self.corpora.append(Offer(Verb.REVIEW, next(owners, self._root), "snapshots and their baselines"))
        elif compiler and path.suffix == compiler.dialect.source_suffix:
            if path.name not in compiler.signs.project:
                self.files.append(Offer(Verb.STEP, path, f"{compiler.name} source"))
            if compiler.runs_programs:
                self.source_folders.append(path.parent)
        elif compiler:
            self.files.append(Offer(Verb.STEP, path, compiler.signs.ir_name))
        elif path.suffix in (".log", ".txt", ".json") and os.path.isfile(path):
            offer = _sniffed(path)
            if offer:
                self.files.append(offer)


def _sniffed(path: Path) -> Offer | None:
    try:
        with path.open("rb") as file:
            head = file.read(_SNIFFED_BYTES)
    except OSError:
        return None
    if RECORDING_SIGN.encode() in head:
        return Offer(Verb.DUAL, path, "a recorded run")
    if CAPTURE_SIGN.encode() in head:
        return Offer(Verb.STEP, path, "a saved capture")
    # Other JSON, such as what `--json` prints, may quote IR, and is no log.
    if path.suffix != ".json" and any(sign.encode() in head for compiler in compilers() for sign in compiler.signs.ir):
        return Offer(Verb.STEP, path, "a compiler log")
    return None
