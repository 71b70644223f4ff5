"""Lines of text on top of another screen."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.screen import ModalScreen

from arctui.report.styled import Line
from arctui.sessions.views import PaneView, label
from arctui.tui.actions import bindings
from arctui.tui.pane import Pane


class Sheet(ModalScreen[str]):
    """Shows lines. A key that does not scroll closes it, and is its result."""

    BINDINGS = bindings("down", "up", "page_down", "page_up")
    DEFAULT_CSS = """
    Sheet { align: center middle; background: transparent; }
    Sheet Pane { width: 110; max-width: 100%; max-height: 100%; padding: 0 1; }
    """

    def __init__(self, title: str, lines: Sequence[Line]) -> None:
        super().__init__()
        self._view = PaneView(label(title), lines)
        self._pane = Pane("sheet")
        self._pane.styles.height = len(lines) + 2

    def compose(self) -> ComposeResult:
        yield self._pane

    def on_mount(self) -> None:
        self._pane.present(self._view)

    def on_key(self, event: events.Key) -> None:
        if event.key not in self.active_bindings or event.key in ("tab", "shift+tab", "ctrl+c"):
            event.stop()
            if self.is_current:
                self.dismiss(event.key)

    def action_perform(self, name: str) -> None:
        page = self._pane.size.height
        self._pane.move({"down": 1, "up": -1, "page_down": page, "page_up": -page}[name], scroll=True)
