"""What the instructions that touch the heap do. The machine and natively compiled code both call these."""

from collections.abc import Callable, Sequence
from functools import partial
from types import GeneratorType
from typing import NoReturn, assert_never

from arctui.ir import ops
from arctui.ir.effects import is_list_add, spent_operands
from arctui.ir.ops import Instr
from arctui.ir.rules import Rules
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import (
    Blank,
    ClosureOf,
    Compound,
    HandleUse,
    Note,
    Operator,
    Representation,
    Strategy,
    StructOf,
    Unrecognised,
    VariantOf,
)
from arctui.machine.arithmetic import COMPARISONS, FLOAT_OPS, INT_OPS, UNARY_OPS
from arctui.machine.builtins import find_builtin
from arctui.machine.call import Call
from arctui.machine.containers import concat
from arctui.machine.heap import Heap, Obj, record, runtime_kind
from arctui.machine.plain import NO_TAG, Char, Halt, Record, Value, order_key, sized
from arctui.support.config import BuiltinEffect

Operation = Callable[[Sequence[Value]], Value]
_EQUALITIES = (Operator.EQUAL, Operator.NOT_EQUAL)


def literal(instr: ops.Literal) -> Value:
    value = instr.value
    match value:
        case int() | float():
            return value
        case Blank():
            return None
        case str():
            return Char(value)
        case Unrecognised():
            raise Halt("unsupported", f"the machine has no durations or sizes, such as {value}")
        case _:
            assert_never(value)


def contents(heap: Heap, value: Value, verb: str = "read") -> Record:
    if type(value) is Obj:
        heap.check(value, verb)
        value = Record("list", NO_TAG, (len(value.data),)) if value.kind == "list" else value.data
    if type(value) is not Record:
        raise Halt("unsupported", f"a `{runtime_kind(value)}` has no fields")
    return value


def project(heap: Heap, value: Value, field: int) -> Value:
    whole = value if type(value) is Record else contents(heap, value)
    if whole.tag == NO_TAG:
        return whole.fields[field]
    return whole.fields[field - 1] if field else whole.tag


def _refuse(what: str, _operands: Sequence[Value]) -> NoReturn:
    raise Halt("unsupported", f"the machine has no {what}")


def binary(heap: Heap, instr: ops.Binary, rules: Rules) -> Operation:
    operator = instr.operator
    if isinstance(operator, Unrecognised):
        return partial(_refuse, f"operator `{operator}`")
    adds, adds_lists = operator is Operator.ADD, is_list_add(instr)

    def apply(args: Sequence[Value]) -> Value:
        left, right = args
        if operator in COMPARISONS:
            keys = heap.plain(left), heap.plain(right)
            return COMPARISONS[operator](*(keys if operator in _EQUALITIES else map(order_key, keys)))
        if adds and runtime_kind(left) == "str":
            texts = heap.plain(left), heap.plain(right)
            sized(sum(map(len, texts)))
            return heap.string("".join(texts))
        if adds_lists:
            call = begin_call(heap, instr, args, spent_operands(instr, None, rules))
            result = concat(call, left, right)
            call.finish()
            return result
        calculate = (FLOAT_OPS if type(left) is float else INT_OPS).get(operator)
        if not calculate:
            _refuse(f"operator `{operator}`", args)
        return calculate(left, right)

    return apply


def building(heap: Heap, instr: ops.Construct | ops.Reusing) -> Operation:
    constructor = instr.constructor
    reuses = isinstance(instr, ops.Reusing)
    boxed = instr.rep is Representation.POINTER and bool(instr.parts)
    match constructor:
        case StructOf(name):
            return _record(heap, name, NO_TAG, boxed=boxed, reuses=reuses)
        case VariantOf(enum, tag):
            return _record(heap, enum, tag, boxed=boxed, reuses=reuses)
        case Compound.TUPLE:
            name = "range" if instr.ty.kind is TypeKind.RANGE else "tuple"
            return _record(heap, name, NO_TAG, boxed=boxed, reuses=reuses)
        case Compound.LIST:
            return _from_parts(heap, lambda parts: heap.new("list", list(parts)), reuses=reuses)
        case Compound.MAP:
            return _from_parts(heap, partial(_map, heap), reuses=reuses)
        case Compound.SET:
            return _from_parts(heap, partial(_set, heap), reuses=reuses)
        case ClosureOf(function):
            return _from_parts(heap, partial(_closure, heap, function), reuses=reuses)
        case Unrecognised():
            return _from_parts(heap, partial(_refuse, f"constructor `{constructor}`"), reuses=reuses)
        case _:
            assert_never(constructor)


