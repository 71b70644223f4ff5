"""One answer from the checks of a program under each of the rules that may be in force."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from arctui.analysis.conduct import Takings
from arctui.analysis.convention import Convention
from arctui.analysis.findings import DoubtReason, Finding, Severity, Verdict, doubt, faults_among, verdict_of
from arctui.ir import ops
from arctui.ir.rules import RuleChoice, Rules


class Hearing(Struct, frozen=True):
    """A program's ownership findings under one set of rules."""

    convention: Convention
    findings: dict[str, list[Finding]]

    @property
    def fault_count(self) -> int:
        return sum(len(faults_among(findings)) for findings in self.findings.values())


class Ruling(Struct, frozen=True):
    rules: RuleChoice
    """As far as the IR settles them."""
    convention: Convention
    """That of the faults which are reported."""
    findings: dict[str, list[Finding]]


def rule_on(choice: RuleChoice, hear: Callable[[Rules, Hearing | None], Hearing]) -> Ruling:
    """`hear` is given the first hearing too, whose work it may reuse."""
    first = hear(choice.candidates[0], None)
    if not choice.is_open:
        return Ruling(choice, first.convention, first.findings)
    witness = _consumes_what_it_borrows(first)
    if witness:
        basis = f"@{witness} uses up a parameter that it borrows, as only these rules allow"
        return Ruling(choice.settled(first.convention.rules, basis), first.convention, first.findings)
    hearings = [first, *(hear(rules, first) for rules in choice.candidates[1:])]
    fewest = min(hearing.fault_count for hearing in hearings)
    if fewest and choice.fallback:
        unlikely = hear(choice.fallback, first)
        if unlikely.fault_count < fewest:
            hearings.append(unlikely)
    kindest = min(hearings, key=lambda hearing: hearing.fault_count)
    findings = {name: _agreed(name, kindest, hearings) for name in first.findings}
    if kindest.fault_count and not any(map(faults_among, findings.values())):
        # Every choice gives a fault, though not in the same function.
        findings |= {name: found for name, found in kindest.findings.items() if faults_among(found)}
    considered = tuple(hearing.convention.rules for hearing in hearings)
    return Ruling(RuleChoice(considered, exact_calls=choice.exact_calls), kindest.convention, findings)


def _consumes_what_it_borrows(hearing: Hearing) -> str | None:
    """A function that is right only by the funding rule. Without that rule, its header would own the parameter."""
    convention = hearing.convention
    if not convention.rules.callers_may_fund:
        return None
    scope = convention.conduct.scope
    for name, findings in hearing.findings.items():
        if verdict_of(findings) is not Verdict.CLEAN:
            continue
        if convention.summary(name).funded:
            return name
        takings = Takings(scope.aliases(name), convention.conduct)
        for _, instr in scope.functions[name].instrs:
            if isinstance(instr, ops.DirectCall) and takings.spares_marked_receiver(instr):
                return name
    return None


def _agreed(name: str, kindest: Hearing, hearings: list[Hearing]) -> list[Finding]:
    by_rules = {hearing.convention.rules.name: hearing.findings[name] for hearing in hearings}
    if len({verdict_of(findings) for findings in by_rules.values()}) == 1:
        return kindest.findings[name]
    return [_depends_on_rules(by_rules)]


def _depends_on_rules(by_rules: Mapping[str, list[Finding]]) -> Finding:
    outcomes = []
    rows = []
    for rules, findings in by_rules.items():
        grave = faults_among(findings) or [finding for finding in findings if finding.severity is Severity.DOUBT]
        if grave:
            outcomes.append(f"under {rules}, {grave[0].kind} ({grave[0].message})")
            rows.append(grave[0].row)
        else:
            outcomes.append(f"under {rules}, clean")
    message = f"the verdict depends on the rules: {'; '.join(outcomes)}. Name them with --rules, or in arctui.toml"
    return doubt(DoubtReason.OPEN_RULES, message, rows[0])
