"""The review's screen: the queue, one snapshot's diff, and its verdict."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from arctui.report.places import Place
from arctui.sessions.review import ReviewSession, ReviewView
from arctui.sessions.session import NotReady, Reply, aside
from arctui.snapshots.model import Decision, ProgramResult
from arctui.snapshots.runner import Corpus
from arctui.support.job import Job
from arctui.tui.diff_view import DiffView
from arctui.tui.pane import Pane
from arctui.tui.sides import sidebar_actions, size_sidebar
from arctui.tui.workbench import Handler, Workbench

T = TypeVar("T")
_READING_SECONDS = 0.05
_BULK = "bulk"
_WAIT = "Wait for the work in progress to end first."


class Review(Workbench[ReviewView]):
    session: ReviewSession
    AUTO_FOCUS = "#after"
    HINTS = {
        "bless": "bless",
        "reject": "reject",
        "skip": "skip",
        "bless_all reject_all skip_all": "all",
        "bless_alike": "bless alike",
        "undo": "undo",
        "redo": "redo",
        "backward forward": "item",
        "filter": "filter",
        "raw": "raw diff",
        "pipeline": "pipeline",
        "bless_renumbered": "bless renumbered",
    }
    DEFAULT_CSS = """
    Review #details { height: 25%; min-height: 5; }
    Review.narrow #body { layout: vertical; }
    Review.narrow #queue { width: 1fr; height: 5; }
    """

    def __init__(self, corpus: Corpus, *, watch: bool = False) -> None:
        super().__init__()
        self.session = ReviewSession(corpus)
        self._watch = watch
        self.queue = Pane("queue")
        self.view = DiffView()
        self.details = Pane("details", always_marked=False)

    def panes(self) -> Iterator[Widget]:
        yield Horizontal(self.queue, Vertical(self.view, self.details), id="body")

    def present(self, view: ReviewView) -> None:
        size_sidebar(self.queue, view.side_width, self.view.new)
        self.queue.present(view.queue)
        self.view.present(view.diff, view.reveal)
        self.details.present(view.details)
        if view.outdated:
            self._test()
        elif view.reveal:
            self.set_timer(_READING_SECONDS, partial(self.in_session, self.session.prepare_next))

    def own_actions(self) -> dict[str, Handler]:
        session = self.session
        return {
            "bless": partial(self._decide_one, session.bless),
            "reject": partial(self._decide_one, partial(session.set_aside, Decision.REJECTED)),
            "skip": partial(self._decide_one, partial(session.set_aside, Decision.SKIPPED)),
            "bless_all": partial(self._over_queue, session.bless_all, session.take_bulk),
            "reject_all": partial(self._when_idle, partial(session.set_all_aside, Decision.REJECTED)),
            "skip_all": partial(self._when_idle, partial(session.set_all_aside, Decision.SKIPPED)),
            "bless_alike": self._bless_alike,
            "bless_renumbered": partial(self._over_queue, session.bless_renumbered, session.take_bulk),
            "undo": partial(self._when_idle, session.undo),
            "redo": partial(self._when_idle, session.redo),
            "undo_earlier": partial(self._when_idle, session.offer_earlier),
            "forward": self.does(session.next_item, 1),
            "backward": self.does(session.next_item, -1),
            "jump_back": self.does(session.next_item, -1),
            "next_item": self.does(session.next_item, 1),
            "previous_item": self.does(session.next_item, -1),
            "filter": partial(self._decide_one, session.ask_filter),
            "fault": partial(self._over_queue, session.find_fault, session.go_to_fault),
            "next_tab": self.does(session.next_tab),
            "raw": self.does(session.toggle_raw),
            "layout": self.does(session.toggle_layout),
            "pipeline": self.does(session.step_through),
            "dual": self.does(session.replay),
            **sidebar_actions(self, session.sidebar),
        }

    async def _bless_alike(self) -> None:
        if not self.jobs.busy:
            await self.in_session(self.session.require_group)
        await self._over_queue(self.session.bless_alike, self.session.take_bulk)

    async def _decide_one(self, command: Callable[[], Reply]) -> None:
        """One snapshot can be decided while the rest are still being tested."""
        if self.jobs.is_running(_BULK):
            raise NotReady(_WAIT)
        await self.act(command)

    async def _when_idle(self, command: Callable[[], Reply]) -> None:
        if self.jobs.busy:
            raise NotReady(_WAIT)
        await self.act(command)

    async def _over_queue(self, task: Callable[[Job], T], command: Callable[[T], Reply]) -> None:
        if self.jobs.busy:
            raise NotReady(_WAIT)
        self.work(_BULK, task, command)

    async def on_mount(self) -> None:
        await self.start(self.session.corpus.inputs if self._watch else None)

    async def reload(self) -> None:
        self._test()

    def _test(self) -> None:
        queue = self.session.queue

        def task(job: Job) -> list[ProgramResult]:
            def show_first(results: list[ProgramResult]) -> None:
                self.jobs.post_and_wait(job, self.does(queue.take_results, results, complete=False))

            return self.session.test(job, show_first)

        failed = self.complain if queue.results else self.fail_or_complain
        self.jobs.start("load", task, self.takes(self.session.take_results), failed)

    async def moved(self, pane: Pane) -> None:
        if pane is self.queue:
            await self.act(self.session.queue.go, pane.cursor)

    async def chosen(self, pane: Pane) -> None:
        if isinstance(pane.link, Place):
            self.view.reveal(pane.link)
        elif pane is self.view.new:
            await self.act(self.session.follow_value)
        self.view.new.focus()

    async def next_change(self, direction: int) -> None:
        if not self.view.next_change(direction):
            self.status.say(aside("No more changes that way."))

    async def on_pane_title_clicked(self, message: Pane.TitleClicked) -> None:
        await self.act(self.session.open_tab, message.word)
