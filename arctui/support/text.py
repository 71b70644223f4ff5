"""Small text helpers shared by every interface."""

import re
from collections.abc import Sequence

CONFLICT = "a git conflict marker; resolve the merge first"
# Seldom needed, so compiled when first used.
_COLOUR = r"\x1b\[[0-9;]*[mK]"
_CONFLICT = r"(?m)^(?:<{7}|>{7}) "
_STRAY_BYTE = "[\ud800-\udfff]"
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def strip_colour(text: str) -> str:
    return re.sub(_COLOUR, "", text) if "\x1b" in text else text


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot drive the terminal."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def spell_bytes(text: str) -> str:
    """Spell out the bytes of a file name that are not UTF-8, which no JSON or HTML file can hold."""
    return re.sub(_STRAY_BYTE, lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def conflict_line(text: str) -> int | None:
    """Where an unresolved git merge starts."""
    found = re.search(_CONFLICT, text) if "<<<<<<<" in text or ">>>>>>>" in text else None
    return text.count("\n", 0, found.start()) + 1 if found else None


def and_more(hidden: int) -> str:
    return f"… and {hidden:,} more"


def first_of(items: Sequence[str], limit: int) -> list[str]:
    """A list that is cut says how many more there are."""
    if len(items) <= limit:
        return list(items)
    return [*items[:limit], and_more(len(items) - limit)]


def last_of(lines: Sequence[str], limit: int) -> list[str]:
    if len(lines) <= limit:
        return list(lines)
    return [f"… {plural(len(lines) - limit, 'earlier line')}", *lines[-limit:]]


def ends_of(lines: Sequence[str], limit: int) -> list[str]:
    """Cut in the middle, since an output's cause is at its start as often as at its end."""
    if len(lines) <= limit + 1:
        return list(lines)
    return [*lines[: limit // 2], left_out(len(lines) - limit, "line"), *lines[limit // 2 - limit :]]


def cut_in_middle(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n{left_out(len(text) - limit, 'character')}\n{text[limit // 2 - limit :]}"


def left_out(count: int, noun: str) -> str:
    return f"… {plural(count, noun)} left out"


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}… and {plural(len(text) - limit, 'more character')}"


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{count:,} {noun}{ending}"


def age(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{int(seconds // size)} {unit}"
    return f"{max(0, int(seconds))} s"
