"""What to say of a cell that was still held when its last name went: a leak, a doubt, a note, or nothing."""

from msgspec.structs import replace

from arctui.analysis.cells import Cell, Payload
from arctui.analysis.families import Family
from arctui.analysis.findings import DoubtReason, Finding, FindingKind, Severity, doubt, unless_bare
from arctui.analysis.postings import entries_of
from arctui.analysis.state import LostCell
from arctui.analysis.survey import Survey
from arctui.analysis.witness import Sighting, Trail, WayOut, Witnesses
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.rules import Party
from arctui.ir.types import TypeKind


def abandoned(cell: Cell, row: int, function: Function) -> Finding:
    message = f"{function.var_name(cell.var)} is still held when this panic leaves the function without unwinding"
    return Finding(Severity.NOTE, FindingKind.LEAK, message, row, cell.var, cell.born)


class LeakJudge:
    def __init__(self, survey: Survey, witnesses: Witnesses, *, is_cleaned_up: bool) -> None:
        """`is_cleaned_up` is false before `Milestone.UNWIND_CLEANUP`, when handles may still be held at Resume."""
        self._survey = survey
        self._function = survey.function
        self._witnesses = witnesses
        self._handles_unwind = is_cleaned_up or not survey.rules.cleans_up_unwinding_late

    def judge(self, lost: LostCell, block: int, family: Family, trail: Trail) -> Sighting | None:
        """The cell has no name from `block` on. That is a leak only if the function can end from there."""
        cell = lost.cell
        way_out = self._way_out(cell, block)
        if not way_out:
            panic_row = self._survey.dead_ends.get(block)
            return None if panic_row is None else Sighting(abandoned(cell, panic_row, self._function))
        end = self._function.by_id[way_out.end]
        row = self._survey.end_row(end)
        unclear = self._doubt(lost, row)
        if unclear:
            return Sighting(unclear)
        function = self._function
        message = f"{function.var_name(cell.var)} is still held at {function.dialect.op_name(function, end.terminator)}"
        if cell.own > 1:
            message += f", with {cell.own} references"
        if cell.payload is Payload.MAYBE_BARE:
            return Sighting(unless_bare(message, row))
        last = self._last_owned(cell, family, trail)
        leak = Finding(Severity.FAULT, FindingKind.LEAK, message, row, cell.var, cell.born, last, latent=cell.is_latent)
        leak = replace(leak, param=cell.param, ledger=entries_of(cell.ledger))
        return Sighting(leak, trail, way_out)

    def _way_out(self, cell: Cell, block: int) -> WayOut | None:
        returning = self._witnesses.way_out(block, ops.Return)
        if returning or self._may_be_held_at_resume(cell):
            return returning
        return self._witnesses.way_out(block, ops.Resume)

    def _may_be_held_at_resume(self, cell: Cell) -> bool:
        is_handle = cell.var in self._survey.handles or cell.ty.kind is TypeKind.ITERATOR
        if is_handle and not self._handles_unwind:
            return True
        is_callers_reference = cell.born == 0 and cell.own == 1 and cell.param is None
        callers_clean_up = self._survey.rules.unwinding_spends is Party.CALLER
        return is_callers_reference and callers_clean_up and self._survey.scope.is_invoked(self._function.name)

    def _doubt(self, lost: LostCell, row: int) -> Finding | None:
        cell = lost.cell
        opening = f"{self._function.var_name(cell.var)} is never released whole, and"
        if cell.param in self._survey.summary.funded and not self._survey.scope.has_callers(self._function.name):
            message = f"{opening} its caller may pay for it only on other paths"
            return replace(doubt(DoubtReason.FUNDED_BUT_HELD, message, row), param=cell.param)
        may_hold_nothing = cell.payload is Payload.MAYBE_EMPTY or cell.var in self._survey.uncertain
        if not lost.is_certain or (may_hold_nothing and cell.is_untouched and not cell.fields):
            return doubt(DoubtReason.UNKNOWN_LAYOUT, f"{opening} the IR does not show what `{cell.ty}` holds", row)
        return None

    def _last_owned(self, cell: Cell, family: Family, trail: Trail) -> int:
        """The last row on the path so far that uses the value under any of its names."""
        names = self._survey.aliases.reached(cell.var)
        step: Trail | None = trail
        while step:
            for row, instr in reversed(family.events.get(step.block, ())):
                if row == cell.born or not names.isdisjoint(instr.args):
                    return row
            step = step.previous
        return cell.last
