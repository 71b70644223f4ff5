"""A bare `arctui`."""

from pathlib import Path

from arctui.cli.output import Output
from arctui.engines.protocol import Options
from arctui.report.styled import line
from arctui.support.text import and_more
from arctui.targets.offers import SEARCH_CUT, offers_in
from arctui.targets.settings import load_config

_LISTED = 20


def offer() -> None:
    output = Output()
    config = load_config(Path())
    if output.opens_app:
        from arctui.tui.home import Home

        output.open(lambda: Home(Path(), Options()), config)
        return
    found = offers_in(Path())
    offers = found.offers
    lines = [line(offer.command(Options()), (f"  # {offer.what}", "muted")) for offer in offers[:_LISTED]]
    if len(offers) > _LISTED:
        lines.append(line((f"# {and_more(len(offers) - _LISTED)}", "muted")))
    if not found.complete:
        lines.append(line((f"# {SEARCH_CUT}", "muted")))
    if not offers:
        lines.append(line("No Ori sources, ARC IR or compiler logs were found here."))
    output.print([*lines, line("arctui demo  # the bundled tour"), line("arctui --help  # every command")], config)
