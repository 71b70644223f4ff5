"""Infer which borrowed parameters are funded: consumed by the callee, and paid for by its callers."""

from collections.abc import Callable, Mapping

from arctui.analysis.aliases import Aliases
from arctui.analysis.convention import Convention
from arctui.analysis.findings import DoubtReason, Finding, doubt, faults_among
from arctui.analysis.scope import Scope
from arctui.ir.model import Function
from arctui.ir.rules import Rules

_Check = Callable[[str, Convention], list[Finding]]
"""Checks the ownership of one function."""


def infer_funding(
    scope: Scope, rules: Rules, aliases: Mapping[str, Aliases], unfunded: Mapping[str, list[Finding]], check: _Check
) -> tuple[Convention, dict[str, list[Finding]]]:
    """From each function's findings with nothing funded, the convention that explains them, and those that remain."""
    findings = dict(unfunded)
    funded: set[tuple[str, int]] = set()
    # It shares `funded`, since a copy for each guess would make this quadratic.
    supposed = Convention(rules, funded)
    pending = list(findings)
    while pending:
        name = pending.pop()
        for position in _consumed_params(aliases[name].function, findings[name]):
            if supposed.is_funded(name, position):
                continue
            funded.add((name, position))
            retried = check(name, supposed)
            if _has_fault_on_param(aliases[name], position, retried):
                funded.remove((name, position))
                continue
            findings[name] = retried
            # Each caller now pays, perhaps with a parameter that it only borrows itself.
            callers = [caller for caller in scope.callers[name] if caller in findings]
            for caller in callers:
                findings[caller] = check(caller, supposed)
            pending += [*callers, name]
            break
    for name, position in sorted(funded):
        if not scope.callers[name]:
            findings[name] = [*findings[name], _no_one_pays(scope.functions[name].params[position].var)]
    return Convention(rules, frozenset(funded)), findings


def _consumed_params(function: Function, findings: list[Finding]) -> list[int]:
    """The positions of the borrowed parameters that are consumed. No caller can pay for what a closure captured."""
    consumed = [finding.unfunded for finding in findings if finding.unfunded is not None]
    return [position for position in consumed if position >= function.captures]


def _has_fault_on_param(aliases: Aliases, position: int, findings: list[Finding]) -> bool:
    """A fault on some other parameter says nothing about who pays for this one."""
    var = aliases.function.params[position].var
    names = aliases.reached(var) | aliases.views(var)
    return any(fault.born == 0 and fault.var in names for fault in faults_among(findings))


def _no_one_pays(var: int) -> Finding:
    message = f"%{var} is borrowed yet consumed, so a caller must pay; none is in view"
    return doubt(DoubtReason.NO_CALLER_IN_VIEW, message)
