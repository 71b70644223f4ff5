"""The checker's results, as the stepper asks for them."""

from collections.abc import Mapping

from arctui.analysis.aliases import Aliases
from arctui.analysis.findings import CONTRACT, STRUCTURE
from arctui.analysis.oracle import contract_cells
from arctui.analysis.ownership import OwnershipCheck
from arctui.blame.judge import Blamed, FunctionJudgement, Judgement
from arctui.captures.comparison import Comparison, Side
from arctui.captures.model import History
from arctui.ir import ops
from arctui.ir.dialect import Milestone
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

    def _of(self, history: History) -> FunctionJudgement:
        return next(filter(None, (judgement.of(history) for judgement in self._judgements)))

    def badge(self, history: History) -> Span:
        judged = self._of(history)
        glyph, role = GLYPHS[judged.verdict]
        return f"{glyph}{len(judged.faults) or ' '}", role

    def introduces_fault(self, side: Side) -> bool:
        return any(b.index == side.index and b.finding.severity == "fault" for b in self._of(side.history).blamed)

    def _is_checked(self, side: Side) -> bool:
        function = side.checkpoint.function
        if not function or not side.program.dialect.has_run(Milestone.RC_INSERTION, side.history.phases, side.index):
            return False
        findings = self._of(side.history).at.get(side.index, [])
        return not any(f.kind == STRUCTURE or isinstance(function.instr_at(f.row), ops.Unknown) for f in findings)

    def annotate(self, marks: Marks, side: Side, chosen: Blamed | None) -> None:
        if not any(judgement.of(side.history) for judgement in self._judgements):
            return
        judged, function = self._of(side.history), side.checkpoint.function
        faults = [finding for finding in judged.at.get(side.index, ()) if finding.severity == "fault"]
        marks.faults = {finding.row: finding.kind for finding in reversed(faults)}
        if function and chosen and chosen.history is side.history and chosen.index == side.index:
            for block in set(chosen.finding.path):
                label = function.label_rows[block]
                marks.path.update(dict.fromkeys(range(label, label + 1 + len(function.by_id[block].instrs)), ""))
            marks.path.update(landmarks(chosen.finding))
        if function and marks.value and self._is_checked(side):
            held = OwnershipCheck(Aliases(function), judged.scopes[side.index]).held(marks.value.var)
            marks.held = {
                row: f" {min(counts)}" + f"–{max(counts)}" * (len(counts) > 1) for row, counts in held.items()
            }

    def finding_lines(self, side: Side) -> list[Line]:
        own = [blamed for blamed in self._of(side.history).blamed if not blamed.is_conservative_contract]
        elsewhere = [blamed for blamed in self.faults if blamed.history is not side.history]
        clean = [
            line(
                ("✓ clean: ", "clean"), f"no path through @{side.history.name} leaks, frees twice or uses freed memory"
            )
        ]
        lines = clean if self._of(side.history).verdict == "clean" else []
        lines += finding_lines(own + elsewhere[:_FAULTS_ELSEWHERE], side.history.name)
        if len(elsewhere) > _FAULTS_ELSEWHERE:
            lines.append(line((and_more(len(elsewhere) - _FAULTS_ELSEWHERE), "muted")))
        return lines

    def contract_lines(self, side: Side) -> list[Line]:
        function, findings = side.checkpoint.function, self._of(side.history).at.get(side.index, [])
        if not function or not self._is_checked(side):
            first = side.program.dialect.phase_of(Milestone.RC_INSERTION)
            return [line((f"A contract is realized only in sound IR from {first} on. Step to such a pass.", "muted"))]
        said = [
            line(("✗ ", "fault"), f.message)
            for f in findings
            if f.kind == CONTRACT and not f.row and f.severity == "fault"
        ]
        return said + contract_lines(function, contract_cells(Aliases(function), side.history.contract, findings))

    def next_fault(self, history: History, selected: Blamed | None, *, only_here: bool = False) -> Blamed | None:
        """The fault after the selected one, if that is in this function; otherwise the function's first."""
        if selected and selected.history is history:
            for position, fault in enumerate(self.faults, 1):
                if fault is selected:
                    return self.faults[position % len(self.faults)]
        here = [fault for fault in self.faults if fault.history is history]
        return next(iter(here if here or only_here else self.faults), None)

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
        rows, marked = witness_rows(function, finding), landmarks(finding)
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
