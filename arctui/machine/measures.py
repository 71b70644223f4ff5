"""Making and reading durations and sizes. Their operators are in `arithmetic`."""

from functools import partial

from arctui.ir.receivers import Receiver
from arctui.ir.vocabulary import Measure, Unit
from arctui.machine.arithmetic import divide
from arctui.machine.plain import MEASURED_CLASSES, Duration, Measured, Plain, Size
from arctui.machine.printing import show
from arctui.machine.registry import Implementations

MEASURES: Implementations[Plain] = Implementations()

_RECEIVERS = {Measure.DURATION: Receiver.DURATION, Measure.SIZE: Receiver.SIZE}
_MAKERS = {
    Unit.NANOSECONDS: ("from_nanoseconds", "from_nanos"),
    Unit.MICROSECONDS: ("from_microseconds", "from_micros"),
    Unit.MILLISECONDS: ("from_milliseconds", "from_millis"),
    Unit.SECONDS: ("from_seconds",),
    Unit.MINUTES: ("from_minutes",),
    Unit.HOURS: ("from_hours",),
    Unit.BYTES: ("from_bytes",),
    Unit.KILOBYTES: ("from_kilobytes", "from_kb"),
    Unit.MEGABYTES: ("from_megabytes", "from_mb"),
    Unit.GIGABYTES: ("from_gigabytes", "from_gb"),
    Unit.TERABYTES: ("from_terabytes", "from_tb"),
}
_WHOLE_READERS = {
    Unit.NANOSECONDS: ("nanoseconds",),
    Unit.MICROSECONDS: ("microseconds",),
    Unit.MILLISECONDS: ("milliseconds",),
    Unit.SECONDS: ("seconds",),
    Unit.MINUTES: ("minutes",),
    Unit.HOURS: ("hours",),
    Unit.BYTES: ("bytes", "as_bytes", "to_bytes"),
    Unit.KILOBYTES: ("kilobytes", "to_kb"),
    Unit.MEGABYTES: ("megabytes", "to_mb"),
    Unit.GIGABYTES: ("gigabytes", "to_gb"),
    Unit.TERABYTES: ("terabytes", "to_tb"),
}
_FRACTIONAL_READERS = {
    Unit.NANOSECONDS: ("as_nanos", "to_nanos"),
    Unit.MICROSECONDS: ("as_micros", "to_micros"),
    Unit.MILLISECONDS: ("as_millis", "to_millis"),
    Unit.SECONDS: ("as_seconds", "to_seconds"),
}


def so_many(unit: Unit, count: int) -> Measured:
    return MEASURED_CLASSES[unit.measure].checked(count * unit.scale)


def _whole_units(unit: Unit, amount: Measured) -> int:
    return divide(amount, unit.scale)


def _fractional_units(unit: Unit, amount: Duration) -> float:
    return float(amount) / unit.scale


for _unit, _names in _MAKERS.items():
    MEASURES.of(Receiver.INT, *_names)(partial(so_many, _unit))
for _unit, _names in _WHOLE_READERS.items():
    MEASURES.of(_RECEIVERS[_unit.measure], *_names)(partial(_whole_units, _unit))
for _unit, _names in _FRACTIONAL_READERS.items():
    MEASURES.of(Receiver.DURATION, *_names)(partial(_fractional_units, _unit))


@MEASURES.of((Receiver.DURATION, Receiver.SIZE), "format")
def _format(amount: Duration | Size) -> str:
    return show(amount)


@MEASURES.of(Receiver.DURATION, "abs")
def _abs(duration: Duration) -> Duration:
    return Duration.checked(abs(duration))
