"""The checker's results, as the stepper asks for them."""

from collections.abc import Mapping

from arctui.analysis.aliases import Aliases
from arctui.analysis.findings import DoubtReason, Finding, FindingKind, Verdict, faults_among
from arctui.analysis.held import held_counts
from arctui.analysis.oracle import contract_terms
from arctui.blame.judge import Blamed, FunctionJudgement
from arctui.blame.repairs import Mender
from arctui.captures.comparison import Comparison, Side
from arctui.captures.model import History
from arctui.history.judgement import BlamedCommit, judgement_of
from arctui.history.model import as_recorded
from arctui.ir import ops
from arctui.ir.dialect import Milestone
from arctui.ir.model import Function
from arctui.repair.model import Failure
from arctui.report.findings import (
    GLYPHS,
    contract_lines,
    copies_of,
    copy_answer,
    fault_answer,
    finding_lines,
    in_order,
    remarks_of,
    verdict_line,
    witness_rows,
)
from arctui.report.ledgers import row_remarks
from arctui.report.places import Place
from arctui.report.repair_preview import preview_lines
from arctui.report.repairs import FAILURES, edit_remarks
from arctui.report.rules import rules_lines, short_rules
from arctui.report.side_by_side import Marks
from arctui.report.styled import Line, Span, line
from arctui.sessions.session import Display, Remark, Reply
from arctui.support.config import BuiltinEffect
from arctui.support.job import Job
from arctui.support.text import and_more

_SHOWN_ELSEWHERE = 200


