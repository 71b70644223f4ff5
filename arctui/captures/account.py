"""What a compiler tells of one pass over one function, apart from its IR and its counts."""

from msgspec import Struct

from arctui.ir.model import SourceRange


class BurdenSite(Struct, frozen=True, gc=False):
    """A planned retain or release."""

    block: int
    """The block's position, which need not be its label."""
    index: int
    var: int
    retains: bool


class ClassUse(Struct, frozen=True):
    """One use of a class of values, as the compiler's ledger books it."""

    block: int
    site: str
    kind: str
    var: int | None
    delta: int
    floor: int
    """How many references must be held just before it."""


class LedgerEvent(Struct, frozen=True, omit_defaults=True):
    message: str
    fields: dict[str, str] = {}
    entries: list[ClassUse] = []


class SourcePosition(Struct, frozen=True):
    file: str
    """With no folder."""
    span: SourceRange


class RetainRemark(Struct, frozen=True, omit_defaults=True):
    """Why the retains of a variable were kept."""

    var: int
    failure: str = ""
    dimension: str = ""
    """The property that could not be proved."""
    detail: str = ""
    offsets: tuple[int, int] | None = None
    """In bytes, in a file that the compiler does not name."""
    position: SourcePosition | None = None


class Account(Struct, omit_defaults=True):
    burden_sites: list[BurdenSite] = []
    ledger: list[LedgerEvent] = []
    remarks: list[RetainRemark] = []
    """They hold for the later checkpoints too."""
