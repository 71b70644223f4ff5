"""A screen's long work, run on threads and reported back by messages."""

from collections.abc import Awaitable, Callable
from functools import partial
from threading import Event
from typing import TypeVar

from textual.message import Message
from textual.widget import Widget

from arctui.support.courtesy import begin_background_work
from arctui.support.errors import ArctuiError, Cancelled
from arctui.support.job import Job

T = TypeVar("T")
WATCH = "watch"
_PAINT_SECONDS = 0.03


class Posted(Message):
    """A job's result or progress, to be handled on the UI thread unless the job was cancelled."""

    bubble = False

    def __init__(self, job: Job, handle: Callable[[], Awaitable[object]]) -> None:
        super().__init__()
        self.job = job
        self.handle = handle


class Jobs:
    def __init__(self, screen: Widget, on_progress: Callable[[str], object]) -> None:
        self._screen = screen
        self._on_progress = on_progress
        self._running: dict[str, Job] = {}
        self._closed = False
        self._reporter = ""
        """The job whose progress is shown."""

    @property
    def busy(self) -> bool:
        return bool(self._running.keys() - {WATCH})

    def is_running(self, name: str) -> bool:
        return name in self._running

    def start(
        self,
        name: str,
        task: Callable[[Job], T],
        done: Callable[[T], Awaitable[object]],
        failed: Callable[[ArctuiError], Awaitable[object]],
        *,
        after_paint: bool = False,
    ) -> None:
        """It replaces any earlier job of the same name."""
        if self._closed:
            return
        if name in self._running:
            self._running[name].cancel()

        async def show_progress(message: str) -> None:
            self._reporter = name
            self._on_progress(message)

        job = self._running[name] = Job(lambda message: self.post(job, partial(show_progress, message)))

        async def finish(handle: Callable[[], Awaitable[object]]) -> None:
            self._end(name)
            await handle()

        def run() -> None:
            begin_background_work()
            try:
                handle = partial(done, task(job))
            except ArctuiError as error:
                handle = partial(failed, error)
            except Cancelled:
                return
            self.post(job, partial(finish, handle))

        def begin() -> None:
            self._screen.run_worker(run, name, thread=True)

        if after_paint:
            self._after_paint(begin)
        else:
            begin()

    def _end(self, name: str) -> None:
        del self._running[name]
        if self._reporter == name:
            self._on_progress("")

    def _after_paint(self, callback: Callable[[], None]) -> None:
        self._screen.call_after_refresh(self._screen.set_timer, _PAINT_SECONDS, callback)

    def post(self, job: Job, handle: Callable[[], Awaitable[object]]) -> None:
        self._screen.post_message(Posted(job, handle))

    def post_and_wait(self, job: Job, handle: Callable[[], Awaitable[object]]) -> None:
        """From a job: pause until the result is on screen, so that painting has the interpreter to itself."""
        painted = Event()

        async def handle_and_signal() -> None:
            await handle()
            self._after_paint(painted.set)

        self.post(job, handle_and_signal)
        while not painted.wait(0.1):
            job.check()

    def cancel(self) -> None:
        """All but the watch for edits."""
        for name in self._running.keys() - {WATCH}:
            self._running.pop(name).cancel()
        self._on_progress("")

    def close(self) -> None:
        """A thread that outlived its screen would keep the process from ending."""
        self._closed = True
        for job in self._running.values():
            job.cancel()
        self._running.clear()
