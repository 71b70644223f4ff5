"""The ownership check of one function: explore each family, and decide what its exploration proves."""

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.convention import Convention
from arctui.analysis.explorer import Explorer
from arctui.analysis.families import Family, families_of
from arctui.analysis.findings import DoubtReason, Finding, FindingKind, Severity, doubt
from arctui.analysis.scope import Scope
from arctui.analysis.survey import Survey
from arctui.analysis.witness import Sighting
from arctui.ir import ops
from arctui.ir.vocabulary import Blank
from arctui.support.text import plural

_MAX_FAULTS = 3
"""How many are listed for one family."""
_PATH_STEPS_PER_ROW = 20
"""A long function with a fault in every block would otherwise list its length squared."""


class OwnershipCheck:
    def __init__(self, aliases: Aliases, scope: Scope, convention: Convention, *, handles_unwind: bool = True) -> None:
        """The function must have passed `check_structure`."""
        self._function = aliases.function
        self._rules = convention.rules
        self._survey = Survey(aliases, scope)
        self._explorer = Explorer(self._survey, convention, handles_unwind=handles_unwind)

    def findings(self) -> list[Finding]:
        """By row, with leaks last, since another fault is often their cause."""
        distinct: dict[Finding, Sighting] = {}
        for family in families_of(self._survey):
            for sighting in self._check(family):
                distinct[sighting.finding] = sighting
        ordered = sorted(distinct, key=lambda finding: (finding.kind is FindingKind.LEAK, finding.row))
        return self._with_paths([distinct[finding] for finding in ordered])

    def _check(self, family: Family) -> list[Sighting]:
        exact = self._explorer.explore(family)
        faults = exact.faults
        if faults:
            return self._worth_listing(faults, family)
        if exact.is_complete:
            return exact.sightings
        widened = self._explorer.explore(family, widening=True)
        if widened.is_complete and not widened.faults:
            return widened.sightings
        var = min(family.members)
        message = f"%{var} and its aliases take more forms than the checker's budget"
        return [Sighting(doubt(DoubtReason.BUDGET_EXHAUSTED, message, self._function.definitions[var]))]

    def _worth_listing(self, faults: list[Sighting], family: Family) -> list[Sighting]:
        if family.mutates and self._rules.may_steer_by_flags and _has_placeholder(family):
            message = "a value is built in place behind a `null` placeholder, which the checker cannot follow"
            return [Sighting(doubt(DoubtReason.NULL_PLACEHOLDER, message, faults[0].finding.row))]
        if len(faults) <= _MAX_FAULTS:
            return faults
        first = faults[_MAX_FAULTS].finding
        more = plural(len(faults) - _MAX_FAULTS, "more fault")
        message = f"at least {more} of %{first.var} and its aliases, from here on, not listed"
        return [*faults[:_MAX_FAULTS], Sighting(Finding(Severity.NOTE, first.kind, message, first.row, first.var))]

    def _with_paths(self, sightings: list[Sighting]) -> list[Finding]:
        findings = []
        steps = 0
        for sighting in sightings:
            finding = sighting.finding
            if finding.is_fault and sighting.trail and steps < _PATH_STEPS_PER_ROW * len(self._function.rows):
                finding = replace(finding, path=self._explorer.witnesses.path(sighting.trail, sighting.way_out))
                steps += len(finding.path)
            findings.append(finding)
        return findings


def _has_placeholder(family: Family) -> bool:
    """Upstream's TRMC rewrite steers by flags, and stores a value that it later overwrites."""
    instrs = [instr for events in family.events.values() for _, instr in events]
    nulls = {instr.dst for instr in instrs if type(instr) is ops.Literal and instr.value is Blank.NULL}
    return any(type(instr) is ops.Jump and not nulls.isdisjoint(instr.args) for instr in instrs)
