"""The builtin table, as the type checker sees it. A signature is parsed when it is first needed."""

from functools import cache

from arctui.ir.receivers import Receiver
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.types import TypeName, name_of
from arctui.ori.builtin.syntax.declarations import parse_module
from arctui.ori.builtin.syntax.tree import FunctionDecl
from arctui.ori.dialect.builtin_row import Builtin, CalledBy
from arctui.ori.dialect.builtins import rows_meant

_RECEIVERS = {
    TypeName.INT: Receiver.INT,
    TypeName.FLOAT: Receiver.FLOAT,
    TypeName.BOOL: Receiver.BOOL,
    TypeName.CHAR: Receiver.CHAR,
    TypeName.STR: Receiver.STR,
    TypeName.LIST: Receiver.LIST,
    TypeName.MAP: Receiver.MAP,
    TypeName.SET: Receiver.SET,
    TypeName.RANGE: Receiver.RANGE,
    TypeName.TUPLE: Receiver.TUPLE,
    TypeName.ITERATOR: Receiver.ITERATOR,
    TypeName.OPTION: Receiver.OPTION,
    TypeName.RESULT: Receiver.RESULT,
    TypeName.ORDERING: Receiver.ORDERING,
    TypeName.VOID: Receiver.STANDARD,
    TypeName.NEVER: Receiver.STANDARD,
}


def _offered(name: str, receiver: Receiver) -> list[Builtin]:
    return [row for row in rows_meant(name, receiver) if row.signature]


@cache
def builtin_method(type_name: str, name: str) -> Builtin | None:
    rows = _offered(name, _RECEIVERS.get(type_name, Receiver.ANY))
    return next((row for row in rows if row.called_by is CalledBy.METHOD_CALL), None)


def is_inherent(type_name: str, name: str) -> bool:
    """Whether a type has a built-in method of its own by this name. Those that every type has do not count."""
    row = builtin_method(type_name, name)
    return row is not None and row.receiver is not Receiver.ANY


def builtin_function(name: str) -> Builtin | None:
    return next((row for row in _offered(name, Receiver.STANDARD) if row.called_by is CalledBy.FUNCTION_CALL), None)


@cache
def declaration_of(row: Builtin) -> FunctionDecl:
    assert row.signature
    signature = row.signature
    if row.called_by is CalledBy.METHOD_CALL:
        signature = "(self, " + signature.removeprefix("(")
    return parse_module(f"@{row.name} {signature} = ()").functions[0]


def row_of(call: core.BuiltinCall) -> Builtin | None:
    """Once types are settled. None only if the receiver never comes to a value, so that nothing is called."""
    return _row_for(call.name, name_of(call.args[0].ty), len(call.args))


@cache
def _row_for(name: str, type_name: str, arity: int) -> Builtin | None:
    rows = _offered(name, _RECEIVERS.get(type_name, Receiver.ANY))
    if len(rows) > 1:
        rows = [row for row in rows if len(declaration_of(row).params) == arity]
    assert rows or type_name == TypeName.NEVER, f"no row declares {name} on {type_name}"
    return rows[0] if rows else None
