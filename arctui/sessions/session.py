"""What every session offers its screen.

A session's commands change its state and return a `Reply`. Its `view` is all that the screen then draws.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec import Struct

from arctui.captures.model import Origin, joined_labels
from arctui.engines.protocol import Options
from arctui.report.styled import Line, Span
from arctui.sessions.routes import Route
from arctui.support.job import Job
from arctui.targets.offers import Verb

if TYPE_CHECKING:
    from arctui.report.html.page import Page

View = TypeVar("View")


class Remark(Struct, frozen=True):
    """Shown until the next key."""

    text: str
    role: str = "strong"


class Question(Struct, frozen=True):
    """Asks for a line of text, and hands it to another command."""

    text: str
    answer: Callable[[str], "Reply"]
    initial: str = ""
    live: bool = False
    """Whether each edit is an answer. Cancelling then answers with `initial`."""


class Confirmation(Struct, frozen=True):
    """Shows lines, and runs a command only if the answer is `y`."""

    title: str
    lines: list[Line]
    confirmed: Callable[[], "Reply"]
    others: dict[str, Callable[[], "Reply"]] = {}
    """Commands for the keys of other actions."""


class Display(Struct, frozen=True):
    """Shows lines over the screen, until the next key."""

    title: str
    lines: list[Line]


Reply = Remark | Question | Confirmation | Display | Route | None


class NotReady(Exception):
    """A command has nothing to act on, and says why."""


def aside(text: str) -> Remark:
    return Remark(text, "muted")


def no_more(direction: int, noun: str) -> Remark:
    return aside(f"There is no {'next' if direction > 0 else 'previous'} {noun}.")


class Session(ABC, Generic[View]):
    def __init__(self) -> None:
        self.key_for: Callable[[str], str] = str
        """From an action's name to the key that the user presses for it."""

    @abstractmethod
    def view(self, width: int) -> View:
        """`width` is the terminal's."""

    @abstractmethod
    def heading(self) -> list[Span]: ...

    def answer(self) -> list[Span]:
        """The verdict and its cause, in a sentence. A screen that has one has it from the start."""
        return []

    def set_zoomed(self, *, zoomed: bool) -> None:
        """One pane has the whole screen, or no longer has."""
        return

    def origins(self) -> list[Origin]:
        """Of what is shown; none until there is something."""
        return []

    def origin(self) -> str:
        return joined_labels(self.origins())

    @abstractmethod
    def command(self) -> str:
        """A shell command that reproduces the view."""

    @abstractmethod
    def options(self) -> Options:
        """What the user asked of the engine, which holds for whatever is opened from here."""

    @abstractmethod
    def location(self) -> tuple[Path, int] | None:
        """The file and line to open in an editor."""

    def opened(self) -> tuple[Verb, Path] | None:
        """How the home screen can open this again."""
        return None

    def page(self, job: Job) -> "Page | None":
        return None

    def export(self, path: Path, theme: str | None, job: Job) -> str:
        """Write the screen as a report, and say what came of that."""
        from arctui.report.html.writer import write_page  # noqa: PLC0415 - not needed for the first paint

        job.progress("writing the report")
        page = self.page(job)
        if not page:
            return "There is nothing to export here yet; open something first."
        write_page(path, page, theme)
        return f"Wrote {path}"

    def unselect(self) -> bool:
        """Undo one thing that Escape should undo. Returns whether there was one."""
        return False
