"""Builtins that need no heap: those of numbers, characters, strings and ranges, and the conversions.

The machine and the evaluator share these.
"""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

import msgspec

from arctui.ir.receivers import Receiver
from arctui.machine import arithmetic
from arctui.machine.arithmetic import checked
from arctui.machine.comparing import equal, hash_combine, hash_of, ordering_tag
from arctui.machine.errors import Panic, wrong_operand
from arctui.machine.plain import (
    EQUAL_TAG,
    GREATER_TAG,
    LESS_TAG,
    MAX_INT,
    MIN_INT,
    NONE,
    Char,
    Plain,
    PlainList,
    PlainRecord,
    Record,
    RecordKind,
    in_bounds,
    length_of,
    natural,
    numbers_in,
    sized,
    some,
)
from arctui.machine.printing import DeclaredNames, escape, formatted, show
from arctui.machine.registry import Implementations

METHODS: Implementations[Plain] = Implementations()

_INTEGER = r"[-+]?0*[0-9]{1,19}"
_FLOAT = r"(?i)[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity|nan)"
_LONGEST_INTEGER = 4000
"""Python refuses to read many more digits."""
_NUMBERS = (Receiver.INT, Receiver.FLOAT)
_Number = int | float

# Any value

METHODS.add(Receiver.ANY, "equals", equal)
METHODS.add(Receiver.ANY, "hash", hash_of)
METHODS.add(Receiver.ANY, "ori_format_int", formatted)
METHODS.add(Receiver.ANY, "ori_format_float", formatted)
METHODS.add(Receiver.ANY, "ori_format_bool", formatted)
METHODS.add(Receiver.ANY, "ori_format_char", formatted)
METHODS.add(Receiver.ANY, "ori_format_str", formatted)
METHODS.add(Receiver.STANDARD, "hash_combine", hash_combine)


@METHODS.of(Receiver.ANY, "compare")
def _compare(left: Plain, right: Plain) -> PlainRecord:
    return Record(RecordKind.ORDERING, ordering_tag(left, right), ())


@lru_cache(maxsize=256)
def _read_names(names: str) -> DeclaredNames:
    try:
        return msgspec.json.decode(names.encode(), type=dict[str, list[list[str]]])
    except msgspec.DecodeError:
        raise wrong_operand() from None


@METHODS.of(Receiver.ANY, "str", "to_str")
def _to_str(value: Plain, names: str = "{}") -> str:
    return show(value, False, _read_names(names))


@METHODS.of(Receiver.ANY, "debug")
def _debug(value: Plain, names: str = "{}") -> str:
    return show(value, True, _read_names(names))


# Conversions


def _read_int(text: str) -> int | None:
    if not re.fullmatch(_INTEGER, text) or len(text) >= _LONGEST_INTEGER:
        return None
    number = int(text)
    return number if MIN_INT <= number <= MAX_INT else None


def _read_float(text: str) -> float | None:
    # Ignoring case, the pattern also fits a dotless i, which Python cannot read.
    return float(text) if text.isascii() and re.fullmatch(_FLOAT, text) else None


def _not_a_number(text: str) -> Panic:
    return Panic(f'cannot convert "{text}" to a number')


def to_int(value: int | float | str) -> int:
    if isinstance(value, Char):
        return ord(value)
    if isinstance(value, str):
        number = _read_int(value)
        if number is None:
            raise _not_a_number(value)
        return number
    return checked(int(_finite(value)))


def to_float(value: int | float | str) -> float:
    if not isinstance(value, str):
        return float(value)
    number = _read_float(value)
    if number is None:
        raise _not_a_number(value)
    return number


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise Panic("cannot convert a non-finite float to int")
    return number


METHODS.add(Receiver.STANDARD, "int", to_int)
METHODS.add(Receiver.INT, "to_int", to_int)
METHODS.add(Receiver.BOOL, "to_int", to_int)
METHODS.add(Receiver.CHAR, "to_int", to_int)
METHODS.add(Receiver.FLOAT, "to_int", to_int)
METHODS.add(Receiver.STANDARD, "float", to_float)
METHODS.add(Receiver.INT, "to_float", to_float)
METHODS.add(Receiver.INT, "f", to_float)
METHODS.add(Receiver.INT, "into", to_float)

# Numbers

METHODS.add(Receiver.INT, "pow", arithmetic.power)
METHODS.add(Receiver.FLOAT, "pow", arithmetic.power_of_float)


@METHODS.of(_NUMBERS, "min")
def _min(number: _Number, other: _Number) -> _Number:
    return min(number, other)


@METHODS.of(_NUMBERS, "max")
def _max(number: _Number, other: _Number) -> _Number:
    return max(number, other)


