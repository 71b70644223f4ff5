"""The checker's results, as the stepper asks for them."""

from collections.abc import Mapping

from arctui.analysis.aliases import Aliases
from arctui.analysis.findings import DoubtReason, Finding, FindingKind, Verdict, faults_among
from arctui.analysis.held import held_counts
from arctui.analysis.oracle import contract_terms
from arctui.blame.judge import Blamed, FunctionJudgement, Judgement
from arctui.captures.comparison import Comparison, Side
from arctui.captures.model import History
from arctui.ir.dialect import Milestone
from arctui.ir.model import Function
from arctui.report.findings import GLYPHS, contract_lines, finding_lines, landmarks, witness_rows
from arctui.report.side_by_side import Marks
from arctui.report.steps import Place
from arctui.report.styled import Line, Span, line
from arctui.support.config import BuiltinEffect
from arctui.support.job import Job
from arctui.support.text import and_more

_FAULTS_ELSEWHERE = 200


class Verdicts:
    def __init__(self, comparison: Comparison, builtins: Mapping[str, BuiltinEffect], job: Job) -> None:
        self._judgements = [Judgement(capture, builtins, job) for capture in comparison.captures]
        self.faults = self._judgements[-1].faults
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

    def badge(self, history: History) -> Span:
        judged = self._of(history)
        glyph, role = GLYPHS[judged.verdict]
        count = str(len(judged.faults)) if judged.faults else " "
        return glyph + count, role

    def introduces_fault(self, side: Side) -> bool:
        return any(blamed.index == side.index and blamed.finding.is_fault for blamed in self._of(side.history).blamed)

    def _is_checked(self, side: Side) -> bool:
        """Whether the checker got as far as following references."""
        if not side.program.dialect.has_run(Milestone.RC_INSERTION, side.history.phases, side.index):
            return False
        return not any(
            finding.kind is FindingKind.STRUCTURE or finding.reason is DoubtReason.UNKNOWN_INSTRUCTION
            for finding in self._findings_at(side)
        )

    def annotate(self, marks: Marks, side: Side, chosen: Blamed | None) -> None:
        judged = self._find(side.history)
        if not judged:
            return
        marks.faults = {fault.row: fault.kind for fault in reversed(faults_among(self._findings_at(side)))}
        function = side.checkpoint.function
        if not function:
            return
        if chosen and chosen.history is side.history and chosen.index == side.index:
            marks.path.update(_path_remarks(function, chosen.finding))
        if marks.value and self._is_checked(side):
            check = judged.checks[side.index]
            held = held_counts(Aliases(function), check.convention, marks.value.var)
            marks.held = {row: _gutter(counts) for row, counts in held.items()}

    def finding_lines(self, side: Side) -> list[Line]:
        judged = self._of(side.history)
        name = side.history.name
        own = [blamed for blamed in judged.blamed if not blamed.is_conservative_contract]
        elsewhere = [blamed for blamed in self.faults if blamed.history is not side.history]
        lines = []
        if judged.verdict is Verdict.CLEAN:
            lines.append(
                line(("✓ clean: ", "clean"), f"no path through @{name} leaks, frees twice or uses freed memory")
            )
        lines += finding_lines(own + elsewhere[:_FAULTS_ELSEWHERE], name)
        if len(elsewhere) > _FAULTS_ELSEWHERE:
            lines.append(line((and_more(len(elsewhere) - _FAULTS_ELSEWHERE), "muted")))
        return lines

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
            for position, fault in enumerate(self.faults, 1):
                if fault is selected:
                    return self.faults[position % len(self.faults)]
        here = [fault for fault in self.faults if fault.history is history]
        if here:
            return here[0]
        if self.faults and not only_here:
            return self.faults[0]
        return None

    def place_of(self, blamed: Blamed, current_function: int) -> Place:
        comparison = self.comparison
        functions = (at for at in range(len(comparison)) if comparison.subject(at)[1] is blamed.history)
        function = next(functions, current_function)
        for at, step in enumerate(comparison[function].steps):
            if step.side.index == blamed.index:
                return Place(None, blamed.finding.row, at, function)
        return Place(function=function)

    @staticmethod
    def witness_stops(blamed: Blamed) -> list[tuple[int, str]]:
        """The rows along a finding's witness path, each with what to say about it."""
        finding = blamed.finding
        function = blamed.listing.function if blamed.listing else None
        if not function:
            return [(0, finding.message)]
        rows = witness_rows(function, finding)
        marked = landmarks(finding)
        block_ends = {function.label_rows[block.id] + len(block.instrs) for block in function.blocks}
        stops = []
        blocks_left = 0
        for position, row in enumerate(rows, 1):
            if row == finding.row:
                remark = finding.message if position == len(rows) else "passed safely this time"
            elif row in marked:
                remark = marked[row]
            else:
                remark = " → ".join(f"bb{block}" for block in finding.path[blocks_left : blocks_left + 2])
            stops.append((row, remark))
            if row in block_ends:
                blocks_left += 1
        return stops


def _path_remarks(function: Function, finding: Finding) -> dict[int, str]:
    """Every row on a finding's path. Only its landmarks have anything to say."""
    remarks = {}
    for block in set(finding.path):
        label = function.label_rows[block]
        for row in range(label, label + 1 + len(function.by_id[block].instrs)):
            remarks[row] = ""
    return remarks | landmarks(finding)


def _gutter(counts: set[int]) -> str:
    if len(counts) == 1:
        return f" {min(counts)}"
    return f" {min(counts)}–{max(counts)}"
