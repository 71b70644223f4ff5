"""A question on top of another screen."""

from collections.abc import Awaitable, Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input

from arctui.support.text import printable


class Prompt(ModalScreen[str | None]):
    """Asks for one line of text."""

    BINDINGS = [Binding("escape,ctrl+c", "dismiss", priority=True)]
    DEFAULT_CSS = """
    Prompt { align: left bottom; background: transparent; }
    Prompt Input, Prompt Input:focus { border: round $border; }
    """

    def __init__(self, question: str, initial: str, on_edit: Callable[[str], Awaitable[object]] | None) -> None:
        super().__init__()
        self._question = question
        self._initial = initial
        self._on_edit = on_edit

    def compose(self) -> ComposeResult:
        field = Input(self._initial)
        field.border_title = Content(printable(self._question))
        yield field

    async def on_input_changed(self, event: Input.Changed) -> None:
        if self._on_edit:
            await self._on_edit(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)
