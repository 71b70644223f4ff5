"""The pieces that sessions build their views from."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any, TypeVar, TypeVarTuple

from msgspec import Struct

from arctui.report.styled import Line, Span, line

NARROW = 110
"""Below this many columns, panes fold and a diff turns unified."""
_COMPARED_BY_VALUE = (str, int, tuple, frozenset)

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")
Tab = TypeVar("Tab", bound=StrEnum)


class PaneView(Struct, frozen=True):
    title: list[Span]
    lines: Sequence[Line]
    cursor: int | None = None
    """Where the cursor must be, for a pane whose cursor the session owns."""
    start: int | None = None
    """Where it goes when the lines are new; the user moves it from there."""
    topic: str = ""
    """A pane forgets its scroll position when this changes."""
    prose: bool = False
    """Whether long lines are wrapped."""
    header: Line | None = None
    """Column titles, which do not scroll."""
    tallest: int | None = None
    """The most rows that it needs while this screen is open. It leaves the rest of its share to other panes."""
    positions: Callable[[], dict[int, int]] | None = None
    """Where the row with each number is, if its lines are not simply counted from 1."""


class Memo:
    """The latest result of each function of its arguments. A pane that gets the same lines again does not redraw."""

    def __init__(self) -> None:
        self._latest: dict[object, tuple[tuple[object, ...], Any]] = {}

    def __call__(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        known = self._latest.get(function)
        if known is None or not all(map(_is_same, known[0], arguments)):
            known = self._latest[function] = arguments, function(*arguments)
        result: Result = known[1]
        return result


def _is_same(old: object, new: object) -> bool:
    return old is new or (isinstance(old, _COMPARED_BY_VALUE) and old == new)


def hint(text: str) -> list[Line]:
    return [line((text, "muted"))]


def label(text: str) -> list[Span]:
    return [(text, "label")]


def filtered_title(text: str, name_filter: str) -> list[Span]:
    if not name_filter:
        return label(text)
    return [(text, "label"), (f" /{name_filter}", "accent")]


def tab_title(current: Tab, among: Sequence[Tab] = ()) -> list[Span]:
    """`among` leaves out the tabs that have nothing to show."""
    spans: list[Span] = []
    for tab in among or type(current):
        if tab is current:
            spans += ("▐", "accent"), (tab.value, "accent followed"), ("▌", "accent")
        else:
            spans += (" ", ""), (tab.value, "muted"), (" ", "")
    return spans


def tab_after(current: Tab, among: Sequence[Tab] = ()) -> Tab:
    tabs = list(among or type(current))
    return tabs[(tabs.index(current) + 1) % len(tabs)] if current in tabs else tabs[0]


def tab_named(name: str, current: Tab) -> Tab:
    return next((tab for tab in type(current) if tab.value == name), current)
