"""A run's heap, as a chart."""

from arctui.machine.history import NEVER, HeapEvent, HeapHistory
from arctui.report.heap import Sparkline
from arctui.report.html.page import HeapChart
from arctui.support.text import and_more

_DRAWN_LIVES = 120
_TOLD_EVENTS = 12


def heap_chart(history: HeapHistory, culprit: int | None) -> HeapChart | None:
    events = len(history)
    if not events:
        return None
    sparkline = Sparkline(history, events - 1, min(events, 500), lambda time: time + 1)
    subjects = set(range(min(_DRAWN_LIVES, len(history.lives))))
    if culprit is not None:
        subjects.add(culprit)
    lives = []
    for subject in sorted(subjects):
        life = history.lives[subject]
        end = events if life.end == NEVER else life.end + 1
        lives.append(
            (_story(history, subject), 1000 * life.events[0] / events, 1000 * end / events, subject == culprit)
        )
    return HeapChart(events, sparkline.peak, _outline(sparkline), lives, len(history.lives) - len(lives))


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
        told.append(f"{name} in @{site[0]}" if site else name)
    if len(life.events) > len(told):
        told.append(and_more(len(life.events) - len(told)))
    return f"#{subject} {life.label}: {', '.join(told)}"
