"""A run's heap, as a chart."""

from arctui.machine.history import NEVER, HeapEvent, HeapHistory
from arctui.report.heap import Sparkline, site_text
from arctui.report.html.page import HeapChart
from arctui.support.text import and_more

_DRAWN_LIVES = 120
_TOLD_EVENTS = 12


def heap_chart(history: HeapHistory, culprit: int | None, *, leaked: bool) -> HeapChart | None:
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
        lives.append((_story(history, subject), 1000 * life.events[0] / events, 1000 * end / events, subject in drawn))
    return HeapChart(events, sparkline.peak, _outline(sparkline), lives, len(history.lives) - len(lives), len(faulty))


def _outline(sparkline: Sparkline) -> str:
    width = 1000 / sparkline.width
    corners = (
        f"{(at + side) * width:.1f},{100 - 100 * live / (sparkline.peak or 1):.1f}"
        for at, live in enumerate(sparkline.peaks)
        for side in (0, 1)
    )
    return f"0,100 {' '.join(corners)} 1000,100"


def _story(history: HeapHistory, subject: int) -> str:
    life = history.lives[subject]
    told = []
    for event in life.events[:_TOLD_EVENTS]:
        name = HeapEvent(history.kinds[event]).label
        site = history.sites[event]
        told.append(f"{name} in {site_text(site)}" if site else name)
    if len(life.events) > len(told):
        told.append(and_more(len(life.events) - len(told)))
    return f"#{subject} {life.label}: {', '.join(told)}"
