"""How plain values print."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import assert_never

from arctui.ir.vocabulary import NO_TAG, Unit
from arctui.machine.errors import unsupported, wrong_operand
from arctui.machine.plain import (
    ERROR,
    Byte,
    Char,
    DeclaredType,
    Measured,
    Opaque,
    Plain,
    PlainList,
    PlainMap,
    PlainRecord,
    PlainSet,
    Record,
    RecordKind,
    variant_name,
)

DeclaredNames = Mapping[str, Sequence[Sequence[str]]]
"""The variants of each declared type, each as its name and then the names of its fields."""
FORMAT_SPEC = r"(?s)(?:(.)?([<>^]))?([-+ ])?(#)?(0)?([0-9]{0,6})(?:\.([0-9]{1,3}))?([bxXof%])?"
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0", "\\": "\\\\"}


def _show_float(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else str(number)
    return format(Decimal(repr(number)), "f").removesuffix(".0")


def _show_measured(amount: Measured, debug: bool) -> str:
    if isinstance(amount, Byte):
        return str(int(amount)) if debug else f"0x{amount:02x}"
    whole_units = [unit for unit in Unit if unit.measure is amount.measure and amount % unit.scale == 0]
    unit = whole_units[-1] if amount else whole_units[0]
    return f"{amount // unit.scale}{unit.symbol}"


def escape(text: str, quote: str = '"') -> str:
    return "".join([f"\\{char}" if char == quote else _ESCAPES.get(char, char) for char in text])


def _show_text(text: str, debug: bool) -> str:
    if not debug:
        return str(text)
    quote = "'" if isinstance(text, Char) else '"'
    return f"{quote}{escape(text, quote)}{quote}"


def show(value: Plain, debug: bool = False, names: DeclaredNames | None = None) -> str:  # noqa: C901
    """`to_str`, or `debug`."""
    match value:
        case bool():
            return "true" if value else "false"
        case Measured():
            return _show_measured(value, debug)
        case int():
            return str(value)
        case str():
            return _show_text(value, debug)
        case None:
            return "()" if debug else "void"
        case float():
            return _show_float(value)
        case tuple():
            return f"[{_listed(value, debug, names)}]"
        case Record():
            return _show_record(value, debug, names)
        case PlainSet():
            return f"Set {{{_listed(value.members, debug, names)}}}"
        case PlainMap():
            entries = [f"{show(key, debug, names)}: {show(item, debug, names)}" for key, item in value.entries.items()]
            return f"{{{', '.join(entries)}}}"
        case Opaque():
            raise AssertionError("the type checker let a closure or an iterator be printed")
        case _:
            assert_never(value)


def _listed(values: Iterable[Plain], debug: bool, names: DeclaredNames | None) -> str:
    return ", ".join([show(value, debug, names) for value in values])


def _show_record(record: PlainRecord, debug: bool, names: DeclaredNames | None) -> str:
    kind = record.kind
    match kind:
        case RecordKind.TUPLE:
            return f"({_listed(record.fields, debug, names)})"
        case RecordKind.OPTION | RecordKind.RESULT | RecordKind.ORDERING:
            return _show_variant(variant_name(record), record, debug, names)
        case DeclaredType() if names and kind.name in names:
            return _show_declared(names[kind.name], record, debug, names)
        case DeclaredType() if kind == ERROR and (text := _show_error(record)) is not None:
            return text
        case RecordKind.RANGE | RecordKind.STEP | DeclaredType():
            raise unsupported(f"the IR does not say how a `{kind}` prints")
        case _:
            assert_never(kind)


def _show_error(error: PlainRecord) -> str | None:
    """None for a program's own type of that name."""
    match error.fields:
        case str(message), tuple(entries) if error.tag == NO_TAG:
            return "\n  ".join([f"{message}\ntrace:", *trace_lines(entries)]) if entries else message
    return None


def trace_lines(entries: PlainList) -> list[str]:
    return [_trace_line(entry) for entry in entries]


def _trace_line(entry: Plain) -> str:
    match entry:
        case Record(fields=(str(function), str(file), int(line), int(column))):
            return f"{function} at {file}:{line}:{column}"
    raise wrong_operand()


def _show_variant(title: str, record: PlainRecord, debug: bool, names: DeclaredNames | None) -> str:
    return f"{title}({_listed(record.fields, debug, names)})" if record.fields else title


def _show_declared(variants: Sequence[Sequence[str]], record: PlainRecord, debug: bool, names: DeclaredNames) -> str:
    at = max(0, record.tag)
    if at >= len(variants) or not variants[at]:
        raise wrong_operand()
    title, *fields = variants[at]
    if record.tag != NO_TAG or not debug or fields == ["inner"]:
        return _show_variant(title, record, debug, names)
    if len(fields) != len(record.fields):
        raise wrong_operand()
    shown = [f"{field}: {show(item, debug, names)}" for field, item in zip(fields, record.fields, strict=True)]
    return f"{title} {{ {', '.join(shown)} }}" if shown else f"{title} {{}}"


def formatted(value: Plain, spec: str) -> str:
    """`{value:spec}` in a template."""
    found = re.fullmatch(FORMAT_SPEC, spec)
    if not found:
        raise unsupported(f"the format `{spec}` is not supported")
    fill, align, sign, alternate, zero, width, precision, style = found.groups("")
    if isinstance(value, Byte):
        value = int(value)
    if type(value) is int and style not in ("f", "%"):
        padding = zero + width if zero and not align else ""
        text = format(value, f"{sign}{alternate}{padding}{style}")
    elif type(value) is int or type(value) is float:
        prefix = "-" if math.copysign(1, value) < 0 and not math.isnan(value) else sign.strip("-")
        digits = _digits(abs(float(value)), precision, as_percentage=style == "%")
        if zero and width:
            digits = digits.rjust(int(width) - len(prefix), "0")
        text = prefix + digits
    elif precision:
        text = show(value)[: int(precision)]
    else:
        text = show(value)
    return format(text, f"{fill or ' '}{align or '<'}{width}")


def _digits(size: float, precision: str, *, as_percentage: bool) -> str:
    if as_percentage:
        return _digits(size * 100, precision, as_percentage=False) + "%"
    return format(size, f".{precision}f") if precision and math.isfinite(size) else _show_float(size)
