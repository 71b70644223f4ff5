"""A page as one file, with its styles and its script inside."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape
from msgspec.structs import asdict

from arctui import __version__
from arctui.report.html.page import Page, guard
from arctui.report.styled import Line
from arctui.support.files import write_atomic
from arctui.support.sharing import hide_home_in_message
from arctui.support.stored import encode_json
from arctui.support.text import printable
from arctui.support.themes import Theme, load_theme

_SCRIPTS = "page.js", "code.js", "graph.js", "stepper.js", "table.js"
_DEEPEST_INDENT = 8


def _paints_background(role: str) -> bool:
    return role.endswith("_row")


def _properties(theme: Theme) -> str:
    values = asdict(theme.palette)
    for role, style in theme.roles.items():
        colour = style.bgcolor if _paints_background(role) else style.color
        values[f"r-{role}"] = colour.get_truecolor().hex if colour else "inherit"
    return "".join(f"--{key}:{value};" for key, value in values.items())


def _role_rules(theme: Theme) -> str:
    rules = []
    for role, style in theme.roles.items():
        painted = "background" if _paints_background(role) else "color"
        weight = ";font-weight:600" if style.bold else ""
        rules.append(f".{role}{{{painted}:var(--r-{role}){weight}}}")
    return "".join(rules)


def _theme_css(name: str | None) -> dict[str, Markup]:
    """Custom properties for the light and the dark look. A user's theme replaces the one of its kind."""
    own = load_theme(name)
    css = {"roles": Markup(_role_rules(own))}
    for theme in (load_theme("light"), load_theme("dark"), own):
        css["dark" if theme.dark else "light"] = Markup(_properties(theme))
    return css


def _text(value: str) -> Markup:
    return escape(printable(value))


def _paths(value: str) -> Markup:
    return _text(hide_home_in_message(value))


def _span(part: str, roles: str) -> str:
    content = _paths(part) if "paths" in roles else _text(part)
    return f'<span class="{escape(roles)}">{content}</span>' if roles else content


def _spans(line: Line) -> Markup:
    return Markup("".join([_span(part, roles) for part, roles in line.spans]))


def _hanging(line: Line) -> str:
    """For an indented line, whose later rows must not start left of its first."""
    text = line.text
    indent = len(text) - len(text.lstrip(" +-<>"))
    return Markup(f' style="--indent:{min(indent, _DEEPEST_INDENT)}ch"') if indent > 2 else ""


def write_page(path: Path, page: Page, theme: str | None = None) -> None:
    guard(path)
    folder = Path(__file__).parent
    environment = Environment(loader=FileSystemLoader(folder), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(text=_text, paths=_paths, spans=_spans, line=Line, hanging=_hanging)
    # With no `<` in it, the data cannot end its script element or open a comment.
    data = encode_json(page.stepper).replace("<", "\\u003c")
    css = Markup((folder / "report.css").read_text(encoding="utf-8"))
    js = Markup("".join((folder / name).read_text(encoding="utf-8") for name in _SCRIPTS))
    stills = page.without_scripts(page.links()) if page.without_scripts else []
    html = environment.get_template("report.html").render(
        page=page, stills=stills, data=Markup(data), themes=_theme_css(theme), version=__version__, css=css, js=js
    )
    write_atomic(path, html)