def _stored(heap: Heap, args: Sequence[Value], reuses: bool) -> tuple[Value, ...]:
    """The parts of a new value. One that is reused comes before them."""
    parts = tuple(args[1:] if reuses else args)
    for part in parts:
        heap.check(part, "stored")
    return parts


def _from_parts(heap: Heap, make: Callable[[tuple[Value, ...]], Obj], *, reuses: bool) -> Operation:
    def build(args: Sequence[Value]) -> Value:
        parts = _stored(heap, args, reuses)
        if reuses:
            heap.release(args[0])
        return make(parts)

    return build


def _record(heap: Heap, name: str, tag: int, *, boxed: bool, reuses: bool) -> Operation:
    def build(args: Sequence[Value]) -> Value:
        fields = record(name, tag, _stored(heap, args, reuses))
        if reuses and boxed and heap.is_unique(args[0]) and args[0].kind == "box":
            old, box = args[0].data, heap.succeed(args[0])
            box.data = fields
            heap.release(old)
            return box
        if reuses:
            heap.release(args[0])
        return heap.new("box", fields) if boxed else fields

    return build


def _map(heap: Heap, parts: tuple[Value, ...]) -> Obj:
    entries: dict[Value, Value] = {}
    for entry in zip(parts[::2], parts[1::2], strict=True):
        key = heap.key(entry[0])
        for replaced in entries.get(key, ()):
            heap.release(replaced)
        entries[key] = entry
    return heap.new("map", entries)


def _set(heap: Heap, parts: tuple[Value, ...]) -> Obj:
    members: dict[Value, Value] = {}
    for member in parts:
        key = heap.key(member)
        if key in members:
            heap.release(members[key])
        members[key] = member
    return heap.new("set", members)


def _closure(heap: Heap, function: str, captures: tuple[Value, ...]) -> Obj:
    return heap.new("closure", (function, captures), latent=not captures)


def release_part(heap: Heap, instr: ops.FieldRelease | ops.PayloadRelease | ops.PartialRelease, value: Value) -> None:
    whole = contents(heap, value, "released")
    if isinstance(instr, ops.FieldRelease):
        doomed = [whole.fields[instr.field]]
    elif isinstance(instr, ops.PayloadRelease):
        doomed = list(whole.fields)
    elif whole.tag == NO_TAG:
        doomed = [field for at, field in enumerate(whole.fields) if at not in instr.skipped]
    else:
        skipped = whole.tag in instr.skipped or (bool(instr.skipped) and whole.name in ("Option", "Result"))
        doomed = [] if skipped else list(whole.fields)
    if isinstance(instr, ops.PartialRelease) and type(value) is Obj:
        if not heap.is_unique(value):
            heap.release(value)
            return
        heap.discard(value)
    for field in doomed:
        heap.release(field)


def store(heap: Heap, instr: ops.Set | ops.SetTag, args: Sequence[Value]) -> Value:
    """Returns the changed value, which is a new one if it is inline."""
    whole = contents(heap, args[0], "written to")
    if isinstance(instr, ops.SetTag):
        changed = record(whole.name, instr.tag, whole.fields)
    else:
        at = min(instr.field, len(whole.fields))
        heap.check(args[1], "stored")
        changed = record(whole.name, whole.tag, (*whole.fields[:at], args[1], *whole.fields[at + 1 :]))
    if type(args[0]) is not Obj:
        return changed
    heap.rewrite(args[0], changed)
    return args[0]


