"""What surrounds every screen's panes: a header, a footer, dialogs, and background work."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget

from arctui.report.styled import Line, Span, line, paragraph
from arctui.support.errors import ArctuiError, Cancelled
from arctui.support.job import Job
from arctui.tui.actions import NEEDS, action_for, keys_of
from arctui.tui.pane import Bar, Follower

if TYPE_CHECKING:
    from arctui.tui.app import ArctuiApp

T = TypeVar("T")
NARROW = 110
_PAINT_SECONDS = 0.03


class Frame(Follower, Screen[None], inherit_bindings=False):
    app: "ArctuiApp"
    HINTS: ClassVar[dict[str, str]] = {}
    """The actions in the footer, with this screen's word for each; a space joins a pair."""

    class Posted(Message):
        """A worker's result or progress, to be handled on the UI thread."""

        def __init__(self, job: Job, handle: Callable[[], object]) -> None:
            super().__init__()
            self.job, self.handle = job, handle

    def __init__(self) -> None:
        super().__init__()
        self._header, self._origin, self._footer = Bar("header"), Bar("origin"), Bar("footer")
        self._jobs: dict[str, Job] = {}
        self._drawn: dict[str, object] = {}
        self._progress = ""
        self._remark: Span | None = None
        self.watching = False

    # What a screen supplies

    def panes(self) -> Iterator[Widget]:
        raise NotImplementedError

    def heading(self) -> list[Span]:
        raise NotImplementedError

    def origin(self) -> str:
        raise NotImplementedError

    def draw(self) -> None:
        """Bring the panes up to date with the screen's state."""

    def action_reload(self) -> None:
        self.say("This screen has nothing to load again.")

    # Layout

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._origin
        yield from self.panes()
        yield self._footer

    @property
    def narrow(self) -> bool:
        return self.app.size.width < NARROW

    def on_resize(self) -> None:
        self.update()

    def update(self) -> None:
        self.draw()
        self.draw_bars()

    def changed(self, part: str, *state: object) -> bool:
        """Whether a part of the screen was last drawn from other state."""
        known, self._drawn[part] = self._drawn.get(part), state
        return known != state

    def draw_bars(self) -> None:
        heading, origin = [(" ", ""), *self.heading()], self.origin() + " · watching" * self.watching + " "
        role = "fault" if "PLANTED" in origin else "muted"
        fits = sum(len(text) for text, _ in heading) + len(origin) + 2 <= self.app.size.width
        self._header.show([Line([*heading, (origin, f"right {role}")] if fits else heading)])
        self._origin.display = not fits
        self._origin.show([line((f" {origin}", role))])
        busy = (f" ◌ {self._progress}… (esc cancels)", "accent") if self._progress else None
        status = self._remark or busy
        self._footer.show([line(status) if status else self._hints()])

    def _hints(self) -> Line:
        spans: list[Span] = []
        room = self.app.size.width - 8
        for names, word in self.HINTS.items():
            keys = "".join(keys_of(name, self.app.config.keys)[0] for name in names.split())
            if (room := room - len(keys) - len(word) - 3) >= 0:
                spans += (f" {keys}", "accent"), (f" {word} ", "muted")
        return Line([*spans, (f" {self.key_for('help')}", "accent"), (" help", "muted")])

    def key_for(self, name: str) -> str:
        return keys_of(name, self.app.config.keys)[0]

    def say(self, text: str, role: str = "strong") -> None:
        """Show a remark in the footer until the next key."""
        self._remark = f" {text}", role
        self.draw_bars()

    def on_key(self, event: events.Key) -> None:
        if self._remark:
            self._remark = None
            self.draw_bars()
        name = action_for(event.key, self.app.config.keys)
        if name in NEEDS and not hasattr(self, f"action_{name}"):
            self.say(f"{self.key_for(name)} {NEEDS[name]}; this screen has nothing for it.", "muted")
        elif name in NEEDS and (reason := self.not_ready()):
            self.say(reason, "muted")

    def not_ready(self) -> str:
        """Why the screen's own keys have nothing to act on yet."""
        return ""

    def complain(self, error: ArctuiError) -> None:
        if "\n" in str(error) or len(str(error)) >= self.app.size.width:
            self.sheet("Problem", paragraph(str(error), "fault", width=min(self.app.size.width, 110) - 6))
        else:
            self.say(str(error), "fault")

    def fail_or_complain(self, error: ArctuiError) -> None:
        """A first screen that has nothing to show, and is not waiting for an edit, ends the app."""
        if self.watching or len(self.app.screen_stack) > 1:
            self.complain(error)
        else:
            self.app.fail(error)

    def sheet(self, title: str, lines: list[Line], then: Callable[[str | None], Any] | None = None) -> None:
        from arctui.tui.dialogs import Sheet

        self.app.push_screen(Sheet(title, lines), then)

    def ask(
        self,
        question: str,
        then: Callable[[str], object],
        value: str = "",
        on_edit: Callable[[str], object] | None = None,
    ) -> None:
        from arctui.tui.dialogs import Prompt

        def answered(answer: str | None) -> None:
            if answer is not None:
                self.attempt(partial(then, answer))
            elif on_edit:
                on_edit(value)

        self.app.push_screen(Prompt(question, value, on_edit), answered)

    def attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except ArctuiError as error:
            self.complain(error)

    # Background work

    def work(
        self,
        name: str,
        task: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[ArctuiError], object] | None = None,
        *,
        after_paint: bool = False,
    ) -> None:
        """Run a task off the UI thread. It replaces any earlier task of the same name."""
        if name in self._jobs:
            self._jobs[name].cancel()
        job = self._jobs[name] = Job(lambda message: self.post(job, partial(self._show_progress, message)))

        def finish(handle: Callable[[], object]) -> None:
            del self._jobs[name]
            self._progress = ""
            self.attempt(handle)
            self.draw_bars()

        def run() -> None:
            try:
                self.post(job, partial(finish, partial(done, task(job))))
            except ArctuiError as error:
                self.post(job, partial(finish, partial(failed or self.complain, error)))
            except Cancelled:
                pass

        start = partial(self.run_worker, run, name, thread=True)
        if after_paint:
            self.call_after_refresh(self.set_timer, _PAINT_SECONDS, lambda: start() and None)
        else:
            start()

    def post(self, job: Job, handle: Callable[[], object]) -> None:
        self.post_message(self.Posted(job, handle))

    def post_and_wait(self, job: Job, handle: Callable[[], object]) -> None:
        """From a worker: pause until the result is on screen, so that painting has the interpreter to itself."""
        painted = Event()
        self.post(job, lambda: (handle(), self.call_after_refresh(self.set_timer, _PAINT_SECONDS, painted.set)))
        while not painted.wait(0.1):
            job.check()

    def on_frame_posted(self, message: Posted) -> None:
        message.stop()
        if not message.job.cancelled:
            message.handle()

    def _show_progress(self, message: str) -> None:
        self._progress = message
        self.draw_bars()

    @property
    def busy(self) -> bool:
        return bool(self._jobs.keys() - {"watch"})

    def watch_files(self, inputs: Callable[[], list[Path]]) -> None:
        from arctui.support.stamps import stamp
        from arctui.support.watch import changes

        self.watching = True
        since = stamp(inputs())

        def wait(job: Job) -> None:
            for _ in changes(inputs, job, since):
                self.post(job, self.action_reload)

        self.work("watch", wait, lambda _: None)

    def cancel_work(self, *, watcher: bool) -> None:
        for name in [name for name in self._jobs if watcher or name != "watch"]:
            self._jobs.pop(name).cancel()
        self._progress = ""

    def on_unmount(self) -> None:
        self.cancel_work(watcher=True)
