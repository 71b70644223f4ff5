"""What a folder holds that arctui can open."""

import os
import shlex
from collections import deque
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from arctui.sources.baselines import phase_of

_MAX_ENTRIES, _MAX_DEPTH = 5000, 4
_SNIFFED_BYTES = 2**16
_SIGNS = {b'"arctui-recording"': ("dual", "a recorded run"), b'"arctui-capture"': ("step", "a saved capture")}
_SIGNS |= dict.fromkeys((b"=== ARC IR", b"AIMS phase checkpoint", b"[entry: bb"), ("step", "a compiler log"))


class Offer(Struct, frozen=True):
    verb: str
    path: Path
    what: str

    @property
    def command(self) -> str:
        return f"arctui {self.verb} {shlex.quote(str(self.path))}"


def _sniffed(path: Path) -> list[Offer]:
    with suppress(OSError), path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES)
        return [Offer(verb, path, what) for sign, (verb, what) in _SIGNS.items() if sign in head][:1]
    return []


def offers_in(root: Path) -> list[Offer]:
    """The search is shallow and bounded, since the folder may be a home or a whole checkout."""
    files: list[Offer] = []
    corpora: list[Offer] = []
    queue, seen = deque([(root, 0)]), 0
    while queue and seen < _MAX_ENTRIES:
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
                    queue += [(path, depth + 1)] * (depth < _MAX_DEPTH)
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
    return [*dict.fromkeys(corpora), *files]
