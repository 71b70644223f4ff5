"""The link between long work and whoever waits for it."""

from collections.abc import Callable
from threading import Event

from arctui.support.courtesy import give_way
from arctui.support.errors import Cancelled


class Job:
    """Carries progress out of a task and cancellation into it."""

    def __init__(self, on_progress: Callable[[str], object] = lambda _: None, parent: "Job | None" = None) -> None:
        self._on_progress = on_progress
        self._parent = parent
        self._cancelled = Event()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set() or bool(self._parent and self._parent.cancelled)

    def cancel(self) -> None:
        self._cancelled.set()

    def quietly(self) -> "Job":
        """A job for one of many parallel parts: it reports nothing, and ends when this one does."""
        return Job(parent=self)

    def check(self) -> None:
        give_way()
        if self.cancelled:
            raise Cancelled

    def progress(self, message: str) -> None:
        self.check()
        self._on_progress(message)
