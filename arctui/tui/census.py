"""The census's screen: buckets, their cases, and the evidence."""

from collections.abc import Iterator
from functools import partial

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from arctui.census.ledgers import Gap
from arctui.census.request import CensusRequest
from arctui.census.standing import Standing
from arctui.sessions.census import CensusSession, CensusView
from arctui.support.job import Job
from arctui.tui.pane import Pane
from arctui.tui.reducing import ReduceAction
from arctui.tui.sides import sidebar_actions, size_sidebar
from arctui.tui.workbench import Handler, Workbench


class CensusScreen(Workbench[CensusView]):
    session: CensusSession
    AUTO_FOCUS = "#list"
    HINTS = {
        "backward forward": "bucket",
        "select": "open",
        "filter": "filter",
        "sort": "sort",
        "next_tab": "tab",
        "pipeline": "stepper",
        "dual": "replay",
        "reduce": "reduce",
    }
    DEFAULT_CSS = """
    CensusScreen #list { height: 2fr; }
    CensusScreen.stacked #body { layout: vertical; }
    CensusScreen.stacked #buckets { width: 1fr; height: 25%; min-height: 3; }
    """

    def __init__(self, request: CensusRequest, *, watch: bool = False) -> None:
        super().__init__()
        self.session = CensusSession(request)
        self._watch = watch
        self._shading: Gap | None = None
        self.buckets = Pane("buckets")
        self.entries = Pane("list", always_marked=False)
        self.preview = Pane("preview", always_marked=False)

    def panes(self) -> Iterator[Widget]:
        yield Horizontal(self.buckets, Vertical(self.entries, self.preview), id="body")

    def present(self, view: CensusView) -> None:
        self.set_class(view.is_stacked, "stacked")
        size_sidebar(self.buckets, view.side_width, self.entries, "stacked")
        self.buckets.present(view.buckets)
        self.entries.present(view.entries)
        self.preview.present(view.preview)
        gap = view.to_shade
        if gap and gap != self._shading:
            self.work("shade", partial(self.session.shade, gap), partial(self.session.take_shaded, gap))
        self._shading = gap

    def own_actions(self) -> dict[str, Handler]:
        session = self.session
        return {
            "forward": self.does(session.next_bucket, 1),
            "backward": self.does(session.next_bucket, -1),
            "next_item": self.does(session.next_bucket, 1),
            "previous_item": self.does(session.next_bucket, -1),
            "filter": self.does(session.ask_filter),
            "sort": self.does(session.next_order),
            "reverse": self.does(session.reverse),
            "next_tab": self.does(session.next_tab),
            "pipeline": self.does(session.step_through),
            "dual": self.does(session.replay),
            "reduce": ReduceAction(self, session.reduce_request),
            "fault": self.does(session.next_fault),
            **sidebar_actions(self, session.sidebar),
        }

    async def on_mount(self) -> None:
        await self.start(self.session.request.target.inputs if self._watch else None)

    async def reload(self) -> None:
        session = self.session

        def task(job: Job) -> Standing:
            job.progress("starting")
            if summary := session.summary():
                self.jobs.post_and_wait(job, self.does(session.take, summary, finished=False))
            return session.run(job, lambda so_far: self.jobs.post(job, self.does(session.take, so_far, finished=False)))

        failed = self.complain if session.has_results else self.fail_or_complain
        self.jobs.start("run", task, self.takes(partial(session.take, finished=True)), failed)

    async def moved(self, pane: Pane) -> None:
        if pane is self.buckets:
            await self.act(self.session.open_bucket, pane.cursor)
        elif pane is self.entries:
            await self.act(self.session.move_to, pane.cursor)

    async def chosen(self, pane: Pane) -> None:
        if pane is self.buckets:
            self.entries.focus()
        else:
            await self.act(self.session.choose)

    async def on_pane_header_clicked(self, message: Pane.HeaderClicked) -> None:
        await self.act(self.session.sort_by_title, message.word)

    async def on_pane_title_clicked(self, message: Pane.TitleClicked) -> None:
        await self.act(self.session.open_tab, message.word)
