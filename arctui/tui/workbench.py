"""The base of every screen: it hands keys to a session, and draws the session's view."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar, Generic, ParamSpec, TypeVar

from msgspec import Struct
from textual.app import ComposeResult, SuspendNotSupported
from textual.screen import Screen
from textual.widget import Widget

from arctui.engines.protocol import Options
from arctui.report.styled import Line, Span, line, paragraph
from arctui.sessions.routes import ToHome
from arctui.sessions.session import Confirmation, Display, NotReady, Question, Remark, Reply, Session, View, aside
from arctui.sessions.views import NARROW
from arctui.support.editor import editor_command, run_editor
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.stamps import stamp
from arctui.support.text import printable
from arctui.targets.offers import Verb
from arctui.targets.registry import watched_suffixes
from arctui.tui.actions import ACTIONS, NEEDS, action_for, bindings, keys_of
from arctui.tui.app import ArctuiApp
from arctui.tui.bars import Header, StatusBar
from arctui.tui.jobs import WATCH, Jobs, Posted
from arctui.tui.pane import Pane
from arctui.tui.sheet import Sheet

P = ParamSpec("P")
T = TypeVar("T")
Handler = Callable[[], Awaitable[object]]
_PAN_COLUMNS = 16
_SHEET_WIDTH = 110
_TOAST_SECONDS = 3
_LOADING = ("load", "run", "look", "check", "compare")
"""The jobs that reloading starts."""
_ENDS_ZOOM = ("next_pane", "previous_pane", "next_tab", "lists", "widen", "narrow")
"""These act on panes that a zoom may hide."""


class _Turn(Struct, Generic[View]):
    """All that came of one command."""

    reply: Reply | ArctuiError
    view: View
    heading: list[Span]
    answer: list[Span]
    origin: str
    planted: bool


class Workbench(Screen[None], Generic[View], inherit_bindings=False):
    app: ArctuiApp
    session: Session[View]
    BINDINGS = bindings(*ACTIONS)
    DEFAULT_CSS = "Workbench { layers: default remarks; }"
    ALLOW_IN_MAXIMIZED_VIEW = "Header, StatusBar, RemarkBar"
    ESCAPE_TO_MINIMIZE = False
    HINTS: ClassVar[dict[str, str]] = {}
    """The actions in the footer, with this screen's word for each; a space joins a pair."""

    def __init__(self) -> None:
        super().__init__()
        self._header = Header("header")
        self.status = StatusBar(self.HINTS)
        self.jobs = Jobs(self, self.status.show_progress)
        self.watching = False
        self.idle_actions: frozenset[str] = frozenset()
        """Those that have nothing to act on just now, which the help and the palette leave out."""
        self._turns = 0

    # What a screen supplies

    def panes(self) -> Iterator[Widget]:
        raise NotImplementedError

    def present(self, view: View) -> None:
        raise NotImplementedError

    def own_actions(self) -> dict[str, Handler]:
        raise NotImplementedError

    async def reload(self) -> None:
        raise NotImplementedError

    async def moved(self, pane: Pane) -> None:
        """A key or the mouse moved a pane's cursor."""

    async def chosen(self, pane: Pane) -> None:
        """Enter was pressed in a pane."""

    async def next_change(self, direction: int) -> None:
        self.status.say(Remark("Nothing to step to here; / starts a search."))

    # Running commands

    def compose(self) -> ComposeResult:
        self.session.key_for = self.app.key_for
        yield self._header
        yield from self.panes()
        yield self.status
        yield self.status.remarks

    @property
    def busy(self) -> bool:
        return self.jobs.busy or self._turns > 0

    @contextmanager
    def one_paint(self) -> Iterator[None]:
        try:
            with self.app.batch_update():
                yield
        finally:
            # Textual drops a screen's wish to paint during a batch, and does not ask it again afterwards.
            for screen in self.app.screen_stack:
                screen.check_idle()

    async def in_session(self, function: Callable[[], T]) -> T:
        """Off the UI thread. Keys wait their turn behind it, so none is lost or overtaken."""
        self._turns += 1
        try:
            return await asyncio.wrap_future(self.app.session_thread.submit(function))
        finally:
            self._turns -= 1

    async def act(self, command: Callable[P, Reply], *arguments: P.args, **options: P.kwargs) -> None:
        """Run one of the session's commands, and show what came of it."""
        width = self.app.size.width

        def take_turn() -> _Turn[View]:
            reply: Reply | ArctuiError
            try:
                reply = command(*arguments, **options)
            except NotReady as reason:
                reply = aside(str(reason))
            except ArctuiError as error:
                reply = error
            planted = any(origin.planted for origin in self.session.origins())
            session = self.session
            return _Turn(reply, session.view(width), session.heading(), session.answer(), session.origin(), planted)

        with self.one_paint():
            turn = await self.in_session(take_turn)
            if self.is_attached:
                self.set_class(width < NARROW, "narrow")
                origin = f"{turn.origin} · watching" if self.watching else turn.origin
                self._header.show_heading(turn.heading, origin, turn.answer, planted=turn.planted)
                self.present(turn.view)
                self._answer(turn.reply)

    def does(self, command: Callable[P, Reply], *arguments: P.args, **options: P.kwargs) -> Handler:
        return partial(self.act, command, *arguments, **options)

    def takes(self, command: Callable[[T], Reply]) -> Callable[[T], Awaitable[None]]:
        return lambda value: self.act(command, value)

    async def update(self) -> None:
        await self.act(lambda: None)

    def _answer(self, reply: Reply | ArctuiError) -> None:
        if isinstance(reply, Remark):
            self.status.say(reply)
        elif isinstance(reply, ArctuiError):
            self._show_error(reply)
        elif isinstance(reply, Question):
            self.ask(reply.text, self.takes(reply.answer), reply.initial, live=reply.live)
        elif isinstance(reply, Confirmation):
            self.app.push_screen(Sheet(reply.title, reply.lines), partial(self._confirmed, reply))
        elif isinstance(reply, Display):
            self.show_sheet(reply.title, reply.lines)
        elif reply is not None:
            self.app.open(reply)

    async def _confirmed(self, confirmation: Confirmation, key: str | None) -> None:
        action = action_for(key or "", self.app.config.keys)
        if key == "y":
            await self.act(confirmation.confirmed)
        elif action in confirmation.others:
            await self.act(confirmation.others[action])

    def ask(
        self, question: str, then: Callable[[str], Awaitable[object]], initial: str = "", *, live: bool = False
    ) -> None:
        from arctui.tui.prompt import Prompt  # noqa: PLC0415 - its input widget is not needed for the first paint

        async def answered(answer: str | None) -> None:
            if answer is not None:
                await then(answer)
            elif live:
                await then(initial)

        self.app.push_screen(Prompt(question, initial, then if live else None), answered)

    def _show_error(self, error: ArctuiError) -> None:
        text, width = str(error), self.app.size.width
        if "\n" in text or len(text) >= width:
            self.show_sheet("Problem", paragraph(text, "fault", width=min(width, _SHEET_WIDTH) - 6))
        else:
            self.status.say(Remark(text, "fault"))

    def show_sheet(self, title: str, lines: list[Line]) -> None:
        self.app.push_screen(Sheet(title, lines))

    async def complain(self, error: ArctuiError) -> None:
        self._show_error(error)

    @property
    def is_all_there_is(self) -> bool:
        """Whether this is the first screen, and no edit is awaited. If it has nothing to show, the app ends."""
        return not self.watching and len(self.app.screen_stack) == 1

    async def fail_or_complain(self, error: ArctuiError) -> None:
        if self.is_all_there_is:
            self.app.fail(error)
        else:
            self._show_error(error)

    # Long work

    def work(
        self, name: str, task: Callable[[Job], T], command: Callable[[T], Reply], *, after_paint: bool = False
    ) -> None:
        """Run a task beside the session's commands, then hand its result to one."""
        self.jobs.start(name, task, self.takes(command), self.complain, after_paint=after_paint)

    async def watch_files(self, inputs: Callable[[], list[Path]]) -> None:
        from arctui.support.watch import changes  # noqa: PLC0415 - watchfiles is loaded only for --watch

        self.watching = True
        suffixes = watched_suffixes()
        since = await self.in_session(lambda: stamp(inputs(), suffixes))

        def wait(job: Job) -> None:
            for _ in changes(inputs, job, since, suffixes):
                self.jobs.post(job, self.reload)

        self.work(WATCH, wait, lambda _: None)

    async def start(self, inputs: Callable[[], list[Path]] | None = None) -> None:
        """Watch the inputs, if there are any to watch, and load."""
        if inputs:
            await self._attempt(partial(self.watch_files, inputs))
        await self.reload()
        await self.update()
        if opened := self.session.opened():
            self.work("remember", partial(_remember, *opened, self.session.options()), lambda _: None, after_paint=True)

    async def on_posted(self, message: Posted) -> None:
        if not message.job.cancelled:
            await message.handle()

    def on_unmount(self) -> None:
        self.jobs.close()

    # Keys and the mouse

    @cached_property
    def actions(self) -> dict[str, Handler]:
        common: dict[str, Handler] = {
            "down": partial(self._move, 1),
            "up": partial(self._move, -1),
            "page_down": partial(self._turn_page, 1),
            "page_up": partial(self._turn_page, -1),
            "top": lambda: self._move(-self.pane.cursor),
            "bottom": lambda: self._move(len(self.pane.lines)),
            "row": self._ask_row,
            "pan_right": partial(self._pan, _PAN_COLUMNS),
            "pan_left": partial(self._pan, -_PAN_COLUMNS),
            "next_pane": partial(self._focus, 1),
            "previous_pane": partial(self._focus, -1),
            "select": lambda: self.chosen(self.pane),
            "search": self._ask_search,
            "next": partial(self._next, 1),
            "previous": partial(self._next, -1),
            "escape": self._escape,
            "copy_command": self._copy_command,
            "reload": self.reload,
            "zoom": self._zoom,
            "types": self._toggle_types,
            "next_theme": self._next_theme,
            "export": self._ask_export,
            "edit": self._edit,
            "home": self.does(lambda: ToHome(self.session.options())),
            "help": self._help,
            "palette": self._palette,
            "quit": self.app.action_quit,
        }
        own = self.own_actions()
        return own | {name: handler for name, handler in common.items() if name not in own}

    async def action_perform(self, name: str) -> None:
        self.status.say(None)
        if self.maximized and name in _ENDS_ZOOM:
            await self._zoom()
        if name in self.actions:
            await self._attempt(self.actions[name])
        else:
            self.status.say(aside(f"{self.app.key_for(name)} {NEEDS[name]}; this screen has nothing for it."))

    async def _attempt(self, handler: Handler) -> None:
        try:
            await handler()
        except NotReady as reason:
            self.status.say(aside(str(reason)))
        except ArctuiError as error:
            self._show_error(error)

    def on_key(self) -> None:
        self.status.say(None)

    async def on_resize(self) -> None:
        await self.update()

    async def on_pane_moved(self, message: Pane.Moved) -> None:
        await self.moved(message.pane)

    async def on_pane_clicked(self, message: Pane.Clicked) -> None:
        if message.twice:
            await self.action_perform("select")

    @property
    def pane(self) -> Pane:
        return self.focused if isinstance(self.focused, Pane) else self.query(Pane).first()

    async def _move(self, rows: int, *, scroll: bool = False) -> None:
        # One paint for both the cursor and what follows from it.
        with self.one_paint():
            if self.pane.move(rows, scroll=scroll):
                await self.moved(self.pane)

    async def _turn_page(self, direction: int) -> None:
        await self._move(direction * self.pane.page_height, scroll=True)

    async def _ask_row(self) -> None:
        pane = self.pane

        async def go(text: str) -> None:
            positions = {str(number): position for number, position in pane.positions().items()}
            position = positions.get(text.strip())
            if position is None:
                rows = f"rows 1 to {len(positions):,}" if positions else "no numbered rows"
                self.status.say(Remark(f"This pane has {rows}."))
            elif pane.move(position - pane.cursor):
                await self.moved(pane)

        self.ask("Go to row", go)

    async def _pan(self, columns: int) -> None:
        self.pane.shift(columns)

    async def _zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif len(self.query(Pane)) == 1:
            raise NotReady("This pane has the whole screen already.")
        else:
            self.maximize(self.pane)
        await self.act(self.session.set_zoomed, zoomed=self.maximized is not None)

    async def _toggle_types(self) -> None:
        self.app.elides = not self.app.elides
        for screen in self.app.screen_stack:
            for pane in screen.query(Pane):
                pane.redraw()
        if self.app.elides:
            self.status.say(aside("Types give way in rows that are too long."))
        else:
            self.status.say(aside(f"Types are shown in full; {self.app.key_for('pan_right')} scrolls to the right."))

    async def _focus(self, direction: int) -> None:
        if direction > 0:
            self.focus_next()
        else:
            self.focus_previous()

    async def _ask_search(self) -> None:
        pane = self.pane

        async def search(text: str) -> None:
            pane.set_search(_search_pattern(text))
            if text and not await self._find(pane, 1, here=True):
                pane.set_search(None)
                self.status.say(Remark(f"No match for {text} in this pane."))

        self.ask("Search", search)

    async def _find(self, pane: Pane, direction: int, *, here: bool = False) -> bool:
        row = await self.in_session(partial(pane.find, direction, here=here))
        if row is not None and pane.move(row - pane.cursor):
            await self.moved(pane)
        return row is not None

    async def _next(self, direction: int) -> None:
        if not self.pane.search:
            await self.next_change(direction)
        elif not await self._find(self.pane, direction):
            self.status.say(Remark("No match here. Escape ends the search."))

    async def _escape(self) -> None:
        key_for, can_leave = self.app.key_for, len(self.app.screen_stack) > 1
        if self.status.progress:
            is_loading = any(map(self.jobs.is_running, _LOADING))
            self.jobs.cancel()
            self.status.say(Remark(f"Cancelled. {key_for('reload')} starts again." if is_loading else "Cancelled."))
        elif self.pane.search:
            self.pane.set_search(None)
        elif self.maximized:
            await self._zoom()
        elif await self.in_session(self.session.unselect):
            await self.update()
            if can_leave:
                self.status.say(aside(f"Selection cleared; {key_for('escape')} again goes back."))
        elif can_leave:
            self.dismiss()
        else:
            self.status.say(aside(f"There is nothing to go back to; {key_for('quit')} quits."))

    async def _toast(self, text: str) -> None:
        """For what happened outside the screen."""
        self.notify(printable(text), markup=False, timeout=_TOAST_SECONDS)

    async def _copy_command(self) -> None:
        command = await self.in_session(self.session.command)
        self.app.copy_to_clipboard(command)
        await self._toast(f"Copied: {command}")

    async def _next_theme(self) -> None:
        self.status.say(Remark(f"Theme: {self.app.next_theme()}"))

    async def _ask_export(self) -> None:
        async def start(name: str) -> None:
            if name.strip():
                task = partial(self.session.export, Path(os.path.expanduser(name)), self.app.theme_name)
                self.jobs.start("export", task, self._toast, self.complain)

        self.ask("Write an HTML report to", start, "arctui-report.html")

    async def _edit(self) -> None:
        place = await self.in_session(self.session.location)
        if not place or not os.path.isfile(place[0]):
            raise NotReady("There is no file on this machine behind this view.")
        command = editor_command(*place)
        try:
            with self.app.suspend():
                problem = run_editor(command)
        except SuspendNotSupported as error:
            problem = str(error)
        if problem:
            raise ArctuiError(problem)
        if not self.watching:
            self.status.say(Remark(f"Back from the editor. {self.app.key_for('reload')} loads the file again."))

    def _offered(self) -> list[str]:
        return [name for name in self.actions if name not in self.idle_actions]

    async def _help(self) -> None:
        lines = []
        for name in self._offered():
            keys = " ".join(keys_of(name, self.app.config.keys))
            lines.append(line((f"{keys:<15}", "accent"), ACTIONS[name].help))
        self.show_sheet("Keys", lines)

    async def _palette(self) -> None:
        commands = []
        for name in self._offered():
            text = f"{name.replace('_', ' ')}: {ACTIONS[name].help}  ({self.app.key_for(name)})"
            commands.append((text, partial(self.action_perform, name)))
        self.app.search_commands(commands, "Find an action…")


def _remember(verb: Verb, path: Path, options: Options, _job: Job) -> None:
    from arctui.targets.recent import remember  # noqa: PLC0415 - not needed for the first paint

    remember(verb, path, options)


def _search_pattern(text: str) -> re.Pattern[str] | None:
    if not text:
        return None
    pattern = re.escape(text)
    if re.search(r"(%|bb)\d+$", text):
        # `%1` should not find `%12`.
        pattern += r"(?!\d)"
    return re.compile(pattern, re.IGNORECASE if text.islower() else 0)
