"""The small values that instructions are made of."""

from enum import Enum, StrEnum, auto

from msgspec import Struct

NO_TAG = -1


class Unrecognised(Struct, frozen=True, gc=False):
    """Text that a newer compiler put where one of these values goes. It is kept, so that it prints again."""

    text: str

    def __str__(self) -> str:
        return self.text


class Mark(StrEnum):
    """Who holds the reference to a parameter or an argument."""

    OWN = "own"
    BORROW = "borrow"
    UNMARKED = "unmarked"


class Representation(StrEnum):
    SCALAR = auto()
    """It carries no reference."""
    POINTER = auto()
    FAT = auto()
    """A pointer with more words beside it: a string or a closure."""
    AGGREGATE = auto()
    """Inline, with a reference in some field."""


class Strategy(StrEnum):
    """How a retain or a release finds the count. Census ledgers store the values."""

    HEAP_POINTER = "HeapPtr"
    FAT_POINTER = "FatPtr"
    CLOSURE = "Closure"
    AGGREGATE_FIELDS = "AggFields"
    INLINE_ENUM = "InlineEnum"
    ITERATOR = "Iterator"
    USER_DROP = "UserDrop"


UNCOUNTED_STRATEGIES = (Strategy.ITERATOR, Strategy.USER_DROP)
"""Such a value has one owner and no count, so codegen emits nothing for its retain."""


class Operator(StrEnum):
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    FLOOR_DIVIDE = "div"
    REMAINDER = "%"
    POWER = "**"
    SHIFT_LEFT = "<<"
    SHIFT_RIGHT = ">>"
    BIT_AND = "&"
    BIT_OR = "|"
    BIT_XOR = "^"
    AND = "&&"
    OR = "||"
    EQUAL = "=="
    NOT_EQUAL = "!="
    LESS = "<"
    LESS_OR_EQUAL = "<="
    GREATER = ">"
    GREATER_OR_EQUAL = ">="


class UnaryOperator(StrEnum):
    NEGATE = "-"
    NOT = "!"
    COMPLEMENT = "~"
    TRY = "?"


class Blank(Enum):
    """The literals that hold nothing."""

    UNIT = auto()
    NULL = auto()
    """A placeholder for a field that is filled in later."""


class Measure(StrEnum):
    """The whole numbers that are not ints. The values are the names of their types."""

    BYTE = "byte"
    DURATION = "duration"
    SIZE = "size"


class Unit(Enum):
    """What a duration or a size is counted in. The units of each are in rising order."""

    NANOSECONDS = Measure.DURATION, 1, "ns"
    MICROSECONDS = Measure.DURATION, 10**3, "us"
    MILLISECONDS = Measure.DURATION, 10**6, "ms"
    SECONDS = Measure.DURATION, 10**9, "s"
    MINUTES = Measure.DURATION, 60 * 10**9, "m"
    HOURS = Measure.DURATION, 3600 * 10**9, "h"
    BYTES = Measure.SIZE, 1, "b"
    KILOBYTES = Measure.SIZE, 10**3, "kb"
    MEGABYTES = Measure.SIZE, 10**6, "mb"
    GIGABYTES = Measure.SIZE, 10**9, "gb"
    TERABYTES = Measure.SIZE, 10**12, "tb"

    def __init__(self, measure: Measure, scale: int, symbol: str) -> None:
        self.measure = measure
        self.scale = scale
        """How many of the smallest unit it is."""
        self.symbol = symbol


class Quantity(Struct, frozen=True, gc=False):
    count: int
    unit: Unit


LiteralValue = bool | int | float | str | Blank | Quantity | Unrecognised
"""A `str` is one character."""


class Compound(StrEnum):
    """The constructors of types that need no declaration."""

    TUPLE = auto()
    LIST = auto()
    SET = auto()
    MAP = auto()
    """Its operands are keys and values in turn."""


class StructOf(Struct, frozen=True, gc=False):
    name: str


class VariantOf(Struct, frozen=True, gc=False):
    enum: str
    tag: int


class ClosureOf(Struct, frozen=True, gc=False):
    function: str


Constructor = Compound | StructOf | VariantOf | ClosureOf | Unrecognised


def tag_of(constructor: Constructor) -> int:
    return constructor.tag if isinstance(constructor, VariantOf) else NO_TAG


def is_record(constructor: Constructor) -> bool:
    """Whether its operands become fields, which can be projected again."""
    return isinstance(constructor, StructOf | VariantOf) or constructor is Compound.TUPLE


class HandleUse(Enum):
    """What a builtin does with a handle: an iterator or a scratch list, which has one owner and no count."""

    MAKES = auto()
    """The result must be ended, even where it is typed as a scalar."""
    ADVANCES = auto()
    """The handle moves on in place, whatever its mark says, and the result is a view of it."""
    FILLS = auto()
    """The handle is changed in place, whatever its mark says."""
    EMPTIES = auto()
    """The handle ends, and the result is what it held."""
    DROPS = auto()
    """The handle ends without being read."""


class CalleeRef(Struct, frozen=True, cache_hash=True, gc=False):
    """The name at a call site, and what its dialect knows from the name alone. A `Linker` resolves it."""

    name: str
    handle_use: HandleUse | None = None
    tested_tag: int | None = None
    """As a builtin, it says whether its receiver is this variant."""
    may_ignore_marks: bool = False
    """It may change or give up an argument that is marked as borrowed."""

    def __str__(self) -> str:
        return self.name


class Note(StrEnum):
    """The annotations that the built-in engine makes. Saved captures store the values."""

    UNIQUE_WRITE = "cow: unique, changed in place"
    """The receiver is held to be unshared, so nothing checks it."""
    SHARED_WRITE = "cow: shared, copied"
    DYNAMIC_WRITE = "cow: dynamic"
    UNIQUE_DROP = "drop: unique, freed with no count check"
