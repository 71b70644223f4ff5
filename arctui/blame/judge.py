"""Check every checkpoint that has IR, and trace each fault back to where it first appears."""

from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import cached_property
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.checker import Checker, Subject
from arctui.analysis.findings import CONTRACT, STRUCTURE, Finding, Verdict, doubt, verdict_of, worst
from arctui.analysis.scope import Scope
from arctui.captures.model import Capture, History, Program
from arctui.diff.changes import FunctionDiff
from arctui.ir.dialect import Complaint, Milestone
from arctui.ir.listing import Listing
from arctui.ir.rules import Rules
from arctui.support.config import BuiltinEffect
from arctui.support.job import Job


class Blamed(Struct, frozen=True):
    """A finding, placed in the pipeline."""

    finding: Finding
    history: History
    index: int
    """The checkpoint whose rows `finding` refers to: the one that introduced it."""
    introduced_by: str = ""
    repaired_by: str = ""

    @property
    def phase(self) -> str:
        return self.history.checkpoints[self.index].phase

    @property
    def listing(self) -> Listing | None:
        return self.history.checkpoints[self.index].listing

    @property
    def severity(self) -> str:
        return "note" if self.repaired_by else self.finding.severity

    @property
    def is_conservative_contract(self) -> bool:
        """These are many and harmless, so they are listed only on request."""
        return self.severity == "hint" and self.finding.kind == CONTRACT


class FunctionJudgement(Struct):
    history: History
    at: dict[int, list[Finding]] = {}
    """The findings at each checkpoint that has IR."""
    scopes: dict[int, Scope] = {}
    blamed: list[Blamed] = []
    verdict: Verdict = "unverified"

    @property
    def faults(self) -> list[Blamed]:
        return [blamed for blamed in self.blamed if blamed.severity == "fault"]


