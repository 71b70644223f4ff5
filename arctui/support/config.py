"""One `arctui.toml`, and where to find it."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from arctui.support.errors import ArctuiError
from arctui.support.files import ancestors, read_text
from arctui.support.stored import refuse_newer

FILE_NAME = "arctui.toml"
EngineName = str
"""Only the registry of compilers knows which there are."""
T = TypeVar("T")


class CallResult(StrEnum):
    OWNED = "owned"
    VIEW = "view"
    """It dies with the first argument."""
    NEVER = "never"


class BuiltinEffect(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a function outside the IR does to ownership."""

    consumes: tuple[int, ...] = ()
    result: CallResult = CallResult.OWNED
    may_consume: tuple[int, ...] = ()
    """Operands that only some versions of the compiler take. The rules in force decide, or else the call's marks."""


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    engine: EngineName | None = None
    baselines_by: EngineName | None = None
    rules: str | None = None
    theme: str | None = None
    keys: dict[str, str] = {}
    builtins: dict[str, BuiltinEffect] = {}


def user_folder() -> Path:
    """Every command asks, and loading platformdirs is a twentieth of a short one, so the usual case goes without."""
    usual = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    if sys.platform == "linux" and os.path.isabs(usual):
        return Path(usual, "arctui")
    from platformdirs import user_config_path  # noqa: PLC0415 - start-up

    return user_config_path("arctui")


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        document = msgspec.toml.decode(read_text(path, 2**20))
        refuse_newer(path, document.get("version"))
        return msgspec.convert(document, shape)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise ArctuiError(f"{path}: {error}") from error


def nearest_folder(target: Path) -> Path | None:
    return next((folder for folder in ancestors(target) if os.path.isfile(folder / FILE_NAME)), None)
