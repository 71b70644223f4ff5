"""A finding, with all that it takes to fix it."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from arctui.analysis.findings import FindingKind
from arctui.repair.model import Failure
from arctui.report.documents.changes import ChangeEntry
from arctui.report.documents.commits import CommitEntry
from arctui.report.documents.spots import SourceLine, Spot

Action = Literal["add", "remove", "move", "recount"]


class LedgerRow(Struct, frozen=True):
    """One change to the references that the function holds."""

    line: int
    delta: int
    held: int
    """After the row."""
    instruction: str
    ir_line: int


class EditEntry(Struct, frozen=True):
    """Lines are those of the IR before any edit is made."""

    action: Action
    line: int
    """An addition goes before it. Any other edit is made to it."""
    ir_line: int
    block: str | None
    instruction: str
    """What is added or removed, or what the row becomes."""
    text: str
    to_line: int | UnsetType = UNSET
    """A move goes before it."""
    to_ir_line: int | UnsetType = UNSET


class RepairEntry(Struct, frozen=True):
    """The checker passed the function with this repair and its others made."""

    edits: list[EditEntry]
    other_repairs: int


class Sighting(Struct):
    """Something that the checker saw."""

    kind: FindingKind
    message: str
    value: str | None
    """The variable that it is about, such as `%3`."""
    line: int | None
    """Where the repair goes or, with none, where the fault shows."""
    ir_line: int | None
    """`line`, in the function's printed IR."""
    instruction: str | None
    source: SourceLine | None
    latent: bool
    """The value owns no heap memory, but the same placement corrupts one that does."""
    path: list[str]
    """The blocks from the entry to the fault."""
    born_line: int | None
    last_line: int | None
    fault_line: int | None
    born: Spot | None
    freed: Spot | None
    """For a double free or a use after free: where the last reference was given up."""
    last_use: Spot | None
    """For a leak: where the value was last owned. For a copy: the later use that forces it."""
    fault: Spot | None
    ledger: list[LedgerRow]
    """Along `path`."""


class FindingEntry(Sighting):
    function: str
    """The name in the IR, which several functions may share."""
    title: str
    """`function` as its compiler writes it, such as `@main`."""
    phase: str
    """The checkpoint that its lines refer to. For a fault, the first that has it."""
    file: str | None
    introduced_by: str | None
    repaired_by: str | None
    repair: RepairEntry | None
    no_repair: Failure | None
    """Why a search found none."""
    consequences: list[Sighting]
    """The other findings that the repair clears."""
    listing: int | None
    """For a fault: the index, in the document's `listings`, of its function's IR."""
    command: str
    """Opens the function at that checkpoint."""
    saved_in: str | UnsetType = UNSET
    """The saved capture that holds the IR. `file` and `source` are then as they were when it was saved."""
    in_loop: bool | UnsetType = UNSET
    """Only on a `copy` hint."""
    compiled_as: str | UnsetType = UNSET
    """On a `copy` hint in a function that the compiler made: its name. `function` is then the user's definition."""
    blessed_by: CommitEntry | UnsetType = UNSET
    """Only for a fault under `--history`, as are the next two. It may be on a branch that `phase` merged."""
    may_be_older: bool | UnsetType = UNSET
    """What came before `blessed_by` is unverified, or is not in this clone."""
    fixed_by: CommitEntry | UnsetType | None = UNSET


class ListingEntry(Struct):
    """A faulty function, at the checkpoint that brought the fault in."""

    function: str
    phase: str
    ir: str | None
    """Null under `--brief`."""
    compared_with: str | None
    """The last earlier checkpoint that has IR."""
    changes: list[ChangeEntry]
    """Since `compared_with`: what the pass to blame did."""
