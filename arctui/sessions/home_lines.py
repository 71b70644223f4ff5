"""The home screen's list and preview."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rich.cells import cell_len

from arctui.engines.protocol import Options
from arctui.report.highlight import source_spans
from arctui.report.styled import LazyLines, Line, line
from arctui.report.table import TableColumn, table_row
from arctui.support.files import decode
from arctui.targets.offers import SEARCH_CUT, Offer, Offers, Verb, tour
from arctui.targets.registry import compiler_of_file, source_suffixes

if TYPE_CHECKING:
    from arctui.sessions.glance import Glance

_PREVIEWED_BYTES = 4096


def glance_of(offer: Offer, glances: Mapping[Path, "Glance"]) -> "Glance | None":
    """Verdicts are got with the folder's own settings, and with no run, so one says nothing of any other opening."""
    is_to_be_run = offer.verb is Verb.DUAL and offer.path.suffix in source_suffixes()
    return None if offer.opened_with or is_to_be_run else glances.get(offer.path)


class OfferList:
    def __init__(self, here: Offers | None, recent: Sequence[Offer], name_filter: str) -> None:
        self._rows: list[Offer | Line] = []
        if here:
            self._add("Recent", recent, name_filter)
            self._add("In this folder", here.offers, name_filter)
            if not here.offers:
                self._rows.append(line(("No sources, IR or compiler logs were found in this folder.", "muted")))
            if not here.complete:
                self._rows.append(line((SEARCH_CUT, "muted")))
            self._add("Demo", [tour()], "")
        self.places = {at: row for at, row in enumerate(self._rows) if isinstance(row, Offer)}

    def _add(self, title: str, offers: Sequence[Offer], name_filter: str) -> None:
        if listed := [offer for offer in offers if name_filter.lower() in str(offer.path).lower()]:
            self._rows += line((title, "label")), *listed

    def offer_at(self, position: int) -> Offer | None:
        return self.places.get(position)

    def lines(self, glances: Mapping[Path, "Glance"], width: int) -> LazyLines:
        longest = max((cell_len(str(offer.path)) for offer in self.places.values() if offer != tour()), default=8)
        columns = TableColumn("", 6, "accent"), TableColumn("", min(longest, width * 2 // 5), keeps_end=True)

        def make(at: int) -> Line:
            offer = self._rows[at]
            if isinstance(offer, Line):
                return offer
            name = offer.path.name if offer == tour() else str(offer.path)
            glance = glance_of(offer, glances)
            said = glance.answer if glance else [(offer.what, "muted")]
            return line("  ", *table_row(columns, (offer.verb, name), said), link=offer)

        return LazyLines(len(self._rows), make)


def preview_lines(offer: Offer, glance: "Glance | None", options: Options) -> list[Line]:
    """The first thing wrong with it, or else how it starts."""
    if glance and glance.evidence:
        return glance.evidence
    return [line(("$ ", "muted"), offer.command(options)), *_first_lines(offer.path)]


def _first_lines(path: Path) -> list[Line]:
    compiler = compiler_of_file(path)
    head = b""
    if compiler and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            head = file.read(_PREVIEWED_BYTES)
    if not compiler or not head:
        return []
    texts = decode(head).splitlines()
    if len(head) == _PREVIEWED_BYTES:
        texts[-1] = "…"
    if path.suffix == compiler.dialect.source_suffix:
        return [Line(source_spans(compiler.dialect, text)) for text in texts]
    return list(map(line, texts))
