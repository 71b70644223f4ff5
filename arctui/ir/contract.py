"""Memory contracts. A dimension that nobody supplied is None. Saved captures store the enums' values."""

from enum import StrEnum

from msgspec import Struct


class Era(StrEnum):
    """A generation of the Ori compiler, which decides how a contract is derived again from finished IR."""

    APRIL = "april"
    """As of April 2026, when the pipeline ran one function at a time inside code generation. Consumption is read off
    the RC ops, and any constructor allocates. The built-in engine follows it."""
    LATEST = "latest"
    """From when the whole program is realized at once, with burden ops and a class ledger. Consumption is backward
    demand that ignores RC ops, and a scalar constructor allocates nothing."""


class Access(StrEnum):
    """From the most optimistic to the most conservative."""

    BORROWED = "Borrowed"
    OWNED = "Owned"


class Consumption(StrEnum):
    """From the most optimistic to the most conservative."""

    DEAD = "Dead"
    LINEAR = "Linear"
    AFFINE = "Affine"
    UNRESTRICTED = "Unrestricted"


class ParamContract(Struct, frozen=True, omit_defaults=True):
    access: Access | None = None
    consumption: Consumption | None = None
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
