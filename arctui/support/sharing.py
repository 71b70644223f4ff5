"""What is kept out of files and commands that leave this machine. Data itself is never changed."""

import os
import re
from collections.abc import Mapping

HIDDEN = "(hidden)"
_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASSW|CREDENTIAL|_KEY$", re.IGNORECASE)
_URL_WITH_LOGIN = re.compile(r"://[^/\s]*@")
_SOURCE_EXCERPT = re.compile(r"\s*\d*\s*\|")


def _home() -> str:
    return os.path.expanduser("~").rstrip("/")


def below_home(path: str) -> str | None:
    """What follows the home folder in a path, from its slash on; None for a path that lies elsewhere."""
    home = _home()
    if home and (path == home or path.startswith(f"{home}/")):
        return path.removeprefix(home)
    return None


def hide_home(path: str) -> str:
    rest = below_home(path)
    return path if rest is None else f"~{rest}"


def hide_home_in_message(message: str) -> str:
    """For a diagnostic or a title, where a path may start any word. Quoted source is left as it is."""
    home = _home()
    if not home or home not in message:
        return message
    path_start = re.compile(rf"(?<![^\s(<'=]){re.escape(home)}(?![\w-]|\.\w)")
    lines = message.split("\n")
    return "\n".join(line if _SOURCE_EXCERPT.match(line) else path_start.sub("~", line) for line in lines)


def is_private(name: str, value: str) -> bool:
    """Only the compiler's own switches are known to be harmless, and not all of those."""
    if not name.startswith("ORI_"):
        return True
    return bool(_SECRET_NAME.search(name) or _URL_WITH_LOGIN.search(value))


def hide_private(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: HIDDEN if is_private(name, value) else value for name, value in variables.items()}
