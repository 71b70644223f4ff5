"""Small text helpers shared by every interface."""

import os
import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_SECRET = re.compile(r"TOKEN|SECRET|PASSW|CREDENTIAL|_KEY$", re.IGNORECASE)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def strip_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot drive the terminal."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def hide_home(text: str) -> str:
    """Write the home folder as `~`, for anything that leaves this machine."""
    home = os.path.expanduser("~").rstrip("/")
    if not home or home not in text:
        return text
    return re.sub(re.escape(home) + r"(?![\w-]|\.\w)", "~", text)


def is_secret(variable: str) -> bool:
    return bool(_SECRET.search(variable))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith(('s', 'ch')) else 's'}"


def age(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{int(seconds // size)} {unit}"
    return f"{max(0, int(seconds))} s"
