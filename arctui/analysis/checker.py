"""Check the functions of one program at one checkpoint."""

from collections.abc import Collection, Container, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.analysis.conduct import Conduct
from arctui.analysis.convention import Convention
from arctui.analysis.findings import DoubtReason, Finding, Verdict, doubt, verdict_of
from arctui.analysis.funding import funded_by_rule
from arctui.analysis.landings import ownership_findings
from arctui.analysis.oracle import contract_findings
from arctui.analysis.redundancy import redundancy_hints
from arctui.analysis.rulings import Hearing, rule_on
from arctui.analysis.scope import Scope
from arctui.analysis.sensitivity import depends_on_rules
from arctui.analysis.structure import check_structure
from arctui.analysis.summaries import infer_summaries, promised
from arctui.ir.model import Function
from arctui.ir.rules import RuleChoice, Rules
from arctui.support.crew import Gather, alone
from arctui.support.job import Job

if TYPE_CHECKING:
    from arctui.analysis.object_copies import ObjectCopies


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


class _Draft(Struct, frozen=True, gc=False):
    """What is found in a function while every callee is taken to do as the rules promise."""

    structure: list[Finding]
    ownership: tuple[list[Finding], ...] = ()
    """Under each candidate of the rules, if the structure is sound."""
    remarks: list[Finding] = []
    """The contract findings and hints that go with the first of those."""


class Drafts(Struct, frozen=True):
    """Nearly all the work of a check, in a form that another process can do."""

    functions: dict[str, _Draft]
    funded: dict[str, frozenset[int]]


class Checker:
    def __init__(
        self,
        scope: Scope,
        subjects: Mapping[str, Subject] | None = None,
        job: Job | None = None,
        *,
        gives_hints: bool = True,
    ) -> None:
        """`subjects` names the functions to check. By default all are, as finished IR."""
        self.scope = scope
        self._subjects = {name: Subject() for name in scope.functions.names} if subjects is None else subjects
        self._job = job or Job()
        self._gives_hints = gives_hints
        self._copies: ObjectCopies | None = None

    def draft(self, share: Collection[str] | None = None, gather: Gather | None = None) -> Drafts:
        """Of a share of the program's functions, while other processes do the rest. By default, of them all."""
        scope = self.scope
        candidates = scope.rules.candidates
        if share is not None and gather:
            scope.learn_together(share, gather)
        funded = {}
        if any(rules.callers_may_fund for rules in candidates):
            funded = funded_by_rule(scope, share, gather or alone)
        conducts = [Conduct(scope, rules, funded) for rules in candidates]
        conventions = [Convention(conduct, promised(conduct)) for conduct in conducts]
        drafts = {}
        for name in self._subjects if share is None else share:
            self._job.check()
            if name in self._subjects and scope.functions.find(name):
                drafts[name] = self._draft(name, conventions, funded)
        return Drafts(drafts, funded)

    def _draft(self, name: str, conventions: list[Convention], funded: Container[str]) -> _Draft:
        aliases = self.scope.aliases(name)
        structure = check_structure(aliases.function, aliases.order, self.scope) + _phase_doubts(self._subjects[name])
        if structure:
            return _Draft(structure)
        likeliest, *rivals = conventions
        first = self._ownership(name, likeliest)
        if rivals and (first or depends_on_rules(name, self.scope, funded)):
            others = [self._ownership(name, rival) for rival in rivals]
        else:
            others = [first for _ in rivals]
        return _Draft(structure, (first, *others), self._remarks(name, first, likeliest))

    def run(self, drafts: Drafts | None = None) -> ProgramCheck:
        """A damaged function gets no entry."""
        done = drafts or self.draft()
        ruling = rule_on(self.scope.rules, lambda rules: self._hear(rules, done))
        findings = {}
        for name, draft in done.functions.items():
            if draft.structure:
                findings[name] = draft.structure
            elif ruling.findings[name] == draft.ownership[0]:
                findings[name] = draft.ownership[0] + draft.remarks
            else:
                findings[name] = ruling.findings[name] + self._remarks(name, ruling.findings[name], ruling.convention)
        return ProgramCheck(findings, self.scope, ruling.rules, ruling.convention, self._subjects)

    def _hear(self, rules: Rules, drafts: Drafts) -> Hearing:
        conduct = Conduct(self.scope, rules, drafts.funded)
        sound = {name: draft for name, draft in drafts.functions.items() if not draft.structure}
        if rules in self.scope.rules.candidates:
            index = self.scope.rules.candidates.index(rules)
            findings = {name: draft.ownership[index] for name, draft in sound.items()}
        else:
            findings = self._check(sound, Convention(conduct, promised(conduct)))
        return Hearing(*infer_summaries(conduct, findings, self._check))

    def _check(self, names: Collection[str], convention: Convention) -> dict[str, list[Finding]]:
        findings = {}
        for name in names:
            self._job.check()
            findings[name] = self._ownership(name, convention)
        return findings

    def _ownership(self, name: str, convention: Convention) -> list[Finding]:
        is_cleaned_up = self._subjects[name].is_cleaned_up
        return ownership_findings(self.scope.aliases(name), convention, is_cleaned_up=is_cleaned_up)

    def _remarks(self, name: str, ownership: list[Finding], convention: Convention) -> list[Finding]:
        aliases = self.scope.aliases(name)
        remarks = contract_findings(aliases, self.scope.contracts.get(name), ownership)
        if not self._gives_hints:
            return remarks
        if convention.rules.uniform_objects and not any(finding.is_fault for finding in ownership):
            remarks += self._copies_in(aliases.function)
        if not (ownership or remarks) or verdict_of(ownership + remarks) is Verdict.CLEAN:
            remarks += redundancy_hints(aliases, convention)
        return remarks

    def _copies_in(self, function: Function) -> list[Finding]:
        from arctui.analysis.object_copies import ObjectCopies  # noqa: PLC0415 - only some rules need it

        self._copies = self._copies or ObjectCopies(self.scope, function, self._is_counted)
        return self._copies.hints(function.name)

    def _is_counted(self, name: str) -> bool:
        return name in self._subjects and bool(self._subjects[name].counted)


def _phase_doubts(subject: Subject) -> list[Finding]:
    if subject.counted is None:
        return [doubt(DoubtReason.UNKNOWN_PHASE, f"it is not known whether {subject.phase} comes after RC insertion")]
    if not subject.counted:
        message = f"{subject.phase} comes before RC insertion, so only its structure is checked"
        return [doubt(DoubtReason.BEFORE_RC_INSERTION, message)]
    return []