class Verdicts:
    def __init__(self, comparison: Comparison, builtins: Mapping[str, BuiltinEffect], job: Job) -> None:
        mender = Mender(builtins, job)
        self._judgements = [mender.explain(judgement_of(capture, builtins, job)) for capture in comparison.captures]
        self._copies = copies_of(self._judgements[-1])
        self.faults = self._judgements[-1].faults
        blessed = [each for each in self._judgements[-1].blamed if isinstance(each, BlamedCommit)]
        self._stops = self.faults or blessed
        """What `next_fault` visits. A history that ends well is still about the faults that it had."""
        self.comparison = comparison

    def _find(self, history: History) -> FunctionJudgement | None:
        for judgement in self._judgements:
            judged = judgement.of(history)
            if judged:
                return judged
        return None

    def _of(self, history: History) -> FunctionJudgement:
        judged = self._find(history)
        assert judged
        return judged

    def _findings_at(self, side: Side) -> list[Finding]:
        return self._of(side.history).at.get(side.index, [])

    def answer(self, selected: Blamed | None) -> list[Span]:
        judgement = self._judgements[-1]
        if self.faults:
            return fault_answer(self.faults, _position(self.faults, selected) or 0)
        position = _position(self._copies, selected)
        if position is None:
            return verdict_line(judgement).spans
        return copy_answer(judgement.verdict, self._copies, position)

    def faulty_vars(self, side: Side, row: int) -> list[int]:
        """The values that the faults on a row are about. An RC op already names the one that matters."""
        judged = self._find(side.history)
        function = side.checkpoint.function
        if not judged or not function or isinstance(function.instr_at(row), ops.RcOp):
            return []
        faults = judged.faults_at(side.index)
        here = [fault.finding for fault in faults if row in (fault.row, fault.finding.row)]
        return [finding.var for finding in here if finding.var is not None]

    def badge(self, history: History) -> Span:
        judged = self._of(history)
        glyph, role = GLYPHS[judged.verdict]
        count = str(len(judged.faults)) if judged.faults else " "
        return glyph + count, role

    def introduces_fault(self, side: Side) -> bool:
        return any(blamed.index == side.index and blamed.finding.is_fault for blamed in self._of(side.history).blamed)

    def _is_checked(self, side: Side) -> bool:
        """Whether the checker got as far as following references."""
        recorded = as_recorded(side)
        if not side.program.dialect.has_run(Milestone.RC_INSERTION, recorded.history.phases, recorded.index):
            return False
        return not any(
            finding.kind is FindingKind.STRUCTURE or finding.reason is DoubtReason.UNKNOWN_INSTRUCTION
            for finding in self._findings_at(side)
        )

    def annotate(self, marks: Marks, side: Side, chosen: Blamed | None) -> None:
        judged = self._find(side.history)
        if not judged:
            return
        marks.faults = {fault.row: _fault_remark(fault) for fault in reversed(judged.faults_at(side.index))}
        function = side.checkpoint.function
        if not function:
            return
        if chosen and chosen.history is side.history and chosen.index == side.index:
            marks.path.update(_path_remarks(function, chosen))
        if marks.value and self._is_checked(side):
            check = judged.checks[side.index]
            held = held_counts(Aliases(function), check.convention, marks.value.var)
            marks.held = {row: _gutter(counts) for row, counts in held.items()}

    def finding_lines(self, side: Side) -> list[Line]:
        judged = self._of(side.history)
        name = side.history.name
        own = in_order(blamed for blamed in judged.blamed if not blamed.is_conservative_contract)
        elsewhere = [blamed for blamed in self.faults + self._copies if blamed.history is not side.history]
        lines = finding_lines(own, name)
        if judged.verdict is Verdict.CLEAN:
            lines.append(line(("✓ clean: ", "clean"), "no path through it leaks, frees twice or uses freed memory"))
        lines += finding_lines(elsewhere[:_SHOWN_ELSEWHERE], name)
        if len(elsewhere) > _SHOWN_ELSEWHERE:
            lines.append(line((and_more(len(elsewhere) - _SHOWN_ELSEWHERE), "muted")))
        return lines + rules_lines([judged.rules] if judged.rules else [])

    def rules_of(self, history: History) -> str:
        judged = self._find(history)
        return short_rules([judged.rules]) if judged and judged.rules else ""

    def preview_repair(self, history: History, selected: Blamed | None) -> Reply:
        """That of the selected fault if it is this function's, or else of the function's first."""
        judged = self._of(history)
        is_selected_here = selected is not None and selected.history is history and selected.finding.is_fault
        faults = judged.faults or [each for each in self._stops if each.history is history]
        fault = selected if is_selected_here else next(iter(faults), None)
        if not fault:
            return Remark(f"{history.title} has no fault to repair.")
        function = fault.listing.function if fault.listing else None
        if isinstance(fault.mending, Failure):
            return Remark(f"No repair: {FAILURES[fault.mending]}.")
        if not fault.mending or not function:
            return Remark(f"No repair: this {fault.finding.kind} fault is not one that an RC op could put right.")
        return Display(f"Repair of {history.title} at {fault.phase}", preview_lines(function, fault.mending))

    def contract_lines(self, side: Side) -> list[Line]:
        function = side.checkpoint.function
        if not function or not self._is_checked(side):
            first = side.program.dialect.phase_of(Milestone.RC_INSERTION)
            return [line((f"A contract is realized only in sound IR from {first} on. Step to such a pass.", "muted"))]
        findings = self._findings_at(side)
        at_header = [fault for fault in faults_among(findings) if fault.kind is FindingKind.CONTRACT and fault.row == 0]
        terms = contract_terms(Aliases(function), side.history.contract, findings)
        return [line(("✗ ", "fault"), fault.message) for fault in at_header] + contract_lines(function, terms)

    def next_fault(self, history: History, selected: Blamed | None, *, only_here: bool = False) -> Blamed | None:
        """The fault after the selected one, if that is in this function; otherwise the function's first."""
        if selected and selected.history is history:
            for position, fault in enumerate(self._stops, 1):
                if fault is selected:
                    return self._stops[position % len(self._stops)]
        here = [fault for fault in self._stops if fault.history is history]
        if here:
            return here[0]
        if self._stops and not only_here:
            return self._stops[0]
        return None

    def next_copy(self, selected: Blamed | None) -> Blamed | None:
        if not self._copies:
            return None
        position = _position(self._copies, selected)
        return self._copies[0 if position is None else (position + 1) % len(self._copies)]

    def opening(self, history: History, *, only_here: bool) -> Blamed | None:
        """A fault or, with none, a copy in a loop."""
        if self._stops:
            return self.next_fault(history, None, only_here=only_here)
        costly = (copy for copy in self._copies if copy.finding.in_loop)
        return next((copy for copy in costly if copy.history is history or not only_here), None)

    def place_of(self, blamed: Blamed, current_function: int) -> Place:
        comparison = self.comparison
        functions = (at for at in range(len(comparison)) if comparison.subject(at)[1] is blamed.history)
        function = next(functions, current_function)
        for at, step in enumerate(comparison[function].steps):
            if step.side.index == blamed.index:
                return Place(None, blamed.row, at, function)
        return Place(function=function)

    @staticmethod
    def witness_stops(blamed: Blamed) -> list[tuple[int, str]]:
        """The rows along a finding's witness path, each with what to say about it."""
        finding = blamed.finding
        function = blamed.listing.function if blamed.listing else None
        if not function:
            return [(0, finding.message)]
        rows = witness_rows(function, finding)
        marked = row_remarks(finding)
        block_ends = {function.label_rows[block.id] + len(block.instrs) for block in function.blocks}
        # A block whose last row is unwritten is no stop.
        ends = {block: function.label_rows[block] + len(function.by_id[block].instrs) for block in finding.path}
        path = [block for block in finding.path if ends[block] not in function.unwritten_rows]
        stops = []
        blocks_left = 0
        for position, row in enumerate(rows, 1):
            if row == finding.row:
                remark = "passed safely this time" if finding.is_fault and position < len(rows) else finding.message
            elif row in marked:
                remark = marked[row]
            else:
                remark = " → ".join(map(function.block_name, path[blocks_left : blocks_left + 2]))
            stops.append((row, remark))
            if row in block_ends:
                blocks_left += 1
        return stops


def _position(findings: list[Blamed], selected: Blamed | None) -> int | None:
    return next((at for at, finding in enumerate(findings) if finding is selected), None)


def _fault_remark(fault: Blamed) -> str:
    return edit_remarks(fault).get(fault.row, fault.finding.kind)


def _path_remarks(function: Function, blamed: Blamed) -> dict[int, str]:
    """Every row on a finding's path. Most have nothing to say."""
    remarks = {}
    for block in set(blamed.finding.path):
        label = function.label_rows[block]
        for row in range(label, label + 1 + len(function.by_id[block].instrs)):
            remarks[row] = ""
    return remarks | remarks_of(blamed)


def _gutter(counts: set[int]) -> str:
    if len(counts) == 1:
        return f" {min(counts)}"
    return f" {min(counts)}–{max(counts)}"
