"""The runtime's functions and the methods of Option and Result; and finding any builtin by name."""

from functools import cache

from arctui.ir.types import TypeKind
from arctui.machine.call import Builtin, Call, Steps, Table, named
from arctui.machine.containers import LISTS, MAPS, SETS
from arctui.machine.cursors import Cursor, cycling
from arctui.machine.heap import Obj, record
from arctui.machine.iterators import ITERABLE, option
from arctui.machine.methods import METHODS, Method, plain_method
from arctui.machine.plain import NONE, Char, Halt, Panic, Record, Value, show

RUNTIME: Table = {
    "ori_catch_recover": lambda call: call.heap.string(call.heap.panic_message),
    "ori_list_new": lambda call, *_: call.heap.new("list", []),
    "repeat": lambda call, _: call.heap.new("iterator", Cursor(cycling, [], [call.take(0)]), latent=True),
}
named(RUNTIME, "clone ori_list_take to_dynamic to_fixed __ori_inject_trace")(lambda call, _: call.take(0))
named(RUNTIME, "ori_iter_drop ori_list_free drop_early")(lambda *_: None)
WRAPPERS: Table = {}
_CONVERSIONS = {TypeKind.INT: "int", TypeKind.FLOAT: "float", TypeKind.STRING: "str"}


@named(RUNTIME, "ori_print print ori_print_int ori_print_float ori_print_bool")
def _print(call: Call, value: Value) -> None:
    call.heap.print(show(call.heap.plain(value)) + "\n")


@named(RUNTIME, "ori_panic panic ori_panic_cstr")
def _panic(call: Call, message: Obj) -> None:
    raise Panic(message.data if message.kind == "cut" else show(call.heap.plain(message)))


@named(RUNTIME, "ori_list_push")
def _push_scratch(call: Call, scratch: Obj, *_item: Value) -> None:
    scratch.data.append(call.take(1))
    call.heap.resize(scratch)


@named(RUNTIME, "__cast")
def _cast(call: Call, value: Value) -> Value:
    if call.ty.kind is TypeKind.CHAR and type(value) is int:
        if not (0 <= value < 0xD800 or 0xE000 <= value <= 0x10FFFF):
            raise Panic(f"{value} is not a character")
        return Char(chr(value))
    if call.ty.kind not in _CONVERSIONS:
        raise Halt("unsupported", f"the machine cannot cast to `{call.ty}`")
    return call.heap.adopt(METHODS[""][_CONVERSIONS[call.ty.kind]](call.heap.plain(value)))


def _payload(call: Call, wrapper: Record) -> Value:
    return call.heap.retain(wrapper.fields[0])


def _unwrap(tag: int) -> Builtin:
    def unwrap(call: Call, wrapper: Record, message: Obj | None = None) -> Value:
        if wrapper.tag == tag:
            return _payload(call, wrapper)
        found = "None" if wrapper.name == "Option" else ("Ok", "Err")[wrapper.tag]
        raise Panic(call.heap.plain(message) if message else f"called unwrap{'_err' * tag} on {found}")

    return unwrap


def _transform(tag: int, *, rewrap: bool) -> Builtin:
    """Pass one variant's payload through a closure, and leave the other variant as it is."""

    def transform(call: Call, wrapper: Record, closure: Obj) -> Steps:
        if wrapper.tag != tag:
            return call.take(0)
        result = yield closure, wrapper.fields
        return record(wrapper.name, tag, (result,)) if rewrap else result

    return transform


@named(WRAPPERS, "filter")
def _filter(call: Call, wrapper: Record, closure: Obj) -> Steps:
    return call.take(0) if wrapper.tag == 0 and (yield closure, wrapper.fields) else NONE


named(WRAPPERS, "is_some is_ok")(lambda _, wrapper: wrapper.tag == 0)
named(WRAPPERS, "is_none is_err")(lambda _, wrapper: wrapper.tag == 1)
named(WRAPPERS, "unwrap expect")(_unwrap(0))
named(WRAPPERS, "unwrap_err expect_err")(_unwrap(1))
named(WRAPPERS, "and_then flat_map")(_transform(0, rewrap=False))
WRAPPERS |= {
    "iter": ITERABLE["iter"],
    "map": _transform(0, rewrap=True),
    "map_err": _transform(1, rewrap=True),
    "or_else": _transform(1, rewrap=False),
    "or": lambda call, wrapper, _: call.take(wrapper.tag),
    "unwrap_or": lambda call, wrapper, _: call.take(1) if wrapper.tag else _payload(call, wrapper),
    "ok_or": lambda call, wrapper, _: record(
        "Result", wrapper.tag, (call.take(1) if wrapper.tag else _payload(call, wrapper),)
    ),
    "ok": lambda call, wrapper: NONE if wrapper.tag else option(_payload(call, wrapper)),
    "err": lambda call, wrapper: option(_payload(call, wrapper)) if wrapper.tag else NONE,
}

_TABLES = {"list": LISTS, "map": MAPS, "set": SETS, "Option": WRAPPERS, "Result": WRAPPERS}
_ITERABLE_KINDS = ("iterator", "list", "map", "set", "range", "str")


def _on_heap(method: Method) -> Builtin:
    return lambda call, *args: call.heap.adopt(method(*map(call.heap.plain, args)))


@cache
def find_builtin(name: str, kind: str, arity: int) -> Builtin | None:
    """`kind` is the run-time kind of the first argument."""
    if builtin := _TABLES.get(kind, {}).get(name):
        return builtin
    if (name, arity) != ("repeat", 1) and (method := plain_method(kind, name)):
        return _on_heap(method)
    return (ITERABLE.get(name) if kind in _ITERABLE_KINDS else None) or RUNTIME.get(name)
