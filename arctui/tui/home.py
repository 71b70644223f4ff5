"""What a bare `arctui` shows: the things in a folder that can be opened."""

from collections.abc import Iterator
from pathlib import Path

from textual.widget import Widget

from arctui.engines.protocol import Options
from arctui.report.styled import Span, line
from arctui.support.files import bundled
from arctui.targets.offers import SEARCH_CUT, Offer, Offers, offers_in
from arctui.targets.request import Request
from arctui.targets.target import Target
from arctui.tui.actions import bindings
from arctui.tui.pane import Pane
from arctui.tui.workbench import Workbench


class Home(Workbench):
    BINDINGS = bindings("dual", "pipeline", "filter", "next_item", "previous_item")
    HINTS = {"select": "open", "dual": "dual run", "filter": "filter", "copy_command": "copy command", "quit": "quit"}

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__()
        self._folder, self._options = folder, options
        self._found = Offers([], complete=True)
        self.name_filter = ""
        self.offers = Pane("offers", "In this folder")

    def panes(self) -> Iterator[Widget]:
        yield self.offers

    def on_mount(self) -> None:
        self.action_reload()

    def action_reload(self) -> None:
        def done(found: Offers) -> None:
            self._found = found
            self._list()

        self.work("look", lambda _: offers_in(self._folder), done)

    def _list(self) -> None:
        offers = [offer for offer in self._found.offers if self.name_filter.lower() in str(offer.path).lower()]
        rows = [line((f"{o.verb:<8}", "accent"), str(o.path), (f"  {o.what}", "muted"), link=o) for o in offers]
        demo = Offer("step", bundled("sample-ir") / "tour.ori", "the bundled tour")
        rows.append(line(("demo    ", "accent"), (demo.what, "muted"), link=demo))
        if not self._found.offers:
            rows.append(line(("No Ori sources, ARC IR or compiler logs were found here.", "muted")))
        if not self._found.complete:
            rows.append(line((SEARCH_CUT, "muted")))
        self.offers.set_title(
            ("In this folder", "label"), (f" /{self.name_filter}" if self.name_filter else "", "accent")
        )
        self.offers.show(rows)

    def action_filter(self) -> None:
        def apply(text: str) -> None:
            self.name_filter, self.offers.cursor = text, 0
            self._list()

        self.ask("Filter by path", apply, self.name_filter, on_edit=apply)

    def action_next_item(self) -> None:
        self.step_through(self.offers, 1, "entry")

    def action_previous_item(self) -> None:
        self.step_through(self.offers, -1, "entry")

    def options(self) -> Options:
        return self._options

    def heading(self) -> list[Span]:
        return [("arctui  ", "strong"), (str(self._folder.resolve()), "muted")]

    def origin(self) -> str:
        return ""

    @property
    def _offer(self) -> Offer | None:
        return self.offers.current.link if self.offers.current else None

    def command(self) -> str:
        return self._offer.command(self._options) if self._offer else "arctui"

    def location(self) -> tuple[Path, int] | None:
        return (self._offer.path, 1) if self._offer else None

    def chosen(self, pane: Pane) -> None:
        if self._offer:
            self._open(self._offer.verb, self._offer)

    def action_dual(self) -> None:
        if self._offer and self._offer.path.suffix == ".ori":
            self._open("dual", self._offer)
        else:
            self.say("A dual run needs an `.ori` source; move to one.")

    def action_pipeline(self) -> None:
        if self._offer:
            self._open("step", self._offer)
        else:
            self.say("Move to a file or a folder first.")

    def _open(self, verb: str, offer: Offer) -> None:
        from arctui.census.request import CensusRequest
        from arctui.dual.runner import DualRequest
        from arctui.snapshots.runner import Corpus
        from arctui.tui.census import CensusScreen
        from arctui.tui.replay import ReplayScreen
        from arctui.tui.review import Review
        from arctui.tui.stepper import Stepper

        target = Target(offer.path, offer.options(self._options))
        match verb:
            case "step":
                self.app.push_screen(Stepper(Request(target)))
            case "dual":
                self.app.push_screen(ReplayScreen(DualRequest(target)))
            case "review":
                self.app.push_screen(Review(Corpus(target)))
            case _:
                self.app.push_screen(CensusScreen(CensusRequest(target)))
