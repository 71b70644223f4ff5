"""The application: themes, keys and the first screen."""

import gc
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from rich.style import Style
from textual import events
from textual.app import App
from textual.screen import Screen
from textual.theme import Theme as TextualTheme

from arctui.sessions.routes import Route
from arctui.support.config import Config
from arctui.support.courtesy import note_key
from arctui.support.errors import ArctuiError
from arctui.support.themes import load_theme, theme_files
from arctui.tui.actions import check_keymap, keys_of


class ArctuiApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden; }"

    def __init__(
        self,
        first_screen: Callable[[], Screen[None]],
        router: Callable[[Route], Screen[None]],
        config: Config,
        theme: str | None = None,
    ) -> None:
        check_keymap(config.keys)
        super().__init__()
        self.config = config
        self.session_thread = ThreadPoolExecutor(1, "session")
        """Every session's commands run here, in the order in which they were given."""
        self._first_screen = first_screen
        self._router = router
        self.failure: ArctuiError | None = None
        self._styles: dict[tuple[str, str], Style] = {}
        self.elides = True
        """Whether types give way in a row that is too long."""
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

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseScrollDown | events.MouseScrollUp):
            note_key()
        await super().on_event(event)

    def on_unmount(self) -> None:
        self.session_thread.shutdown(cancel_futures=True)

    def open(self, route: Route) -> None:
        self.push_screen(self._router(route))

    def key_for(self, action: str) -> str:
        return keys_of(action, self.config.keys)[0]

    def fail(self, error: ArctuiError) -> None:
        self.failure = error
        self.exit()

    def style_of(self, tone: str, roles: str) -> Style:
        style = self._styles.get((tone, roles))
        if style is None:
            palette = self.colours.palette
            background = palette.panel if "panel" in f"{tone} {roles}".split() else palette.background
            style = Style(color=palette.foreground, bgcolor=background) + self.colours.style(f"{tone} {roles}")
            self._styles[tone, roles] = style
        return style

    def _use_theme(self, name: str | None) -> None:
        self.colours = load_theme(name)
        self.theme_name = name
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
        names = list(theme_files())
        position = names.index(self.colours.name) + 1 if self.colours.name in names else 0
        self._use_theme(names[position % len(names)])
        return self.colours.name
