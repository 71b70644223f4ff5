"""Repair one function. Each check tries the next edits of all its faulty families at once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

from arctui.analysis.checker import ProgramCheck
from arctui.analysis.findings import Finding, FindingKind, Severity
from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.repair.edits import Edit, Edited, Remove
from arctui.repair.effort import Effort
from arctui.repair.grouping import repairs_of
from arctui.repair.making import Examples, OpMaker
from arctui.repair.model import Failure, Repair
from arctui.repair.search import Attempt, FamilySearch, Remainder, Trials
from arctui.repair.terrain import Terrain

_Edits = Mapping[int, tuple[Edit, ...]]
"""By family."""


def is_about_counts(finding: Finding, function: Function) -> bool:
    """Whether it is a fault that a change to RC ops could clear."""
    if finding.kind is FindingKind.STRUCTURE:
        return finding.var is not None and isinstance(function.instr_at(finding.row), ops.RcOp)
    return finding.is_fault and finding.var is not None and finding.term is None


def doubts_among(findings: Iterable[Finding]) -> set[Hashable]:
    return {(finding.reason, finding.row) for finding in findings if finding.severity is Severity.DOUBT}


def find_repairs(check: ProgramCheck, name: str, examples: Examples, effort: Effort) -> list[Repair] | Failure:
    """They have been tried by `recheck`, which knows nothing of contracts, of callers or of other rules."""
    function = check.scope.functions[name]
    malformed = [finding for finding in check[name] if finding.kind is FindingKind.STRUCTURE and finding.row]
    if not all(is_about_counts(finding, function) for finding in malformed):
        return Failure.NOT_FOUND
    return _Rounds(check, name, examples, effort).run()


class _Rounds:
    def __init__(self, check: ProgramCheck, name: str, examples: Examples, effort: Effort) -> None:
        survey = Survey(check.scope.aliases(name), check.convention)
        self._check = check
        self._function = survey.function
        self._findings = check[name]
        self._known_doubts = doubts_among(self._findings)
        self._terrain = Terrain(survey)
        self._maker = OpMaker(survey, examples)
        self._effort = effort
        self._tries = 0

    def run(self) -> list[Repair] | Failure:
        starts = self._starts()
        if isinstance(starts, Failure):
            return starts
        searches = {family: FamilySearch(self._terrain, self._maker) for family in starts}
        is_finished = self._drive(searches, starts)
        repairs = []
        for search in searches.values():
            if not search.best:
                return Failure.NOT_FOUND if is_finished else Failure.CUT_SHORT
            repairs += repairs_of(search.best, search.lies_on_path)
        return repairs

    def _starts(self) -> dict[int, Attempt] | Failure:
        """Nothing is checked past a malformed RC op, so those are taken out first."""
        outcomes = self._by_family(self._findings)
        starts = {family: Attempt((), outcome) for family, outcome in outcomes.items()}
        while malformed := [family for family, outcome in outcomes.items() if _is_malformed(outcome)]:
            edits = {family: start.edits for family, start in starts.items()}
            for family in malformed:
                removals = self._removals(outcomes[family])
                if not removals or not set(removals).isdisjoint(edits.get(family, ())):
                    return Failure.NOT_FOUND
                edits[family] = edits.get(family, ()) + removals
            if not self._may_try():
                return Failure.CUT_SHORT
            outcomes = self._by_family(self._recheck(edits))
            for family, made in edits.items():
                if family in malformed:
                    starts[family] = Attempt(made, outcomes.get(family, Remainder()), starts[family])
                elif made:
                    starts[family] = Attempt(made, outcomes.get(family, Remainder()), starts[family].previous)
            starts |= {family: Attempt((), outcome) for family, outcome in outcomes.items() if not edits.get(family)}
        return starts

    def _removals(self, outcome: Remainder) -> tuple[Edit, ...]:
        instrs = {fault.row: self._function.instr_at(fault.row) for fault in outcome.faults}
        return tuple(Remove(row, instr) for row, instr in instrs.items() if isinstance(instr, ops.RcOp))

    def _drive(self, searches: dict[int, FamilySearch], starts: dict[int, Attempt]) -> bool:
        """Returns whether it ended for any reason but its allowance."""
        running: dict[int, Trials] = {family: search.trials(starts[family]) for family, search in searches.items()}
        proposed = {family: edits for family, trials in running.items() if (edits := next(trials, None))}
        while proposed:
            if any(not search.best and family not in proposed for family, search in searches.items()):
                return True
            if not self._may_try():
                return False
            settled = {family: search.best.edits for family, search in searches.items() if search.best}
            for family, outcome in self._outcomes(proposed, settled).items():
                try:
                    proposed[family] = running[family].send(outcome)
                except StopIteration:
                    del proposed[family]
        return True

    def _may_try(self) -> bool:
        self._tries += 1
        return self._effort.allows(self._function, self._tries - 1)

    def _recheck(self, edits: _Edits) -> list[Finding]:
        edited = Edited(self._function, [edit for made in edits.values() for edit in made])
        return list(map(edited.in_the_original, self._check.recheck(edited.function)))

    def _outcomes(self, proposed: _Edits, settled: _Edits) -> dict[int, Remainder]:
        """A family that is left out learnt nothing from this round."""
        findings = self._recheck({**settled, **proposed})
        outcomes = self._by_family(findings)
        if malformed := [family for family, outcome in outcomes.items() if _is_malformed(outcome)]:
            return dict.fromkeys(proposed.keys() & malformed or proposed, Remainder(is_spoilt=True))
        doubted = self._doubted(findings, proposed)
        return {family: outcomes.get(family, Remainder(is_spoilt=family in doubted)) for family in proposed}

    def _doubted(self, findings: list[Finding], proposed: _Edits) -> set[int]:
        """A doubt names no value. It is put down to the families on its row, or if there are none, to them all."""
        doubted: set[int] = set()
        for finding in findings:
            if doubts_among([finding]) - self._known_doubts:
                on_its_row = map(self._terrain.family_of, self._function.vars_at(finding.row))
                doubted |= proposed.keys() & on_its_row or proposed.keys()
        return doubted

    def _by_family(self, findings: list[Finding]) -> dict[int, Remainder]:
        """Of the faulty ones."""
        faults: dict[int, list[Finding]] = defaultdict(list)
        notes: dict[int, list[Finding]] = defaultdict(list)
        for finding in findings:
            if finding.var is None or finding.term:
                continue
            if finding.is_fault:
                faults[self._terrain.family_of(finding.var)].append(finding)
            elif finding.severity is Severity.NOTE and finding.row:
                notes[self._terrain.family_of(finding.var)].append(finding)
        return {family: Remainder(tuple(found), tuple(notes[family])) for family, found in faults.items()}


def _is_malformed(outcome: Remainder) -> bool:
    return any(fault.kind is FindingKind.STRUCTURE for fault in outcome.faults)
