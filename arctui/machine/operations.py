"""What the instructions that touch the heap do. The machine and natively compiled code both call these."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from types import GeneratorType
from typing import TYPE_CHECKING, NoReturn, assert_never

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.effects import is_list_add, spent_operands
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import (
    NO_TAG,
    UNCOUNTED_STRATEGIES,
    Blank,
    ClosureOf,
    Compound,
    HandleUse,
    Note,
    Operator,
    Quantity,
    Representation,
    StructOf,
    Unrecognised,
    VariantOf,
)
from arctui.machine.activation import Activation, Pending
from arctui.machine.arithmetic import COMPARISONS, ON_FLOATS, on_one_operand, on_whole_numbers
from arctui.machine.containers import concat
from arctui.machine.errors import Panic, unsupported, wrong_operand
from arctui.machine.heap import Heap
from arctui.machine.measures import so_many
from arctui.machine.methods import join_texts
from arctui.machine.objects import (
    Allocation,
    BoxObj,
    ClosureObj,
    CutObj,
    ListObj,
    MapObj,
    Obj,
    SetObj,
    StrObj,
    Value,
    ValueRecord,
    is_counted,
    kind_name,
    record,
)
from arctui.machine.plain import (
    SUCCESS_TAG,
    WRAPPER_KINDS,
    Char,
    DeclaredType,
    Plain,
    Record,
    RecordKind,
    kind_of_enum,
    measured_class,
)
from arctui.support.config import BuiltinEffect

if TYPE_CHECKING:
    from typing_extensions import TypeIs

Operation = Callable[[Sequence[Value]], Value]
_LARGEST_LITERAL = 2**64 - 1
"""A size may be printed as an unsigned number."""
_LARGEST_RECORDED_RETAIN = 2**32
"""A history keeps counts in 64 bits."""


class Setting(Struct, frozen=True):
    """What an instruction's function and program add to its meaning."""

    spent: tuple[int, ...] | None = None
    """The operands that an operator takes, if the rules decide that."""
    hole: int | None = None
    """The field that a constructor leaves to be filled."""
    fills_hole: bool = False
    needs_identity: bool = False
    """The new value is a scalar that must be dropped once, so it is put on the heap."""
    payload: Collection[int] | None = None
    """The counted fields of the variant that SetTag makes, if they are known."""


_AS_WRITTEN = Setting()


def literal(instr: ops.Literal) -> int | float | Char | None:
    value = instr.value
    match value:
        case int():
            if abs(value) > _LARGEST_LITERAL:
                raise wrong_operand()
            measured = measured_class(instr.ty)
            return _in_range(partial(measured.checked, value)) if measured else value
        case Quantity(count, unit):
            return _in_range(partial(so_many, unit, count))
        case float():
            return value
        case Blank():
            return None
        case str():
            return Char(value)
        case Unrecognised():
            raise unsupported(f"the machine has no literal `{value}`")
        case _:
            assert_never(value)


def _in_range(make: Callable[[], int]) -> int:
    """No compiler writes a literal that its type cannot hold, so that is bad IR and no panic."""
    try:
        return make()
    except Panic:
        raise wrong_operand() from None


def _contents(heap: Heap, value: Value, verb: str) -> ValueRecord:
    if type(value) is Record:
        return value
    heap.check(value, verb)
    if type(value) is BoxObj:
        return value.contents
    if type(value) is ListObj:
        # Upstream reads a list's length as its first field.
        return Record(RecordKind.TUPLE, NO_TAG, (len(value.items),))
    raise unsupported(f"a `{kind_name(value)}` has no fields")


def _field(whole: ValueRecord, at: int) -> Value:
    if at >= len(whole.fields):
        raise wrong_operand()
    return whole.fields[at]


def _projection(heap: Heap, field: int) -> Operation:
    def project(args: Sequence[Value]) -> Value:
        value = args[0]
        whole = value if type(value) is Record else _contents(heap, value, "read")
        if whole.tag == NO_TAG:
            return _field(whole, field)
        return _field(whole, field - 1) if field else whole.tag

    return project


def _refuse(what: str, _operands: Sequence[Value]) -> NoReturn:
    raise unsupported(f"the machine has no {what}")


def _binary(heap: Heap, instr: ops.Binary, setting: Setting) -> Operation:
    operator = instr.operator
    if isinstance(operator, Unrecognised):
        return partial(_refuse, f"operator `{operator}`")
    if operator in COMPARISONS:
        compare = COMPARISONS[operator]
        return lambda args: compare(heap.plain(args[0]), heap.plain(args[1]))
    if is_list_add(instr):
        return partial(_add_lists, heap, instr, spent_operands(instr) if setting.spent is None else setting.spent)
    return _calculation(heap, operator, instr.ty)


