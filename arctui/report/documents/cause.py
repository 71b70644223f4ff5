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
    text: str
    at: Spot | None


class CauseEntry(Struct):
    """`instruction` to `repair` are those of the first finding or, with none, come from running the IR at `phase`."""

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
    """Of the object at fault when the IR at `phase` is run."""
    findings: list[FindingEntry] = []
    """All the faults that the checker finds, with those of `function` at `phase` first."""
    listing: int | None = None
    """The index, in the document's `listings`, of `function` at `phase`."""
