"""What the instructions that touch the heap do. The machine and natively compiled code both call these."""

from collections.abc import Callable, Sequence
from types import GeneratorType

from arctui.analysis.scope import variant_tag
from arctui.ir.effects import Convention, is_list_add, spent_operands
from arctui.ir.model import FIELD_RELEASES, PARTIAL_RELEASES, POINTER, RELEASES, VARIANT_RELEASES, Instr
from arctui.ir.types import dissect
from arctui.machine.arithmetic import COMPARISONS, FLOAT_OPS, INT_OPS, UNARY_OPS
from arctui.machine.builtins import find_builtin
from arctui.machine.call import Call
from arctui.machine.containers import concat
from arctui.machine.heap import Heap, Obj, record, runtime_kind
from arctui.machine.plain import NO_TAG, Char, Halt, Record, Value, order_key, sized
from arctui.support.config import BuiltinEffect

Operation = Callable[[Sequence[Value]], Value]
UNIQUE_NOTE = "cow: unique"
"""The annotation on a call whose receiver the compiler holds to be unshared."""
_WORDS = {"true": True, "false": False, "()": None, "null": None}


def literal(instr: Instr) -> Value:
    text = instr.name
    if text in _WORDS:
        return _WORDS[text]
    if text.startswith("'"):
        return Char(text[1:-1])
    if instr.ty == "float" or "." in text or text.endswith(("NaN", "inf")):
        return float(text)
    if not text[-1].isdigit():
        raise Halt("unsupported", f"the machine has no durations or sizes, such as {text}")
    return int(text)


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


def binary(heap: Heap, instr: Instr, convention: Convention) -> Operation:
    symbol = instr.name

    def apply(args: Sequence[Value]) -> Value:
        left, right = args
        if symbol in COMPARISONS:
            keys = heap.plain(left), heap.plain(right)
            return COMPARISONS[symbol](*(keys if symbol in ("==", "!=") else map(order_key, keys)))
        if symbol == "+" and runtime_kind(left) == "str":
            texts = heap.plain(left), heap.plain(right)
            sized(sum(map(len, texts)))
            return heap.string("".join(texts))
        if is_list_add(instr):
            call = begin_call(heap, instr, args, spent_operands(instr, None, convention))
            result = concat(call, left, right)
            call.finish()
            return result
        if operator := (FLOAT_OPS if type(left) is float else INT_OPS).get(symbol):
            return operator(left, right)
        raise Halt("unsupported", f"the machine has no operator `{symbol}`")

    return apply


def constructor(heap: Heap, instr: Instr) -> Operation:
    """For Construct and PartialApply; and for Reuse and CollectionReuse, whose first operand is the old value."""
    form, _, detail = instr.name.removesuffix(")").partition("(")
    tag = variant_tag(instr.name)
    name = (
        detail.rpartition(".")[0]
        if tag != NO_TAG
        else detail or ("range" if dissect(instr.ty)[0] == "range" else "tuple")
    )
    reuses = instr.op in ("Reuse", "CollectionReuse")

    def collection(fields: tuple[Value, ...]) -> Obj:
        if form == "List":
            return heap.new("list", list(fields))
        entries = list(zip(fields[::2], fields[1::2], strict=True)) if form == "Map" else [(item,) for item in fields]
        data: dict[Value, Value] = {}
        for entry in entries:
            key = heap.key(entry[0])
            for replaced in () if key not in data else data[key] if form == "Map" else (data[key],):
                heap.release(replaced)
            data[key] = entry if form == "Map" else entry[0]
        return heap.new(form.lower(), data)

    def build(args: Sequence[Value]) -> Value:
        fields = tuple(args[reuses:])
        for field in fields:
            heap.check(field, "stored")
        boxed = instr.rep == POINTER and bool(fields) and form in ("Struct", "Variant", "Tuple")
        if reuses and boxed and heap.is_unique(args[0]) and args[0].kind == "box":
            old, box = args[0].data, heap.succeed(args[0])
            box.data = record(name, tag, fields)
            heap.release(old)
            return box
        if reuses:
            heap.release(args[0])
        if instr.op == "PartialApply" or form == "Closure":
            callee = instr.name if instr.op == "PartialApply" else detail.removeprefix("@")
            return heap.new("closure", (callee, fields), latent=not fields)
        if form in ("List", "Map", "Set"):
            return collection(fields)
        if form not in ("Struct", "Variant", "Tuple"):
            raise Halt("unsupported", f"the machine has no constructor `{instr.name}`")
        return heap.new("box", record(name, tag, fields)) if boxed else record(name, tag, fields)

    return build


