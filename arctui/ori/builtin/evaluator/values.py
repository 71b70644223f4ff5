"""The evaluator's closures, and the kinds of value that the type checker vouches for."""

from collections.abc import Callable

from arctui.machine.plain import Opaque, Plain, PlainRecord, Record


class Closure(Opaque):
    __slots__ = ("call",)

    def __init__(self, call: Callable[..., Plain]) -> None:
        self.call = call


def as_record(value: Plain) -> PlainRecord:
    assert type(value) is Record
    return value
