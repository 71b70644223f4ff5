"""What a check has to say about one function."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Verdict = Literal["clean", "unverified", "fault"]
Severity = Literal["fault", "doubt", "note", "hint"]
"""A doubt is a reason for `unverified`. Notes and hints leave the verdict alone."""

LEAK, DOUBLE_FREE, USE_AFTER_FREE, CONTRACT, STRUCTURE = (
    "leak",
    "double-free",
    "use-after-free",
    "contract",
    "structure",
)


class Finding(Struct, frozen=True):
    severity: Severity
    kind: str
    message: str
    row: int = 0
    var: int | None = None
    born: int | None = None
    last: int | None = None
    """Where the value was last released or, for a leak, last owned."""
    path: tuple[int, ...] = ()
    """Blocks from the entry to `row`."""
    latent: bool = False
    unfunded: int | None = None
    """The borrowed parameter that is spent here, if a caller could be paying for it."""


def doubt(message: str, row: int = 0) -> Finding:
    return Finding("doubt", "unverified", message, row)


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    severities = {finding.severity for finding in findings}
    return "fault" if "fault" in severities else "unverified" if "doubt" in severities else "clean"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return "fault" if "fault" in found else "unverified" if "unverified" in found else "clean"
