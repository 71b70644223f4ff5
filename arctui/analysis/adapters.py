"""Where a lazy iterator calls a closure that it was only lent."""

from collections import defaultdict
from collections.abc import Mapping

from arctui.analysis.aliases import Aliases
from arctui.analysis.funding import habits_of
from arctui.ir import ops
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import HandleUse, Mark
from arctui.support.config import BuiltinEffect


def lent_closures(aliases: Aliases, callees: Mapping[int, object]) -> dict[int, tuple[int, ...]]:
    """For each row that may advance such an iterator, or lets it go, the closures that must still be alive."""
    function = aliases.function
    needs: dict[int, tuple[int, ...]] = defaultdict(tuple)
    """By the first name of each iterator."""
    by_row = {}
    for block in aliases.order:
        for row, instr in function.instrs_of(block):
            if not isinstance(instr, ops.DirectCall | ops.Return):
                continue
            closures = tuple(closure for arg in instr.args for closure in needs.get(aliases.root(arg), ()))
            if isinstance(instr, ops.Return):
                by_row[row] = closures
            elif isinstance(callees[row], BuiltinEffect) and instr.ty.kind is TypeKind.ITERATOR:
                needs[instr.dst] = closures + _lent_by(instr, aliases)
            elif instr.callee.handle_use is not HandleUse.DROPS:
                by_row[row] = closures
    return {row: closures for row, closures in by_row.items() if closures}


def _lent_by(call: ops.DirectCall, aliases: Aliases) -> tuple[int, ...]:
    if not habits_of(call, aliases.function).is_lazy:
        return ()
    return tuple(arg for arg, mark in zip(call.args[1:], call.marks[1:], strict=True) if mark is Mark.BORROW)
