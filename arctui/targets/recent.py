"""What the user last opened, kept on this machine for the home screen."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace
from platformdirs import user_state_path

from arctui.engines.protocol import Options
from arctui.support.errors import ArctuiError
from arctui.support.files import read_text
from arctui.support.shell import ShellCommand
from arctui.support.stored import Format
from arctui.targets.command import add_engine_choice, add_settings
from arctui.targets.offers import Offer, Verb

_KEPT = 20


class _Opened(Struct, frozen=True):
    verb: Verb
    path: str
    options: Options | None = None


_RECENT = Format("recent", 1, list[_Opened])


def _file() -> Path:
    return user_state_path("arctui") / "recent.json"


def _read() -> list[_Opened]:
    return _RECENT.load(read_text(_file()), _file()) if _file().exists() else []


def remember(verb: Verb, path: Path, options: Options) -> None:
    """The list is a convenience, so one that cannot be read or written stays as it is."""
    if options.env:
        # Their values may be private, and without them it would open as something else.
        return
    if options.ori and os.sep in options.ori:
        options = replace(options, ori=os.path.abspath(options.ori))
    opened = _Opened(verb, os.path.abspath(path), None if options == Options() else options)
    if os.path.isfile(path) or os.path.isdir(path):
        with suppress(ArctuiError, OSError):
            others = [entry for entry in _read() if entry != opened and os.path.exists(entry.path)]
            _RECENT.save(_file(), [opened, *others][:_KEPT])


def _settings(options: Options | None) -> str:
    command = ShellCommand("step")
    bare = str(command)
    if options:
        add_engine_choice(command, options)
        add_settings(command, options)
    return str(command).removeprefix(bare).strip()


def recent_offers() -> list[Offer]:
    """Newest first. A path below the working folder is relative to it."""
    offers = []
    with suppress(ArctuiError, OSError):
        for entry in _read():
            path = Path(entry.path)
            if os.path.exists(path):
                shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
                offers.append(Offer(entry.verb, shown, _settings(entry.options), entry.options))
    return offers
