"""Versioned JSON documents: the envelope of everything arctui stores."""

from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from arctui.support.errors import ArctuiError
from arctui.support.files import refuse_foreign, write_atomic
from arctui.support.text import spell_bytes

T = TypeVar("T")


class _Envelope(msgspec.Struct):
    format: str
    version: int
    body: msgspec.Raw


class Format(Generic[T]):
    """One kind of file that users keep and share."""

    def __init__(self, kind: str, version: int, body: type[T]) -> None:
        self.kind = kind
        self.version = version
        self.body = body
        self.name = f"arctui-{kind}"
        self.signature = f'{{"format":"{self.name}"'

    def recognises(self, text: str) -> bool:
        """A formatter may have indented the file, and sorted its keys."""
        opening = "".join(text[:200].split())
        ending = "".join(text[-200:].split())
        return opening.startswith(self.signature) or (opening.startswith("{") and self.signature[1:] in ending)

    def guard(self, path: Path) -> None:
        refuse_foreign(path, self.signature, self.kind)

    def save(self, path: Path, body: T) -> None:
        self.guard(path)
        document = {"format": self.name, "version": self.version, "body": body}
        write_atomic(path, encode_json(document) + "\n")

    def load(self, text: str, path: Path) -> T:
        try:
            envelope = msgspec.json.decode(text, type=_Envelope)
            refuse_newer(path, envelope.version, self.version, self.kind)
            return msgspec.json.decode(envelope.body, type=self.body)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise self.damaged(path, str(error)) from error

    def damaged(self, path: Path, reason: str) -> ArctuiError:
        return ArctuiError(f"{path}: damaged {self.kind}: {reason}")


def unknown_value(value: str, place: str) -> str:
    """For a name that is checked after decoding, in the words that the decoder has for an enum."""
    return f"Invalid enum value {value!r} - at `$.{place}`"


def refuse_newer(path: Path, version: object, known: int = 1, kind: str = "file") -> None:
    if isinstance(version, int) and version > known:
        raise ArctuiError(f"{path}: this {kind} has format version {version}; upgrade arctui")


def encode_json(document: Any) -> str:
    try:
        return msgspec.json.encode(document, enc_hook=str).decode()
    except UnicodeEncodeError:
        return msgspec.json.encode(_spelt(msgspec.to_builtins(document, enc_hook=str))).decode()


def _spelt(value: object) -> object:
    if isinstance(value, str):
        return spell_bytes(value)
    if isinstance(value, dict):
        return {_spelt(key): _spelt(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_spelt(item) for item in value]
    return value
