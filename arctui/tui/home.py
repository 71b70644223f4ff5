"""What a bare `arctui` shows: the things that can be opened, and a preview of one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.widget import Widget

from arctui.engines.protocol import Options
from arctui.sessions.home import Found, HomeSession, HomeView
from arctui.sessions.session import NotReady, aside
from arctui.support.job import Job
from arctui.tui.pane import Pane
from arctui.tui.workbench import Handler, Workbench

if TYPE_CHECKING:
    from arctui.sessions.glance import Glance


class Home(Workbench[HomeView]):
    session: HomeSession
    HINTS = {
        "select": "open",
        "fault": "next fault",
        "dual": "dual run",
        "filter": "filter",
        "copy_command": "copy command",
        "quit": "quit",
    }
    DEFAULT_CSS = """
    Home #offers { height: 3fr; }
    Home #preview { height: 2fr; }
    """

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__()
        self.session = HomeSession(folder, options)
        self.offers = Pane("offers")
        self.preview = Pane("preview", always_marked=False)

    def panes(self) -> Iterator[Widget]:
        yield self.offers
        yield self.preview

    def present(self, view: HomeView) -> None:
        self.offers.present(view.offers)
        self.preview.present(view.preview)

    def own_actions(self) -> dict[str, Handler]:
        session = self.session
        return {
            "dual": self.does(session.replay),
            "pipeline": self.does(session.step),
            "filter": self.does(session.ask_filter),
            "fault": self.does(session.next_fault),
            "run_on": partial(self._check, asked=True),
            "next_item": self.does(session.next_offer, 1),
            "previous_item": self.does(session.next_offer, -1),
            "home": self.does(aside, "This is the list."),
            "export": self.does(aside, "There is nothing to export here; open something first."),
        }

    async def on_mount(self) -> None:
        await self.start()

    async def reload(self) -> None:
        async def take(found: Found) -> None:
            await self.act(self.session.take, found)
            await self._check(asked=False)

        self.jobs.start("look", self.session.search, take, self.complain)

    async def _check(self, *, asked: bool) -> None:
        session = self.session
        if asked and session.is_all_checked:
            raise NotReady(f"Every file has its verdict; {self.app.key_for('reload')} checks them again.")

        def task(job: Job) -> None:
            def show(path: Path, glance: "Glance") -> None:
                self.jobs.post(job, self.does(session.take_glance, path, glance))

            session.check(show, job, asked=asked)

        await self.act(session.set_checking, True)
        self.work("check", task, lambda _: session.set_checking(False), after_paint=True)

    async def moved(self, pane: Pane) -> None:
        if pane is self.offers:
            await self.act(self.session.move_to, pane.cursor)

    async def chosen(self, pane: Pane) -> None:
        await self.act(self.session.open)
