"""Which variables of a function carry a reference, going by how its own instructions represent each type."""

from arctui.ir.model import Function
from arctui.ir.types import VarType
from arctui.ir.vocabulary import Representation


def representations(function: Function) -> dict[VarType, Representation]:
    return function.representations


def counted_vars(function: Function) -> set[int]:
    """The variables that carry, or may carry, a reference."""
    scalar = Representation.SCALAR
    counted = {ty: rep is not scalar for ty, rep in representations(function).items()}
    return {var for var, ty in function.types.items() if counted.get(ty, ty.counted) is not False}
