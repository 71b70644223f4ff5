"""What a folder holds that arctui can open."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from arctui.engines.protocol import Options
from arctui.ori.recorded.baselines import phase_of
from arctui.support.shell import ShellCommand
from arctui.targets.command import add_engine_choice, add_settings

Verb = Literal["step", "dual", "review", "census"]
_MAX_ENTRIES, _MAX_DEPTH = 5000, 4
SEARCH_CUT = "There are more folders than were searched; run arctui in one of them."
_SNIFFED_BYTES = 2**16
_SIGNS: dict[bytes, tuple[Verb, str]] = {
    b'"arctui-recording"': ("dual", "a recorded run"),
    b'"arctui-capture"': ("step", "a saved capture"),
}
_SIGNS |= dict.fromkeys((b"=== ARC IR", b"AIMS phase checkpoint", b"[entry: bb"), ("step", "a compiler log"))


class Offer(Struct, frozen=True):
    verb: Verb
    path: Path
    what: str

    def options(self, given: Options) -> Options:
        """The choice of engine applies to what is compiled."""
        return given if self.path.suffix == ".ori" or self.path.is_dir() else given.limits_only()

    def command(self, given: Options) -> str:
        command = ShellCommand(self.verb, self.path)
        add_engine_choice(command, self.options(given))
        add_settings(command, self.options(given))
        return str(command)


class Offers(Struct):
    offers: list[Offer]
    complete: bool


def _sniffed(path: Path) -> list[Offer]:
    with suppress(OSError), path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES)
        return [Offer(verb, path, what) for sign, (verb, what) in _SIGNS.items() if sign in head][:1]
    return []


def offers_in(root: Path) -> Offers:
    """The search is shallow and bounded, since the folder may be a home or a whole checkout."""
    files: list[Offer] = []
    corpora: list[Offer] = []
    queue, seen = deque([(root, 0)]), 0
    while queue and seen < _MAX_ENTRIES and queue[0][1] <= _MAX_DEPTH:
        folder, depth = queue.popleft()
        with suppress(OSError):
            entries = sorted(
                (e for e in os.scandir(folder) if not e.name.startswith(".") and e.name != "target"),
                key=lambda e: e.name,
            )
            seen += len(entries)
            if (folder / "facts.json").is_file() and (folder / "cases").is_dir():
                corpora.append(Offer("census", folder, "a recorded census"))
                continue
            for entry in entries:
                path = folder / entry.name
                if entry.is_dir(follow_symlinks=False):
                    queue.append((path, depth + 1))
                elif phase_of(path):
                    owner = next(
                        (up for up in (folder, *folder.parents) if (up / "arctui.toml").exists() or up == root), root
                    )
                    corpora.append(Offer("review", owner, "snapshots and their baselines"))
                elif path.suffix in (".ori", ".arc"):
                    files.append(Offer("step", path, "Ori source" if path.suffix == ".ori" else "ARC IR"))
                elif path.suffix in (".log", ".txt", ".json") and entry.is_file():
                    files += _sniffed(path)
    if folders := {offer.path.parent for offer in files if offer.path.suffix == ".ori"}:
        # The programs' own folder, where the `arctui.toml` that picks their engine applies.
        corpora.insert(0, Offer("census", Path(os.path.commonpath(list(folders))), "every program here"))
    return Offers([*dict.fromkeys(corpora), *files], complete=not queue)
