"""Check every checkpoint that has IR, and give each function and the whole capture a verdict."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.checker import Checker, ProgramCheck, Subject
from arctui.analysis.findings import DoubtReason, Finding, FindingKind, Severity, Verdict, doubt, verdict_of, worst
from arctui.analysis.parallel import run_checks
from arctui.analysis.scope import Scope
from arctui.blame.tracing import trace_faults
from arctui.captures.model import Capture, History, Program
from arctui.ir.dialect import Complaint, Dialect, Milestone
from arctui.ir.listing import Listing
from arctui.ir.rules import RuleChoice
from arctui.ir.table import FunctionTable
from arctui.repair.model import Failure, Mended, Repair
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
    repair: Repair | None = None
    mending: Mended | Failure | None = None
    """What came of the search for its function's repairs, if a `Mender` made one."""

    @property
    def row(self) -> int:
        """Where the blame lies."""
        return self.repair.row if self.repair else self.finding.row

    @property
    def is_latent(self) -> bool:
        return self.finding.latent and all(finding.latent for finding in self.consequences if finding.is_fault)

    @property
    def consequences(self) -> tuple[Finding, ...]:
        """What else its repair clears."""
        return self.repair.cleared[1:] if self.repair else ()

    @property
    def phase(self) -> str:
        return self.history.checkpoints[self.index].phase

    @property
    def listing(self) -> Listing | None:
        return self.history.checkpoints[self.index].listing

    @property
    def severity(self) -> Severity:
        return Severity.NOTE if self.repaired_by else self.finding.severity

    @property
    def is_conservative_contract(self) -> bool:
        """These are many and harmless, so they are listed only on request."""
        return self.severity is Severity.HINT and self.finding.kind is FindingKind.CONTRACT


class FunctionJudgement(Struct):
    history: History
    at: dict[int, list[Finding]] = {}
    """The findings at each checkpoint that has IR."""
    checks: dict[int, ProgramCheck] = {}
    """What they came from, where the IR is not damaged."""
    blamed: list[Blamed] = []
    verdict: Verdict = Verdict.UNVERIFIED

    @property
    def faults(self) -> list[Blamed]:
        return [blamed for blamed in self.blamed if blamed.severity is Severity.FAULT]

    @property
    def rules(self) -> RuleChoice | None:
        """Those of its verdict. None if there was no IR to hold to any."""
        return self.checks[max(self.checks)].rules if self.checks else None

    def faults_at(self, index: int) -> list[Blamed]:
        """All that a checkpoint has, wherever they began. Those that one repair clears there are one."""
        repaired = [blamed for blamed in self.blamed if blamed.repair and blamed.index == index]
        cleared = {finding for blamed in repaired for finding in (blamed.finding, *blamed.consequences)}
        others = [finding for finding in self.at.get(index, ()) if finding.is_fault and finding not in cleared]
        return repaired + [Blamed(finding, self.history, index) for finding in others]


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
        judges = [_ProgramJudge(program, builtins, job, phase) for program in capture.programs]
        final_checks = run_checks([judge.final_checker() for judge in judges])
        earlier = [pair for judge, check in zip(judges, final_checks, strict=True) for pair in judge.go_back(check)]
        for (versions, _), check in zip(earlier, run_checks([checker for _, checker in earlier]), strict=True):
            _file(versions, check)
        for judge in judges:
            self.functions += judge.judge()
        if only is not None:
            named = histories_named(capture, only)
            self.functions = [each for each in self.functions if id(each.history) in named]
        self.unlisted: Counter[Verdict] = Counter()
        """How many more functions were checked and not kept, by their verdicts."""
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
    def rules(self) -> list[RuleChoice]:
        """Each that some verdict was reached under."""
        choices = [rules for function in self.functions if (rules := function.rules)]
        return list({id(rules): rules for rules in choices}.values())

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(function.verdict for function in self.functions) + self.unlisted

    @property
    def gaps(self) -> list[str]:
        """Why the capture as a whole cannot be called clean."""
        failed = [f"{program.name}: the build failed" for program in self.capture.programs if program.failed]
        return self.capture.problems + failed

    @property
    def verdict(self) -> Verdict:
        verdicts = list(self.counts)
        if self.gaps:
            verdicts.append(Verdict.UNVERIFIED)
        return worst(verdicts)


