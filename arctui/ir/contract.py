"""Memory contracts. A dimension that nobody supplied is None."""

from typing import Literal

from msgspec import Struct

Era = Literal["april", "latest"]
ACCESS = ("Borrowed", "Owned")
CONSUMPTION = ("Dead", "Linear", "Affine", "Unrestricted")
"""Both run from the most optimistic to the most conservative."""


class ParamContract(Struct, frozen=True, omit_defaults=True):
    access: str | None = None
    consumption: str | None = None
    may_share: bool | None = None
    iter_consumes: bool | None = None


class Contract(Struct, frozen=True, omit_defaults=True):
    params: tuple[ParamContract, ...]
    era: Era
    """Whose rules it was inferred under."""
    may_allocate: bool | None = None
    may_share: bool | None = None
    may_deallocate: bool | None = None
    missed_reuses: int | None = None
