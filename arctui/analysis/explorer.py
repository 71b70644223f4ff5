"""Exploring: taking one family along every path of its function, and merging equal states at joins."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from msgspec import Struct

from arctui.analysis.cells import TooTangled
from arctui.analysis.edges import assume, pass_arguments, receive_params
from arctui.analysis.families import Family
from arctui.analysis.findings import FindingKind
from arctui.analysis.leaks import LeakJudge
from arctui.analysis.ledger import post
from arctui.analysis.moment import Moment, Write
from arctui.analysis.state import LostCell, State
from arctui.analysis.survey import Survey
from arctui.analysis.sweep import sweep
from arctui.analysis.transfer import transfer
from arctui.analysis.widening import widen
from arctui.analysis.witness import Sighting, Trail, Witnesses
from arctui.ir import ops
from arctui.ir.model import Block
from arctui.ir.ops import Instr
from arctui.support.courtesy import give_way

MAX_STATES = 32
"""The budget: how many different states of one family may reach one block."""
_STATES_AFTER_A_FAULT = 4
"""The verdict is settled by then, and a count that drifts round a loop would use up any budget."""
_CROWDED = 32
"""With this many more cells, those that are out of use are dropped without waiting for the end of the block."""

Observer = Callable[[Moment], None]
"""It is shown the state at the entry, and after each instruction that a path gets through."""


class Exploration(Struct, frozen=True):
    sightings: list[Sighting]
    is_complete: bool
    """Whether every state was visited within the budget."""
    copies: dict[int, Write]
    """By row, the changes to a collection that is shared on every path."""

    @property
    def faults(self) -> list[Sighting]:
        return [sighting for sighting in self.sightings if sighting.finding.is_fault]


def keep_ledgers(now: Moment) -> None:
    post(now.state, now.row)


class Explorer:
    """Explores the families of one function under one convention."""

    def __init__(self, survey: Survey, *, is_cleaned_up: bool = True) -> None:
        self.survey = survey
        self.witnesses = Witnesses(survey)
        self.leaks = LeakJudge(survey, self.witnesses, is_cleaned_up=is_cleaned_up)

    def explore(self, family: Family, *, widening: bool = False, observer: Observer | None = None) -> Exploration:
        return FamilyWalk(self, family, widening, observer).run()


class FamilyWalk:
    """It takes every edge that the family's own cells allow."""

    def __init__(self, explorer: Explorer, family: Family, widening: bool, observer: Observer | None) -> None:
        self._survey = explorer.survey
        self._stretches = explorer.survey.stretches
        self._leaks = explorer.leaks
        self._family = family
        self._widening = widening
        self._observer = observer
        self._budget = MAX_STATES
        self._budget_after_a_fault = _STATES_AFTER_A_FAULT
        self._is_complete = True
        self._seen: dict[int, set[Hashable]] = defaultdict(set)
        """The keys of the states that have reached each join."""
        self._sightings: dict[Hashable, Sighting] = {}
        self._writes: dict[int, Write] = {}

    def run(self) -> Exploration:
        queue = deque(self._starts())
        # States can also multiply where there is no join to count them.
        longest_queue = self._budget * len(self._survey.order)
        while queue:
            give_way()
            state, trail = queue.popleft()
            try:
                for target, arriving in self._successors(state, trail):
                    if self._admit(target, arriving):
                        queue.append((arriving, Trail(target, trail)))
            except TooTangled:
                self._is_complete = False
            if len(queue) >= longest_queue:
                self._is_complete = False
                break
        copies = {row: write for row, write in self._writes.items() if write.is_copied}
        return Exploration(list(self._sightings.values()), self._is_complete, copies)

    def _at(self, row: int, state: State) -> Moment:
        return Moment(self._survey, self._family, state, row)

    # Between blocks

    def _starts(self) -> list[tuple[State, Trail]]:
        """The entry if the family has parameters, and each block that it is born in with nothing of it live."""
        function = self._survey.function
        family = self._family
        starts = []
        has_params = any(param.var in family.members for param in function.params)
        if has_params:
            starts.append((self._on_entry(), Trail(function.entry)))
        for block in family.events:
            if block in family.live or (has_params and block == function.entry):
                continue
            if all(param.var not in family.members for param in function.by_id[block].params):
                starts.append((State(), Trail(block)))
        return starts

    def _on_entry(self) -> State:
        now = self._at(0, State())
        receive_params(now)
        if self._observer:
            self._observer(now)
        return now.state

    def _admit(self, block: int, state: State) -> bool:
        """Merge a state into those that have reached a block. Returns whether it is new, and within the budget."""
        is_join = len(self._survey.sources[block]) > 1 or block == self._survey.function.entry
        if not is_join:
            return True
        if self._widening:
            widen(state)
        key = state.key()
        seen = self._seen[block]
        if key in seen:
            return False
        if len(seen) >= self._budget:
            self._is_complete = False
            return False
        seen.add(key)
        return True

    def _successors(self, state: State, trail: Trail) -> Iterator[tuple[int, State]]:
        """Run the trail's block. Yields each block that the family lives on into, with its state there."""
        stretches = self._stretches
        if stretches:
            end = stretches.ahead(trail.block, self._family.stops)
            if end != trail.block:
                for exit_block in stretches.exits(trail.block, end):
                    self._end(state.copy(), exit_block, trail)
                yield end, state
                return
        block = self._survey.function.by_id[trail.block]
        for after in self._run_body(block, state, trail):
            if not block.instrs[-1].targets:
                self._end(after, block.id, trail)
            elif block.id not in self._survey.dead_ends:
                yield from self._follow_edges(block, after, trail)

    def _follow_edges(self, block: Block, state: State, trail: Trail) -> Iterator[tuple[int, State]]:
        terminator = block.instrs[-1]
        row = self._survey.end_row(block)
        events = self._family.events.get(block.id)
        is_involved = events is not None and events[-1][0] == row
        last_edge = len(terminator.targets) - 1
        for edge, target in enumerate(terminator.targets):
            if edge == 0 and block.id in self._survey.never_normal:
                continue
            now = self._at(row, state if edge == last_edge else state.copy())
            if is_involved and not self._cross(now, block, edge, trail):
                continue
            for arriving in self._arrivals(now, block, edge, trail):
                yield target, arriving

    def _arrivals(self, now: Moment, block: Block, edge: int, trail: Trail) -> list[State]:
        """The states at the far end of an edge that has been crossed."""
        terminator = block.instrs[-1]
        self._keep_live_names(now, terminator, terminator.targets[edge], trail)
        return [now.state] if now.state.names else []

    def _cross(self, now: Moment, block: Block, edge: int, trail: Trail) -> bool:
        """Apply what a terminator does or learns on one edge. Returns whether the edge can be taken."""
        terminator = block.instrs[-1]
        if isinstance(terminator, ops.Calling):
            return self._step(now, terminator, trail, unwinding=edge == 1)
        facts = self._survey.edge_facts.get(block.id)
        if not facts:
            return True
        cell = now.cell(facts.var)
        return cell is None or assume(now, cell, facts.by_edge[edge])

    def _keep_live_names(self, now: Moment, terminator: Instr, target: int, trail: Trail) -> None:
        state = now.state
        live = self._family.live.get(target, ())
        names = {var: cell for var, cell in state.names.items() if var in live}
        if type(terminator) is ops.Jump and terminator.args:
            names |= pass_arguments(now, terminator)
        # A state that only passes through was swept on its way in.
        passes_through = trail.previous is not None and trail.block not in self._family.events
        if not passes_through or len(names) != len(state.names):
            state.names = names
            self._sweep(state, target, trail)

    def _end(self, state: State, block: int, trail: Trail) -> None:
        """The function ends in `block`, so every name goes."""
        state.names = {}
        self._sweep(state, block, trail)

    # Inside a block

    def _run_body(self, block: Block, state: State, trail: Trail) -> list[State]:
        """The states that reach a block's edges. A fault ends one, and a Select makes two of each."""
        states = [state]
        crowded = _CROWDED + 2 * len(state.cells)
        last_uses: dict[int, int] = {}
        for row, instr in self._events(block):
            if instr.targets or not states:
                break
            before = len(states)
            states = self._advance(row, instr, states, trail)
            if states and (len(states) > before or len(states[0].cells) > crowded):
                if not last_uses:
                    last_uses = self._last_uses(block)
                states = self._prune(row, states, last_uses, trail)
                crowded = _CROWDED + 2 * len(states[0].cells)
        return states

    def _events(self, block: Block) -> Sequence[tuple[int, Instr]]:
        return self._family.events.get(block.id, ())

    def _advance(self, row: int, instr: Instr, states: list[State], trail: Trail) -> list[State]:
        if type(instr) is ops.Select and instr.dst in self._family.members:
            return self._fork(row, instr, states, trail)
        return [state for state in states if self._step(self._at(row, state), instr, trail)]

    def _step(self, now: Moment, instr: Instr, trail: Trail, *, unwinding: bool = False) -> bool:
        """Apply an instruction, and record what it finds. Returns whether the path goes on."""
        consequence = transfer(now, instr, unwinding=unwinding)
        for finding in consequence.findings:
            self._record(Sighting(finding, trail))
        if consequence.write:
            known = self._writes.get(now.row)
            if known is None or known.is_copied:
                self._writes[now.row] = consequence.write
        if self._observer and consequence.goes_on:
            self._observer(now)
        return consequence.goes_on

    def _fork(self, row: int, select: ops.Select, states: list[State], trail: Trail) -> list[State]:
        forks = []
        for state in states:
            for choice in self._choices(row, select, state):
                now = self._at(row, state.copy())
                if self._step(now, ops.Copy(dst=select.dst, args=(choice,)), trail):
                    forks.append(now.state)
        return forks

    def _choices(self, row: int, select: ops.Select, state: State) -> Sequence[int]:
        return select.choices

    def _last_uses(self, block: Block) -> dict[int, int]:
        """The last row of a block that needs each value. One that lives on is needed by the terminator."""
        roots = self._survey.roots
        end = self._survey.end_row(block)
        rows = {}
        for row, instr in self._family.events.get(block.id, ()):
            for arg in (*instr.args, *self._survey.lent_closures.get(row, ())):
                if arg in roots:
                    rows[roots[arg]] = row
        for target in block.terminator.targets:
            rows.update(dict.fromkeys(self._family.live.get(target, ()), end))
        if block.id in self._survey.edge_facts:
            rows[roots[self._survey.edge_facts[block.id].var]] = end
        return rows

    def _prune(self, row: int, states: list[State], last_uses: dict[int, int], trail: Trail) -> list[State]:
        """Forget the names that nothing after this row uses, and merge the states that then agree."""
        for state in states:
            state.names = {var: cell for var, cell in state.names.items() if last_uses.get(var, 0) > row}
            self._sweep(state, trail.block, trail)
        if len(states) > 1:
            states = list({state.key(): state for state in states}.values())
        if len(states) > max(MAX_STATES, self._budget):
            raise TooTangled
        return states

    # Findings

    def _sweep(self, state: State, block: int, trail: Trail) -> None:
        for lost in sweep(state, self._survey.scope, mutates=self._family.mutates):
            self._lose(lost, state, block, trail)

    def _lose(self, lost: LostCell, state: State, block: int, trail: Trail) -> None:
        sighting = self._leaks.judge(lost, block, self._family, trail)
        if sighting:
            self._record(sighting)

    def _record(self, sighting: Sighting) -> None:
        """Many paths can show one mistake. The first is kept, unless it is latent and a later one is not."""
        finding = sighting.finding
        # Parameters are all born in row 0.
        value = ("born", finding.born) if finding.kind is FindingKind.LEAK and finding.born else finding.var
        key = finding.severity, finding.kind, finding.row, value
        known = self._sightings.get(key)
        if known is None or (known.finding.latent and not finding.latent):
            self._sightings[key] = sighting
            if finding.is_fault:
                self._budget = min(self._budget, self._budget_after_a_fault)
