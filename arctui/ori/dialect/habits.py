"""What the compiler and its runtime do at a call, beyond the operands that a builtin's row takes."""

from functools import lru_cache

from arctui.ir.dialect import CallHabits
from arctui.ir.receivers import Receiver
from arctui.ir.types import VarType
from arctui.ori.dialect.builtins import row_called
from arctui.ori.dialect.names import unqualified

_CONSUMING_NAMES: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("add", "concat", "merge", "prepend", "push"), (0, 1)),
    **dict.fromkeys(("difference", "insert", "intersection", "remove", "union"), (0,)),
    **dict.fromkeys(("iter", "pop", "reverse", "set", "sort", "sort_stable", "updated"), (0,)),
}
"""The funding rule goes by these names alone, whatever the receiver and whether or not the callee is a builtin."""
_LAZY_ADAPTERS = ("filter", "flat_map", "map")


@lru_cache(maxsize=4096)
def call_habits(name: str, receiver: VarType) -> CallHabits:
    funding = _CONSUMING_NAMES.get(unqualified(name), ())
    row = row_called(name, receiver)
    if row is None:
        return CallHabits(funding)
    return CallHabits(
        funding,
        starts_iterating=name == "iter",
        stops_iterating=name == "ori_iter_drop",
        copies_on_write=row.copies_on_write,
        takes_closures_by_mark=row.receiver in (Receiver.ITERATOR, Receiver.RANGE),
        is_lazy=row.receiver is Receiver.ITERATOR and name in _LAZY_ADAPTERS,
    )