@METHODS.of(_NUMBERS, "clamp")
def _clamp(number: _Number, low: _Number, high: _Number) -> _Number:
    if low > high:
        raise Panic("clamp needs low <= high")
    return max(low, min(number, high))


@METHODS.of((*_NUMBERS, Receiver.DURATION, Receiver.SIZE), "is_zero")
def _is_zero(number: _Number) -> bool:
    return number == 0


@METHODS.of((*_NUMBERS, Receiver.DURATION), "is_positive")
def _is_positive(number: _Number) -> bool:
    return number > 0


@METHODS.of((*_NUMBERS, Receiver.DURATION), "is_negative")
def _is_negative(number: _Number) -> bool:
    return number < 0


@METHODS.of(Receiver.INT, "abs")
def _abs_of_int(number: int) -> int:
    return checked(abs(number))


@METHODS.of(Receiver.INT, "signum")
def _sign_of_int(number: int) -> int:
    return max(-1, min(number, 1))


@METHODS.of(Receiver.INT, "is_even")
def _is_even(number: int) -> bool:
    return number % 2 == 0


@METHODS.of(Receiver.INT, "is_odd")
def _is_odd(number: int) -> bool:
    return number % 2 == 1


@METHODS.of(Receiver.FLOAT, "abs")
def _abs_of_float(number: float) -> float:
    return abs(number)


@METHODS.of(Receiver.FLOAT, "signum")
def _sign_of_float(number: float) -> float:
    return number if math.isnan(number) else math.copysign(1, number)


@METHODS.of(Receiver.FLOAT, "sqrt")
def _sqrt(number: float) -> float:
    return math.sqrt(number) if number >= 0 else math.nan


@METHODS.of(Receiver.FLOAT, "is_nan")
def _is_nan(number: float) -> bool:
    return math.isnan(number)


def _floor(number: float) -> int:
    return checked(math.floor(_finite(number)))


def _ceil(number: float) -> int:
    return checked(math.ceil(_finite(number)))


def _round(number: float) -> int:
    return checked(int(Decimal(_finite(number)).to_integral_value(ROUND_HALF_UP)))


ROUNDINGS: dict[str, Callable[[float], int]] = {"floor": _floor, "ceil": _ceil, "round": _round, "trunc": to_int}
"""Methods of a float that give an int in the built-in language, and may give a float in upstream's IR."""

# Characters


@METHODS.of(Receiver.CHAR, "is_alpha")
def _is_alpha(char: Char) -> bool:
    return char.isalpha()


@METHODS.of(Receiver.CHAR, "is_digit")
def _is_digit(char: Char) -> bool:
    return char in "0123456789"


@METHODS.of(Receiver.CHAR, "is_whitespace")
def _is_whitespace(char: Char) -> bool:
    return char.isspace()


@METHODS.of(Receiver.CHAR, "is_lowercase")
def _is_lowercase(char: Char) -> bool:
    return char.islower()


@METHODS.of(Receiver.CHAR, "is_uppercase")
def _is_uppercase(char: Char) -> bool:
    return char.isupper()


@METHODS.of(Receiver.CHAR, "to_lowercase")
def _lowercase_char(char: Char) -> Char:
    return Char(char.lower()[0])


@METHODS.of(Receiver.CHAR, "to_uppercase")
def _uppercase_char(char: Char) -> Char:
    return Char(char.upper()[0])


# Strings


@METHODS.of(Receiver.STR, "len", "length", "byte_len")
def _byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


@METHODS.of(Receiver.STR, "is_empty")
def _is_empty_text(text: str) -> bool:
    return not text


@METHODS.of(Receiver.STR, "__index")
def _character_at(text: str, index: int) -> str:
    return text[in_bounds(index, len(text))]


@METHODS.of(Receiver.STR, "contains")
def _contains_part(text: str, part: str) -> bool:
    return part in text


@METHODS.of(Receiver.STR, "starts_with")
def _starts_with(text: str, part: str) -> bool:
    return text.startswith(part)


@METHODS.of(Receiver.STR, "ends_with")
def _ends_with(text: str, part: str) -> bool:
    return text.endswith(part)


@METHODS.of(Receiver.STR, "index_of")
def _index_of(text: str, part: str) -> PlainRecord:
    index = text.find(part)
    return NONE if index < 0 else some(index)


@METHODS.of(Receiver.STR, "last_index_of")
def _last_index_of(text: str, part: str) -> PlainRecord:
    index = text.rfind(part)
    return NONE if index < 0 else some(index)


@METHODS.of(Receiver.STR, "substring", "slice")
def _substring(text: str, start: int, end: int) -> str:
    return text[natural(start) : natural(end)]


@METHODS.of(Receiver.STR, "split")
def _split(text: str, separator: str) -> PlainList:
    return tuple(text.split(separator) if separator else text)


