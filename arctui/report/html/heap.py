"""A run's heap, as a chart."""

from collections.abc import Callable, Sequence

from arctui.captures.comparison import Track
from arctui.machine.history import NEVER, NO_ROW, HeapEvent, HeapHistory, Site
from arctui.report.heap import Sparkline, site_text
from arctui.report.html.page import HeapChart
from arctui.report.html.stepper import anchor
from arctui.support.text import and_more

_DRAWN_LIVES = 120
_TOLD_EVENTS = 12


def site_links(tracks: Sequence[Track], phase: str | None = None) -> Callable[[Site], str]:
    """To the IR that ran, which is each function's last unless a phase is given. Empty where there is none."""
    places = {
        track.name: (number, step.phase)
        for number, track in enumerate(tracks)
        for step in track.steps
        if step.has_ir and phase in (None, step.phase)
    }

    def link(site: Site) -> str:
        name, row = site
        if name not in places or row == NO_ROW:
            return ""
        number, shown = places[name]
        return anchor(number, name, shown, row)

    return link


def heap_chart(
    history: HeapHistory, culprit: int | None, link_to: Callable[[Site], str], *, leaked: bool
) -> HeapChart | None:
    """The objects at fault come first: the culprit and, after a leak, all others that were never freed."""
    events = len(history)
    if not events:
        return None
    sparkline = Sparkline(history, events - 1, min(events, 500), lambda time: time + 1)
    faulty = [] if culprit is None else [culprit]
    if leaked:
        faulty += [subject for subject, life in enumerate(history.lives) if life.end == NEVER and subject != culprit]
    drawn = faulty[:_DRAWN_LIVES]
    subjects = dict.fromkeys([*drawn, *range(min(_DRAWN_LIVES, len(history.lives)))])
    lives = []
    for subject in subjects:
        life = history.lives[subject]
        end = events if life.end == NEVER else life.end + 1
        lives.append(
            (_story(history, subject, link_to), 1000 * life.events[0] / events, 1000 * end / events, subject in drawn)
        )
    return HeapChart(events, sparkline.peak, _outline(sparkline), lives, len(history.lives) - len(lives), len(faulty))


def _outline(sparkline: Sparkline) -> str:
    width = 1000 / sparkline.width
    corners = (
        f"{(at + side) * width:.1f},{100 - 100 * live / (sparkline.peak or 1):.1f}"
        for at, live in enumerate(sparkline.peaks)
        for side in (0, 1)
    )
    return f"0,100 {' '.join(corners)} 1000,100"


def _story(history: HeapHistory, subject: int, link_to: Callable[[Site], str]) -> list[tuple[str, str]]:
    life = history.lives[subject]
    told = [(f"#{subject} {life.label}", "")]
    for position, event in enumerate(life.events[:_TOLD_EVENTS]):
        told.append((f"{',' if position else ':'} {HeapEvent(history.kinds[event]).label}", ""))
        if site := history.sites[event]:
            told += (" in ", ""), (site_text(site), link_to(site))
    if len(life.events) > _TOLD_EVENTS:
        told.append((f", {and_more(len(life.events) - _TOLD_EVENTS)}", ""))
    return told
