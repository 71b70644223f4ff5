"""Methods that need no heap: those of numbers, characters, strings and ranges, and the conversions."""

import json
import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal

from arctui.machine.arithmetic import CHECKED_CALLS, FLOAT_OPS, INT_OPS, MAX_INT, MIN_INT, UNARY_OPS, checked
from arctui.machine.plain import (
    NONE,
    Char,
    Halt,
    Panic,
    Record,
    Value,
    compare,
    equal,
    escape,
    hash_combine,
    hash_of,
    numbers_in,
    show,
    sized,
    some,
)

Method = Callable[..., Value]
_INTEGER = re.compile(r"[-+]?0*[0-9]{1,19}")
_FLOAT = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity|nan)", re.IGNORECASE)
FORMAT_SPEC = re.compile(r"(?:(.)?([<>^]))?([-+ ])?(#)?(0)?([0-9]{0,6})(?:\.([0-9]{1,3}))?([bxXof%])?", re.DOTALL)


def in_bounds(index: int, length: int) -> int:
    if not 0 <= index < length:
        raise Panic(f"index out of bounds: index {index}, length {length}")
    return index


def natural(count: int) -> int:
    if count < 0:
        raise Panic(f"expected a non-negative number, got {count}")
    return count


def _parse_int(text: str) -> Record:
    fits = _INTEGER.fullmatch(text) and len(text) < 4000 and MIN_INT <= int(text) <= MAX_INT
    return some(int(text)) if fits else NONE


def _parse_float(text: str) -> Record:
    return some(float(text)) if _FLOAT.fullmatch(text) else NONE


def _converted(parsed: Record, text: str) -> Value:
    if parsed is NONE:
        raise Panic(f'cannot convert "{text}" to a number')
    return parsed.fields[0]


def _to_int(value: Value) -> int:
    if isinstance(value, float) and not math.isfinite(value):
        raise Panic("cannot convert a non-finite float to int")
    if isinstance(value, str):
        return ord(value) if isinstance(value, Char) else int(_converted(_parse_int(value), value))
    return checked(int(value))


def _rounding(to_whole: Callable[[float], int]) -> Method:
    return lambda number: checked(to_whole(number)) if math.isfinite(number) else _to_int(number)


def _found(index: int) -> Record:
    return NONE if index < 0 else some(index)


