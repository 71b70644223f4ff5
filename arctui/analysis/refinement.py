"""Show that a family's faults lie on possible paths.

The first exploration takes any edge that the cells allow. Each fault's path is then put to the flags. Those that
rule it out are tracked in a new exploration, until every fault that is left has a path that all flags admit.
"""

from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace

from arctui.analysis.explorer import Exploration, Explorer, Observer, keep_ledgers
from arctui.analysis.families import Family, families_of, joined
from arctui.analysis.findings import DoubtReason, doubt
from arctui.analysis.flags import Group, groups_of
from arctui.analysis.sharing import certain_answers
from arctui.analysis.tracked_walk import TrackedWalk, VisitBudget
from arctui.analysis.tracker import Tracker
from arctui.analysis.witness import Sighting
from arctui.ir import ops
from arctui.support.courtesy import give_way

_VISITS = 20_000
_VISITS_PER_BLOCK = 200
_PATH_STEPS = 2_000
_PATH_STEPS_PER_ROW = 20
"""A long function with a fault in every block would otherwise cost its length squared."""


class Refiner:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._survey = explorer.survey
        self._visit_budget = VisitBudget(_VISITS + _VISITS_PER_BLOCK * len(self._survey.order))
        self._steps_left = _PATH_STEPS + _PATH_STEPS_PER_ROW * len(self._survey.function.rows)
        self._is_faulty = False
        """Whether some fault of the function has been shown to be possible."""
        self._trackers: dict[Group, Tracker] = {}
        self._admitted: dict[tuple[Group, tuple[tuple[int, int], ...]], bool] = {}

    def refine(self, family: Family, first: Exploration) -> list[Sighting]:
        """What stands of a family's findings, with a path and a ledger for each fault."""
        if self._steps_left <= 0:
            return self._unconfirmed(first)
        standing = self._confirm(family, self._steering(family), first)
        asked = self._asked_on_the_way(standing) - family.members
        if not asked or self._visit_budget.visits <= 0:
            return standing
        # What `IsShared` answers depends on the path, in a way that only the cells of its own family know.
        together = joined([family, *families_of(self._survey, asked)], self._survey)
        tracked = self._steering(together) | {group for group in self._groups if self._asked_by(group) & asked}
        rechecked = self._confirm(together, tracked, first)
        roots = self._survey.roots
        own = [each for each in rechecked if each.finding.var is None or roots.get(each.finding.var) in family.members]
        # Another family's fault ends a path, and so may hide this one's.
        return own if own or not any(each.finding.is_fault for each in rechecked) else standing

    def observe(self, family: Family, observer: Observer) -> None:
        """Explore it along only the paths on which each test of its values agrees with the earlier ones."""
        tracker = Tracker(self._survey, sorted(self._steering(family), key=lambda group: min(group.tests)))
        TrackedWalk(self._explorer, family, tracker, self._visit_budget, widening=False, observer=observer).run()

    def _asked_by(self, group: Group) -> set[int]:
        """The values whose sharing decides a group's tests."""
        instrs = [self._survey.function.instr_at(row) for row in group.assignments]
        sources = [instr.source for instr in instrs if type(instr) is ops.IsShared]
        return {self._survey.roots[var] for var in sources if var in self._survey.roots}

    def _asked_on_the_way(self, sightings: list[Sighting]) -> set[int]:
        blocks = {block for sighting in sightings for block in sighting.finding.path[:-1]}
        groups = {group for block in blocks for group in self._groups_by_block.get(block, ())}
        return {value for group in groups for value in self._asked_by(group)}

    def _confirm(self, family: Family, tracked: set[Group], first: Exploration) -> list[Sighting]:
        while True:
            found = self._explore(family, tracked)
            if not found.faults:
                return found.sightings if found.is_complete else [_unproven(first)]
            if self._steps_left <= 0:
                return self._unconfirmed(found)
            confirmed, objecting = self._put_to_flags(found, tracked)
            if not objecting:
                return confirmed
            if self._visit_budget.visits <= 0:
                return confirmed if self._is_faulty else [_unproven(first)]
            tracked |= objecting

    def _explore(self, family: Family, tracked: set[Group]) -> Exploration:
        if not tracked:
            return self._explorer.explore(family, observer=keep_ledgers)
        tracker = Tracker(self._survey, sorted(tracked, key=lambda group: min(group.tests)))
        found = TrackedWalk(self._explorer, family, tracker, self._visit_budget, widening=False).run()
        if found.is_complete or found.faults:
            return found
        widened = TrackedWalk(self._explorer, family, tracker, self._visit_budget, widening=True).run()
        return found if widened.faults else widened

    def _unconfirmed(self, found: Exploration) -> list[Sighting]:
        """Once the verdict is settled, the rest of a flood of faults is listed without paths."""
        return found.sightings if self._is_faulty else [_unproven(found)]

    def _put_to_flags(self, found: Exploration, tracked: set[Group]) -> tuple[list[Sighting], set[Group]]:
        """The sightings that stand, and the groups that rule the others out."""
        standing = []
        objecting: set[Group] = set()
        for sighting in found.sightings:
            if not sighting.finding.is_fault or not sighting.trail or (self._steps_left <= 0 and self._is_faulty):
                standing.append(sighting)
                continue
            path = self._explorer.witnesses.path(sighting.trail, sighting.way_out)
            self._steps_left -= len(path)
            against = self._against(path, tracked)
            objecting |= against
            if not against:
                self._is_faulty = True
                standing.append(replace(sighting, finding=replace(sighting.finding, path=path)))
        return standing, objecting

    def _against(self, path: tuple[int, ...], tracked: set[Group]) -> set[Group]:
        """Each group is given only the steps of the path that concern it."""
        steps: dict[Group, list[tuple[int, int]]] = defaultdict(list)
        for step in pairwise(path):
            for group in self._groups_by_block.get(step[0], ()):
                if group not in tracked:
                    steps[group].append(step)
        return {group for group, taken in steps.items() if not self._admits(group, tuple(taken))}

    def _admits(self, group: Group, steps: tuple[tuple[int, int], ...]) -> bool:
        """The paths to a function's faults mostly begin alike."""
        if (group, steps) not in self._admitted:
            give_way()
            self._admitted[group, steps] = self._tracker(group).admits(steps)
        return self._admitted[group, steps]

    def _tracker(self, group: Group) -> Tracker:
        if group not in self._trackers:
            self._trackers[group] = Tracker(self._survey, [group])
        return self._trackers[group]

    @cached_property
    def _groups(self) -> list[Group]:
        return groups_of(self._survey, certain_answers(self._explorer))

    @cached_property
    def _groups_by_block(self) -> dict[int, set[Group]]:
        groups: dict[int, set[Group]] = defaultdict(set)
        for group in self._groups:
            for row in (*group.assignments, *group.tests):
                block = self._survey.function.block_at(row)
                if block:
                    groups[block.id].add(group)
        return groups

    @cached_property
    def _groups_by_row(self) -> dict[int, set[Group]]:
        """Those that show something of a cell, or choose between cells, beyond what `conditions` knows."""
        groups: dict[int, set[Group]] = defaultdict(set)
        survey = self._survey
        settled = {survey.end_row(survey.function.by_id[block]) for block in survey.edge_facts}
        for group in self._groups:
            if len(group.tests) == 1 and settled.issuperset(group.tests):
                continue
            for row, made in group.assignments.items():
                if any(assignment.subject is not None for assignment in made):
                    groups[row].add(group)
            for row in group.tests:
                instr = survey.function.instr_at(row)
                if instr and not instr.targets:
                    groups[row].add(group)
        return groups

    def _steering(self, family: Family) -> set[Group]:
        """A path alone cannot show that these agree with the family's cells, so they are tracked from the start."""
        rows = (row for events in family.events.values() for row, _ in events)
        return {group for row in rows for group in self._groups_by_row.get(row, ())}


def _unproven(found: Exploration) -> Sighting:
    fault = found.faults[0].finding
    message = (
        f"{fault.message} on a path that the checker could not show to be possible or impossible within its budget"
    )
    return Sighting(doubt(DoubtReason.UNPROVEN_PATH, message, fault.row))
