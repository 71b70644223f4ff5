"""Themes: a small palette, and a Rich style for each semantic role."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from rich.errors import StyleSyntaxError
from rich.style import Style

from arctui.support.config import read_toml, user_folder
from arctui.support.errors import ArctuiError
from arctui.support.files import bundled

Colour = Annotated[str, msgspec.Meta(pattern=r"^#[0-9a-fA-F]{6}$")]
_UNSTYLED = ("panel", "right", "aside", "detail", "spare", "paths")
"""These roles say where text goes, or that it may name files."""


class Palette(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    background: Colour
    foreground: Colour
    panel: Colour
    border: Colour
    accent: Colour


class _ThemeFile(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1] = 1
    dark: bool = True
    palette: dict[str, Colour] = {}
    roles: dict[str, str] = {}


class Theme(msgspec.Struct, frozen=True):
    name: str
    dark: bool
    palette: Palette
    roles: dict[str, Style]

    def style(self, roles: str) -> Style:
        """The style of space-separated roles, later ones on top."""
        return sum((self.roles[role] for role in roles.split() if role not in _UNSTYLED), Style())


def theme_files() -> dict[str, Path]:
    folders = (bundled("themes"), user_folder() / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def load_theme(name: str | None) -> Theme:
    """A theme by name or path. What it leaves out comes from the bundled dark or light theme."""
    name = name or "dark"
    path = Path(name) if name.lower().endswith(".toml") else theme_files().get(name)
    if path is None:
        raise ArctuiError(f"no theme named '{name}'; choose from {', '.join(theme_files())}")
    own = read_toml(path, _ThemeFile)
    base_path = bundled("themes") / ("dark.toml" if own.dark else "light.toml")
    base = own if path == base_path else read_toml(base_path, _ThemeFile)
    if unknown := own.roles.keys() - base.roles.keys():
        raise ArctuiError(f"{path}: unknown role '{min(unknown)}'; the roles are {', '.join(base.roles)}")
    try:
        palette = msgspec.convert(base.palette | own.palette, Palette)
        roles = {role: Style.parse(text) for role, text in (base.roles | own.roles).items()}
    except (msgspec.ValidationError, StyleSyntaxError) as error:
        raise ArctuiError(f"{path}: {error}") from error
    if linked := [role for role, style in roles.items() if style.link]:
        raise ArctuiError(f"{path}: role '{linked[0]}' has a link; a role takes colours and attributes only")
    return Theme(path.stem, own.dark, palette, roles)