def histories_named(capture: Capture, names: Collection[str]) -> set[int]:
    """By their `id`. A definition's name also stands for the functions that the compiler made from it."""
    return {
        id(history)
        for program, history in capture.functions
        if history.name in names or program.dialect.written_as(history.name) in names
    }


_Version = tuple[FunctionJudgement, int]
"""A function at one of its checkpoints."""


class _ProgramJudge:
    def __init__(self, program: Program, builtins: Mapping[str, BuiltinEffect], job: Job, phase: str | None) -> None:
        self._program = program
        self._builtins = builtins
        self._job = job
        self._known = {program.dialect.called_as(history.name) for history in program.functions}
        self._contracts = {history.name: history.contract for history in program.functions if history.contract}
        self._phase = phase
        self._functions = [FunctionJudgement(each) for each in program.functions if not phase or phase in each.phases]
        self._finals = _finals(self._functions, phase)

    def final_checker(self) -> Checker:
        return self._checker(self._finals, self._program.rules)

    def go_back(self, final_check: ProgramCheck) -> list[tuple[list[_Version], Checker]]:
        """What the final IR shows of the rules holds for every earlier checkpoint."""
        _file(self._finals, final_check)
        settled = self._program.rules if final_check.rules.is_open else final_check.rules
        return [(versions, self._checker(versions, settled)) for versions in _earlier(self._finals)]

    def judge(self) -> list[FunctionJudgement]:
        histories = self._program.functions
        functions = self._functions
        phase = self._phase
        for judged in functions:
            _conclude(judged, phase)
        if phase:
            functions += [_without_phase(history, phase) for history in histories if phase not in history.phases]
        if functions:
            _add_compiler_findings(functions, self._program)
        return functions

    def _checker(self, versions: list[_Version], rules: RuleChoice) -> Checker:
        listings = {}
        subjects = {}
        for judged, index in versions:
            history = judged.history
            listing = history.checkpoints[index].listing
            if listing:
                listings[history.name] = listing
                subjects[history.name] = _subject(self._program.dialect, tuple(history.phases), index)
        scope = Scope(
            FunctionTable(listings), self._builtins, known=self._known, rules=rules, contracts=self._contracts
        )
        return Checker(scope, subjects, self._job)


@lru_cache(maxsize=1024)
def _subject(dialect: Dialect, phases: tuple[str, ...], index: int) -> Subject:
    counted = dialect.has_run(Milestone.RC_INSERTION, phases, index)
    return Subject(phases[index], counted, bool(dialect.has_run(Milestone.UNWIND_CLEANUP, phases, index)))


def _index_of(history: History, phase: str | None) -> int:
    """The checkpoint to judge: the last of that name, or the last of all."""
    last = len(history.checkpoints) - 1
    return last - history.phases[::-1].index(phase) if phase else last


def _finals(functions: list[FunctionJudgement], phase: str | None) -> list[_Version]:
    """Each function's last IR up to a phase."""
    finals = []
    for judged in functions:
        index = judged.history.with_ir(_index_of(judged.history, phase) + 1)
        if index is not None:
            finals.append((judged, index))
    return finals


