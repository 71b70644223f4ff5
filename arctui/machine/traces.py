"""The prelude's `Error`: a message, and a list of the places that it has passed through."""

from arctui.ir.receivers import Receiver
from arctui.ir.vocabulary import NO_TAG
from arctui.machine.activation import Activation, Pending
from arctui.machine.containers import list_of
from arctui.machine.errors import wrong_operand
from arctui.machine.objects import BoxObj, CutObj, ListObj, StrObj, Value, ValueRecord, record
from arctui.machine.plain import ERROR, FAILURE_TAG, SUCCESS_TAG, DeclaredType, Record, RecordKind
from arctui.machine.printing import trace_lines
from arctui.machine.registry import Implementations

TRACES: Implementations[Value | Pending] = Implementations()

_TRACEABLE = (Receiver.ERROR, Receiver.OPTION, Receiver.RESULT)
_WRAPS_AN_ERROR = ((RecordKind.OPTION, SUCCESS_TAG), (RecordKind.RESULT, FAILURE_TAG))
_ENTRY = DeclaredType("TraceEntry")
"""Its fields are the function, the file, the line and the column."""


def _as_record(call: Activation, value: Value) -> ValueRecord | None:
    call.heap.check(value)
    if type(value) is BoxObj:
        return value.contents
    return value if type(value) is Record else None


def _entries_of(call: Activation, traceable: Value) -> ListObj:
    """Borrowed. Empty for a value that neither is an error nor wraps one."""
    match _as_record(call, traceable):
        case Record(kind, _, (_, ListObj() as entries)) if kind == ERROR:
            call.heap.check(entries)
            return entries
        case Record(kind, tag, (inner,)) if (kind, tag) in _WRAPS_AN_ERROR:
            return _entries_of(call, inner)
    return call.heap.empty_list


TRACES.of(_TRACEABLE, "trace_entries")(_entries_of)


@TRACES.of(Receiver.STR, "into")
def _into_error(call: Activation, _message: StrObj | CutObj) -> ValueRecord:
    return record(ERROR, NO_TAG, (call.take(0), call.heap.empty_list))


def _message(call: Activation, error: Value) -> Value:
    whole = _as_record(call, error)
    if whole is None or not whole.fields:
        raise wrong_operand()
    return call.heap.retain(whole.fields[0])


TRACES.add(Receiver.ERROR, "message", _message)


@TRACES.of(_TRACEABLE, "has_trace")
def _has_trace(call: Activation, traceable: Value) -> bool:
    return bool(_entries_of(call, traceable).items)


@TRACES.of(_TRACEABLE, "trace")
def _trace(call: Activation, traceable: Value) -> StrObj:
    entries = call.heap.plain_items(_entries_of(call, traceable))
    return call.heap.string("\n".join(trace_lines(entries)))


def _with_trace(call: Activation, error: Value, entry: Value) -> ValueRecord:
    message = _message(call, error)
    return record(ERROR, NO_TAG, (message, list_of(call, [*_entries_of(call, error).items, entry])))


TRACES.add(Receiver.ERROR, "with_trace", _with_trace)


@TRACES.of(Receiver.ANY, "__ori_inject_trace")
def _passed_on(call: Activation, error: Value) -> Value:
    """IR has no source positions, so the entry is the one that a build without debug information makes."""
    whole = _as_record(call, error)
    if whole is None or whole.kind != ERROR:
        return call.take(0)
    function, _ = call.heap.site
    entry = call.heap.adopt(Record(_ENTRY, NO_TAG, (function, "<unknown>", 0, 0)))
    return _with_trace(call, error, call.hold(entry))
