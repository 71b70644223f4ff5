"""What a bare `arctui` shows: the things in a folder that can be opened."""

from collections.abc import Iterator
from pathlib import Path

from textual.widget import Widget

from arctui.report.styled import Span, line
from arctui.sources.engine import Options
from arctui.sources.offers import Offer, offers_in
from arctui.sources.request import Request
from arctui.sources.target import Target
from arctui.support.files import bundled
from arctui.tui.actions import bindings
from arctui.tui.pane import Pane
from arctui.tui.workbench import Workbench


class Home(Workbench):
    BINDINGS = bindings("dual")
    HINTS = {"select": "open", "dual": "dual run", "search": "search", "copy_command": "copy command", "quit": "quit"}

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__()
        self._folder, self._options = folder, options
        self.offers = Pane("offers", "In this folder")

    def panes(self) -> Iterator[Widget]:
        yield self.offers

    def on_mount(self) -> None:
        self.action_reload()

    def action_reload(self) -> None:
        def done(offers: list[Offer]) -> None:
            demo = Offer("step", bundled("sample-ir") / "tour.ori", "the bundled tour")
            rows = [line((f"{o.verb:<8}", "accent"), str(o.path), (f"  {o.what}", "muted"), link=o) for o in offers]
            nothing = [line(("No Ori sources, ARC IR or compiler logs were found here.", "muted"))] * (not offers)
            self.offers.show([*rows, line(("demo    ", "accent"), (demo.what, "muted"), link=demo), *nothing])

        self.work("look", lambda _: offers_in(self._folder), done)

    def heading(self) -> list[Span]:
        return [("arctui  ", "strong"), (str(self._folder.resolve()), "muted")]

    def origin(self) -> str:
        return ""

    @property
    def _offer(self) -> Offer | None:
        return self.offers.current.link if self.offers.current else None

    def command(self) -> str:
        return self._offer.command if self._offer else "arctui"

    def location(self) -> tuple[Path, int] | None:
        return (self._offer.path, 1) if self._offer else None

    def chosen(self, pane: Pane) -> None:
        if self._offer:
            self._open(self._offer.verb, Target(self._offer.path, self._options))

    def action_dual(self) -> None:
        if self._offer and self._offer.path.suffix == ".ori":
            self._open("dual", Target(self._offer.path, self._options))
        else:
            self.say("A dual run needs an `.ori` source; move to one.")

    def _open(self, verb: str, target: Target) -> None:
        from arctui.census.request import CensusRequest
        from arctui.dual.runner import DualRequest
        from arctui.snapshots.runner import Corpus
        from arctui.tui.census import CensusScreen
        from arctui.tui.replay import ReplayScreen
        from arctui.tui.review import Review
        from arctui.tui.stepper import Stepper

        match verb:
            case "step":
                self.app.push_screen(Stepper(Request(target)))
            case "dual":
                self.app.push_screen(ReplayScreen(DualRequest(target)))
            case "review":
                self.app.push_screen(Review(Corpus(target)))
            case _:
                self.app.push_screen(CensusScreen(CensusRequest(target)))
