"""What Rust's own library prints for the compiler and its runtime: panics, and quoted strings."""

import re

from msgspec import Struct

_ESCAPE = re.compile(r"((?:\\x[0-9a-fA-F]{2})+)|\\u\{([0-9a-fA-F]{1,5})\}|\\(.)")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "0": "\0"}
_QUOTED = re.compile(r'"((?:[^"\\\n]|\\.)*)"$', re.MULTILINE)
THREAD = r"^thread '[^\n]*'(?: \(\d+\))?"
_PANIC = re.compile(
    rf"{THREAD} panicked at ([^\n]*?):?$(.*?)(?=^stack backtrace:|^note: run with|{THREAD}|\Z)",
    re.MULTILINE | re.DOTALL,
)
_FRAME = re.compile(r"^ +\d+: +(?:0x\w+ - )?(<?(?:ori_\w+|oric)(?:\[\w+\])?::.*)", re.MULTILINE)
_REGISTRY = re.compile(r".*/registry/src/[^/]+/")


class Panic(Struct, frozen=True):
    site: str
    message: str
    frame: str | None
    """The innermost of the compiler's own functions, if a backtrace was printed."""


def unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def _character(found: re.Match[str]) -> str:
    if found[1]:
        return bytes.fromhex(found[1].replace("\\x", "")).decode(errors="replace")
    if found[2]:
        return chr(int(found[2], 16))
    return _CONTROLS.get(found[3], found[3])


def first_panic(stderr: str) -> Panic | None:
    found = _PANIC.search(stderr) if " panicked at " in stderr else None
    if not found:
        return None
    message = _QUOTED.sub(_spelt_out, found[2].strip())
    frame = _FRAME.search(stderr, found.end())
    return Panic(_REGISTRY.sub("", found[1]), re.sub(r" +\n", "\n", message).strip(), frame[1] if frame else None)


def _spelt_out(quoted: re.Match[str]) -> str:
    """A quotation of several lines, such as the verifier's, starts on a line of its own."""
    text = unescaped(quoted[1])
    return f"\n{text}" if "\n" in text else f'"{text}"'
