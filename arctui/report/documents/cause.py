"""The cause of a dual run's difference, with all that it takes to fix it."""

from msgspec import Struct

from arctui.dual.model import CauseKind, PartingKind
from arctui.report.documents.findings import FindingEntry, LedgerRow, RepairEntry
from arctui.report.documents.lives import LifeEntry
from arctui.report.documents.spots import SourceLine, Spot


class PartingEntry(Struct):
    """The first instruction that does otherwise after the blamed pass than before it."""

    kind: PartingKind
    function: str
    row: int
    instruction: str
    turn: int
    """How many times it had run, this one included."""
    before: str
    """The block that it went to, or the value that it gave, before the pass."""
    after: str
    earlier_name: str
    """What the block in `before` was called before the pass, if that renamed it."""
    text: str
    at: Spot | None


class CauseEntry(Struct):
    """Why the two runs differ.

    `instruction` to `repair` come from the first finding. With none, they come from running the IR at `phase` or, if
    that shows nothing, from the trace of the compiled run.
    """

    kind: CauseKind
    text: str
    phase: str | None
    function: str | None
    behaviours: dict[str, str]
    """What the machine did at each checkpoint."""
    command: str
    """Opens the function at that checkpoint."""
    instruction: str | None = None
    source: SourceLine | None = None
    born: Spot | None = None
    freed: Spot | None = None
    fault: Spot | None = None
    ledger: list[LedgerRow] = []
    repair: RepairEntry | None = None
    parting: PartingEntry | None = None
    """For a wrong result with no memory fault."""
    life: LifeEntry | None = None
    """Of the object at fault."""
    findings: list[FindingEntry] = []
    """All the faults that the checker finds, with those of `function` at `phase` first."""
    listing: int | None = None
    """The index, in the document's `listings`, of `function` at `phase`."""