def release_part(heap: Heap, instr: Instr, value: Value) -> None:
    """The partial releases. For an enum, the skip list names variants."""
    whole = contents(heap, value, "released")
    if instr.op in FIELD_RELEASES:
        doomed = [whole.fields[instr.nums[0]]]
    elif instr.op in VARIANT_RELEASES:
        doomed = list(whole.fields)
    elif whole.tag == NO_TAG:
        doomed = [field for at, field in enumerate(whole.fields) if at not in instr.nums]
    else:
        skipped = whole.tag in instr.nums or (bool(instr.nums) and whole.name in ("Option", "Result"))
        doomed = [] if skipped else list(whole.fields)
    if instr.op in PARTIAL_RELEASES and type(value) is Obj:
        if not heap.is_unique(value):
            heap.release(value)
            return
        heap.discard(value)
    for field in doomed:
        heap.release(field)


def store(heap: Heap, instr: Instr, args: Sequence[Value]) -> Value:
    """Set and SetTag. Returns the changed value, which is a new one if it is inline."""
    whole = contents(heap, args[0], "written to")
    if instr.op == "SetTag":
        changed = record(whole.name, instr.nums[0], whole.fields)
    else:
        at = min(instr.nums[0], len(whole.fields))
        heap.check(args[1], "stored")
        changed = record(whole.name, whole.tag, (*whole.fields[:at], args[1], *whole.fields[at + 1 :]))
    if type(args[0]) is not Obj:
        return changed
    heap.rewrite(args[0], changed)
    return args[0]


def begin_call(heap: Heap, instr: Instr, args: Sequence[Value], spent: Sequence[int]) -> Call:
    for arg in args:
        suspect = not arg.count if type(arg) is Obj else type(arg) is Record
        if suspect and instr.name not in ("ori_iter_drop", "ori_list_free"):
            heap.check(arg, f"passed to @{instr.name}" if instr.marks else "used")
    return Call(heap, args, spent, instr.ty, instr.note.startswith(UNIQUE_NOTE))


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


def operation_for(heap: Heap, instr: Instr, convention: Convention) -> Operation:
    """Any instruction but a call, a terminator or plain arithmetic, as a function of its operands."""

    def reset(value: Value) -> Value:
        heap.check(value, "reset")
        return value

    match instr.op:
        case "String":
            return (lambda _: heap.new("cut", instr.name)) if instr.nums else lambda _: heap.string(instr.name)
        case "Project":
            return lambda args: project(heap, args[0], instr.nums[0])
        case "Binary":
            return binary(heap, instr, convention)
        case "Unary" if instr.name in UNARY_OPS:
            return lambda args: UNARY_OPS[instr.name](args[0])
        case "Construct" | "PartialApply" | "Reuse" | "CollectionReuse":
            return constructor(heap, instr)
        case "Select":
            return lambda args: args[1] if args[0] else args[2]
        case "IsShared":
            return lambda args: not heap.is_unique(reset(args[0]))
        case "Reset":
            return lambda args: reset(args[0])
        case "Set" | "SetTag":
            return lambda args: store(heap, instr, args)
        case "RcInc":
            # Codegen emits nothing for a retain of an iterator.
            return lambda args: instr.name == "Iterator" or heap.retain(args[0], instr.nums[0])
        case "RcDec" if instr.name != "UserDrop":
            return lambda args: heap.release(args[0])
        case "RcDec":
            raise Halt("unsupported", "this release runs a user's `drop`, which the IR does not name")
        case op if op in RELEASES:
            return lambda args: release_part(heap, instr, args[0])
        case "Unreachable":
            raise Halt("unsupported", "the run reached `Unreachable`")
    raise Halt("unsupported", f"the machine cannot run `{instr.name if instr.op == 'Unknown' else instr.op}`")
