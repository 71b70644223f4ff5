"""What came of looking for a function's repairs."""

from enum import StrEnum

from msgspec import Struct

from arctui.analysis.findings import Finding
from arctui.ir.model import Function
from arctui.repair.edits import Edit


class Repair(Struct, frozen=True, eq=False):
    edits: tuple[Edit, ...]
    cleared: tuple[Finding, ...]
    """The first is the fault that the edits were made for."""

    @property
    def row(self) -> int:
        return self.edits[0].row


class Failure(StrEnum):
    """Why a function has no repair. The values are printed in JSON."""

    NOT_FOUND = "not-found"
    CUT_SHORT = "cut-short"
    OPEN_RULES = "open-rules"
    """There is one under some of the rules that may be in force."""


class Mended(Struct, frozen=True):
    """The checker passes a function with all of its repairs made. One alone may leave another's fault."""

    function: Function
    repairs: tuple[Repair, ...]
    is_clean: bool
    """False if it keeps a doubt that it had before, which is about another value."""
