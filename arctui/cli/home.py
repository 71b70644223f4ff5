"""A bare `arctui`."""

from pathlib import Path

from arctui.cli.output import Output
from arctui.report.styled import line
from arctui.sources.engine import Options
from arctui.sources.offers import offers_in
from arctui.support.config import load_config

_LISTED = 20


def offer() -> None:
    output, config = Output(), load_config(Path())
    if output.opens_app:
        from arctui.tui.home import Home

        output.open(lambda: Home(Path(), Options()), config)
        return
    offers = offers_in(Path())
    lines = [line(found.command, (f"  # {found.what}", "muted")) for found in offers[:_LISTED]]
    if not offers:
        lines.append(line("No Ori sources, ARC IR or compiler logs were found here."))
    output.print([*lines, line("arctui demo  # the bundled tour"), line("arctui --help  # every command")], config)
