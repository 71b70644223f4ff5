"""The user's own editor."""

import os
import shlex
import subprocess
from pathlib import Path

from arctui.support.errors import ArctuiError

_TAKES_FILE_COLON_LINE = {"code": ["--goto"], "codium": ["--goto"], "subl": [], "zed": [], "hx": []}


def editor_command(path: Path, line: int) -> list[str]:
    try:
        words = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    except ValueError as error:
        raise ArctuiError(f"cannot read $EDITOR: {error}") from error
    if not words:
        raise ArctuiError(f"Set $EDITOR to open {path.name}:{line} from here.")
    # An absolute path cannot be taken for an option or a `+command`.
    file = os.path.abspath(path)
    flags = _TAKES_FILE_COLON_LINE.get(Path(words[0]).name)
    return [*words, f"+{line}", file] if flags is None else [*words, *flags, f"{file}:{line}"]


def run_editor(command: list[str]) -> str:
    """What went wrong, if anything."""
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        return f"cannot run {command[0]}: {error.strerror}"
    return ""
