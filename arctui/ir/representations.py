"""Which variables of a function carry a reference, going by how its own instructions represent each type."""

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.types import VarType
from arctui.ir.vocabulary import Representation


def representations(function: Function) -> dict[VarType, Representation]:
    known = {}
    for block in function.blocks:
        for instr in block.instrs:
            # A scalar literal of a type that may be counted is a placeholder, and says nothing of its other values.
            if type(instr) is ops.Literal and instr.ty.counted is not False and instr.rep is Representation.SCALAR:
                continue
            if instr.rep:
                known[instr.ty] = instr.rep
    return known


def counted_vars(function: Function) -> set[int]:
    """The variables that carry, or may carry, a reference."""
    counted = {ty: rep is not Representation.SCALAR for ty, rep in representations(function).items()}
    return {var for var, ty in function.types.items() if counted.get(ty, ty.counted) is not False}
