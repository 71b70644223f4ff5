"""Methods of Option and Result."""

from arctui.ir.receivers import Receiver
from arctui.machine.activation import Activation, Pending
from arctui.machine.errors import Panic
from arctui.machine.objects import CutObj, StrObj, Value, ValueRecord, option, record
from arctui.machine.plain import FAILURE_TAG, NONE, SUCCESS_TAG, RecordKind, payload, unwrap_failure
from arctui.machine.registry import Implementations

WRAPPER_METHODS: Implementations[Value | Pending] = Implementations()

_BOTH = (Receiver.OPTION, Receiver.RESULT)


def _own_payload(call: Activation, wrapper: ValueRecord) -> Value:
    return call.heap.retain(payload(wrapper))


@WRAPPER_METHODS.of(Receiver.OPTION, "is_some")
@WRAPPER_METHODS.of(Receiver.RESULT, "is_ok")
def _succeeded(_call: Activation, wrapper: ValueRecord) -> bool:
    return wrapper.tag == SUCCESS_TAG


@WRAPPER_METHODS.of(Receiver.OPTION, "is_none")
@WRAPPER_METHODS.of(Receiver.RESULT, "is_err")
def _failed(_call: Activation, wrapper: ValueRecord) -> bool:
    return wrapper.tag == FAILURE_TAG


def _payload_of(call: Activation, wrapper: ValueRecord, tag: int, message: StrObj | CutObj | None) -> Value:
    if wrapper.tag == tag:
        return _own_payload(call, wrapper)
    if message is None:
        raise unwrap_failure(wrapper, tag)
    raise Panic(call.heap.text(message))


@WRAPPER_METHODS.of(_BOTH, "unwrap", "expect")
def _unwrap(call: Activation, wrapper: ValueRecord, message: StrObj | CutObj | None = None) -> Value:
    return _payload_of(call, wrapper, SUCCESS_TAG, message)


@WRAPPER_METHODS.of(Receiver.RESULT, "unwrap_err", "expect_err")
def _unwrap_err(call: Activation, wrapper: ValueRecord, message: StrObj | CutObj | None = None) -> Value:
    return _payload_of(call, wrapper, FAILURE_TAG, message)


@WRAPPER_METHODS.of(_BOTH, "unwrap_or")
def _unwrap_or(call: Activation, wrapper: ValueRecord, _default: Value) -> Value:
    return _own_payload(call, wrapper) if wrapper.tag == SUCCESS_TAG else call.take(1)


@WRAPPER_METHODS.of(Receiver.OPTION, "or")
def _or(call: Activation, wrapper: ValueRecord, _other: Value) -> Value:
    return call.take(0) if wrapper.tag == SUCCESS_TAG else call.take(1)


@WRAPPER_METHODS.of(Receiver.OPTION, "ok_or")
def _ok_or(call: Activation, wrapper: ValueRecord, _error: Value) -> ValueRecord:
    if wrapper.tag == SUCCESS_TAG:
        return record(RecordKind.RESULT, SUCCESS_TAG, (_own_payload(call, wrapper),))
    return record(RecordKind.RESULT, FAILURE_TAG, (call.take(1),))


@WRAPPER_METHODS.of(Receiver.RESULT, "ok")
def _ok(call: Activation, wrapper: ValueRecord) -> ValueRecord:
    return option(_own_payload(call, wrapper)) if wrapper.tag == SUCCESS_TAG else NONE


@WRAPPER_METHODS.of(Receiver.RESULT, "err")
def _err(call: Activation, wrapper: ValueRecord) -> ValueRecord:
    return NONE if wrapper.tag == SUCCESS_TAG else option(_own_payload(call, wrapper))


def _transform(call: Activation, wrapper: ValueRecord, tag: int, closure: Value, *, rewrap: bool) -> Pending:
    """Pass one variant's payload through a closure, and leave the other variant as it is."""
    if wrapper.tag != tag:
        return call.take(0)
    result = yield closure, wrapper.fields
    return record(wrapper.kind, tag, (result,)) if rewrap else result


@WRAPPER_METHODS.of(_BOTH, "map")
def _map(call: Activation, wrapper: ValueRecord, closure: Value) -> Pending:
    return _transform(call, wrapper, SUCCESS_TAG, closure, rewrap=True)


@WRAPPER_METHODS.of(Receiver.RESULT, "map_err")
def _map_err(call: Activation, wrapper: ValueRecord, closure: Value) -> Pending:
    return _transform(call, wrapper, FAILURE_TAG, closure, rewrap=True)


@WRAPPER_METHODS.of(_BOTH, "and_then")
@WRAPPER_METHODS.of(Receiver.OPTION, "flat_map")
def _and_then(call: Activation, wrapper: ValueRecord, closure: Value) -> Pending:
    return _transform(call, wrapper, SUCCESS_TAG, closure, rewrap=False)


@WRAPPER_METHODS.of(_BOTH, "or_else")
def _or_else(call: Activation, wrapper: ValueRecord, closure: Value) -> Pending:
    return _transform(call, wrapper, FAILURE_TAG, closure, rewrap=False)


@WRAPPER_METHODS.of(Receiver.OPTION, "filter")
def _filter(call: Activation, wrapper: ValueRecord, predicate: Value) -> Pending:
    if wrapper.tag != SUCCESS_TAG:
        return NONE
    wanted = yield predicate, wrapper.fields
    return call.take(0) if wanted else NONE
