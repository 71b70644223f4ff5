"""The ownership check of one function: explore each family, and decide what its exploration proves."""

from collections.abc import Set

from arctui.analysis.aliases import Aliases
from arctui.analysis.convention import Convention
from arctui.analysis.copies import copy_hints
from arctui.analysis.explorer import Explorer
from arctui.analysis.families import Family, families_of
from arctui.analysis.findings import DoubtReason, Finding, FindingKind, Severity, Verdict, doubt, verdict_of
from arctui.analysis.moment import Write
from arctui.analysis.refinement import Refiner
from arctui.analysis.survey import Survey
from arctui.analysis.witness import Sighting
from arctui.support.cached import cached
from arctui.support.text import plural

_MAX_FAULTS = 3
"""How many are listed for one family."""
_OF_THE_TEXT = (DoubtReason.UNKNOWN_CALLEE, DoubtReason.UNKNOWN_LAYOUT)


class OwnershipCheck:
    def __init__(self, aliases: Aliases, convention: Convention, *, is_cleaned_up: bool = True) -> None:
        """The function must have passed `check_structure`."""
        self._function = aliases.function
        self._survey = Survey(aliases, convention)
        self._explorer = Explorer(self._survey, is_cleaned_up=is_cleaned_up)

    def findings(self, suspects: Set[int] | None = None) -> list[Finding]:
        """Of the families that have a suspect, or of all. By row, with leaks last, as other faults often cause them."""
        distinct: dict[Finding, None] = {}
        copies: dict[int, Write] = {}
        for family in families_of(self._survey, suspects):
            sightings, copied = self._check(family)
            distinct.update((sighting.finding, None) for sighting in sightings)
            copies |= copied
        findings = sorted(distinct, key=lambda finding: (finding.kind is FindingKind.LEAK, finding.row))
        if copies and verdict_of(findings) is not Verdict.FAULT:
            findings += copy_hints(self._survey, copies)
        return findings

    @cached
    def _refiner(self) -> Refiner:
        return Refiner(self._explorer)

    def _check(self, family: Family) -> tuple[list[Sighting], dict[int, Write]]:
        """Its findings, and the collections that it is sure to copy."""
        exact = self._explorer.explore(family)
        if exact.faults:
            return self._worth_listing(self._refiner.refine(family, exact), family), {}
        if exact.is_complete:
            return exact.sightings, exact.copies
        widened = self._explorer.explore(family, widening=True)
        if widened.is_complete and not widened.faults:
            return widened.sightings, {}
        var = min(family.members)
        message = f"{self._function.var_name(var)} and its aliases take more forms than the checker's budget"
        return [Sighting(doubt(DoubtReason.BUDGET_EXHAUSTED, message, self._function.definitions[var]))], {}

    def _worth_listing(self, sightings: list[Sighting], family: Family) -> list[Sighting]:
        faults = [sighting for sighting in sightings if sighting.finding.is_fault]
        if not faults:
            return sightings
        if family.mutates and self._survey.holes.is_unclear:
            message = "a placeholder is stored and then released, which the checker cannot follow"
            return [Sighting(doubt(DoubtReason.NULL_PLACEHOLDER, message, faults[0].finding.row))]
        # What the text leaves open would otherwise look like the doing of a repair.
        doubts = [
            each for each in sightings if each.finding.reason in _OF_THE_TEXT and self._survey.rules.uniform_objects
        ]
        if len(faults) <= _MAX_FAULTS:
            return faults + doubts
        first = faults[_MAX_FAULTS].finding
        more = plural(len(faults) - _MAX_FAULTS, "more fault")
        name = "a value" if first.var is None else self._function.var_name(first.var)
        message = f"at least {more} of {name} and its aliases, from here on, not listed"
        rest = Finding(Severity.NOTE, first.kind, message, first.row, first.var, unlisted=len(faults) - _MAX_FAULTS)
        return [*faults[:_MAX_FAULTS], Sighting(rest), *doubts]
