"""What a check has to say about one function. The values of verdicts and kinds are printed in JSON, and stored."""

from collections.abc import Iterable, Sequence
from enum import Enum, StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.terms import ContractTerm


class Verdict(StrEnum):
    CLEAN = auto()
    UNVERIFIED = auto()
    FAULT = auto()


class Severity(StrEnum):
    """From the gravest to the lightest. Notes and hints leave the verdict alone."""

    FAULT = auto()
    DOUBT = auto()
    """It makes the verdict `unverified`."""
    NOTE = auto()
    HINT = auto()


class FindingKind(StrEnum):
    LEAK = "leak"
    DOUBLE_FREE = "double-free"
    USE_AFTER_FREE = "use-after-free"
    CONTRACT = "contract"
    STRUCTURE = "structure"
    REDUNDANT_PAIR = "redundant-pair"
    COPY = "copy"
    UNVERIFIED = "unverified"
    """The kind of every doubt."""


class DoubtReason(Enum):
    """Why the checker cannot vouch for a function."""

    BEFORE_RC_INSERTION = auto()
    UNKNOWN_PHASE = auto()
    MISSING_CHECKPOINT = auto()
    ONLY_COUNTS = auto()
    DAMAGED_IR = auto()
    UNKNOWN_INSTRUCTION = auto()
    UNCLEAR_TEXT = auto()
    """It leaves open a type, or which variable a name means."""
    UNKNOWN_CALLEE = auto()
    UNKNOWN_LAYOUT = auto()
    MARKS_DISAGREE = auto()
    """A call and its callee's header do, and the rules allow that."""
    NULL_PLACEHOLDER = auto()
    OPEN_RULES = auto()
    """The verdict differs between the rules that may be in force."""
    LENT_TO_ADAPTER = auto()
    UNPLACED_LANDING = auto()
    UNPROVEN_PATH = auto()
    NO_CALLER_IN_VIEW = auto()
    """A borrowed parameter is consumed, and no one is seen to pay for it."""
    FUNDED_BUT_HELD = auto()
    """A funded parameter is consumed on some paths only."""
    BUDGET_EXHAUSTED = auto()


class LedgerEntry(Struct, frozen=True):
    row: int
    delta: int
    held: int
    """After the row."""


class ViewOf(Struct, frozen=True):
    """A borrowed parameter, or a part of one."""

    position: int
    fields: tuple[int, ...]
    """From the outermost in."""


class Finding(Struct, frozen=True):
    severity: Severity
    kind: FindingKind
    message: str
    """For display. Whatever logic needs is in another field."""
    row: int = 0
    var: int | None = None
    born: int | None = None
    last: int | None = None
    """Where the value was last released; for a leak, last owned; for a copy, used afterwards."""
    path: tuple[int, ...] = ()
    """Blocks from the entry to `row`."""
    latent: bool = False
    ledger: tuple[LedgerEntry, ...] = ()
    """Each change to the references held, along `path`."""
    param: int | None = None
    """The position of the borrowed parameter that it is about."""
    returned_view: ViewOf | None = None
    """What is returned here with no reference."""
    unlisted: int = 0
    """How many more faults this note stands for."""
    in_loop: bool = False
    """Said only of a copy."""
    reason: DoubtReason | None = None
    """Every doubt has one."""
    term: ContractTerm | None = None
    """What the oracle compared."""

    @property
    def is_fault(self) -> bool:
        return self.severity is Severity.FAULT

    def in_rows(self, rows: Sequence[int]) -> "Finding":
        """For another version of its function. `rows` has that one's row for each of this one's."""
        return replace(
            self,
            row=rows[self.row],
            born=None if self.born is None else rows[self.born],
            last=None if self.last is None else rows[self.last],
            ledger=tuple([replace(entry, row=rows[entry.row]) for entry in self.ledger]),
        )


def doubt(reason: DoubtReason, message: str, row: int = 0) -> Finding:
    return Finding(Severity.DOUBT, FindingKind.UNVERIFIED, message, row, reason=reason)


def unless_bare(fault: str, row: int) -> Finding:
    """In place of a fault on a value that may have no cell."""
    message = f"{fault}, unless its constructor has no fields, which the text does not show"
    return doubt(DoubtReason.UNKNOWN_LAYOUT, message, row)


def faults_among(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.is_fault]


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    severities = {finding.severity for finding in findings}
    if Severity.FAULT in severities:
        return Verdict.FAULT
    if Severity.DOUBT in severities:
        return Verdict.UNVERIFIED
    return Verdict.CLEAN


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    if Verdict.FAULT in found:
        return Verdict.FAULT
    if Verdict.UNVERIFIED in found:
        return Verdict.UNVERIFIED
    return Verdict.CLEAN
