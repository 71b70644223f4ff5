"""The things that can be opened: recent ones, and those in a folder, each with its verdict once that is known."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from msgspec import Struct

from arctui.analysis.findings import Verdict
from arctui.captures.model import Origin
from arctui.engines.protocol import Options
from arctui.report.styled import Line, Span
from arctui.sessions.home_lines import OfferList, glance_of, preview_lines
from arctui.sessions.routes import ToCensus, ToReplay, ToReview, ToStepper
from arctui.sessions.session import NotReady, Question, Remark, Reply, Session, aside, no_more
from arctui.sessions.views import Memo, PaneView, filtered_title, label
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.support.text import plural
from arctui.targets.offers import Offer, Offers, Verb, offers_in
from arctui.targets.recent import recent_offers
from arctui.targets.registry import source_suffixes
from arctui.targets.request import Request
from arctui.targets.target import Target

if TYPE_CHECKING:
    from arctui.sessions.glance import Glance

_RECENT = 5
_UNASKED = 300
"""How many files are checked before the user asks."""
_GLANCE_SECONDS = 120
_TALLIES = {
    Verdict.FAULT: ("✗ {:,} with a fault", "fault"),
    Verdict.UNVERIFIED: ("? {:,} unverified", "unverified"),
    None: ("! {:,} not loaded", "unverified"),
    Verdict.CLEAN: ("✓ {:,} clean", "clean"),
}


class Found(Struct, frozen=True):
    here: Offers
    recent: list[Offer]
    engine: Origin | str
    """That of the source nearest the top of the folder, or why there is none."""


class HomeView(Struct, frozen=True):
    offers: PaneView
    preview: PaneView


class HomeSession(Session[HomeView]):
    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__()
        self._folder = folder
        self._options = options
        self._found: Found | None = None
        self._files: dict[Path, tuple[Verb, Target]] = {}
        self._glances: dict[Path, Glance] = {}
        self._is_checking = True
        self._name_filter = ""
        self._cursor = 0
        self._memo = Memo()

    # Looking

    def search(self, _job: Job) -> Found:
        here = offers_in(self._folder)
        sources = (offer.path for offer in here.offers if offer.path.suffix in source_suffixes())
        nearest = min(sources, key=lambda path: len(path.parts), default=self._folder)
        engine: Origin | str
        try:
            engine = Target(nearest, self._options).engine.origin
        except ArctuiError as error:
            engine = str(error)
        return Found(here, recent_offers()[:_RECENT], engine)

    def take(self, found: Found) -> None:
        self._found = found
        offers = found.here.offers
        self._files = {offer.path: (offer.verb, self._target(offer)) for offer in offers if _has_a_verdict(offer)}
        self._glances = {}
        self._is_checking = True
        self._settle_cursor()

    def check(self, on_glance: Callable[[Path, "Glance"], object], job: Job, *, asked: bool) -> None:
        """Unless it is asked to, it starts no compiler: a folder's own build, or its sources, may run anything."""
        from arctui.sessions.glance import glance_at, not_loaded  # noqa: PLC0415 - it loads the checker
        from arctui.support.pool import in_parallel  # noqa: PLC0415 - not needed for the first paint

        files = {path: opening for path, opening in self._files.items() if path not in self._glances}
        paths = list(files) if asked else _needing_no_compiler([target for _, target in files.values()][:_UNASKED])
        glances = in_parallel(glance_at, [files[path] for path in paths], job, seconds=_GLANCE_SECONDS)
        for path, glance in zip(paths, glances, strict=True):
            on_glance(path, not_loaded(glance) if isinstance(glance, Exception) else glance)

    def take_glance(self, path: Path, glance: "Glance") -> None:
        self._glances = {**self._glances, path: glance}

    @property
    def is_all_checked(self) -> bool:
        return len(self._glances) == len(self._files)

    def set_checking(self, checking: bool) -> None:
        self._is_checking = checking

    # Moving

    @property
    def _list(self) -> OfferList:
        found = self._found
        return self._memo(OfferList, found.here if found else None, found.recent if found else (), self._name_filter)

    @property
    def _offer(self) -> Offer | None:
        return self._list.offer_at(self._cursor)

    def _settle_cursor(self) -> None:
        """On something that can be opened."""
        places = self._list.places
        self._cursor = next((at for at in places if at >= self._cursor), max(places, default=0))

    def move_to(self, position: int) -> None:
        """Headings are passed over."""
        places = self._list.places
        if position < self._cursor:
            position = max((at for at in places if at <= position), default=0)
        self._cursor = position
        self._settle_cursor()

    def next_offer(self, direction: int) -> Reply:
        before = self._cursor
        self.move_to(before + direction)
        return no_more(direction, "entry") if self._cursor == before else None

    def next_fault(self) -> Reply:
        glances = {at: glance_of(offer, self._glances) for at, offer in self._list.places.items()}
        places = [at for at, glance in glances.items() if glance and glance.verdict is Verdict.FAULT]
        if not places:
            return aside("No fault has been found in what is listed.")
        self._cursor = next((at for at in places if at > self._cursor), places[0])
        return None

    def ask_filter(self) -> Reply:
        return Question("Filter by path", self.set_filter, self._name_filter, live=True)

    def set_filter(self, text: str) -> None:
        self._name_filter = text
        self._cursor = 0
        self._settle_cursor()

    # Opening

    def _target(self, offer: Offer) -> Target:
        return Target(offer.path, offer.options(self._options))

    def _chosen(self) -> Offer:
        if not self._offer:
            raise NotReady("Move to a file or a folder first.")
        return self._offer

    def open(self) -> Reply:
        offer = self._chosen()
        target = self._target(offer)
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
        return ToStepper(Request(self._target(self._chosen())))

    def replay(self) -> Reply:
        target = self._target(self._chosen())
        return ToReplay(target) if target.is_source else Remark("A dual run needs an `.ori` source; move to one.")

    # What the screen shows

    def view(self, width: int) -> HomeView:
        lines = self._memo(OfferList.lines, self._list, self._glances, width)
        offer = self._offer
        preview: Sequence[Line] = []
        if offer:
            preview = self._memo(preview_lines, offer, glance_of(offer, self._glances), self._options)
        return HomeView(
            PaneView(filtered_title("Open", self._name_filter), lines, self._cursor, tallest=max(1, len(lines))),
            PaneView(label(str(offer.path) if offer else "Preview"), preview, start=0),
        )

    def heading(self) -> list[Span]:
        return [("arctui  ", "strong"), (str(self._folder.resolve()), "muted")]

    def origin(self) -> str:
        """A folder's files may have several engines, so one that has been checked shows its own."""
        glance = glance_of(self._offer, self._glances) if self._offer else None
        engine = self._found.engine if self._found else ""
        if glance and glance.origin and (isinstance(engine, str) or glance.origin.engine != engine.engine):
            return glance.origin.label
        return engine if isinstance(engine, str) else f"{engine.label} · {engine.reason}"

    def answer(self) -> list[Span]:
        if not self._found:
            return [("Looking…", "muted")]
        counts = Counter(glance.verdict for glance in self._glances.values())
        spans = [(f"{text.format(counts[kind])}  ", role) for kind, (text, role) in _TALLIES.items() if counts[kind]]
        if counts[Verdict.FAULT]:
            spans.append((f"{self.key_for('fault')} goes to each fault  ", "muted"))
        waiting = len(self._files) - len(self._glances)
        if waiting and self._is_checking:
            spans.append((f"checking {waiting:,} more…", "muted"))
        elif waiting:
            spans.append((f"{plural(waiting, 'file')} not checked; {self.key_for('run_on')} checks them all", "muted"))
        return spans or [("There is nothing here to check.", "muted")]

    def command(self) -> str:
        return self._offer.command(self._options) if self._offer else "arctui"

    def options(self) -> Options:
        return self._options

    def location(self) -> tuple[Path, int] | None:
        return (self._offer.path, 1) if self._offer else None


def _has_a_verdict(offer: Offer) -> bool:
    """A link that leads nowhere is tried too, to say so. A pipe would never end."""
    return offer.verb in (Verb.STEP, Verb.DUAL) and (offer.path.is_file() or not offer.path.exists())


def _needing_no_compiler(targets: list[Target]) -> list[Path]:
    """Choosing an engine may ask a binary for its version, so one file answers for all of its kind in a folder."""
    samples = {(target.path.parent, target.path.suffix): target for target in targets}
    quick = {kind for kind, target in samples.items() if _is_quick(target)}
    return [target.path for target in targets if (target.path.parent, target.path.suffix) in quick]


def _is_quick(target: Target) -> bool:
    try:
        return not Request(target).is_slow
    except ArctuiError:
        return False
