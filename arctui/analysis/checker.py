"""Check the functions of one program at one checkpoint, under the convention that fits them best."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.convention import Convention
from arctui.analysis.findings import DoubtReason, Finding, Verdict, doubt, faults_among, verdict_of
from arctui.analysis.funding import infer_funding
from arctui.analysis.oracle import contract_findings
from arctui.analysis.ownership import OwnershipCheck
from arctui.analysis.redundancy import redundancy_hints
from arctui.analysis.scope import Scope
from arctui.analysis.structure import check_structure
from arctui.ir import ops
from arctui.ir.contract import Contract
from arctui.ir.effects import is_list_add, spent_operands
from arctui.ir.rules import Party, Rules
from arctui.support.job import Job


class Subject(Struct, frozen=True):
    """What is known of a function apart from its text."""

    phase: str = ""
    counted: bool | None = True
    """Whether RC ops have been inserted; None if the phase is unknown."""
    handles_unwind: bool = True
    contract: Contract | None = None


class ProgramCheck(Struct, frozen=True):
    """Each function's findings, and what they were found under."""

    findings: dict[str, list[Finding]]
    scope: Scope
    convention: Convention

    def __getitem__(self, function: str) -> list[Finding]:
        return self.findings[function]

    @property
    def fault_count(self) -> int:
        return sum(len(faults_among(findings)) for findings in self.findings.values())


class Checker:
    def __init__(self, scope: Scope, subjects: Mapping[str, Subject] | None = None, job: Job | None = None) -> None:
        """`subjects` names the functions to check. By default all are, as finished IR."""
        self._scope = scope
        self._subjects = {name: Subject() for name in scope.functions} if subjects is None else subjects
        self._job = job or Job()

    def run(self) -> ProgramCheck:
        checkable: dict[str, Aliases] = {}
        findings: dict[str, list[Finding]] = {}
        for name, subject in self._subjects.items():
            self._job.check()
            aliases = Aliases(self._scope.functions[name])
            findings[name] = check_structure(aliases.function, aliases.order, self._scope) + _phase_doubts(subject)
            if not findings[name]:
                checkable[name] = aliases
        best = self._best_fit(checkable)
        funded = frozenset(function for function, _ in best.convention.funded)
        for name, aliases in checkable.items():
            findings[name] = best[name] + contract_findings(aliases, self._subjects[name].contract, best[name])
            if verdict_of(findings[name]) is Verdict.CLEAN:
                findings[name] += redundancy_hints(aliases, funded)
        return ProgramCheck(findings, self._scope, best.convention)

    def _best_fit(self, checkable: Mapping[str, Aliases]) -> ProgramCheck:
        """Where the rules leave the convention open, the first that gives the fewest ownership faults."""
        rules = self._scope.rules
        best = self._under(rules, checkable)
        if rules.convention_is_known or best.fault_count == 0:
            return best
        for rival in self._rivals():
            tried = self._under(rival, checkable)
            if tried.fault_count < best.fault_count:
                best = tried
            if best.fault_count == 0:
                break
        return best

    def _rivals(self) -> list[Rules]:
        """The other rules that could make a difference to this program."""
        instrs = [instr for function in self._scope.functions.values() for _, instr in function.instrs]
        rules = self._scope.rules
        rivals = []
        if any(isinstance(instr, ops.Unwinding) and spent_operands(instr) for instr in instrs):
            rivals.append(replace(rules, unwinding_spends=Party.CALLER))
        if any(map(is_list_add, instrs)):
            rivals += [replace(rival, list_add_spends=False) for rival in (rules, *rivals)]
        return rivals

    def _under(self, rules: Rules, checkable: Mapping[str, Aliases]) -> ProgramCheck:
        def check(name: str, convention: Convention) -> list[Finding]:
            self._job.check()
            handles_unwind = self._subjects[name].handles_unwind
            return OwnershipCheck(checkable[name], self._scope, convention, handles_unwind=handles_unwind).findings()

        convention = Convention(rules)
        findings = {name: check(name, convention) for name in checkable}
        if rules.callers_may_fund:
            convention, findings = infer_funding(self._scope, rules, checkable, findings, check)
        return ProgramCheck(findings, self._scope, convention)


def _phase_doubts(subject: Subject) -> list[Finding]:
    if subject.counted is None:
        return [doubt(DoubtReason.UNKNOWN_PHASE, f"it is not known whether {subject.phase} comes after RC insertion")]
    if not subject.counted:
        message = f"{subject.phase} comes before RC insertion, so only its structure is checked"
        return [doubt(DoubtReason.BEFORE_RC_INSERTION, message)]
    return []
