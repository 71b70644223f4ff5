"""A report's content, and writing it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from arctui import __version__
from arctui.report.styled import Line, Span
from arctui.support.files import refuse_foreign, write_atomic
from arctui.support.sharing import hide_home_in_message
from arctui.support.stored import encode_json
from arctui.support.text import printable

SIGNATURE = "<!DOCTYPE html>\n<!-- arctui report"


class Section(Struct):
    """Readable with scripts off. A line whose link is a string leads to that place in the stepper."""

    title: str
    lines: Sequence[Line]
    open: bool = True
    half: bool = False
    share: float | None = None
    """For a census bucket: the length of its bar, from 0 to 1."""
    role: str = ""


class HeapChart(Struct):
    events: int
    peak: int
    outline: str
    """The live count, as the points of an SVG polygon in a 1000 by 100 box."""
    lives: list[tuple[str, float, float, bool]]
    """Each object's story, start, end, and whether it is the one at fault."""
    hidden: int


class Page(Struct):
    title: str
    verdict: Span | None
    origin: str
    command: str
    sections: list[Section] = []
    stepper: list[dict[str, Any]] = []
    heap: HeapChart | None = None
    appendix: list[Section] = []


def guard(path: Path) -> None:
    refuse_foreign(path, SIGNATURE, "report")


def _theme_css(name: str | None) -> dict[str, str]:
    """Custom properties for the light and the dark look. A user's theme replaces the one of its kind."""
    from arctui.support.themes import load_theme

    css = {}
    for theme in map(load_theme, ("light", "dark", name)):
        values = {key: getattr(theme.palette, key) for key in theme.palette.__struct_fields__}
        for role, style in theme.roles.items():
            colour = style.bgcolor if role.endswith("_row") else style.color
            values[f"r-{role}"] = colour.get_truecolor().hex if colour else "inherit"
        css["dark" if theme.dark else "light"] = "".join(f"--{key}:{value};" for key, value in values.items())
    css["roles"] = ""
    for role, style in theme.roles.items():
        painted = "background" if role.endswith("_row") else "color"
        css["roles"] += f".{role}{{{painted}:var(--r-{role}){';font-weight:600' * bool(style.bold)}}}"
    return css


def write_page(path: Path, page: Page, theme: str | None = None) -> None:
    from jinja2 import Environment, FileSystemLoader
    from markupsafe import Markup, escape

    def text(value: str) -> Markup:
        return escape(printable(value))

    def paths(value: str) -> Markup:
        return text(hide_home_in_message(value))

    def span(part: str, roles: str) -> str:
        content = paths(part) if "paths" in roles else text(part)
        return f'<span class="{escape(roles)}">{content}</span>' if roles else content

    def spans(line: Line) -> Markup:
        return Markup("".join([span(part, roles) for part, roles in line.spans]))

    guard(path)
    folder = Path(__file__).parent
    environment = Environment(loader=FileSystemLoader(folder), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(text=text, paths=paths, spans=spans)
    # With no `<` in it, the data cannot end its script element or open a comment.
    data = encode_json(page.stepper).replace("<", "\\u003c")
    assets = {name: Markup((folder / f"report.{name}").read_text(encoding="utf-8")) for name in ("css", "js")}
    themes = {key: Markup(value) for key, value in _theme_css(theme).items()}
    html = environment.get_template("report.html").render(
        page=page, data=Markup(data), themes=themes, version=__version__, **assets
    )
    write_atomic(path, html)
