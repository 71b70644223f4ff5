"""Holes: fields that are built with a placeholder and filled in later, as tail recursion modulo constructor does.

The placeholder is `null`, or a block parameter that starts as `null`. Upstream passes the result so far, which is
stored with no reference and overwritten with no release.
"""

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.ir import ops
from arctui.ir.vocabulary import Blank


class Holes(Struct, frozen=True):
    made: dict[int, int] = {}
    """The field that the constructor in each row leaves to be filled."""
    filled: set[int] = set()
    """The rows that fill one. That is part of building the value, so it need not be unshared."""
    is_unclear: bool = False
    """Whether a placeholder may also be released, as if it had a reference."""


def holes_of(aliases: Aliases) -> Holes:
    function = aliases.function
    stores = [(row, instr) for row, instr in function.instrs if type(instr) is ops.Set]
    if not stores:
        return Holes()
    placeholders: set[int] = set()
    for _, instr in function.instrs:
        if type(instr) is ops.Literal and instr.value is Blank.NULL:
            placeholders |= aliases.reached(instr.dst)
    made = {}
    filled: set[int] = set()
    fields = set()
    for row, instr in function.instrs:
        if type(instr) is ops.Construct or type(instr) is ops.Reuse:
            for field in [field for field, part in enumerate(instr.parts) if part in placeholders]:
                # The finished result is also a name that started as `null`, but what holds it is never filled.
                names = aliases.reached(instr.dst)
                filling = [at for at, store in stores if store.field == field and store.whole in names]
                if filling:
                    made[row] = field
                    filled.update(filling)
                    fields.add((instr.ty, field))
    for _, instr in function.instrs:
        if isinstance(instr, ops.FieldRelease) and (function.type_of(instr.var), instr.field) in fields:
            return Holes(is_unclear=True)
    return Holes(made, filled)
