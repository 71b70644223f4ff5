"""Trace each fault of one function back through its checkpoints, to where it first appears."""

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.findings import Finding, FindingKind, Verdict, faults_among, verdict_of
from arctui.captures.model import History


class TracedFault(Struct, frozen=True):
    finding: Finding
    index: int
    """The checkpoint where it first appears, whose rows `finding` refers to."""
    introduced_by: str
    repaired_by: str = ""


class _OpenFault(Struct, frozen=True, eq=False):
    """A fault that no pass has repaired yet."""

    origin: TracedFault
    latest: Finding
    """As it was last seen."""


def trace_faults(history: History, findings_at: Mapping[int, list[Finding]]) -> list[TracedFault]:
    """The faults that last, then those that were repaired."""
    indexes = sorted(findings_at)
    last = indexes[-1]
    repaired: list[TracedFault] = []
    open_faults: list[_OpenFault] = []
    previous = None
    for index in indexes:
        # A checkpoint that cannot be verified repairs nothing, unless it is the last word.
        if index == last or verdict_of(findings_at[index]) is not Verdict.UNVERIFIED:
            open_faults, closed = _carry(history, previous, index, open_faults, faults_among(findings_at[index]))
            repaired += closed
        previous = index
    return [fault.origin for fault in open_faults] + repaired


def _carry(
    history: History, previous: int | None, index: int, open_faults: list[_OpenFault], faults: list[Finding]
) -> tuple[list[_OpenFault], list[TracedFault]]:
    """The faults that are open at `index`, and those that the passes since `previous` repaired."""
    if not open_faults and not faults:
        return [], []
    passes = history.passes_between(previous, index)
    ancestors: dict[int, _OpenFault] = {}
    if previous is not None and open_faults and faults:
        from arctui.diff.changes import FunctionDiff  # noqa: PLC0415 - most checks compare nothing

        diff = FunctionDiff(history.checkpoints[previous].function, history.checkpoints[index].function)
        ancestors = _ancestors(open_faults, faults, diff.partners)
    still_open = []
    for position, fault in enumerate(faults):
        origin = ancestors[position].origin if position in ancestors else TracedFault(fault, index, passes)
        still_open.append(_OpenFault(origin, fault))
    survivors = set(ancestors.values())
    return still_open, [replace(old.origin, repaired_by=passes) for old in open_faults if old not in survivors]


def _ancestors(older: list[_OpenFault], faults: list[Finding], partners: Mapping[int, int]) -> dict[int, _OpenFault]:
    """The older self of each fault, by its position. They are paired by what they are about, or else by row."""
    by_subject: dict[Hashable, deque[_OpenFault]] = defaultdict(deque)
    for old in older:
        finding = old.latest
        if finding.born in partners or finding.kind is FindingKind.CONTRACT:
            by_subject[_subject(finding, partners.get(finding.born or 0))].append(old)
    ancestors = {}
    for position, fault in enumerate(faults):
        candidates = by_subject.get(_subject(fault, fault.born))
        if candidates:
            ancestors[position] = candidates.popleft()

    claimed = set(ancestors.values())
    by_row: dict[Hashable, deque[_OpenFault]] = defaultdict(deque)
    for old in older:
        if old not in claimed:
            by_row[old.latest.kind, partners.get(old.latest.row)].append(old)
    for position, fault in enumerate(faults):
        # A row that has no partner may have become any row.
        candidates = by_row.get((fault.kind, fault.row)) or by_row.get((fault.kind, None))
        if candidates and position not in ancestors:
            ancestors[position] = candidates.popleft()
    return ancestors


def _subject(fault: Finding, born: int | None) -> Hashable:
    """What a fault is about. `born` is the row of its value's birth, in the newer text."""
    term = fault.term
    if term:
        return fault.kind, term.param, term.dimension, term.inferred, term.realized
    if fault.kind is FindingKind.CONTRACT:
        return fault.kind, fault.var
    return fault.kind, born
