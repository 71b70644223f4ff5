"""The life of one heap object."""

from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.report.documents.spots import Locator, Spot

if TYPE_CHECKING:
    from arctui.blame.aftermath import Biography
    from arctui.blame.execution import Execution


class LifeEvent(Struct):
    event: str
    """`alloc`, `retain`, `release`, `free`, `mutate` or `fault`."""
    count: int
    """The references to the object, after the event."""
    step: int
    """How many instructions had run. An argument is made at -1."""
    at: Spot | None


class LifeEntry(Struct):
    """All that happened to one heap object."""

    object: int
    label: str
    latent: bool
    events: list[LifeEvent]
    events_left_out: int
    """From the middle of `events`."""


def life_entry(execution: "Execution", life: "Biography") -> LifeEntry:
    locator = Locator(execution.program)
    events = [
        LifeEvent(event.kind.label, event.count, event.step, locator.site(execution.listings, event.site))
        for event in life.events
    ]
    return LifeEntry(life.subject, life.label, life.latent, events, life.left_out)
