"""What Rust's own library prints for the compiler and its runtime: panics, and quoted strings."""

import re

from msgspec import Struct

_ESCAPE = re.compile(r"((?:\\x[0-9a-fA-F]{2})+)|\\u\{([0-9a-fA-F]{1,5})\}|\\(.)")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "0": "\0"}
_QUOTED_ERROR = re.compile(r'(?: Error)?: "((?:[^"\\\n]|\\.)*)"\Z')
THREAD = r"^thread '[^\n]*'(?: \(\d+\))?"
_PANIC = re.compile(
    rf"{THREAD} panicked at ([^\n]*?):?$(.*?)(?=^stack backtrace:|^note: run with|{THREAD}|\Z)",
    re.MULTILINE | re.DOTALL,
)
_FRAME = re.compile(r"^ +\d+: +(?:0x\w+ - )?(<?(?:ori_\w+|oric)(?:\[\w+\])?::.*)", re.MULTILINE)
_REGISTRY = re.compile(r".*/registry/src/[^/]+/")


class RustPanic(Struct, frozen=True):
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


def first_panic(stderr: str) -> RustPanic | None:
    found = _PANIC.search(stderr) if " panicked at " in stderr else None
    if not found:
        return None
    frame = _FRAME.search(stderr, found.end())
    return RustPanic(_REGISTRY.sub("", found[1]), _cause_first(found[2].strip()), frame[1] if frame else None)


def _cause_first(message: str) -> str:
    """A message that ends by quoting an error, as of LLVM's verifier, is only a wrapper round it."""
    quoted = _QUOTED_ERROR.search(message)
    if not quoted:
        return message
    return f"{unescaped(quoted[1]).strip()}\n{message[: quoted.start()]}".strip()
