"""The comments that tell the harness what to capture, read by upstream's grammar."""

import re

from msgspec import Struct

from arctui.engines.baselines import Pin

PIN_KEY = "arctui-expect"
"""Upstream ignores a key that it does not know."""
_PHASE_KEY = "test-arc-pass"
_COMMENT = re.compile(r"\s*//\s*(.*)")
_GATE = r"(?:@\[([^\]]+)\]\s*)"
_CHECK = re.compile(rf"{_GATE}?CHECK(?:-LABEL|-NOT|-NEXT)?:")
_BAD_CHECK = re.compile(rf"{_GATE}?(?:CHECK\b|CHEKC|CHCK|CEHCK)")
_DIRECTIVE = re.compile(rf"(?:{_GATE}|@)(\S+?):(.*)")
_PIN = re.compile(r"(\w+) @(\S+) (?:(has|lacks) (.+)|is sound)")
_BANNED_REVISIONS = {"true", "false", "check", "com", "next", "same", "empty", "not", "count", "dag", "label"}


class Directives(Struct):
    phases: list[str] = []
    pins: list[Pin] = []
    values: dict[str, list[str]] = {}
    errors: list[tuple[int, str]] = []


def read_directives(source: str) -> Directives:
    found = Directives()
    asked: list[tuple[str | None, str]] = []
    for number, text in enumerate(source.split("\n"), 1):
        comment = _COMMENT.match(text) if "//" in text else None
        if not comment:
            continue
        rest = comment[1]
        if check := _CHECK.match(rest):
            _refuse_banned(found, number, [check[1]] if check[1] else [])
        elif _BAD_CHECK.match(rest):
            found.errors.append((number, "malformed CHECK directive"))
        elif directive := _DIRECTIVE.match(rest):
            _take(found, number, directive[1], directive[2], directive[3].strip())
            if directive[2] == _PHASE_KEY:
                asked.append((directive[1], directive[3].strip()))
        elif re.match(r"@\s*\S", rest):
            found.errors.append((number, "malformed directive: a comment that starts with `@` must read `@key: value`"))
    # A line that is gated on a revision which the file does not declare is never in force.
    declared = " ".join(found.values.get("revisions", [])).split()
    found.phases = list(dict.fromkeys(phase for gate, phase in asked if gate is None or gate in declared))
    return found


def _refuse_banned(found: Directives, number: int, revisions: list[str]) -> None:
    if banned := [name for name in revisions if name.lower() in _BANNED_REVISIONS]:
        found.errors.append((number, f"`{banned[0]}` cannot name a revision"))


def _take(found: Directives, number: int, gate: str | None, key: str, value: str) -> None:
    revisions = [gate] if gate else []
    if key == "revisions":
        revisions += value.split()
    _refuse_banned(found, number, revisions)
    if key == "revisions" and (not value or key in found.values):
        found.errors.append((number, "`@revisions` must come once, and not be empty"))
    elif key == PIN_KEY:
        if pin := _PIN.fullmatch(value):
            found.pins.append(Pin(number, pin[1], pin[2], pin[3] == "has", pin[4]))
        else:
            found.errors.append((number, f"expected `@{PIN_KEY}: PHASE @FUNCTION has|lacks TEXT`, or `is sound`"))
    found.values.setdefault(key, []).append(value)
