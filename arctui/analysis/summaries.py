"""Infer what each function really does, and where a caller and its callee disagree, decide which is at fault."""

from collections.abc import Callable, Collection, Iterable, Iterator

from msgspec.structs import replace

from arctui.analysis.conduct import Conduct
from arctui.analysis.convention import Convention, Summary
from arctui.analysis.findings import DoubtReason, Finding, FindingKind, Severity, doubt, faults_among
from arctui.analysis.unwinding import unwinding_doubts
from arctui.ir.model import Function
from arctui.ir.rules import Party

Check = Callable[[Collection[str], Convention], dict[str, list[Finding]]]
"""Checks the ownership of some functions."""


def promised(conduct: Conduct) -> dict[str, Summary]:
    """The summaries that the rules alone give."""
    return {name: Summary(funded) for name, funded in conduct.funded.items()}


def infer_summaries(
    conduct: Conduct, findings: dict[str, list[Finding]], check: Check
) -> tuple[Convention, dict[str, list[Finding]]]:
    """From each function's findings under the `promised` summaries, the true summaries and the findings that remain."""
    inference = _Inference(conduct, findings, check)
    inference.follow_bodies()
    inference.settle_disputes()
    inference.compare_unwinding()
    return inference.convention, inference.findings_with_remarks()


class _Inference:
    def __init__(self, conduct: Conduct, findings: dict[str, list[Finding]], check: Check) -> None:
        self._scope = conduct.scope
        self._check = check
        self._summaries = promised(conduct)
        # It shares the summaries, since a copy for each guess would make this quadratic.
        self.convention = Convention(conduct, self._summaries)
        self._findings = findings
        self._departures: list[tuple[str, Summary]] = []
        """Each function whose body overruled its summary, with the summary that it had. Callees come first."""

    def follow_bodies(self) -> None:
        """Give each function the summary under which its body is right, if there is one."""
        pending = [name for name, findings in self._findings.items() if findings]
        while pending:
            changed = [name for name in pending if self._depart(name)]
            callers = self._callers_of(changed)
            self._findings |= self._check(callers, self.convention)
            pending = list(dict.fromkeys([*changed, *callers]))

    def _depart(self, name: str) -> bool:
        held = self.convention.summary(name)
        for position, guess in self._guesses(name, held):
            self._summaries[name] = guess
            findings = self._check([name], self.convention)[name]
            if not _troubles(findings, position):
                self._findings[name] = findings
                self._departures.append((name, held))
                return True
            self._summaries[name] = held
        return False

    def _guesses(self, name: str, held: Summary) -> Iterator[tuple[int, Summary]]:
        """Each with the parameter that it would put right. A closure's wrapper goes by the rules alone."""
        findings = self._findings[name]
        if not findings or self._scope.is_closure(name):
            return
        for position in sorted(held.funded):
            if _troubles(findings, position):
                yield position, replace(held, funded=held.funded - {position})
        views = [finding.returned_view for finding in findings if finding.returned_view]
        if views and held.view is None and self.convention.rules.may_return_views and self._scope.callers(name):
            yield views[0].position, replace(held, view=views[0])

    def settle_disputes(self) -> None:
        """A callee that departs from what its callers expect is at fault, unless fewer callers would be."""
        for name, expected in reversed(self._departures):
            callers = self._callers_of([name])
            if not self._fault_count(callers):
                continue
            actual = self._summaries[name]
            before = self._fault_count([name, *callers])
            self._summaries[name] = expected
            retried = self._check([name, *callers], self.convention)
            after = sum(len(faults_among(findings)) for findings in retried.values())
            # Some versions do return a field unretained, so there a tie goes against the call.
            is_field_view = actual.view != expected.view and actual.view is not None and bool(actual.view.fields)
            if after < before or (after == before and not is_field_view):
                self._findings |= retried
            else:
                self._summaries[name] = actual

    def compare_unwinding(self) -> None:
        """Where the rules are open, a caller that this could matter to is already unverified for that."""
        if self.convention.rules.unwinding_spends is not Party.CALLER or self._scope.rules.is_open:
            return
        for name, findings in self._findings.items():
            if not faults_among(findings):
                self._findings[name] = findings + unwinding_doubts(name, self.convention)

    def _callers_of(self, names: Iterable[str]) -> list[str]:
        callers = {caller: None for name in names for caller in self._scope.callers(name)}
        return [caller for caller in callers if caller in self._findings]

    def _fault_count(self, names: Iterable[str]) -> int:
        return sum(len(faults_among(self._findings[name])) for name in names)

    def findings_with_remarks(self) -> dict[str, list[Finding]]:
        for name, summary in self._summaries.items():
            if name not in self._findings:
                continue
            function = self._scope.functions[name]
            params = function.params
            remarks = []
            if summary.funded and not self._scope.has_callers(name):
                remarks += [_no_one_pays(function, params[position].var) for position in sorted(summary.funded)]
            if summary.view:
                remarks.append(_returns_view(function, params[summary.view.position].var))
            self._findings[name] = self._findings[name] + remarks
        return self._findings


def _troubles(findings: list[Finding], position: int) -> list[Finding]:
    return [
        finding
        for finding in findings
        if finding.param == position and finding.severity in (Severity.FAULT, Severity.DOUBT)
    ]


def _no_one_pays(function: Function, var: int) -> Finding:
    message = f"{function.var_name(var)} is borrowed yet consumed, so a caller must pay; none is in view"
    return doubt(DoubtReason.NO_CALLER_IN_VIEW, message)


def _returns_view(function: Function, var: int) -> Finding:
    message = (
        f"the result is a view of {function.var_name(var)} with no reference of its own, so callers are held to that"
    )
    return Finding(Severity.NOTE, FindingKind.CONTRACT, message, var=var)
