"""Ori values with no heap behind them. A list is a tuple, and unit is None."""

from enum import StrEnum
from typing import ClassVar, Generic, Self, TypeVar, final

from msgspec import Struct

from arctui.ir.types import VarType
from arctui.ir.vocabulary import NO_TAG, Measure
from arctui.machine.errors import Panic, past_limit, wrong_operand

MIN_INT = -(2**63)
MAX_INT = 2**63 - 1
MAX_OUTPUT = 16 * 2**20
MAX_SIZE = 20_000_000
"""The most elements or characters that a program may hold."""
SUCCESS_TAG = 0
"""Of `Some` and `Ok`."""
FAILURE_TAG = 1
"""Of `None` and `Err`."""
LESS_TAG, EQUAL_TAG, GREATER_TAG = range(3)

_Field = TypeVar("_Field", covariant=True)


@final
class Char(str):
    __slots__ = ()


class Measured(int):
    """A whole number of a type other than int."""

    __slots__ = ()

    measure: ClassVar[Measure]
    least: ClassVar[int] = 0
    most: ClassVar[int] = MAX_INT

    @classmethod
    def checked(cls, number: int) -> Self:
        if not cls.least <= number <= cls.most:
            raise Panic(f"{int(number)} is out of range for a {cls.measure}")
        return cls(number)

    def __rmul__(self, times: object) -> Self:
        """The machine multiplies directly whenever the left operand is an int, as in `3 * 5s`."""
        if type(times) is not int:
            return NotImplemented
        return self.checked(times * int(self))


@final
class Byte(Measured):
    __slots__ = ()
    measure = Measure.BYTE
    most = 255


@final
class Duration(Measured):
    """In nanoseconds."""

    __slots__ = ()
    measure = Measure.DURATION
    least = MIN_INT


@final
class Size(Measured):
    """In bytes."""

    __slots__ = ()
    measure = Measure.SIZE


MEASURED_CLASSES: dict[str, type[Measured]] = {Measure.BYTE: Byte, Measure.DURATION: Duration, Measure.SIZE: Size}


def measured_class(ty: VarType) -> type[Measured] | None:
    return MEASURED_CLASSES.get(ty.name.lower())


class RecordKind(StrEnum):
    """The records that builtins make and read. The values are their names in messages."""

    TUPLE = "tuple"
    RANGE = "range"
    """Its fields are the start, the end, the step, and 1 if the end is included."""
    STEP = "step"
    """What advancing an iterator gives: 1 and the item, or 0 and unit."""
    OPTION = "Option"
    RESULT = "Result"
    ORDERING = "Ordering"


@final
class DeclaredType(Struct, frozen=True, cache_hash=True, gc=False):
    name: str

    def __str__(self) -> str:
        return self.name


@final
class Record(Struct, Generic[_Field], frozen=True):
    """A struct, tuple, range or variant."""

    kind: RecordKind | DeclaredType
    tag: int
    fields: tuple[_Field, ...]
    counted: bool = False
    """On the machine: whether any field holds a reference."""


@final
class PlainMap(Struct, frozen=True):
    entries: "dict[Plain, Plain]"

    def __hash__(self) -> int:
        return hash(frozenset(self.entries.items()))


@final
class PlainSet(Struct, frozen=True):
    members: "dict[Plain, None]"
    """A dict, so that they keep their order."""

    def __hash__(self) -> int:
        return hash(frozenset(self.members))


class Opaque:
    """A closure or an iterator of the evaluator's. Other values can hold one, but nothing compares or prints it."""

    __slots__ = ()


Plain = int | float | str | None | Record["Plain"] | tuple["Plain", ...] | PlainMap | PlainSet | Opaque
PlainRecord = Record[Plain]
PlainList = tuple[Plain, ...]

WRAPPER_KINDS = (RecordKind.OPTION, RecordKind.RESULT)
VARIANT_NAMES: dict[RecordKind | DeclaredType, tuple[str, ...]] = {
    RecordKind.OPTION: ("Some", "None"),
    RecordKind.RESULT: ("Ok", "Err"),
    RecordKind.ORDERING: ("Less", "Equal", "Greater"),
}
ERROR = DeclaredType("Error")
"""The prelude's. Its fields are the message and a list of trace entries."""
NONE: Record[None] = Record(RecordKind.OPTION, FAILURE_TAG, ())


def kind_of_enum(name: str) -> RecordKind | DeclaredType:
    """No program may declare an enum with the name of one of the prelude's."""
    return RecordKind(name) if name in VARIANT_NAMES else DeclaredType(name)


def some(value: Plain) -> PlainRecord:
    return Record(RecordKind.OPTION, SUCCESS_TAG, (value,))


def pair(first: Plain, second: Plain) -> PlainRecord:
    return Record(RecordKind.TUPLE, NO_TAG, (first, second))


def payload(wrapper: Record[_Field]) -> _Field:
    if not wrapper.fields:
        raise wrong_operand()
    return wrapper.fields[0]


def unwrap_failure(wrapper: Record[object], wanted: int) -> Panic:
    call = "unwrap" if wanted == SUCCESS_TAG else "unwrap_err"
    return Panic(f"called {call} on {variant_name(wrapper)}")


def variant_name(variant: Record[object]) -> str:
    """Of one of the prelude's enums."""
    names = VARIANT_NAMES[variant.kind]
    if not 0 <= variant.tag < len(names):
        raise wrong_operand()
    return names[variant.tag]


def sized(size: int) -> int:
    if size > MAX_SIZE:
        raise past_limit(f"a value grew past the limit of {MAX_SIZE:,} elements")
    return size


def in_bounds(index: int, length: int) -> int:
    if not 0 <= index < length:
        raise Panic(f"index out of bounds: index {index}, length {length}")
    return index


def natural(count: int) -> int:
    if count < 0:
        raise Panic(f"expected a non-negative number, got {count}")
    return count


def piece_starts(length: int, size: int, *, overlapping: bool) -> range:
    """Where each window of a list starts, or each chunk."""
    if size <= 0:
        raise Panic("the size must be positive")
    return range(length - size + 1) if overlapping else range(0, length, size)


def numbers_in(span: Record[object]) -> range:
    match span.fields:
        case int(start), int(end), int(step), int(inclusive):
            if step == 0:
                raise Panic("range step cannot be zero")
            if inclusive:
                end += 1 if step > 0 else -1
            return range(start, end, step)
    raise wrong_operand()


def length_of(numbers: range) -> int:
    """`len` overflows on the longest ranges."""
    return max(0, -((numbers.start - numbers.stop) // numbers.step))


def to_char(code: int) -> Char:
    if not (0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF):
        raise Panic(f"{code} is not a character")
    return Char(chr(code))


def well_formed(text: str) -> str:
    """Ori's strings are UTF-8, which the words of a command line need not be."""
    return text.encode(errors="replace").decode()
