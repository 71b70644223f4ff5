"""Exploring a family along only the paths that some flags allow."""

from collections.abc import Iterator, Sequence

from arctui.analysis.cells import TooTangled
from arctui.analysis.conditions import EdgeFact, HasTag, LacksTags, SharingIs
from arctui.analysis.edges import assume
from arctui.analysis.explorer import Explorer, FamilyWalk, Observer, keep_ledgers
from arctui.analysis.families import Family, in_every_block
from arctui.analysis.flags import Assignment, Values
from arctui.analysis.moment import Moment
from arctui.analysis.state import LostCell, State
from arctui.analysis.tracker import Tracker
from arctui.analysis.witness import Trail
from arctui.ir import ops
from arctui.ir.model import Block
from arctui.ir.ops import Instr

MAX_TRACKED_STATES = 256
_STATES_AFTER_A_FAULT = 32
_MAX_LOST = 3
"""How many leaks one path carries to the function's end."""


class VisitBudget:
    """How many more blocks the tracked walks of one function may visit."""

    def __init__(self, visits: int) -> None:
        self.visits = visits


class TrackedWalk(FamilyWalk):
    """It goes from the entry to each exit, since a flag anywhere may rule a path out."""

    def __init__(
        self,
        explorer: Explorer,
        family: Family,
        tracker: Tracker,
        visit_budget: VisitBudget,
        *,
        widening: bool,
        observer: Observer = keep_ledgers,
    ) -> None:
        super().__init__(explorer, in_every_block(family, explorer.survey), widening, observer)
        self._tracker = tracker
        self._visit_budget = visit_budget
        self._stretches = None
        self._budget = MAX_TRACKED_STATES
        self._budget_after_a_fault = _STATES_AFTER_A_FAULT
        self._own_rows = {row for events in family.events.values() for row, _ in events}

    def _starts(self) -> list[tuple[State, Trail]]:
        try:
            states = self._forks(0, self._on_entry(), self._tracker.assign({}, 0))
        except TooTangled:
            self._is_complete = False
            return []
        return [(state, Trail(self._survey.function.entry)) for state in states]

    def _successors(self, state: State, trail: Trail) -> Iterator[tuple[int, State]]:
        self._visit_budget.visits -= 1
        if self._visit_budget.visits < 0:
            raise TooTangled
        return super()._successors(state, trail)

    def _events(self, block: Block) -> Sequence[tuple[int, Instr]]:
        events = dict(super()._events(block))
        label = self._survey.function.label_rows[block.id]
        for row in self._tracker.rows.get(block.id, ()):
            events[row] = block.instrs[row - label - 1]
        return [(row, events[row]) for row in sorted(events)]

    def _advance(self, row: int, instr: Instr, states: list[State], trail: Trail) -> list[State]:
        if row in self._own_rows:
            states = super()._advance(row, instr, states, trail)
        if row not in self._tracker.assignments:
            return states
        return [fork for state in states for fork in self._forks(row, state, self._tracker.assign(state.flags, row))]

    def _choices(self, row: int, select: ops.Select, state: State) -> Sequence[int]:
        flag = self._tracker.tests.get(row)
        if flag is None or flag not in state.flags:
            return select.choices
        if_true, if_false = select.choices
        return [if_true if state.flags[flag] else if_false]

    def _forks(self, row: int, state: State, possible: list[Values]) -> list[State]:
        """A state for each of the flags' values that its cells agree with."""
        forks = []
        for values in possible:
            now = self._at(row, state if len(possible) == 1 else state.copy())
            now.state.flags = values
            if all(self._agrees(now, assignment) for assignment in self._tracker.assignments.get(row, ())):
                forks.append(now.state)
        return forks

    def _agrees(self, now: Moment, assignment: Assignment) -> bool:
        cell = None if assignment.subject is None else now.cell(assignment.subject)
        if not cell or assignment.flag not in now.state.flags:
            return True
        return assume(now, cell, self._fact(now, assignment))

    def _fact(self, now: Moment, assignment: Assignment) -> EdgeFact:
        value = now.state.flags[assignment.flag]
        instr = self._survey.function.instr_at(now.row)
        if type(instr) is ops.IsShared:
            return SharingIs(shared=bool(value))
        if isinstance(instr, ops.DirectCall) and instr.callee.tested_tag is not None:
            tag = instr.callee.tested_tag
            return HasTag(tag) if value else LacksTags((tag,))
        *named, any_other = self._tracker.choices(assignment.flag)
        return LacksTags(tuple(named)) if value == any_other else HasTag(value)

    def _cross(self, now: Moment, block: Block, edge: int, trail: Trail) -> bool:
        return self._tracker.allows(now.state.flags, block, edge) and super()._cross(now, block, edge, trail)

    def _arrivals(self, now: Moment, block: Block, edge: int, trail: Trail) -> list[State]:
        terminator = block.terminator
        target = terminator.targets[edge]
        forks = self._forks(now.row, now.state, self._tracker.cross(now.state.flags, block, edge))
        for state in forks:
            self._keep_live_names(self._at(now.row, state), terminator, target, trail)
            state.flags = self._tracker.live_at(state.flags, target)
        return forks

    def _lose(self, lost: LostCell, state: State, block: int, trail: Trail) -> None:
        is_known = any(known.key == lost.key for known in state.lost)
        if not is_known and len(state.lost) < _MAX_LOST:
            state.lost = (*state.lost, lost)

    def _end(self, state: State, block: int, trail: Trail) -> None:
        super()._end(state, block, trail)
        for lost in state.lost:
            super()._lose(lost, state, block, trail)
