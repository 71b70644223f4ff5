"""The runtime's functions: output, panics, casts and handles."""

from typing import NoReturn

from arctui.ir.receivers import Receiver
from arctui.ir.types import TypeKind
from arctui.machine import arithmetic
from arctui.machine.activation import Activation, Pending
from arctui.machine.errors import Panic, unsupported, wrong_operand
from arctui.machine.methods import to_float, to_int
from arctui.machine.objects import CutObj, ListObj, Obj, StrObj, Value
from arctui.machine.octets import to_byte
from arctui.machine.plain import Byte, Char, Plain, measured_class, to_char
from arctui.machine.printing import show
from arctui.machine.registry import Implementations

RUNTIME: Implementations[Value | Pending] = Implementations()

CHECKED_ARITHMETIC: Implementations[Plain] = Implementations()
CHECKED_ARITHMETIC.add(Receiver.INT, "__add", arithmetic.add)
CHECKED_ARITHMETIC.add(Receiver.INT, "__sub", arithmetic.subtract)
CHECKED_ARITHMETIC.add(Receiver.INT, "__mul", arithmetic.multiply)
CHECKED_ARITHMETIC.add(Receiver.INT, "__div", arithmetic.divide)
CHECKED_ARITHMETIC.add(Receiver.INT, "__floor_div", arithmetic.floor_divide)
CHECKED_ARITHMETIC.add(Receiver.INT, "__rem", arithmetic.remainder)
CHECKED_ARITHMETIC.add(Receiver.INT, "__pow", arithmetic.power)
CHECKED_ARITHMETIC.add(Receiver.INT, "__shl", arithmetic.shift_left)
CHECKED_ARITHMETIC.add(Receiver.INT, "__shr", arithmetic.shift_right)
CHECKED_ARITHMETIC.add(Receiver.INT, "__neg", arithmetic.negate)


@RUNTIME.of(Receiver.ANY, "ori_print", "print", "ori_print_int", "ori_print_float", "ori_print_bool")
def _print(call: Activation, value: Value) -> None:
    call.heap.print(show(call.heap.plain(value)) + "\n")


@RUNTIME.of(Receiver.ANY, "ori_panic", "panic", "ori_panic_cstr")
def _panic(call: Activation, message: Obj) -> NoReturn:
    raise Panic(message.kept if type(message) is CutObj else show(call.heap.plain(message)))


@RUNTIME.of(Receiver.ANY, "ori_catch_recover")
def _recover(call: Activation) -> StrObj:
    return call.heap.string(call.heap.panic_message)


@RUNTIME.of(Receiver.ANY, "clone", "ori_list_take")
@RUNTIME.of(Receiver.LIST, "to_dynamic", "to_fixed")
def _same(call: Activation, _value: Value) -> Value:
    return call.take(0)


@RUNTIME.of(Receiver.ANY, "drop_early", "ori_iter_drop", "ori_list_free")
def _let_go(_call: Activation, *_values: Value) -> None:
    """The end of the call releases what it was given."""


@RUNTIME.of(Receiver.ANY, "ori_list_new")
def _new_scratch(call: Activation, *_capacity_and_element_size: Value) -> ListObj:
    return call.heap.new_list([])


@RUNTIME.of(Receiver.ANY, "ori_list_push")
def _push_scratch(call: Activation, scratch: ListObj, _item: Value, *_element_size: Value) -> None:
    scratch.items.append(call.take(1))
    call.heap.resize(scratch, scratch.length())


@RUNTIME.of(Receiver.ANY, "__cast")
def _cast(call: Activation, value: Value) -> Value:
    target = call.ty.kind
    if target is TypeKind.CHAR and isinstance(value, int):
        return to_char(value)
    if measured_class(call.ty) is Byte and isinstance(value, int | Char):
        return to_byte(value)
    if target not in (TypeKind.INT, TypeKind.FLOAT, TypeKind.STRING):
        raise unsupported(f"the machine cannot cast to `{call.ty}`")
    plain = call.heap.plain(value)
    if target is TypeKind.STRING:
        return call.heap.string(show(plain))
    if not isinstance(plain, int | float | str):
        raise wrong_operand()
    return to_int(plain) if target is TypeKind.INT else to_float(plain)