def _earlier(finals: list[_Version]) -> list[list[_Version]]:
    """The IR before the final, grouped by the run of the pass that made it. A pass may run more than once."""
    groups: dict[tuple[str, int], list[_Version]] = defaultdict(list)
    longest = max((judged.history.phases for judged, _ in finals), key=len, default=[])
    for judged, final in finals:
        phases = judged.history.phases
        # A function that a pass made has missed the runs before that one.
        missed = longest[: longest.index(phases[0])] if judged.history.complete and phases[0] in longest else []
        for index, point in enumerate(judged.history.checkpoints[:final]):
            if point.listing:
                earlier_runs = missed.count(point.phase) + phases[:index].count(point.phase)
                groups[point.phase, earlier_runs].append((judged, index))
    return list(groups.values())


def _file(versions: list[_Version], check: ProgramCheck) -> None:
    """Put a check's findings with the functions that they belong to."""
    for judged, index in versions:
        name = judged.history.name
        if name in check.findings:
            judged.at[index] = check[name]
            judged.checks[index] = check
        else:
            listing = judged.history.checkpoints[index].listing
            judged.at[index] = [doubt(DoubtReason.DAMAGED_IR, listing.damage if listing else "")]


def _conclude(judged: FunctionJudgement, phase: str | None) -> None:
    history = judged.history
    index = _index_of(history, phase)
    if not judged.at or (phase is not None and not history.checkpoints[index].listing):
        finding = doubt(DoubtReason.ONLY_COUNTS, "only counts are known at this checkpoint")
        judged.blamed = [Blamed(finding, history, index)]
        return
    last = max(judged.at)
    if history.out_of_reach:
        judged.at[last] = [_as_note(finding, history.out_of_reach) for finding in judged.at[last]]
    judged.verdict = verdict_of(judged.at[last])
    for fault in trace_faults(history, judged.at):
        judged.blamed.append(Blamed(fault.finding, history, fault.index, fault.introduced_by, fault.repaired_by))
    judged.blamed += [Blamed(finding, history, last) for finding in judged.at[last] if not finding.is_fault]


def _as_note(finding: Finding, why: str) -> Finding:
    if not finding.is_fault:
        return finding
    return replace(finding, severity=Severity.NOTE, message=f"{finding.message}, but {why}")


def _without_phase(history: History, phase: str) -> FunctionJudgement:
    finding = doubt(DoubtReason.MISSING_CHECKPOINT, f"it has no checkpoint named {phase}")
    return FunctionJudgement(history, blamed=[Blamed(finding, history, len(history.checkpoints) - 1)])


def _by_reported_name(functions: list[FunctionJudgement]) -> dict[str | None, list[FunctionJudgement]]:
    """The compiler names a dependency's function without its module."""
    by_name: dict[str | None, list[FunctionJudgement]] = {}
    for judged in functions:
        parts = judged.history.name.split(".")
        for first in range(len(parts)):
            by_name.setdefault(".".join(parts[first:]), []).append(judged)
    return by_name


def _add_compiler_findings(functions: list[FunctionJudgement], program: Program) -> None:
    """Of the functions that a report may mean, it goes to the first that is faulty already, or else to the first."""
    reported = list(_compiler_findings(program))
    by_name = _by_reported_name(functions) if reported else {}
    for name, finding in reported:
        meant = by_name.get(name, functions)
        judged = next((other for other in meant if other.faults), meant[0])
        index = max(judged.at, default=len(judged.history.checkpoints) - 1)
        judged.at.setdefault(index, []).append(finding)
        judged.blamed.append(Blamed(finding, judged.history, index))
        judged.verdict = Verdict.FAULT


def _compiler_findings(program: Program) -> Iterator[tuple[str | None, Finding]]:
    """The faults that the compiler itself reports, each with the function that it names, if it names one."""
    for text in dict.fromkeys(diagnostic.text for diagnostic in program.diagnostics):
        for report in program.dialect.compiler_reports(text):
            match report.complaint:
                case Complaint.CONTRACT:
                    kind = FindingKind.CONTRACT
                case Complaint.STRUCTURE:
                    kind = FindingKind.STRUCTURE
                case _:
                    assert_never(report.complaint)
            yield report.function, Finding(Severity.FAULT, kind, f"the compiler reports: {report.text}")
