"""Fit a line into a width. Details give way before code, a label never covers code, and each cut is marked.

A span's last role says how it gives way. The report's style sheet follows the same order.
"""

from rich.cells import cell_len, set_cell_size

from arctui.report.styled import Span
from arctui.support.text import printable

ELLIPSIS = "…"
RIGHT = "right"
"""The first role of a span that keeps its place at the right edge."""
ASIDE = "aside"
"""The first role of a label that goes to the right edge if there is room, and is otherwise cut before the code is."""
DETAILS = "detail", "spare"
"""The last roles of spans that are elided, in that order."""


def _width(spans: list[Span]) -> int:
    return sum([cell_len(text) for text, _ in spans])


def fitted(spans: list[Span], width: int, *, pan: int = 0, elide: bool = True) -> list[Span]:
    """Printable spans that take exactly `width` cells, starting `pan` cells in."""
    body = [(printable(text), roles) for text, roles in spans]
    right = [body.pop()] if body and body[-1][1].startswith(RIGHT) else []
    room = width - _width(right)
    if room <= 0:
        return _cut([(ELLIPSIS, "muted"), *right], width)
    if pan:
        body = _panned(body, pan)
    excess = _width(body) - room
    if excess > 0 and elide and not pan:
        body, excess = _elided(body, excess)
    if excess > 0:
        return _cut(body, room) + right
    gap = " " * -excess, ""
    if body and body[-1][1].startswith(ASIDE):
        return [*body[:-1], gap, body[-1], *right]
    return [*body, gap, *right]


def _elided(spans: list[Span], excess: int) -> tuple[list[Span], int]:
    spans = list(spans)
    for role in DETAILS:
        positions = [at for at, (text, roles) in enumerate(spans) if roles.endswith(role) and len(text) > 1]
        for at in sorted(positions, key=lambda at: -len(spans[at][0])):
            if excess <= 0:
                return spans, excess
            excess -= cell_len(spans[at][0]) - 1
            spans[at] = ELLIPSIS, "muted"
            if spans[at + 1 : at + 2] == [(ELLIPSIS, "muted")]:
                spans[at + 1] = "", ""
                excess -= 1
    return spans, excess


def _cut(spans: list[Span], width: int) -> list[Span]:
    if width <= 0:
        return []
    kept = []
    room = width - 1
    for text, roles in spans:
        if cell_len(text) >= room:
            kept.append((set_cell_size(text, room), roles))
            break
        kept.append((text, roles))
        room -= cell_len(text)
    return [*kept, (ELLIPSIS, "muted")]


def _panned(spans: list[Span], pan: int) -> list[Span]:
    """The mark takes the place of the first cell that is left."""
    if not _width(spans):
        return spans
    kept = [(ELLIPSIS, "muted")]
    skip = pan + 1
    for text, roles in spans:
        if skip <= 0:
            kept.append((text, roles))
        elif cell_len(text) > skip:
            kept.append((text[len(set_cell_size(text, skip)) :], roles))
        skip -= cell_len(text)
    return kept
