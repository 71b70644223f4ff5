"""`check`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import UNSET, Struct, UnsetType

from arctui.analysis.findings import Severity, Verdict, worst
from arctui.blame.judge import FunctionJudgement, Judgement
from arctui.captures.model import OriginFacts
from arctui.history.model import FileHistory
from arctui.report.documents.base import Document, origin_entry
from arctui.report.documents.commits import JudgedCommit, judged_commits
from arctui.report.documents.finding_writer import FindingWriter, Listings, Reopen, own_name
from arctui.report.documents.findings import FindingEntry, ListingEntry
from arctui.report.findings import in_order
from arctui.report.rules import rules_name

if TYPE_CHECKING:
    from arctui.blame.repaired_file import RepairedFile


class CheckedFunction(Struct):
    name: str
    file: str | None
    verdict: Verdict
    rules: str | None
    rules_basis: str | None
    rules_candidates: list[str]


class RepairedEntry(Struct):
    """What `--repair` did."""

    file: str | None
    """Null if none was written."""
    repairs: int
    unrepaired: list[str]
    rules_to_name: str | None
    cut_literals: int


class CheckDocument(Document):
    verdict: Verdict
    rules: str | None
    """Their name, if one set holds for every function."""
    rules_basis: list[str]
    rules_open: bool
    findings: list[FindingEntry]
    """The faults that last."""
    unverified: list[FindingEntry]
    notes: list[FindingEntry]
    """Among them, the faults that a later checkpoint repairs."""
    hints: list[FindingEntry]
    """The copies in loops come first."""
    listings: list[ListingEntry]
    functions: list[CheckedFunction]
    counts: dict[Verdict, int]
    """Of the functions that were checked. Under `--module`, an import's clean functions are in no list."""
    not_checked: int
    problems: list[str]
    """What could not be read or built."""
    origins: list[OriginFacts]
    repaired: RepairedEntry | UnsetType = UNSET
    commits: list[JudgedCommit] | UnsetType = UNSET
    """Only under `--history`. Each comes after its parents."""


def _function(judged: FunctionJudgement) -> CheckedFunction:
    points = judged.history.checkpoints
    # A file that git has renamed goes by its latest name.
    points = points[-1:] if isinstance(judged.history, FileHistory) else points
    files = (point.listing.file for point in points if point.listing)
    choice = judged.rules
    return CheckedFunction(
        name=own_name(judged.history),
        file=next(files, None),
        verdict=judged.verdict,
        rules=rules_name([choice]) if choice else None,
        rules_basis=(choice.basis or None) if choice else None,
        rules_candidates=[rules.name for rules in choice.candidates] if choice else [],
    )


def _repaired(done: "RepairedFile") -> RepairedEntry:
    file = str(done.path) if done.is_written else None
    unrepaired = [history.name for history in done.unrepaired]
    return RepairedEntry(file, done.repairs, unrepaired, done.rules_to_name or None, done.cut_literals)


def check_document(
    judgements: Sequence[Judgement], reopeners: Sequence[Reopen], repaired: "RepairedFile | None" = None
) -> CheckDocument:
    """Each judgement has its reopener."""
    listings = Listings()
    writers = {}
    for judgement, reopen in zip(judgements, reopeners, strict=True):
        writer = FindingWriter(judgement.capture, reopen, listings)
        writers.update({id(history): writer for _, history in judgement.capture.functions})
    listed: dict[Severity, list[FindingEntry]] = {severity: [] for severity in Severity}
    for blamed in in_order(blamed for judgement in judgements for blamed in judgement.blamed):
        listed[blamed.severity].append(writers[id(blamed.history)].entry(blamed))
    choices = [choice for judgement in judgements for choice in judgement.rules]
    return CheckDocument(
        verdict=worst(judgement.verdict for judgement in judgements),
        rules=rules_name(choices),
        rules_basis=list(dict.fromkeys(choice.basis for choice in choices if choice.basis)),
        rules_open=any(choice.is_open for choice in choices),
        findings=listed[Severity.FAULT],
        unverified=listed[Severity.DOUBT],
        notes=listed[Severity.NOTE],
        hints=listed[Severity.HINT],
        listings=listings.entries,
        functions=[_function(judged) for judgement in judgements for judged in judgement.functions],
        counts={verdict: sum(judgement.counts[verdict] for judgement in judgements) for verdict in Verdict},
        not_checked=sum(judgement.left_out for judgement in judgements),
        problems=[gap for judgement in judgements for gap in judgement.gaps],
        origins=[origin_entry(judgement.capture.origin) for judgement in judgements],
        repaired=_repaired(repaired) if repaired else UNSET,
        commits=judged_commits(judgement.capture for judgement in judgements),
    )
