"""One answer from the checks of a program under each of the rules that may be in force."""

from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct

from arctui.analysis.conduct import Takings
from arctui.analysis.convention import Convention
from arctui.analysis.findings import DoubtReason, Finding, Severity, Verdict, doubt, faults_among, verdict_of
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.rules import Party, RuleChoice, Rules
from arctui.ir.vocabulary import Mark


class Hearing(Struct, frozen=True):
    """A program's ownership findings under one set of rules."""

    convention: Convention
    findings: dict[str, list[Finding]]

    def is_faulty(self, function: str) -> bool:
        return any(finding.is_fault for finding in self.findings[function])

    @property
    def fault_count(self) -> int:
        return sum(len(faults_among(findings)) for findings in self.findings.values())


class Ruling(Struct, frozen=True):
    rules: RuleChoice
    """As far as the IR settles them."""
    convention: Convention
    """That of the faults which are reported."""
    findings: dict[str, list[Finding]]


def rule_on(choice: RuleChoice, hear: Callable[[Rules], Hearing]) -> Ruling:
    first = hear(choice.candidates[0])
    hearings = [first, *(hear(rules) for rules in choice.candidates[1:])]
    fewest = min(hearing.fault_count for hearing in hearings)
    if fewest and choice.fallback:
        unlikely = hear(choice.fallback)
        if unlikely.fault_count < fewest:
            hearings.append(unlikely)
    if len(hearings) == 1:
        return Ruling(choice, first.convention, first.findings)
    for hearing in hearings[: len(choice.candidates)]:
        basis = _evidence_for(hearing, [other for other in hearings if other is not hearing])
        if basis:
            return Ruling(choice.settled(hearing.convention.rules, basis), hearing.convention, hearing.findings)
    kindest = min(hearings, key=lambda hearing: hearing.fault_count)
    findings = {name: _agreed(name, kindest, hearings) for name in first.findings}
    if kindest.fault_count and not any(map(faults_among, findings.values())):
        # Every choice gives a fault, though not in the same function.
        findings |= {name: found for name, found in kindest.findings.items() if faults_among(found)}
    considered = tuple(hearing.convention.rules for hearing in hearings)
    return Ruling(RuleChoice(considered, exact_calls=choice.exact_calls), kindest.convention, findings)


def _evidence_for(hearing: Hearing, others: list[Hearing]) -> str | None:
    """One slip can make a function fit the wrong rules, so only an agreement of two parties counts as evidence."""
    favoured = []
    for name in hearing.findings:
        faulty_elsewhere = [other.is_faulty(name) for other in others]
        if hearing.is_faulty(name) and not all(faulty_elsewhere):
            return None
        if all(faulty_elsewhere) and verdict_of(hearing.findings[name]) is Verdict.CLEAN:
            favoured.append(name)
    for name in favoured:
        sigil = hearing.convention.conduct.scope.functions[name].dialect.sigil
        if _consumes_what_it_borrows(name, hearing.convention):
            return f"{sigil}{name} uses up a parameter that it borrows, as only these rules allow"
        for callee in _unwinding_callees(name, hearing.convention):
            # Under either rule a callee may release what it owns, so only one that does not is a sign of the caller's.
            agrees = hearing.convention.rules.unwinding_spends is Party.CALLEE or callee in favoured
            if agrees and callee in hearing.findings and not hearing.is_faulty(callee):
                return f"{sigil}{name} and {sigil}{callee} agree on who releases an argument when the call unwinds"
    return None


def _consumes_what_it_borrows(name: str, convention: Convention) -> bool:
    """Without the funding rule, its header would own the parameter."""
    if convention.summary(name).funded:
        return True
    aliases = convention.conduct.scope.aliases(name)
    takings = Takings(aliases, convention.conduct)
    calls = [instr for _, instr in aliases.function.instrs if isinstance(instr, ops.DirectCall)]
    return any(map(takings.spares_marked_receiver, calls))


def _unwinding_callees(name: str, convention: Convention) -> Iterator[str]:
    """Those in view that are given a reference by a call with an unwind edge, and can take that edge."""
    scope = convention.conduct.scope
    function = scope.functions[name]
    for block in scope.aliases(name).order:
        call = block.terminator
        callee = scope.linker.resolve(call, function) if type(call) is ops.Invoke else None
        if not isinstance(callee, Function) or callee is function:
            continue
        owns = any(param.mark is not Mark.BORROW and scope.is_counted(param.ty) for param in callee.params)
        if owns and any(type(each.terminator) is ops.Resume for each in scope.aliases(callee.name).order):
            yield callee.name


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
