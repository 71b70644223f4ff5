"""A finding's story, row by row: its landmarks, and each change to the references held."""

from collections import defaultdict

from msgspec import Struct

from arctui.analysis.findings import Finding, FindingKind, LedgerEntry, Severity
from arctui.ir.model import Function


class Waypoint(Struct, frozen=True):
    row: int
    entry: LedgerEntry | None = None
    remark: str = ""


def landmarks(finding: Finding) -> dict[int, str]:
    """The rows that tell a finding's story, in the order in which they happen."""
    rows = {}
    if finding.born is not None:
        rows[finding.born] = "born here"
    if finding.kind is FindingKind.COPY:
        rows[finding.row] = finding.kind
    if finding.last is not None:
        rows[finding.last] = _last_remark(finding)
    rows[finding.row] = finding.kind
    return rows


def _last_remark(finding: Finding) -> str:
    if finding.kind is FindingKind.LEAK:
        return "last owned here"
    if finding.kind is FindingKind.COPY:
        return "still held for this"
    if finding.severity is Severity.HINT:
        return "released here"
    return "given up here"


def stops_of(finding: Finding, function: Function) -> list[Waypoint]:
    """In a loop a row comes up more than once. A value is born on the first turn, and all else is on the last."""
    marked = landmarks(finding)
    if not finding.ledger:
        return [Waypoint(row, None, remark) for row, remark in marked.items()]
    timeline = _Timeline(finding.path, function)
    stops = timeline.of_ledger(finding.ledger)
    for row, remark in marked.items():
        places = [at for at, (_, stop) in enumerate(stops) if stop.row == row]
        if row == finding.row:
            places = [at for at in places if at == len(stops) - 1]
        is_birth = row == finding.born and row != finding.row
        if places:
            at = places[0] if is_birth else places[-1]
            stops[at] = stops[at][0], Waypoint(row, stops[at][1].entry, remark)
        elif row == finding.row:
            stops.append((timeline.end, Waypoint(row, None, remark)))
        else:
            turn = timeline.turn_of(row, is_first=is_birth, end_row=finding.row)
            later = (at for at, (its_turn, stop) in enumerate(stops) if (its_turn, stop.row) > (turn, row))
            stops.insert(next(later, len(stops)), (turn, Waypoint(row, None, remark)))
    return [stop for _, stop in stops]


class _Timeline:
    """A turn is a position in a path."""

    def __init__(self, path: tuple[int, ...], function: Function) -> None:
        self.end = len(path) - 1
        self._function = function
        self._turns: dict[int, list[int]] = defaultdict(list)
        for turn, block in enumerate(path):
            self._turns[block].append(turn)

    def _turns_at(self, row: int) -> list[int]:
        block = self._function.block_at(row)
        return self._turns.get(block.id, []) if block else [0]

    def of_ledger(self, ledger: tuple[LedgerEntry, ...]) -> list[tuple[int, Waypoint]]:
        stops = []
        now = (0, -1)
        for entry in ledger:
            turn = next((turn for turn in self._turns_at(entry.row) if (turn, entry.row) > now), now[0])
            now = turn, entry.row
            stops.append((turn, Waypoint(entry.row, entry)))
        return stops

    def turn_of(self, row: int, *, is_first: bool, end_row: int) -> int:
        turns = [turn for turn in self._turns_at(row) if (turn, row) <= (self.end, end_row)] or [0]
        return turns[0] if is_first else turns[-1]


def entry_text(entry: LedgerEntry) -> str:
    return f"{entry.delta:+} → {entry.held}".replace("-", "−")


def row_remarks(finding: Finding) -> dict[int, str]:
    """To stand beside the IR."""
    changes: dict[int, list[str]] = {}
    for entry in finding.ledger:
        changes.setdefault(entry.row, []).append(entry_text(entry))
    remarks = {row: ", then ".join(texts) for row, texts in changes.items()}
    for row, remark in landmarks(finding).items():
        remarks[row] = f"{remark} {remarks[row]}" if row in remarks else remark
    return remarks