@METHODS.of(Receiver.STR, "lines")
def _lines(text: str) -> PlainList:
    if not text:
        return ()
    return tuple(line.removesuffix("\r") for line in text.removesuffix("\n").split("\n"))


@METHODS.of(Receiver.STR, "chars")
def _chars(text: str) -> PlainList:
    return tuple(map(Char, text))


@METHODS.of(Receiver.STR, "trim")
def _trim(text: str) -> str:
    return text.strip()


@METHODS.of(Receiver.STR, "trim_start")
def _trim_start(text: str) -> str:
    return text.lstrip()


@METHODS.of(Receiver.STR, "trim_end")
def _trim_end(text: str) -> str:
    return text.rstrip()


@METHODS.of(Receiver.STR, "to_uppercase")
def _uppercase_text(text: str) -> str:
    return text.upper()


@METHODS.of(Receiver.STR, "to_lowercase")
def _lowercase_text(text: str) -> str:
    return text.lower()


@METHODS.of(Receiver.STR, "escape")
def _escape(text: str) -> str:
    return escape(text)


def join_texts(left: str, right: str) -> str:
    sized(len(left) + len(right))
    return left + right


METHODS.add(Receiver.STR, "concat", join_texts)
METHODS.add(Receiver.STR, "add", join_texts)


@METHODS.of(Receiver.STR, "repeat")
def _repeat(text: str, count: int) -> str:
    sized(len(text) * natural(count))
    return text * count if text else ""


@METHODS.of(Receiver.STR, "replace")
def _replace(text: str, old: str, new: str) -> str:
    sized(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def _padding(text: str, width: int, fill: str) -> str:
    missing = sized(max(0, width - len(text)))
    return (fill * (missing // max(1, len(fill)) + 1))[:missing]


@METHODS.of(Receiver.STR, "pad_start")
def _pad_start(text: str, width: int, fill: str) -> str:
    return _padding(text, width, fill) + text


@METHODS.of(Receiver.STR, "pad_end")
def _pad_end(text: str, width: int, fill: str) -> str:
    return text + _padding(text, width, fill)


@METHODS.of(Receiver.STR, "parse_int", "to_int")
def _parse_int(text: str) -> PlainRecord:
    number = _read_int(text.strip())
    return NONE if number is None else some(number)


@METHODS.of(Receiver.STR, "parse_float", "to_float")
def _parse_float(text: str) -> PlainRecord:
    number = _read_float(text.strip())
    return NONE if number is None else some(number)


# Ranges


@METHODS.of(Receiver.RANGE, "len", "length", "count")
def _range_length(span: PlainRecord) -> int:
    return checked(length_of(numbers_in(span)))


@METHODS.of(Receiver.RANGE, "is_empty")
def _is_empty_range(span: PlainRecord) -> bool:
    return not numbers_in(span)


@METHODS.of(Receiver.RANGE, "contains")
def _contains_number(span: PlainRecord, number: int) -> bool:
    # Python would look for any subclass of int by walking the range.
    return int(number) in numbers_in(span)


@METHODS.of(Receiver.RANGE, "step_by")
def _step_by(span: PlainRecord, step: int) -> PlainRecord:
    match span.fields:
        case start, end, _, inclusive:
            return Record(span.kind, span.tag, (start, end, step, inclusive))
    raise wrong_operand()


@METHODS.of(Receiver.RANGE, "to_list")
def _to_list(span: PlainRecord) -> PlainList:
    numbers = numbers_in(span)
    sized(checked(length_of(numbers)))
    return tuple(numbers)


# Orderings


@METHODS.of(Receiver.ORDERING, "is_less")
def _is_less(order: PlainRecord) -> bool:
    return order.tag == LESS_TAG


@METHODS.of(Receiver.ORDERING, "is_equal")
def _is_equal(order: PlainRecord) -> bool:
    return order.tag == EQUAL_TAG


@METHODS.of(Receiver.ORDERING, "is_greater")
def _is_greater(order: PlainRecord) -> bool:
    return order.tag == GREATER_TAG


@METHODS.of(Receiver.ORDERING, "is_less_or_equal")
def _is_less_or_equal(order: PlainRecord) -> bool:
    return order.tag <= EQUAL_TAG


@METHODS.of(Receiver.ORDERING, "is_greater_or_equal")
def _is_greater_or_equal(order: PlainRecord) -> bool:
    return order.tag >= EQUAL_TAG


@METHODS.of(Receiver.ORDERING, "reverse")
def _reverse(order: PlainRecord) -> PlainRecord:
    return Record(order.kind, GREATER_TAG - order.tag, ())


@METHODS.of(Receiver.ORDERING, "then")
def _then(order: PlainRecord, other: PlainRecord) -> PlainRecord:
    return other if order.tag == EQUAL_TAG else order
