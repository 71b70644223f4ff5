"""The life of one heap object."""

from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.captures.model import Program
from arctui.ir.listing import Listing
from arctui.report.documents.spots import Locator, Spot

if TYPE_CHECKING:
    from arctui.blame.aftermath import Biography


class LifeEvent(Struct):
    event: str
    """`alloc`, `retain`, `release`, `free`, `mutate` or `fault`."""
    count: int
    """The references to the object, after the event."""
    step: int | None
    """How many instructions had run. An argument is made at -1. Null in a compiled run."""
    at: Spot | None


class LifeEntry(Struct):
    """All that happened to one heap object."""

    object: int
    label: str
    latent: bool
    events: list[LifeEvent]
    events_left_out: int
    """From the middle of `events`."""


def life_entry(
    program: Program, listings: dict[str, Listing], life: "Biography", *, is_timed: bool = True
) -> LifeEntry:
    locator = Locator(program)
    events = [
        LifeEvent(each.kind.label, each.count, each.step if is_timed else None, locator.site(listings, each.site))
        for each in life.events
    ]
    return LifeEntry(life.subject, life.label, life.latent, events, life.left_out)
