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
from arctui.sessions.walk import Walk
from arctui.support.config import BuiltinEffect
from arctui.support.job import Job
from arctui.support.text import and_more

_FAULTS_ELSEWHERE = 200


class Verdicts:
    def __init__(self, comparison: Comparison, builtins: Mapping[str, BuiltinEffect], job: Job) -> None:
        self._judgements = [Judgement(capture, builtins, job) for capture in comparison.captures]
        self.faults = self._judgements[-1].faults
        self.selected: Blamed | None = None
        self._stop = -1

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

    def annotate(self, marks: Marks, side: Side) -> None:
        if not any(judgement.of(side.history) for judgement in self._judgements):
            return
        judged, function = self._of(side.history), side.checkpoint.function
        faults = [finding for finding in judged.at.get(side.index, ()) if finding.severity == "fault"]
        marks.faults = {finding.row: finding.kind for finding in reversed(faults)}
        if function and (chosen := self.selected) and chosen.history is side.history and chosen.index == side.index:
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

    def select(self, blamed: Blamed | None) -> None:
        self.selected, self._stop = blamed, -1

    def choose_next(self, walk: Walk, *, only_here: bool = False) -> bool:
        """Select the fault after the selected one or, if none is, the first in the current function."""
        here = [blamed for blamed in self.faults if blamed.history is walk.step.side.history]
        position = next((at for at, blamed in enumerate(self.faults) if blamed is self.selected), None)
        if position is not None and any(blamed is self.selected for blamed in here):
            self.select(self.faults[(position + 1) % len(self.faults)])
        else:
            self.select(next(iter(here if here or only_here else self.faults), None))
        return self.selected is not None

    def place(self, walk: Walk) -> Place | None:
        if not (chosen := self.selected):
            return None
        comparison = walk.comparison
        function = next(
            (at for at in range(len(comparison)) if comparison.subject(at)[1] is chosen.history), walk.function
        )
        steps = [at for at, step in enumerate(comparison[function].steps) if step.side.index == chosen.index]
        return Place(None, chosen.finding.row, steps[0], function) if steps else Place(function=function)

    def next_stop(self) -> tuple[int, str]:
        """The next row along the selected finding's witness path, and what to say about it."""
        assert self.selected
        finding, listing = self.selected.finding, self.selected.listing
        function = listing.function if listing else None
        stops = witness_rows(function, finding) if function else [0]
        ends = {function.label_rows[block.id] + len(block.instrs) for block in function.blocks} if function else ()
        self._stop = (self._stop + 1) % len(stops)
        row = stops[self._stop]
        remark = landmarks(finding).get(row)
        if not remark:
            # Each block of the path but the last gives one stop at its end.
            taken = sum(at in ends for at in stops[: self._stop])
            remark = " → ".join(f"bb{block}" for block in finding.path[taken : taken + 2])
        if row == finding.row:
            remark = finding.message if self._stop == len(stops) - 1 else "passed safely this time"
        return row, f"Witness {self._stop + 1}/{len(stops)}: {remark}"
