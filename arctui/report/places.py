"""Where a line of a report leads."""

from msgspec import Struct


class Place(Struct, frozen=True):
    """A link to a row of either side, at the current step or another."""

    before: int | None = None
    after: int | None = None
    step: int | None = None
    function: int | None = None
