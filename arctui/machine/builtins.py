"""Find the implementation that a call of a builtin means, and see that it is given operands of the right kinds."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from types import UnionType
from typing import Union, assert_never, get_args, get_origin

from arctui.ir.dialect import Dialect
from arctui.ir.receivers import Receiver
from arctui.machine.activation import Activation, Pending
from arctui.machine.containers import CONTAINERS
from arctui.machine.errors import unsupported, wrong_operand
from arctui.machine.iterators import ITERATORS
from arctui.machine.measures import MEASURES
from arctui.machine.methods import METHODS
from arctui.machine.objects import (
    BoxObj,
    ClosureObj,
    CutObj,
    IteratorObj,
    ListObj,
    MapObj,
    SetObj,
    StrObj,
    Value,
    kind_name,
)
from arctui.machine.octets import OCTETS
from arctui.machine.plain import ERROR, Byte, Char, DeclaredType, Duration, Plain, Record, RecordKind, Size
from arctui.machine.registry import Implementations
from arctui.machine.runtime import CHECKED_ARITHMETIC, RUNTIME
from arctui.machine.scalars import SCALARS, SCALARS_ON_HEAP
from arctui.machine.summaries import SUMMARIES
from arctui.machine.traces import TRACES
from arctui.machine.wrappers import WRAPPER_METHODS

ON_HEAP = Implementations(CONTAINERS, ITERATORS, SUMMARIES, WRAPPER_METHODS, TRACES, SCALARS_ON_HEAP, RUNTIME)
"""Each takes an `Activation` and then the operands."""
ON_PLAIN_VALUES = Implementations(METHODS, SCALARS, MEASURES, OCTETS, CHECKED_ARITHMETIC)
"""Each takes plain copies of the operands."""


class CallSite:
    """The kinds of its operands are checked when it first meets them, and seldom change after that."""

    __slots__ = ("_chosen", "_dialect", "_name")

    def __init__(self, name: str, dialect: Dialect) -> None:
        self._name = name
        self._dialect = dialect
        self._chosen: dict[tuple[object, ...], Callable[..., Value | Pending]] = {}

    def start(self, call: Activation) -> Value | Pending:
        """The result or, from a builtin that calls closures, a generator that has not started."""
        args = call.args
        kinds: tuple[object, ...] = tuple(map(type, args))
        receiver = args[0] if args else None
        if type(receiver) is Record:
            kinds += (receiver.kind,)
        elif type(receiver) is BoxObj:
            kinds += (receiver.contents.kind,)
        implementation = self._chosen.get(kinds)
        if implementation is None:
            implementation = self._chosen[kinds] = self._choose(call)
        return implementation(call, *args)

    def _choose(self, call: Activation) -> Callable[..., Value | Pending]:
        args = call.args
        keys = self._dialect.builtins_meant(self._name, _receiver_of(args[0]) if args else Receiver.ABSENT)
        implemented = [key for key in keys if key in ON_HEAP.by_key or key in ON_PLAIN_VALUES.by_key]
        if not implemented:
            receiver = f" for a `{kind_name(args[0])}`" if args else ""
            raise unsupported(f"the machine has no function or builtin @{self._name}{receiver}")
        for key in implemented:
            if key in ON_HEAP.by_key:
                if _accepts(ON_HEAP.by_key[key], Activation, *map(type, args)):
                    return ON_HEAP.by_key[key]
            elif _accepted_classes(ON_PLAIN_VALUES.by_key[key], len(args)) is not None:
                return partial(_on_plain_copies, ON_PLAIN_VALUES.by_key[key])
        raise wrong_operand()


def _on_plain_copies(method: Callable[..., Plain], call: Activation, *args: Value) -> Value:
    copies = tuple(map(call.heap.plain, args))
    if not _accepts(method, *map(type, copies)):
        raise wrong_operand()
    return call.heap.adopt(method(*copies))


@cache
def _accepts(implementation: Callable[..., object], *classes: type) -> bool:
    accepted = _accepted_classes(implementation, len(classes))
    return accepted is not None and all(map(issubclass, classes, accepted))


@cache
def _accepted_classes(implementation: Callable[..., object], count: int) -> list[tuple[type, ...]] | None:
    """What its annotations allow for each of so many arguments. None if it cannot take that many."""
    accepted: list[tuple[type, ...]] = []
    for parameter in inspect.signature(implementation).parameters.values():
        if parameter.kind is parameter.VAR_POSITIONAL:
            accepted += [_classes_in(parameter.annotation) for _ in range(count - len(accepted))]
        elif len(accepted) < count:
            accepted.append(_classes_in(parameter.annotation))
        elif parameter.default is parameter.empty:
            return None
    return accepted if len(accepted) == count else None


def _classes_in(annotation: object) -> tuple[type, ...]:
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        return tuple(cls for option in get_args(annotation) for cls in _classes_in(option))
    cls = annotation if origin is None else origin
    assert isinstance(cls, type) and cls is not inspect.Parameter.empty, "an operand has no annotation"
    return (cls,)


def _receiver_of(value: Value) -> Receiver:  # noqa: C901
    match value:
        case StrObj() | CutObj():
            return Receiver.STR
        case ListObj():
            return Receiver.LIST
        case IteratorObj():
            return Receiver.ITERATOR
        case MapObj():
            return Receiver.MAP
        case SetObj():
            return Receiver.SET
        case bool():
            return Receiver.BOOL
        case Byte():
            return Receiver.BYTE
        case Duration():
            return Receiver.DURATION
        case Size():
            return Receiver.SIZE
        case int():
            return Receiver.INT
        case float():
            return Receiver.FLOAT
        case Char():
            return Receiver.CHAR
        case Record():
            return _record_receiver(value.kind)
        case BoxObj():
            return _record_receiver(value.contents.kind)
        case None:
            return Receiver.STANDARD
        case ClosureObj():
            return Receiver.ANY
        case _:
            assert_never(value)


def _record_receiver(kind: RecordKind | DeclaredType) -> Receiver:
    match kind:
        case RecordKind.OPTION:
            return Receiver.OPTION
        case RecordKind.RESULT:
            return Receiver.RESULT
        case RecordKind.RANGE:
            return Receiver.RANGE
        case RecordKind.ORDERING:
            return Receiver.ORDERING
        case RecordKind.TUPLE:
            return Receiver.TUPLE
        case RecordKind.STEP | DeclaredType():
            return Receiver.ERROR if kind == ERROR else Receiver.ANY
        case _:
            assert_never(kind)
