"""Versioned JSON documents: the envelope of everything arctui stores."""

from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from arctui.support.errors import ArctuiError
from arctui.support.files import refuse_foreign, write_atomic
from arctui.support.text import hide_home

T = TypeVar("T")


class _Envelope(msgspec.Struct):
    format: str
    version: int
    body: msgspec.Raw


class Format(Generic[T]):
    """One kind of file that users keep and share."""

    def __init__(self, kind: str, version: int, body: type[T], *, private: bool = False) -> None:
        """A private file stays on this machine, so the home folder is not hidden in it."""
        self.kind, self.version, self.body, self.private = kind, version, body, private
        self.name = f"arctui-{kind}"
        self.signature = f'{{"format":"{self.name}"'

    def recognises(self, text: str) -> bool:
        return "".join(text[:200].split()).startswith(self.signature)

    def guard(self, path: Path) -> None:
        refuse_foreign(path, self.signature, self.kind)

    def save(self, path: Path, body: T) -> None:
        self.guard(path)
        document = {"format": self.name, "version": self.version, "body": body}
        text = encode_json(document) + "\n"
        write_atomic(path, text if self.private else hide_home(text))

    def load(self, text: str, path: Path) -> T:
        try:
            envelope = msgspec.json.decode(text, type=_Envelope)
            refuse_newer(path, envelope.version, self.version, self.kind)
            return msgspec.json.decode(envelope.body, type=self.body)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise ArctuiError(f"{path}: damaged {self.kind}: {error}") from error


def refuse_newer(path: Path, version: object, known: int = 1, kind: str = "file") -> None:
    if isinstance(version, int) and version > known:
        raise ArctuiError(f"{path}: this {kind} has format version {version}; upgrade arctui")


def encode_json(document: Any) -> str:
    return msgspec.json.encode(document, enc_hook=str).decode()