class Judgement:
    def __init__(
        self,
        capture: Capture,
        builtins: Mapping[str, BuiltinEffect],
        job: Job,
        phase: str | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        """`phase` judges the functions as they stood at that checkpoint. `only` names those that count."""
        self.capture = capture
        self.functions: list[FunctionJudgement] = []
        for program in capture.programs:
            self.functions += _ProgramJudge(program, builtins, job, phase).judged
        if only is not None:
            self.functions = [judged for judged in self.functions if judged.history.name in only]
        self.left_out = len(capture.functions) - len(self.functions)

    @cached_property
    def _by_history(self) -> dict[int, FunctionJudgement]:
        return {id(function.history): function for function in self.functions}

    def of(self, history: History) -> FunctionJudgement | None:
        return self._by_history.get(id(history))

    @property
    def blamed(self) -> list[Blamed]:
        return [blamed for function in self.functions for blamed in function.blamed]

    @property
    def faults(self) -> list[Blamed]:
        return [blamed for function in self.functions for blamed in function.faults]

    @property
    def gaps(self) -> list[str]:
        """Why the capture as a whole cannot be called clean."""
        failed = [f"{program.name}: the build failed" for program in self.capture.programs if program.failed]
        return self.capture.problems + failed

    @property
    def verdict(self) -> Verdict:
        return worst([*(function.verdict for function in self.functions), "unverified" if self.gaps else "clean"])


class _ProgramJudge:
    def __init__(self, program: Program, builtins: Mapping[str, BuiltinEffect], job: Job, phase: str | None) -> None:
        self.program, self.builtins, self.job = program, builtins, job
        self.known = {program.dialect.called_as(history.name) for history in program.functions}
        self.judged = [FunctionJudgement(history) for history in program.functions if phase in (None, *history.phases)]
        ends = [_end(judged.history, phase) for judged in self.judged]
        lasts = [judged.history.with_ir(end) for judged, end in zip(self.judged, ends, strict=True)]
        finals = [(judged, last) for judged, last in zip(self.judged, lasts, strict=True) if last is not None]
        # The final IR decides the convention for every checkpoint.
        settled = replace(self._check(finals, program.rules).rules, convention_is_known=True)
        earlier: dict[str, list[tuple[FunctionJudgement, int]]] = {}
        for judged, last in zip(self.judged, lasts, strict=True):
            for index, point in enumerate(judged.history.checkpoints[: last or 0]):
                if point.listing:
                    earlier.setdefault(f"{point.phase} {judged.history.phases[:index].count(point.phase)}", []).append(
                        (judged, index)
                    )
        for group in earlier.values():
            self._check(group, settled)
        for judged, end in zip(self.judged, ends, strict=True):
            _conclude(judged, end, self._missing_at_end(judged.history, end, phase))
        for history in program.functions:
            if phase and phase not in history.phases:
                missing = Blamed(doubt(f"it has no checkpoint named {phase}"), history, len(history.checkpoints) - 1)
                self.judged.append(FunctionJudgement(history, blamed=[missing]))
        by_name = {judged.history.name: judged for judged in self.judged}
        for name, finding in _compiler_findings(program) if self.judged else ():
            judged = by_name.get(name or "") or next((j for j in self.judged if j.faults), self.judged[0])
            index = max(judged.at, default=len(judged.history.checkpoints) - 1)
            judged.at.setdefault(index, []).append(finding)
            judged.blamed.append(Blamed(finding, judged.history, index))
            judged.verdict = "fault"

    @staticmethod
    def _missing_at_end(history: History, end: int, phase: str | None) -> bool:
        return phase is not None and not history.checkpoints[end - 1].listing

    def _check(self, group: list[tuple[FunctionJudgement, int]], rules: Rules) -> Scope:
        dialect = self.program.dialect
        functions, subjects = {}, {}
        for judged, index in group:
            history = judged.history
            point, order = history.checkpoints[index], history.phases
            if not point.function:
                judged.at[index] = [doubt(point.listing.damage if point.listing else "")]
                continue
            functions[history.name] = point.function
            subjects[history.name] = Subject(
                point.phase,
                dialect.has_run(Milestone.RC_INSERTION, order, index),
                not rules.cleans_up_unwinding_late or bool(dialect.has_run(Milestone.UNWIND_CLEANUP, order, index)),
                history.contract,
            )
        scope = Scope(functions, self.builtins, known=self.known, rules=rules)
        found = Checker(scope, subjects, self.job).run()
        for judged, index in group:
            if judged.history.name in found:
                judged.at[index], judged.scopes[index] = found[judged.history.name], scope
        return scope


def _compiler_findings(program: Program) -> Iterator[tuple[str | None, Finding]]:
    """The faults that the compiler itself reports, each with the function that it names, if it names one."""
    for text in dict.fromkeys(diagnostic.text for diagnostic in program.diagnostics):
        for report in program.dialect.compiler_reports(text):
            match report.complaint:
                case Complaint.CONTRACT:
                    kind = CONTRACT
                case Complaint.STRUCTURE:
                    kind = STRUCTURE
                case _:
                    assert_never(report.complaint)
            yield report.function, Finding("fault", kind, f"the compiler reports: {report.text}")


def _end(history: History, phase: str | None) -> int:
    return len(history.checkpoints) - (history.phases[::-1].index(phase) if phase else 0)


def _conclude(judged: FunctionJudgement, end: int, only_counts: bool) -> None:
    history, indexes = judged.history, sorted(judged.at)
    if not indexes or only_counts:
        judged.blamed = [Blamed(doubt("only counts are known at this checkpoint"), history, end - 1)]
        return
    judged.verdict = verdict_of(judged.at[indexes[-1]])
    repaired: list[Blamed] = []
    carried: list[tuple[Blamed, Finding]] = []
    for previous, index in zip([None, *indexes], indexes, strict=False):
        passes = history.passes_between(previous, index)
        faults = [finding for finding in judged.at[index] if finding.severity == "fault"]
        inherited = dict(_heirs(history, previous, index, carried, faults))
        if verdict_of(judged.at[index]) != "unverified" or index == indexes[-1]:
            survivors = set(map(id, inherited.values()))
            repaired += (replace(blamed, repaired_by=passes) for blamed, _ in carried if id(blamed) not in survivors)
            carried = [(inherited.get(fault) or Blamed(fault, history, index, passes), fault) for fault in faults]
    lasting = [blamed for blamed, _ in carried]
    remarks = [
        Blamed(finding, history, indexes[-1]) for finding in judged.at[indexes[-1]] if finding.severity != "fault"
    ]
    judged.blamed = lasting + repaired + remarks


def _heirs(
    history: History, previous: int | None, index: int, carried: list[tuple[Blamed, Finding]], faults: list[Finding]
) -> Iterator[tuple[Finding, Blamed]]:
    """Pair each fault with the same fault at the previous checkpoint: by its value if possible, else by its kind."""
    if previous is None or not carried or not faults:
        return
    diff = FunctionDiff(history.checkpoints[previous].function, history.checkpoints[index].function)

    def value(finding: Finding, born: int | None) -> Hashable:
        return finding.kind, finding.message if finding.kind == CONTRACT else born

    by_value: dict[Hashable, deque[int]] = defaultdict(deque)
    for at, (_, old) in enumerate(carried):
        if old.born in diff.partners or old.kind == CONTRACT:
            by_value[value(old, diff.partners.get(old.born or 0))].append(at)
    unclaimed, unmatched = dict(enumerate(carried)), []
    for fault in faults:
        if earlier := by_value.get(value(fault, fault.born)):
            yield fault, unclaimed.pop(earlier.popleft())[0]
        else:
            unmatched.append(fault)
    # A row that has no partner may have become any row.
    by_row: dict[Hashable, deque[Blamed]] = defaultdict(deque)
    for blamed, old in unclaimed.values():
        by_row[old.kind, diff.partners.get(old.row)].append(blamed)
    for fault in unmatched:
        if found := by_row.get((fault.kind, fault.row)) or by_row.get((fault.kind, None)):
            yield fault, found.popleft()
