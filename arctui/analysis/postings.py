"""The running count of one value along one path. Paths share what they have in common."""

from msgspec import Struct

from arctui.analysis.findings import LedgerEntry


class Posting(Struct, frozen=True, eq=False):
    row: int
    held: int
    previous: "Posting | None" = None


def entries_of(latest: Posting | None) -> tuple[LedgerEntry, ...]:
    entries = []
    while latest:
        before = latest.previous.held if latest.previous else 0
        if latest.held != before:
            entries.append(LedgerEntry(latest.row, latest.held - before, latest.held))
        latest = latest.previous
    return tuple(reversed(entries))
