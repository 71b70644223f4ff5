"""Which row of the builtin table a call means."""

from functools import lru_cache
from typing import assert_never

from arctui.ir.receivers import BuiltinKey, Receiver
from arctui.ir.types import UNTYPED, TypeKind, VarType
from arctui.ir.vocabulary import CalleeRef, Operator, UnaryOperator
from arctui.ori.dialect.builtin_row import Builtin
from arctui.ori.dialect.builtin_table import BUILTINS
from arctui.support.config import BuiltinEffect

_NAMED_RECEIVERS = {
    "byte": Receiver.BYTE,
    "duration": Receiver.DURATION,
    "Duration": Receiver.DURATION,
    "size": Receiver.SIZE,
    "Size": Receiver.SIZE,
    "ordering": Receiver.ORDERING,
    "Ordering": Receiver.ORDERING,
    "error": Receiver.ERROR,
    "Error": Receiver.ERROR,
}


def _index_by_name() -> dict[str, dict[Receiver, Builtin]]:
    index: dict[str, dict[Receiver, Builtin]] = {}
    for row in BUILTINS:
        index.setdefault(row.name, {})[row.receiver] = row
    return index


_BY_NAME = _index_by_name()


def rows_meant(name: str, receiver: Receiver) -> list[Builtin]:
    """The rows that a call may mean, the most particular first. `Receiver.ANY` stands for a program's own type."""
    rows = _BY_NAME.get(name, {})
    receivers: list[Receiver]
    if receiver is Receiver.ANY:
        receivers = [receiver]
    elif receiver in (Receiver.STANDARD, Receiver.ABSENT):
        receivers = [receiver, Receiver.ANY]
    else:
        receivers = [receiver, Receiver.STANDARD, Receiver.ANY]
    return [rows[candidate] for candidate in receivers if candidate in rows]


def builtins_meant(name: str, receiver: Receiver) -> list[BuiltinKey]:
    return [row.key for row in rows_meant(name, receiver)]


def _receiver_of(ty: VarType) -> Receiver:  # noqa: C901
    match ty.kind:
        case TypeKind.STRING:
            return Receiver.STR
        case TypeKind.LIST:
            return Receiver.LIST
        case TypeKind.INT:
            return Receiver.INT
        case TypeKind.NAMED | TypeKind.OTHER_IMMEDIATE:
            return _NAMED_RECEIVERS.get(ty.name, Receiver.ANY)
        case TypeKind.FUNCTION:
            return Receiver.ANY
        case TypeKind.CHANNEL:
            return Receiver.CHANNEL
        case TypeKind.UNIT | TypeKind.NEVER:
            return Receiver.STANDARD
        case TypeKind.FLOAT:
            return Receiver.FLOAT
        case TypeKind.BOOL:
            return Receiver.BOOL
        case TypeKind.CHAR:
            return Receiver.CHAR
        case TypeKind.MAP:
            return Receiver.MAP
        case TypeKind.SET:
            return Receiver.SET
        case TypeKind.RANGE:
            return Receiver.RANGE
        case TypeKind.TUPLE:
            return Receiver.TUPLE
        case TypeKind.OPTION:
            return Receiver.OPTION
        case TypeKind.RESULT:
            return Receiver.RESULT
        case TypeKind.ITERATOR:
            return Receiver.ITERATOR
        case TypeKind.OBJECT | TypeKind.WORLD:
            raise AssertionError("Ori has no such type")
        case _:
            assert_never(ty.kind)


@lru_cache(maxsize=4096)
def row_called(name: str, receiver: VarType) -> Builtin | None:
    """`receiver` is the type of the first argument, or `UNTYPED` if there is none."""
    rows = rows_meant(name, Receiver.ABSENT if receiver == UNTYPED else _receiver_of(receiver))
    return rows[0] if rows else None


@lru_cache(maxsize=4096)
def builtin_effect(name: str, receiver: VarType) -> BuiltinEffect | None:
    row = row_called(name, receiver)
    return None if row is None else row.effect


# Typed, because negation and subtraction are equal as strings.
@lru_cache(maxsize=None, typed=True)
def checked_call(operator: Operator | UnaryOperator) -> Builtin | None:
    """The builtin that stands for an operator on integers. None if the operator cannot panic."""
    return next((row for row in BUILTINS if row.operator is operator), None)


def _any_row(name: str) -> Builtin | None:
    return next(iter(_BY_NAME.get(name, {}).values()), None)


@lru_cache(maxsize=4096)
def read_callee(name: str) -> CalleeRef:
    # By prefix, so that it holds for the calls on handles that a newer runtime adds.
    ignores_marks = name.startswith(("ori_list", "ori_iter", "__iter"))
    row = _any_row(name)
    if row is None:
        return CalleeRef(name, may_ignore_marks=ignores_marks)
    return CalleeRef(name, row.handle_use, row.tested_tag, ignores_marks)


def handle_dropper(maker: CalleeRef) -> CalleeRef:
    """The call that ends a handle, given the one that made it."""
    row = _any_row(maker.name)
    assert row and row.ended_by
    return read_callee(row.ended_by)
