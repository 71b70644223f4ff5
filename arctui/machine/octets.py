"""Bytes, and strings as UTF-8."""

from arctui.ir.receivers import Receiver
from arctui.ir.vocabulary import NO_TAG
from arctui.machine.errors import Panic, wrong_operand
from arctui.machine.plain import (
    ERROR,
    FAILURE_TAG,
    SUCCESS_TAG,
    Byte,
    Char,
    Plain,
    PlainList,
    PlainRecord,
    Record,
    RecordKind,
)
from arctui.machine.registry import Implementations

OCTETS: Implementations[Plain] = Implementations()


def to_byte(value: int | Char) -> Byte:
    if isinstance(value, int):
        return Byte.checked(value)
    if not value.isascii():
        raise Panic(f"'{value}' is not ASCII, so it is not a byte")
    return Byte(ord(value))


OCTETS.of((Receiver.STANDARD, Receiver.INT), "byte")(to_byte)
OCTETS.of((Receiver.INT, Receiver.CHAR), "to_byte")(to_byte)


@OCTETS.of(Receiver.BYTE, "to_int")
def _to_int(byte: Byte) -> int:
    return int(byte)


@OCTETS.of(Receiver.BYTE, "to_char")
def _to_char(byte: Byte) -> Char:
    return Char(chr(byte))


@OCTETS.of(Receiver.BYTE, "is_ascii")
def _is_ascii(_byte: Byte) -> bool:
    """Upstream's evaluator says so of every byte."""
    return True


@OCTETS.of(Receiver.BYTE, "is_ascii_alpha")
def _is_letter(byte: Byte) -> bool:
    return bytes([byte]).isalpha()


@OCTETS.of(Receiver.BYTE, "is_ascii_digit")
def _is_digit(byte: Byte) -> bool:
    return bytes([byte]).isdigit()


@OCTETS.of(Receiver.BYTE, "is_ascii_whitespace")
def _is_whitespace(byte: Byte) -> bool:
    # Python would count the vertical tab too.
    return byte in b" \t\n\f\r"


@OCTETS.of(Receiver.STR, "as_bytes", "bytes", "to_bytes")
def _encode(text: str) -> PlainList:
    return tuple(map(Byte, text.encode()))


def _packed(items: PlainList) -> bytes:
    data = bytes([item for item in items if isinstance(item, Byte)])
    if len(data) != len(items):
        raise wrong_operand()
    return data


@OCTETS.of(Receiver.STANDARD, "from_utf8")
def _decode(items: PlainList) -> PlainRecord:
    try:
        return Record(RecordKind.RESULT, SUCCESS_TAG, (_packed(items).decode(),))
    except UnicodeDecodeError as fault:
        error: PlainRecord = Record(ERROR, NO_TAG, (f"invalid UTF-8 from index {fault.start}", ()))
        return Record(RecordKind.RESULT, FAILURE_TAG, (error,))


@OCTETS.of(Receiver.STANDARD, "from_utf8_unchecked")
def _decode_anyhow(items: PlainList) -> str:
    return _packed(items).decode(errors="replace")