def _padding(text: str, width: int, fill: str) -> str:
    missing = sized(max(0, width - len(text)))
    return (fill * (missing // max(1, len(fill)) + 1))[:missing]


def _replace(text: str, old: str, new: str) -> str:
    sized(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def _repeat(text: str, count: int) -> str:
    sized(len(text) * natural(count))
    return text * count if text else ""


def _clamp(value: Value, low: Value, high: Value) -> Value:
    if low > high:
        raise Panic("clamp needs low <= high")
    return max(low, min(value, high))


def _format(value: Value, spec: str) -> str:
    if not (found := FORMAT_SPEC.fullmatch(spec)):
        raise Halt("unsupported", f"the format `{spec}` is not supported")
    fill, align, sign, alternate, zero, width, precision, style = found.groups("")
    if type(value) is int and style not in ("f", "%"):
        text = format(value, f"{sign}{alternate}{zero + width if zero and not align else ''}{style}")
    elif type(value) in (int, float):
        size, unit = (abs(value) * 100.0, "%") if style == "%" else (abs(float(value)), "")
        digits = (format(size, f".{precision}f") if precision and math.isfinite(size) else show(size)) + unit
        prefix = "-" if math.copysign(1, value) < 0 and not math.isnan(value) else sign.strip("-")
        text = prefix + (digits.rjust(int(width or 0) - len(prefix), "0") if zero else digits)
    else:
        text = show(value)[: int(precision) if precision else None]
    return format(text, f"{fill or ' '}{align or '<'}{width}")


def _range_length(span: Record) -> int:
    numbers = numbers_in(span)
    return checked(max(0, -((numbers.start - numbers.stop) // numbers.step)))


def _aliased(methods: dict[str, Method]) -> dict[str, Method]:
    return {name: method for names, method in methods.items() for name in names.split()}


_NUMBERS: dict[str, Method] = {
    "min": min,
    "max": max,
    "clamp": _clamp,
    "is_zero": lambda number: number == 0,
    "is_positive": lambda number: number > 0,
    "is_negative": lambda number: number < 0,
}
METHODS: dict[str, dict[str, Method]] = {
    "": _aliased(
        {
            "str to_str": lambda value, layouts="{}": show(value, False, json.loads(layouts)),
            "debug": lambda value, layouts="{}": show(value, True, json.loads(layouts)),
            "int to_int": _to_int,
            "float": lambda value: _converted(_parse_float(value), value) if isinstance(value, str) else float(value),
            "equals": equal,
            "compare": compare,
            "hash": hash_of,
            "ori_format_int ori_format_float ori_format_bool ori_format_char ori_format_str": _format,
        }
    ),
    "int": _aliased(
        {
            **_NUMBERS,
            **{name: INT_OPS[symbol] for symbol, name in CHECKED_CALLS.items()},
            "__neg": UNARY_OPS["-"],
            "abs": lambda number: checked(abs(number)),
            "signum": lambda number: (number > 0) - (number < 0),
            "pow": INT_OPS["**"],
            "is_even": lambda number: number % 2 == 0,
            "is_odd": lambda number: number % 2 == 1,
            "to_float f into": float,
            "hash_combine": hash_combine,
        }
    ),
    "float": _aliased(
        {
            **_NUMBERS,
            "abs": abs,
            "pow": FLOAT_OPS["**"],
            "sqrt": lambda number: math.sqrt(number) if number >= 0 else math.nan,
            "is_nan": math.isnan,
            "floor": _rounding(math.floor),
            "ceil": _rounding(math.ceil),
            "trunc": _to_int,
            "round": _rounding(lambda number: int(Decimal(number).to_integral_value(ROUND_HALF_UP))),
            "signum": lambda number: number if math.isnan(number) else math.copysign(1, number),
        }
    ),
    "char": {
        "is_alpha": str.isalpha,
        "is_digit": lambda char: char in "0123456789",
        "is_whitespace": str.isspace,
        "is_lowercase": str.islower,
        "is_uppercase": str.isupper,
        "to_lowercase": lambda char: Char(char.lower()[0]),
        "to_uppercase": lambda char: Char(char.upper()[0]),
    },
    "str": _aliased(
        {
            "len length byte_len": lambda text: len(text) if text.isascii() else len(text.encode()),
            "is_empty": lambda text: not text,
            "__index": lambda text, index: text[in_bounds(index, len(text))],
            "contains": lambda text, part: part in text,
            "starts_with": str.startswith,
            "ends_with": str.endswith,
            "index_of": lambda text, part: _found(text.find(part)),
            "last_index_of": lambda text, part: _found(text.rfind(part)),
            "substring slice": lambda text, start, end: text[natural(start) : natural(end)],
            "split": lambda text, separator: tuple(text.split(separator) if separator else text),
            "lines": lambda text: tuple(
                line.removesuffix("\r") for line in text.removesuffix("\n").split("\n") if text
            ),
            "chars": lambda text: tuple(map(Char, text)),
            "trim": str.strip,
            "trim_start": str.lstrip,
            "trim_end": str.rstrip,
            "to_uppercase": str.upper,
            "to_lowercase": str.lower,
            "concat add": lambda left, right: (left + right)[: sized(len(left) + len(right))],
            "repeat": _repeat,
            "replace": _replace,
            "pad_start": lambda text, width, fill: _padding(text, width, fill) + text,
            "pad_end": lambda text, width, fill: text + _padding(text, width, fill),
            "parse_int to_int": lambda text: _parse_int(text.strip()),
            "parse_float to_float": lambda text: _parse_float(text.strip()),
            "escape": escape,
        }
    ),
    "range": _aliased(
        {
            "len length count": _range_length,
            "is_empty": lambda span: not numbers_in(span),
            "contains": lambda span, number: number in numbers_in(span),
            "step_by": lambda span, step: Record("range", span.tag, (*span.fields[:2], step, span.fields[3])),
            "to_list": lambda span: tuple(numbers_in(span)[: sized(_range_length(span))]),
        }
    ),
    "Ordering": _aliased(
        {
            "is_less": lambda order: order.tag == 0,
            "is_equal": lambda order: order.tag == 1,
            "is_greater": lambda order: order.tag == 2,
            "is_less_or_equal": lambda order: order.tag <= 1,
            "is_greater_or_equal": lambda order: order.tag >= 1,
            "reverse": lambda order: Record("Ordering", 2 - order.tag, ()),
            "then": lambda order, other: other if order.tag == 1 else order,
        }
    ),
}


def plain_method(kind: str, name: str) -> Method | None:
    return METHODS.get(kind, {}).get(name) or METHODS[""].get(name)
