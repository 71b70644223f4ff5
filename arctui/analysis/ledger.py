"""Keep each cell's ledger as a path goes along, and read off that of the one at fault."""

from arctui.analysis.cells import VIEW, Cell
from arctui.analysis.findings import FindingKind, LedgerEntry
from arctui.analysis.postings import Posting, entries_of
from arctui.analysis.state import State


def post(state: State, row: int) -> None:
    """Record what a row did to the references held."""
    for cell in state.cells:
        held = cell.held()
        if cell.ledger is None:
            cell.ledger = _opening(cell, row, held)
        if cell.ledger.held != held:
            cell.ledger = Posting(row, held, cell.ledger)
    for cell in state.cells:
        lenders = [parent for parent, field in cell.parents if field == VIEW or not parent.held()]
        if lenders:
            lender = lenders[0]
            is_itself_lent = lender.parents and not lender.held()
            cell.lenders_ledger = lender.lenders_ledger if is_itself_lent else lender.ledger


def _opening(cell: Cell, row: int, held: int) -> Posting:
    """A field gets its cell late, and has been held for as long as its parent has."""
    for parent, field in cell.parents:
        if field != VIEW and parent.ledger:
            return parent.ledger if parent.is_inline else Posting(parent.born, min(1, parent.held()))
    return Posting(row, held)


def ledger_at_fault(cell: Cell, kind: FindingKind, row: int) -> tuple[LedgerEntry, ...]:
    # A field that this very row reaches for the first time has only the story of what it is in.
    latest = next((each.ledger for each in (cell, *cell.ancestors()) if each.ledger), None)
    if latest is None:
        return ()
    lent = cell.lenders_ledger
    if (
        lent
        and lent.previous
        and lent.held <= 0
        and latest.held == 0
        and lent.row != latest.row
        and not cell.is_alive()
    ):
        # It died with the value that it is a view of.
        latest = lent
    if kind is FindingKind.DOUBLE_FREE:
        latest = Posting(row, min(cell.held(), -1), latest)
    elif kind is FindingKind.USE_AFTER_FREE and latest.held > 0:
        # The row itself gave up the last reference.
        latest = Posting(row, 0, latest)
    return entries_of(latest)
