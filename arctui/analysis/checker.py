"""Check the functions of one program at one checkpoint."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.findings import Finding, doubt, verdict_of
from arctui.analysis.oracle import contract_findings
from arctui.analysis.ownership import OwnershipCheck
from arctui.analysis.redundancy import redundant_pairs
from arctui.analysis.scope import Scope
from arctui.analysis.structure import check_structure
from arctui.ir import ops
from arctui.ir.contract import Contract
from arctui.ir.effects import is_list_add, spent_operands
from arctui.ir.rules import Party, Rules
from arctui.support.job import Job

Findings = dict[str, list[Finding]]


class Subject(Struct, frozen=True):
    """What is known of a function apart from its text."""

    phase: str = ""
    counted: bool | None = True
    """Whether RC ops have been inserted; None if the phase is unknown."""
    handles_unwind: bool = True
    contract: Contract | None = None


class Checker:
    def __init__(self, scope: Scope, subjects: Mapping[str, Subject] | None = None, job: Job | None = None) -> None:
        self.scope, self._job = scope, job or Job()
        self.subjects = {name: Subject() for name in scope.functions} if subjects is None else subjects
        self._aliases: dict[str, Aliases] = {}
        self._settled: Findings = {}
        """Functions whose ownership cannot be checked, and why."""

    def run(self) -> Findings:
        """Where the rules leave the convention open, under the one that fits best, which `scope` then keeps."""
        for name, subject in self.subjects.items():
            self._job.check()
            aliases = self._aliases[name] = Aliases(self.scope.functions[name])
            findings = check_structure(aliases.function, aliases.order, self.scope)
            if subject.counted is None:
                findings.append(doubt(f"it is not known whether {subject.phase} comes after RC insertion"))
            elif not subject.counted:
                findings.append(doubt(f"{subject.phase} comes before RC insertion, so only its structure is checked"))
            if findings:
                self._settled[name] = findings
        best = self._under(self.scope.rules)
        is_open = _faults(best) and not self.scope.rules.convention_is_known
        rivals = self._rivals() if is_open else []
        for rival in rivals:
            kept = self.scope.rules, self.scope.funded
            if _faults(found := self._under(rival)) < _faults(best):
                best = found
            else:
                self.scope.rules, self.scope.funded = kept
            if not _faults(best):
                break
        funded = frozenset(callee for callee, _ in self.scope.funded)
        return {name: self._settled.get(name) or self._finish(name, best[name], funded) for name in self.subjects}

    def _rivals(self) -> list[Rules]:
        """The other conventions that could make a difference to this program."""
        instrs = [instr for function in self.scope.functions.values() for _, instr in function.instrs]
        rules = self.scope.rules
        rivals = []
        if any(isinstance(instr, ops.Unwinding) and spent_operands(instr) for instr in instrs):
            rivals.append(replace(rules, unwinding_spends=Party.CALLER))
        if any(map(is_list_add, instrs)):
            rivals += [replace(rival, list_add_spends=False) for rival in (rules, *rivals)]
        return rivals

    def _ownership(self, name: str) -> list[Finding]:
        self._job.check()
        subject = self.subjects[name]
        return OwnershipCheck(self._aliases[name], self.scope, handles_unwind=subject.handles_unwind).findings()

    def _under(self, rules: Rules) -> Findings:
        scope = self.scope
        scope.rules = rules
        scope.funded = set()
        found = {name: self._ownership(name) for name in self.subjects if name not in self._settled}
        pending = list(found) if rules.callers_may_fund else []
        while pending:
            name = pending.pop()
            if self._try_funding(name, found):
                for caller in scope.callers[name].keys() & found.keys():
                    found[caller] = self._ownership(caller)
                    pending.append(caller)
                pending.append(name)
        for name, index in sorted(scope.funded):
            if not scope.callers[name]:
                var = scope.functions[name].params[index].var
                found[name].append(doubt(f"%{var} is borrowed yet consumed, so a caller must pay; none is in view"))
        return found

    def _try_funding(self, name: str, found: Findings) -> bool:
        """Suppose that callers pay for a consumed borrowed parameter. Keep the idea if it explains the fault."""
        function = self.scope.functions[name]
        for finding in found[name]:
            index = finding.unfunded
            if index is None or index < function.captures or (name, index) in self.scope.funded:
                continue
            self.scope.funded.add((name, index))
            retried = self._ownership(name)
            # A fault on some other parameter says nothing about who pays for this one.
            aliases, var = self._aliases[name], function.params[index].var
            names = aliases.reached(var) | aliases.views(var)
            if not any(other.severity == "fault" and other.born == 0 and other.var in names for other in retried):
                found[name] = retried
                return True
            self.scope.funded.remove((name, index))
        return False

    def _finish(self, name: str, findings: list[Finding], funded: frozenset[str]) -> list[Finding]:
        aliases = self._aliases[name]
        findings = findings + contract_findings(aliases, self.subjects[name].contract, findings)
        if verdict_of(findings) == "clean":
            for retain, release in redundant_pairs(aliases, funded):
                var = aliases.function.vars_at(retain)[0]
                message = f"this retain of %{var} and its release cancel out: nothing between them gives up a reference"
                findings.append(Finding("hint", "redundant-pair", message, retain, var, last=release))
        return findings


def _faults(found: Findings) -> int:
    return sum(finding.severity == "fault" for findings in found.values() for finding in findings)
