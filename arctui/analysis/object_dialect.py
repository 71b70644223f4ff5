"""What a dialect of uniform objects must tell the copy hints, beyond what every dialect tells."""

from typing import TYPE_CHECKING, Protocol, cast

from arctui.analysis.shapes import Comparison
from arctui.ir import ops
from arctui.ir.dialect import Dialect
from arctui.ir.model import Function

if TYPE_CHECKING:
    from arctui.analysis.outliner import Outliner


class ObjectDialect(Dialect, Protocol):
    @property
    def imports(self) -> "Outliner":
        """Of the functions from outside the program whose IR came with it."""

    def comparison(self, builtin: str) -> Comparison | None:
        """What it says of two numbers, if it compares them."""

    def slot_of(self, instr: ops.Project | ops.Set) -> int:
        """Its field, with each unboxed scalar of an object told from the others."""


def dialect_of(function: Function) -> ObjectDialect:
    """Its rules must be those of uniform objects."""
    return cast(ObjectDialect, function.dialect)
