"""Asking a binary what it is."""

from pathlib import Path

from arctui.support.errors import ArctuiError
from arctui.support.job import Job


def version_of(binary: Path) -> str | None:
    from arctui.support.process import run  # noqa: PLC0415 - with no binary to ask, no child is ever started

    try:
        finished = run([binary, "--version"], timeout=10, job=Job(), output_limit=2**16)
    except ArctuiError:
        return None
    return None if finished.code else finished.stdout.decode(errors="replace").strip()
