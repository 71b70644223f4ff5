"""Small screens that sit on top of another."""

from collections.abc import Callable, Sequence

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input

from arctui.report.styled import Line
from arctui.support.text import printable
from arctui.tui.actions import bindings
from arctui.tui.pane import Pane


class Prompt(ModalScreen[str | None]):
    """Asks for one line of text."""

    BINDINGS = [Binding("escape,ctrl+c", "dismiss", priority=True)]
    DEFAULT_CSS = """
    Prompt { align: left bottom; background: transparent; }
    Prompt Input, Prompt Input:focus { border: round $border; }
    """

    def __init__(self, question: str, value: str, on_edit: Callable[[str], object] | None) -> None:
        super().__init__()
        self._question, self._value, self._on_edit = question, value, on_edit

    def compose(self) -> ComposeResult:
        field = Input(self._value)
        field.border_title = Content(printable(self._question))
        yield field

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._on_edit:
            self._on_edit(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class Sheet(ModalScreen[str]):
    """Shows lines. A key that does not scroll closes it, and is its result."""

    BINDINGS = bindings("down", "up", "page_down", "page_up")
    DEFAULT_CSS = """
    Sheet { align: center middle; background: transparent; }
    Sheet Pane { width: 110; max-width: 100%; max-height: 100%; padding: 0 1; }
    """

    def __init__(self, title: str, lines: Sequence[Line]) -> None:
        super().__init__()
        self._pane = Pane("sheet", title)
        self._pane.lines = lines
        self._pane.styles.height = len(lines) + 2

    def compose(self) -> ComposeResult:
        yield self._pane

    def on_key(self, event: events.Key) -> None:
        if event.key not in self.active_bindings or event.key in ("tab", "shift+tab", "ctrl+c"):
            event.stop()
            if self.is_current:
                self.dismiss(event.key)

    def action_down(self) -> None:
        self._pane.move(1, scroll=True)

    def action_up(self) -> None:
        self._pane.move(-1, scroll=True)

    def action_page_down(self) -> None:
        self._pane.move(self._pane.size.height, scroll=True)

    def action_page_up(self) -> None:
        self._pane.move(-self._pane.size.height, scroll=True)
