"""Which of a target's failures to keep."""

from collections.abc import Sequence
from pathlib import Path

from arctui.blame.judge import Blamed, Judgement
from arctui.reduce.model import NothingToKeep
from arctui.support.text import first_of

_LISTED = 10


def faults_in(judgement: Judgement, function: str | None) -> list[Blamed]:
    return [fault for fault in judgement.faults if not function or fault.history.name == function.lstrip("@")]


def choose(signatures: Sequence[str], wanted: str | None, path: Path) -> str:
    """`wanted` is one of them, or else a part of one."""
    if wanted and wanted in signatures:
        return wanted
    for signature in signatures:
        if not wanted or wanted in signature:
            return signature
    if not signatures:
        raise NothingToKeep(f"{path}: the checker finds no fault in that function")
    shown = "".join(f"\n  {signature}" for signature in first_of(list(dict.fromkeys(signatures)), _LISTED))
    raise NothingToKeep(f"{path} shows no failure with `{wanted}` in its signature; it shows:{shown}")
