"""From what the checker blamed to its entry in a document."""

from collections.abc import Callable
from typing import assert_never

from msgspec import UNSET
from msgspec.structs import asdict

from arctui.analysis.findings import Finding, FindingKind
from arctui.blame.judge import Blamed
from arctui.captures.model import Capture, History, Program
from arctui.history.judgement import BlamedCommit
from arctui.ir.listing import Listing
from arctui.ir.model import Function
from arctui.repair.edits import Add, Edit, Recount, Relocate, Remove, text_of
from arctui.repair.model import Failure, Mended
from arctui.report.documents.changes import change_entries
from arctui.report.documents.commits import commit_entry
from arctui.report.documents.findings import (
    Action,
    EditEntry,
    FindingEntry,
    LedgerRow,
    ListingEntry,
    RepairEntry,
    Sighting,
)
from arctui.report.documents.spots import Locator, Spot, block_name
from arctui.report.repairs import advice, headline

Reopen = Callable[[Program, str, str], str]
"""Gives the command that opens a program's function at a phase."""
_AFTER_A_FREE = (FindingKind.DOUBLE_FREE, FindingKind.USE_AFTER_FREE)


class Listings:
    """Holds each version of a function once, however many findings are about it."""

    def __init__(self, *, with_ir: bool = True) -> None:
        self.entries: list[ListingEntry] = []
        self._with_ir = with_ir
        self._indexes: dict[tuple[int, int], int] = {}

    def index_of(self, program: Program, history: History, index: int) -> int | None:
        function = history.checkpoints[index].function
        if not function:
            return None
        key = id(history), index
        if key not in self._indexes:
            self._indexes[key] = len(self.entries)
            self.entries.append(self._entry(program, history, index, function))
        return self._indexes[key]

    def _entry(self, program: Program, history: History, index: int, function: Function) -> ListingEntry:
        phase = history.checkpoints[index].phase
        entry = ListingEntry(own_name(history), phase, function.text() if self._with_ir else None, None, [])
        earlier = history.with_ir(index)
        if earlier is not None:
            from arctui.captures.comparison import Side, Step  # noqa: PLC0415 - most checks compare nothing

            entry.compared_with = history.checkpoints[earlier].phase
            entry.changes = change_entries(Step(phase, Side(program, history, earlier), Side(program, history, index)))
        return entry


def own_name(history: History) -> str:
    """As the IR has it, which namesakes share."""
    listing = next((point.listing for point in history.checkpoints if point.listing), None)
    return listing.dialect.printed_name(history.name) if listing else history.name


class FindingWriter:
    """For the findings of one capture."""

    def __init__(self, capture: Capture, reopen: Reopen, listings: Listings) -> None:
        self._programs = {id(history): program for program, history in capture.functions}
        self._locators = {id(program): Locator(program) for program in capture.programs}
        self._reopen = reopen
        self._listings = listings

    def entry(self, blamed: Blamed) -> FindingEntry:
        program = self._programs[id(blamed.history)]
        listing = blamed.listing
        finding = blamed.finding
        sighting = self._sighting(blamed, finding, blamed.row)
        sighting.message = headline(blamed)
        sighting.latent = blamed.is_latent
        compiled_as = own_name(blamed.history)
        is_copy = finding.kind is FindingKind.COPY
        function = program.dialect.written_as(compiled_as) if is_copy else compiled_as
        entry = FindingEntry(
            **asdict(sighting),
            function=function,
            title=program.dialect.sigil + function,
            phase=blamed.phase,
            file=listing.file if listing else None,
            introduced_by=blamed.introduced_by or None,
            repaired_by=blamed.repaired_by or None,
            repair=_repair(blamed),
            no_repair=blamed.mending if isinstance(blamed.mending, Failure) else None,
            consequences=[self._sighting(blamed, other, other.row) for other in blamed.consequences],
            listing=self._listings.index_of(program, blamed.history, blamed.index) if finding.is_fault else None,
            command=self._reopen(program, blamed.history.name, blamed.phase),
            saved_in=program.saved_in or UNSET,
            in_loop=finding.in_loop if is_copy else UNSET,
            compiled_as=UNSET if function == compiled_as else compiled_as,
        )
        if isinstance(blamed, BlamedCommit):
            entry.blessed_by = commit_entry(blamed.blessed_by)
            entry.may_be_older = blamed.may_be_older
            entry.fixed_by = commit_entry(blamed.fixed_by) if blamed.fixed_by else None
        return entry

    def _sighting(self, blamed: Blamed, finding: Finding, row: int) -> Sighting:
        listing = blamed.listing
        function = listing.function if listing else None
        locator = self._locators[id(self._programs[id(blamed.history)])]

        def line_of(at: int | None) -> int | None:
            return listing.file_line(at) if listing and at is not None else None

        def spot_of(at: int | None) -> Spot | None:
            return locator.spot(blamed.history.name, listing, at)

        here = spot_of(row)
        is_after_a_free = finding.kind in _AFTER_A_FREE
        return Sighting(
            kind=finding.kind,
            message=finding.message,
            value=function.var_name(finding.var) if function and finding.var is not None else None,
            line=line_of(row),
            ir_line=here.ir_line if here else None,
            instruction=here.instruction if here else None,
            source=here.source if here else None,
            latent=finding.latent,
            path=function.path_names(finding.path) if function else [],
            born_line=line_of(finding.born),
            last_line=line_of(finding.last),
            fault_line=line_of(finding.row),
            born=spot_of(finding.born),
            freed=spot_of(_freeing_row(finding)) if is_after_a_free else None,
            last_use=None if is_after_a_free else spot_of(finding.last),
            fault=here if row == finding.row else spot_of(finding.row),
            ledger=_ledger(finding, listing),
        )


def _freeing_row(finding: Finding) -> int | None:
    """A view has no release of its own. It dies where its parent's ledger reaches zero."""
    if finding.last is not None:
        return finding.last
    return next((entry.row for entry in reversed(finding.ledger) if entry.delta < 0 and entry.held == 0), None)


def _ledger(finding: Finding, listing: Listing | None) -> list[LedgerRow]:
    function = listing.function if listing else None
    if not listing or not function:
        return []
    return [
        LedgerRow(
            listing.file_line(entry.row),
            entry.delta,
            entry.held,
            function.row_text(entry.row),
            function.line_of(entry.row),
        )
        for entry in finding.ledger
    ]


def _repair(blamed: Blamed) -> RepairEntry | None:
    listing = blamed.listing
    if not blamed.repair or not listing or not listing.function:
        return None
    assert isinstance(blamed.mending, Mended)
    edits = [_edit(edit, listing, listing.function) for edit in blamed.repair.edits]
    return RepairEntry(edits, len(blamed.mending.repairs) - 1)


def _edit(edit: Edit, listing: Listing, function: Function) -> EditEntry:
    return EditEntry(
        action=_action(edit),
        line=listing.file_line(edit.row),
        ir_line=function.line_of(edit.row),
        block=block_name(function, edit.row),
        instruction=text_of(edit.instr, function),
        text=advice(edit, function),
        to_line=listing.file_line(edit.before) if isinstance(edit, Relocate) else UNSET,
        to_ir_line=function.line_of(edit.before) if isinstance(edit, Relocate) else UNSET,
    )


def _action(edit: Edit) -> Action:
    match edit:
        case Add():
            return "add"
        case Remove():
            return "remove"
        case Relocate():
            return "move"
        case Recount():
            return "recount"
        case _:
            assert_never(edit)
