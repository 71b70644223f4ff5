"""The things in a folder that can be opened."""

from pathlib import Path
from typing import assert_never

from arctui.engines.protocol import Options
from arctui.report.styled import Line, Span, line
from arctui.sessions.routes import ToCensus, ToReplay, ToReview, ToStepper
from arctui.sessions.session import NotReady, Question, Remark, Reply, Session, no_more
from arctui.sessions.views import Memo, PaneView, filtered_title, hint
from arctui.support.job import Job
from arctui.targets.offers import SEARCH_CUT, Offer, Offers, Verb, offers_in, tour
from arctui.targets.request import Request
from arctui.targets.target import Target


class HomeSession(Session[PaneView]):
    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__()
        self._folder = folder
        self._options = options
        self._found: Offers | None = None
        self._name_filter = ""
        self._cursor = 0
        self._memo = Memo()

    def search(self, _job: Job) -> Offers:
        return offers_in(self._folder)

    def take(self, found: Offers) -> None:
        self._found = found
        self._cursor = min(self._cursor, len(self._lines) - 1)

    @property
    def _lines(self) -> list[Line]:
        return self._memo(_offer_lines, self._found, self._name_filter)

    @property
    def _offer(self) -> Offer | None:
        offer: Offer | None = self._lines[self._cursor].link if self._lines else None
        return offer

    def view(self, width: int) -> PaneView:
        return PaneView(filtered_title("In this folder", self._name_filter), self._lines, self._cursor)

    def heading(self) -> list[Span]:
        return [("arctui  ", "strong"), (str(self._folder.resolve()), "muted")]

    def command(self) -> str:
        return self._offer.command(self._options) if self._offer else "arctui"

    def options(self) -> Options:
        return self._options

    def location(self) -> tuple[Path, int] | None:
        return (self._offer.path, 1) if self._offer else None

    def move_to(self, position: int) -> None:
        self._cursor = position

    def next_offer(self, direction: int) -> Reply:
        if not 0 <= self._cursor + direction < len(self._lines):
            return no_more(direction, "entry")
        self._cursor += direction
        return None

    def ask_filter(self) -> Reply:
        return Question("Filter by path", self.set_filter, self._name_filter, live=True)

    def set_filter(self, text: str) -> None:
        self._name_filter = text
        self._cursor = 0

    def _chosen(self) -> tuple[Offer, Target]:
        offer = self._offer
        if not offer:
            raise NotReady("Move to a file or a folder first.")
        return offer, Target(offer.path, offer.options(self._options))

    def open(self) -> Reply:
        offer, target = self._chosen()
        match offer.verb:
            case Verb.STEP:
                return ToStepper(Request(target))
            case Verb.DUAL:
                return ToReplay(target)
            case Verb.REVIEW:
                return ToReview(target)
            case Verb.CENSUS:
                return ToCensus(target)
            case _:
                assert_never(offer.verb)

    def step(self) -> Reply:
        _, target = self._chosen()
        return ToStepper(Request(target))

    def replay(self) -> Reply:
        _, target = self._chosen()
        return ToReplay(target) if target.is_source else Remark("A dual run needs an `.ori` source; move to one.")


def _offer_lines(found: Offers | None, name_filter: str) -> list[Line]:
    if not found:
        return []
    lines = [
        line((f"{offer.verb:<8}", "accent"), str(offer.path), (f"  {offer.what}", "muted"), link=offer)
        for offer in found.offers
        if name_filter.lower() in str(offer.path).lower()
    ]
    demo = tour()
    lines.append(line(("demo    ", "accent"), (demo.what, "muted"), link=demo))
    if not found.offers:
        lines += hint("No Ori sources, ARC IR or compiler logs were found here.")
    if not found.complete:
        lines += hint(SEARCH_CUT)
    return lines
