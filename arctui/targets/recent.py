"""What the user last opened, kept on this machine for the home screen."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from platformdirs import user_state_path

from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.stored import Format
from arctui.targets.offers import Offer, Verb

_KEPT = 20


class _Opened(Struct, frozen=True):
    verb: Verb
    path: str


_RECENT = Format("recent", 1, list[_Opened])


def _file() -> Path:
    return user_state_path("arctui") / "recent.json"


def _read() -> list[_Opened]:
    return _RECENT.load(read_text(_file()), _file()) if _file().exists() else []


def remember(verb: Verb, path: Path) -> None:
    """The list is a convenience, so one that cannot be read or written stays as it is."""
    opened = _Opened(verb, os.path.abspath(path))
    if os.path.isfile(path) or os.path.isdir(path):
        with suppress(ArctuiError, OSError):
            others = [entry for entry in _read() if entry != opened and os.path.exists(entry.path)]
            _RECENT.save(_file(), [opened, *others][:_KEPT])


def recent_offers() -> list[Offer]:
    """Newest first. A path below the working folder is relative to it."""
    offers = []
    with suppress(ArctuiError, OSError):
        for entry in _read():
            path = Path(entry.path)
            if os.path.exists(path):
                shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
                offers.append(Offer(entry.verb, shown, ""))
    return offers