def _add_lists(heap: Heap, instr: ops.Binary, spent: Sequence[int], args: Sequence[Value]) -> ListObj:
    call = begin_call(heap, instr, args, spent)
    left, right = args
    if type(left) is not ListObj or type(right) is not ListObj:
        raise wrong_operand()
    result = concat(call, left, right)
    call.finish()
    return result


def _calculation(heap: Heap, operator: Operator, result: VarType) -> Operation:
    adds = operator is Operator.ADD
    integer_operation = on_whole_numbers(operator, result)
    float_operation = ON_FLOATS.get(operator)

    def calculate(args: Sequence[Value]) -> Value:
        left, right = args
        if adds and (type(left) is StrObj or type(left) is CutObj):
            return _add_texts(heap, heap.plain(left), heap.plain(right))
        if type(left) is float:
            if float_operation is None:
                _refuse(f"operator `{operator}`", args)
            if type(right) is float or type(right) is int:
                return float_operation(left, right)
        elif isinstance(left, int) and isinstance(right, int):
            return integer_operation(left, right)
        raise wrong_operand()

    return calculate


def _add_texts(heap: Heap, left: Plain, right: Plain) -> StrObj:
    if not isinstance(left, str) or not isinstance(right, str):
        raise wrong_operand()
    return heap.string(join_texts(left, right))


def _building(heap: Heap, instr: ops.Construct | ops.Reusing, setting: Setting) -> Operation:
    build = _constructing(heap, instr, setting)
    if setting.hole is None:
        return build
    at = len(instr.args) - len(instr.parts) + setting.hole
    return lambda args: build([*args[:at], None, *args[at + 1 :]])


def _constructing(heap: Heap, instr: ops.Construct | ops.Reusing, setting: Setting) -> Operation:
    constructor = instr.constructor
    reuses = isinstance(instr, ops.Reusing)
    boxed = setting.needs_identity or (instr.rep is Representation.POINTER and bool(instr.parts))
    match constructor:
        case StructOf(name):
            return _record(heap, DeclaredType(name), NO_TAG, boxed=boxed, reuses=reuses)
        case VariantOf(enum, tag):
            return _record(heap, kind_of_enum(enum), tag, boxed=boxed, reuses=reuses)
        case Compound.TUPLE:
            kind = RecordKind.RANGE if instr.ty.kind is TypeKind.RANGE else RecordKind.TUPLE
            return _record(heap, kind, NO_TAG, boxed=boxed, reuses=reuses)
        case Compound.LIST:
            return _from_parts(heap, lambda parts: heap.new_list(list(parts)), reuses=reuses)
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


def _record(heap: Heap, kind: RecordKind | DeclaredType, tag: int, *, boxed: bool, reuses: bool) -> Operation:
    def build(args: Sequence[Value]) -> Value:
        fields = record(kind, tag, _stored(heap, args, reuses))
        if reuses:
            old = args[0]
            if boxed and type(old) is BoxObj and heap.is_unique(old):
                box = heap.succeed(old, BoxObj(fields))
                heap.release(old.contents)
                return box
            heap.release(old)
        return heap.new(BoxObj(fields)) if boxed else fields

    return build


def _map(heap: Heap, parts: tuple[Value, ...]) -> MapObj:
    if len(parts) % 2:
        raise wrong_operand()
    entries: dict[Plain, tuple[Value, Value]] = {}
    for entry in zip(parts[::2], parts[1::2], strict=True):
        key = heap.key(entry[0])
        for replaced in entries.get(key, ()):
            heap.release(replaced)
        entries[key] = entry
    return heap.new_container(MapObj(entries))


def _set(heap: Heap, parts: tuple[Value, ...]) -> SetObj:
    members: dict[Plain, Value] = {}
    for member in parts:
        key = heap.key(member)
        if key in members:
            heap.release(members[key])
        members[key] = member
    return heap.new_container(SetObj(members))


def _closure(heap: Heap, function: str, captures: tuple[Value, ...]) -> ClosureObj:
    return heap.new(ClosureObj(function, captures), latent=not captures)


def _unmoved_fields(whole: ValueRecord, skipped: tuple[int, ...]) -> Sequence[Value]:
    if whole.tag == NO_TAG:
        return [field for at, field in enumerate(whole.fields) if at not in skipped]
    if whole.tag in skipped or (skipped and whole.kind in WRAPPER_KINDS):
        return ()
    return whole.fields