def begin_call(heap: Heap, instr: Instr, args: Sequence[Value], spent: Sequence[int]) -> Call:
    for arg in args:
        suspect = not arg.count if type(arg) is Obj else type(arg) is Record
        if not suspect:
            continue
        if not isinstance(instr, ops.DirectCall):
            heap.check(arg, "used")
        elif instr.callee.handle_use is not HandleUse.DROPS:
            heap.check(arg, f"passed to @{instr.callee.name}")
    in_place = bool(instr.note) and instr.note == Note.UNIQUE_WRITE
    return Call(heap, args, spent, instr.ty, in_place)


def start_builtin(call: Call, name: str) -> Value:
    """The result or, from a builtin that calls closures, a generator that has not started."""
    args = call.args
    kind = runtime_kind(args[0]) if args else ""
    if not (builtin := find_builtin(name, kind, len(args))):
        raise Halt("unsupported", f"the machine has no function or builtin @{name}" + f" for a `{kind}`" * bool(kind))
    return builtin(call, *args)


def builtin_spends(instr: Instr, effect: object) -> tuple[int, ...]:
    return spent_operands(instr, effect if isinstance(effect, BuiltinEffect) else None)


def is_pending(result: Value) -> bool:
    return type(result) is GeneratorType


def _alive(heap: Heap, value: Value) -> Value:
    heap.check(value, "reset")
    return value


def _string(heap: Heap, instr: ops.String) -> Operation:
    text = instr.text
    if instr.cut:
        return lambda _: heap.new("cut", text)
    return lambda _: heap.string(text)


def _unary(instr: ops.Unary) -> Operation:
    if instr.operator not in UNARY_OPS:
        raise Halt("unsupported", f"the machine cannot run `{instr.mnemonic}`")
    calculate = UNARY_OPS[instr.operator]
    return lambda args: calculate(args[0])


def _retain(heap: Heap, instr: ops.RcInc) -> Operation:
    if instr.strategy is Strategy.ITERATOR:
        # Codegen emits nothing for a retain of an iterator.
        return lambda _: None
    return lambda args: heap.retain(args[0], instr.count)


def _release(heap: Heap, instr: ops.RcDec) -> Operation:
    if instr.strategy is Strategy.USER_DROP:
        raise Halt("unsupported", "this release runs a user's `drop`, which the IR does not name")
    return lambda args: heap.release(args[0])


def operation_for(heap: Heap, instr: Instr, rules: Rules) -> Operation:  # noqa: C901
    """An instruction that may touch the heap, as a function of its operands."""
    match instr:
        case ops.RcDec():
            return _release(heap, instr)
        case ops.RcInc():
            return _retain(heap, instr)
        case ops.Project():
            field = instr.field
            return lambda args: project(heap, args[0], field)
        case ops.String():
            return _string(heap, instr)
        case ops.Building():
            return building(heap, instr)
        case ops.Binary():
            return binary(heap, instr, rules)
        case ops.PartialApply():
            return _from_parts(heap, partial(_closure, heap, instr.callee.name), reuses=False)
        case ops.Unary():
            return _unary(instr)
        case ops.Select():
            return lambda args: args[1] if args[0] else args[2]
        case ops.IsShared():
            return lambda args: not heap.is_unique(_alive(heap, args[0]))
        case ops.Reset():
            return lambda args: _alive(heap, args[0])
        case ops.Set() | ops.SetTag():
            return partial(store, heap, instr)
        case ops.PartialRelease() | ops.FieldRelease() | ops.PayloadRelease():
            return lambda args: release_part(heap, instr, args[0])
        case ops.Unreachable():
            raise Halt("unsupported", "the run reached `Unreachable`")
        case ops.Primitive():
            raise Halt("unsupported", f"the machine cannot run `{instr.mnemonic}`")
        case ops.Unknown():
            raise Halt("unsupported", f"the machine cannot run `{instr.text}`")
        case (
            ops.Copy()
            | ops.Literal()
            | ops.Marker()
            | ops.Calling()
            | ops.Jump()
            | ops.Branch()
            | ops.Switch()
            | ops.Return()
            | ops.Resume()
        ):
            raise AssertionError(f"{instr.mnemonic} is compiled by its back end")
        case _:
            assert_never(instr)
