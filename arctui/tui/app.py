"""The application: themes, keys and the first screen."""

import gc
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from rich.style import Style
from textual.app import App
from textual.screen import Screen
from textual.theme import Theme as TextualTheme

from arctui.support.config import Config
from arctui.support.errors import ArctuiError
from arctui.support.themes import load_theme, theme_files
from arctui.tui.actions import check_keymap

if TYPE_CHECKING:
    from arctui.tui.workbench import Workbench


class ArctuiApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden; }"

    def __init__(self, first_screen: Callable[[], "Workbench"], config: Config, theme: str | None = None) -> None:
        check_keymap(config.keys)
        super().__init__()
        self.config, self._first_screen = config, first_screen
        self.failure: ArctuiError | None = None
        self._styles: dict[tuple[str, str], Style] = {}
        self.animation_level = "none"
        self._use_theme(theme or config.theme)
        # Workers compute in Python, and a key should not wait long for the interpreter.
        sys.setswitchinterval(0.0005)

    def get_default_screen(self) -> Screen[None]:
        return self._first_screen()

    def on_mount(self) -> None:
        if self.config.keys:
            self.set_keymap(self.config.keys)

    def on_ready(self) -> None:
        # Painting leaves cycles behind. Collecting them often, and never the imports, keeps each pause short.
        gc.freeze()
        gc.set_threshold(30_000, 20, 100)

    def fail(self, error: ArctuiError) -> None:
        self.failure = error
        self.exit()

    def style_of(self, tone: str, roles: str) -> Style:
        if (style := self._styles.get((tone, roles))) is None:
            palette, names = self.colours.palette, f"{tone} {roles}".split()
            style = Style(color=palette.foreground, bgcolor=palette.panel if "panel" in names else palette.background)
            style += self.colours.style(" ".join(names))
            self._styles[tone, roles] = style
        return style

    def _use_theme(self, name: str | None) -> None:
        self.theme_name, self.colours = name, load_theme(name)
        self._styles.clear()
        palette = self.colours.palette
        self.register_theme(
            TextualTheme(
                f"arctui-{self.colours.name}",
                primary=palette.accent,
                foreground=palette.foreground,
                background=palette.background,
                surface=palette.panel,
                panel=palette.panel,
                dark=self.colours.dark,
                variables={"border": palette.accent, "border-blurred": palette.border},
            )
        )
        self.theme = f"arctui-{self.colours.name}"

    def next_theme(self) -> str:
        from arctui.tui.pane import Pane, Strips

        names = list(theme_files())
        self._use_theme(names[(names.index(self.colours.name) + 1) % len(names) if self.colours.name in names else 0])
        for screen in self.screen_stack:
            for widget in screen.query(Strips):
                (widget.restyle if isinstance(widget, Pane) else widget.redraw)()
        return self.colours.name