def _release_part(heap: Heap, instr: ops.FieldRelease | ops.PayloadRelease | ops.PartialRelease, value: Value) -> None:
    whole = _contents(heap, value, "released")
    doomed: Sequence[Value]
    match instr:
        case ops.FieldRelease():
            doomed = [_field(whole, instr.field)]
        case ops.PayloadRelease():
            doomed = whole.fields
        case ops.PartialRelease():
            if isinstance(value, Allocation):
                if not heap.is_unique(value):
                    heap.release(value)
                    return
                heap.discard(value)
            doomed = _unmoved_fields(whole, instr.skipped)
        case _:
            assert_never(instr)
    for field in doomed:
        heap.release(field)


def _retagged(whole: ValueRecord, tag: int, payload: Collection[int] | None) -> tuple[Value, ...]:
    """A release goes by the tag, so it never reaches what only the old variant held."""
    if payload is None or tag == whole.tag:
        return whole.fields
    if whole.kind is RecordKind.OPTION and tag != SUCCESS_TAG:
        return ()
    return tuple([field if at in payload or not is_counted(field) else None for at, field in enumerate(whole.fields)])


def _store(heap: Heap, instr: ops.Set | ops.SetTag, setting: Setting, args: Sequence[Value]) -> Value:
    """Returns the changed value, which is a new one if it is inline."""
    target = args[0]
    whole = _contents(heap, target, "written to")
    if isinstance(instr, ops.SetTag):
        changed = record(whole.kind, instr.tag, _retagged(whole, instr.tag, setting.payload))
    else:
        at = min(instr.field, len(whole.fields))
        heap.check(args[1], "stored")
        changed = record(whole.kind, whole.tag, (*whole.fields[:at], args[1], *whole.fields[at + 1 :]))
    if type(target) is Record:
        return changed
    if type(target) is not BoxObj:
        raise wrong_operand()
    heap.rewrite(target, changed, fills_hole=setting.fills_hole)
    return target


def begin_call(heap: Heap, instr: Instr, args: Sequence[Value], spent: Sequence[int]) -> Activation:
    for arg in args:
        suspect = not arg.count if isinstance(arg, Allocation) else type(arg) is Record
        if not suspect:
            continue
        if not isinstance(instr, ops.DirectCall):
            heap.check(arg, "used")
        elif instr.callee.handle_use is not HandleUse.DROPS:
            heap.check(arg, f"passed to @{instr.callee.name}")
    in_place = bool(instr.note) and instr.note == Note.UNIQUE_WRITE
    return Activation(heap, args, spent, instr.ty, in_place)


def builtin_spends(instr: Instr, callee: Function | BuiltinEffect | None) -> tuple[int, ...]:
    return spent_operands(instr, callee if isinstance(callee, BuiltinEffect) else None)


def is_pending(result: Value | Pending) -> "TypeIs[Pending]":
    return type(result) is GeneratorType


def _alive(heap: Heap, value: Value) -> Value:
    heap.check(value, "reset")
    return value


def _string(heap: Heap, instr: ops.String) -> Operation:
    text = instr.text
    if instr.cut:
        return lambda _: heap.new(CutObj(text))
    return lambda _: heap.string(text)


def _unary(instr: ops.Unary) -> Operation:
    calculate = on_one_operand(instr.operator)
    if calculate is None:
        raise unsupported(f"the machine cannot run `{instr.mnemonic}`")
    return lambda args: calculate(args[0])


def _retain(heap: Heap, instr: ops.RcInc) -> Operation:
    if instr.strategy in UNCOUNTED_STRATEGIES:
        return lambda _: None
    if heap.history is not None and instr.count > _LARGEST_RECORDED_RETAIN:
        raise wrong_operand()
    return lambda args: heap.retain(args[0], instr.count)


def operation_for(heap: Heap, instr: Instr, setting: Setting = _AS_WRITTEN) -> Operation:  # noqa: C901
    """An instruction that may touch the heap, as a function of its operands."""
    match instr:
        case ops.RcDec():
            return lambda args: heap.release(args[0])
        case ops.RcInc():
            return _retain(heap, instr)
        case ops.Project():
            return _projection(heap, instr.field)
        case ops.String():
            return _string(heap, instr)
        case ops.Building():
            return _building(heap, instr, setting)
        case ops.Binary():
            return _binary(heap, instr, setting)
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
            return partial(_store, heap, instr, setting)
        case ops.PartialRelease() | ops.FieldRelease() | ops.PayloadRelease():
            return lambda args: _release_part(heap, instr, args[0])
        case ops.Unreachable():
            raise unsupported("the run reached `Unreachable`")
        case ops.Primitive():
            raise unsupported(f"the machine cannot run `{instr.mnemonic}`")
        case ops.Unknown():
            raise unsupported(f"the machine cannot run `{instr.text}`")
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
