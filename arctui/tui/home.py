"""What a bare `arctui` shows: the things in a folder that can be opened."""

from collections.abc import Iterator
from pathlib import Path

from textual.widget import Widget

from arctui.engines.protocol import Options
from arctui.sessions.home import HomeSession
from arctui.sessions.session import aside
from arctui.sessions.views import PaneView
from arctui.tui.pane import Pane
from arctui.tui.workbench import Handler, Workbench


class Home(Workbench[PaneView]):
    session: HomeSession
    HINTS = {"select": "open", "dual": "dual run", "filter": "filter", "copy_command": "copy command", "quit": "quit"}

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__()
        self.session = HomeSession(folder, options)
        self.offers = Pane("offers")

    def panes(self) -> Iterator[Widget]:
        yield self.offers

    def present(self, view: PaneView) -> None:
        self.offers.present(view)

    def own_actions(self) -> dict[str, Handler]:
        session = self.session
        return {
            "dual": self.does(session.replay),
            "pipeline": self.does(session.step),
            "filter": self.does(session.ask_filter),
            "next_item": self.does(session.next_offer, 1),
            "previous_item": self.does(session.next_offer, -1),
            "home": self.does(aside, "This is the list."),
        }

    async def on_mount(self) -> None:
        await self.start()

    async def reload(self) -> None:
        self.work("look", self.session.search, self.session.take)

    async def moved(self, pane: Pane) -> None:
        await self.act(self.session.move_to, pane.cursor)

    async def chosen(self, pane: Pane) -> None:
        await self.act(self.session.open)
