"""Check the functions of one program at one checkpoint."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.analysis.conduct import Conduct
from arctui.analysis.convention import Convention
from arctui.analysis.findings import DoubtReason, Finding, Verdict, doubt, verdict_of
from arctui.analysis.landings import ownership_findings
from arctui.analysis.oracle import contract_findings
from arctui.analysis.redundancy import redundancy_hints
from arctui.analysis.rulings import Hearing, rule_on
from arctui.analysis.scope import Scope
from arctui.analysis.sensitivity import clean_under_any_rules
from arctui.analysis.structure import check_structure
from arctui.analysis.summaries import infer_summaries
from arctui.ir.model import Function
from arctui.ir.rules import RuleChoice, Rules
from arctui.support.job import Job


class Subject(Struct, frozen=True):
    """What is known of a function apart from its text."""

    phase: str = ""
    counted: bool | None = True
    """Whether RC ops have been inserted; None if the phase is unknown."""
    is_cleaned_up: bool = True
    """Whether `Milestone.UNWIND_CLEANUP` has been reached."""


class ProgramCheck(Struct, frozen=True):
    """Each function's findings, and what they were found under."""

    findings: dict[str, list[Finding]]
    scope: Scope
    rules: RuleChoice
    convention: Convention
    """Where the rules are open, that of the faults which are reported."""
    subjects: Mapping[str, Subject]

    def __getitem__(self, function: str) -> list[Finding]:
        return self.findings[function]

    def recheck(self, edited: Function) -> list[Finding]:
        """The structure and ownership findings of one of `scope.functions`, after an edit to its RC ops alone."""
        aliases = Aliases(edited)
        is_cleaned_up = self.subjects[edited.name].is_cleaned_up
        findings = check_structure(edited, aliases.order, self.scope)
        return findings or ownership_findings(aliases, self.convention, is_cleaned_up=is_cleaned_up)


class Checker:
    def __init__(self, scope: Scope, subjects: Mapping[str, Subject] | None = None, job: Job | None = None) -> None:
        """`subjects` names the functions to check. By default all are, as finished IR."""
        self._scope = scope
        self._subjects = {name: Subject() for name in scope.functions} if subjects is None else subjects
        self._job = job or Job()

    def run(self) -> ProgramCheck:
        scope = self._scope
        findings: dict[str, list[Finding]] = {}
        for name, subject in self._subjects.items():
            self._job.check()
            aliases = scope.aliases(name)
            findings[name] = check_structure(aliases.function, aliases.order, scope) + _phase_doubts(subject)
        sound = [name for name, found in findings.items() if not found]
        ruling = rule_on(scope.rules, lambda rules, first: self._hear(sound, rules, first))
        for name in sound:
            aliases = scope.aliases(name)
            ownership = ruling.findings[name]
            findings[name] = ownership + contract_findings(aliases, scope.contracts.get(name), ownership)
            if verdict_of(findings[name]) is Verdict.CLEAN:
                findings[name] += redundancy_hints(aliases, ruling.convention)
        return ProgramCheck(findings, scope, ruling.rules, ruling.convention, self._subjects)

    def _hear(self, names: list[str], rules: Rules, first: Hearing | None) -> Hearing:
        conduct = Conduct(self._scope, rules)
        clean = clean_under_any_rules(first, conduct) if first else set()
        return Hearing(*infer_summaries(conduct, names, self._check, clean))

    def _check(self, names: Collection[str], convention: Convention) -> dict[str, list[Finding]]:
        findings = {}
        for name in names:
            self._job.check()
            is_cleaned_up = self._subjects[name].is_cleaned_up
            findings[name] = ownership_findings(self._scope.aliases(name), convention, is_cleaned_up=is_cleaned_up)
        return findings


def _phase_doubts(subject: Subject) -> list[Finding]:
    if subject.counted is None:
        return [doubt(DoubtReason.UNKNOWN_PHASE, f"it is not known whether {subject.phase} comes after RC insertion")]
    if not subject.counted:
        message = f"{subject.phase} comes before RC insertion, so only its structure is checked"
        return [doubt(DoubtReason.BEFORE_RC_INSERTION, message)]
    return []
