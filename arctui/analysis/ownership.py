"""The ownership checker: walks each family of values through the function, merging equal states at joins."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.cells import Cell, State, TooTangled
from arctui.analysis.families import Families, Family, Test
from arctui.analysis.findings import LEAK, Finding, doubt
from arctui.analysis.scope import Scope
from arctui.analysis.sweep import Sweep
from arctui.analysis.transfer import Stop, Transfer
from arctui.analysis.witness import Ending, Trail, Witnesses
from arctui.ir import ops
from arctui.ir.model import Block
from arctui.ir.ops import Instr
from arctui.ir.rules import Party
from arctui.ir.types import UNTYPED, WRAPPERS, TypeKind
from arctui.ir.vocabulary import NO_TAG, Blank, Mark
from arctui.support.text import plural

MAX_STATES = 32
"""How many different states of one family may reach one block."""
_MAX_FINDINGS = 3
_CROWDED = 32
"""With this many cells, those that are out of use are dropped without waiting for the end of the block."""
_PATH_STEPS_PER_ROW = 20
"""A long function with a fault in every block would otherwise list its length squared."""


class OwnershipCheck:
    def __init__(self, aliases: Aliases, scope: Scope, *, handles_unwind: bool = True) -> None:
        """`handles_unwind` is false before `Milestone.UNWIND_CLEANUP`, when iterators may still be held at Resume."""
        self.function, self.scope, self._handles_unwind = aliases.function, scope, handles_unwind
        self.families, self._aliases = Families(aliases, scope), aliases
        self._found: dict[Hashable, Finding] = {}
        self._transfer = Transfer(self.families, self._report)
        self._trail: Trail = (self.function.entry, None)
        self._witnesses = Witnesses(self.families)
        self._routes: dict[Finding, tuple[Trail, tuple[int, Ending] | None]] = {}
        self._budget = MAX_STATES
        self._watched: int | None = None
        self._held: dict[int, set[int]] = defaultdict(set)

    def findings(self) -> list[Finding]:
        findings: list[Finding] = []
        for family in self.families.all:
            findings += self._check(family)
        findings = sorted(dict.fromkeys(findings), key=lambda finding: (finding.kind == LEAK, finding.row))
        steps = _PATH_STEPS_PER_ROW * len(self.function.rows) if self._routes else 0
        for at, finding in enumerate(findings):
            if steps > 0 and finding in self._routes:
                findings[at] = replace(finding, path=self._witnesses.path(*self._routes[finding]))
                steps -= len(findings[at].path)
        return findings

    def held(self, var: int) -> dict[int, set[int]]:
        """How many references to a value are held after each row that involves it, on each path."""
        self._watched = self.families.roots.get(var)
        for family in self.families.all:
            if self._watched in family.members:
                self._explore(family, loose=False)
        return self._held

    def _check(self, family: Family) -> list[Finding]:
        finished = self._explore(family, loose=False)
        if finished and not self._found:
            return []
        found = list(self._found.values())
        faults = [finding for finding in found if finding.severity == "fault"]
        if faults and family.mutates and self.scope.rules.may_steer_by_flags and self._has_placeholder(family):
            return [
                doubt(
                    "a value is built in place behind a `null` placeholder, which the checker cannot follow",
                    faults[0].row,
                )
            ]
        if len(faults) > _MAX_FINDINGS:
            first, count = faults[_MAX_FINDINGS], len(faults) - _MAX_FINDINGS
            message = (
                f"at least {plural(count, 'more fault')} of %{first.var} and its aliases, from here on, not listed"
            )
            return [*faults[:_MAX_FINDINGS], Finding("note", first.kind, message, first.row, first.var)]
        if faults:
            return faults
        if finished:
            return found
        if self._explore(family, loose=True) and all(f.severity != "fault" for f in self._found.values()):
            return list(self._found.values())
        var = min(family.members)
        return [
            doubt(f"%{var} and its aliases take more forms than the checker's budget", self.function.definitions[var])
        ]

    @staticmethod
    def _has_placeholder(family: Family) -> bool:
        """Upstream's TRMC rewrite steers by flags, and stores a value that it later overwrites."""
        instrs = [instr for events in family.events.values() for _, instr in events]
        nulls = {instr.dst for instr in instrs if type(instr) is ops.Literal and instr.value is Blank.NULL}
        return any(type(instr) is ops.Jump and nulls.intersection(instr.args) for instr in instrs)

    def _explore(self, family: Family, *, loose: bool) -> bool:
        """Returns whether every state was visited within the budget."""
        self._found, self._budget = {}, MAX_STATES
        self._transfer.family = family
        function, sources = self.function, self.families.sources
        queue: deque[tuple[State, Trail]] = deque()
        if start := self._entry_state(family):
            queue.append((start, (function.entry, None)))
        queue += (
            (State(), (block, None))
            for block in family.events
            if block not in family.live
            and not self._has_params(block, family)
            and not (start and block == function.entry)
        )
        seen: dict[int, set[Hashable]] = defaultdict(set)
        finished = True
        while queue:
            state, self._trail = queue.popleft()
            try:
                for target, after in self._leave(function.by_id[self._trail[0]], state, family):
                    if len(sources[target]) > 1 or target == function.entry or not after.names:
                        if loose:
                            after.loosen()
                        if (key := after.key()) in seen[target]:
                            continue
                        if len(seen[target]) >= self._budget:
                            finished = False
                            continue
                        seen[target].add(key)
                    queue.append((after, (target, self._trail)))
            except TooTangled:
                finished = False
            finished &= len(queue) < MAX_STATES * len(sources)
            if not finished and len(queue) >= MAX_STATES * len(sources):
                break
        return finished

    def _has_params(self, block: int, family: Family) -> bool:
        return any(param.var in family.members for param in self.function.by_id[block].params)

    def _entry_state(self, family: Family) -> State | None:
        transfer, state = self._transfer, None
        for index, param in enumerate(self.function.params):
            if param.var in family.members:
                transfer.state = state = state or State()
                transfer.row = 0
                funded = (self.function.name, index) in self.scope.funded
                borrowed = param.mark is Mark.BORROW
                cell = transfer.new(param.var, 0 if borrowed and not funded else 1)
                cell.anchored = not cell.own
                cell.param = index if borrowed else None
                self._observe(0, state)
        return state

    def _observe(self, row: int, state: State) -> None:
        if self._watched is not None and (cell := state.names.get(self._watched)) and not cell.free:
            self._held[row].add(cell.spendable())

    def _leave(self, block: Block, state: State, family: Family) -> Iterator[tuple[int, State]]:
        """Run a block. Yields each successor that the family lives on into, with its state there."""
        transfer, terminator, stretches = self._transfer, block.instrs[-1], self.families.stretches
        if stretches and (end := stretches.ahead(block.id, family.stops)) != block.id:
            for ending in stretches.exits(block.id, end):
                leaving = state.copy()
                leaving.names = {}
                self._sweep(leaving, ending, family)
            yield end, state
            return
        states, involved, crowded = [state], False, _CROWDED + 2 * len(state.cells)
        needed: dict[int, int] = {}
        for transfer.row, instr in family.events.get(block.id, ()):
            if instr.targets:
                involved = True
                continue
            forks = type(instr) is ops.Select and instr.dst in family.members
            states = self._select(instr, states) if forks else [state for state in states if self._apply(instr, state)]
            if states and (forks or len(states[0].cells) > crowded):
                needed = needed or self.families.last_uses(block, family)
                states = self._prune(states, needed, block.id, family)
                crowded = _CROWDED + 2 * len(states[0].cells)
        transfer.row = row = self.function.label_rows[block.id] + len(block.instrs)
        for state in states:
            if not terminator.targets:
                state.names = {}
                self._sweep(state, block.id, family)
            for edge, target in enumerate(terminator.targets if block.id not in self.families.dead_ends else ()):
                after = state if edge == len(terminator.targets) - 1 else state.copy()
                transfer.state, transfer.row = after, row
                if not edge and block.id in self.families.never_normal:
                    continue
                if involved and not self._cross(terminator, edge, after, family):
                    continue
                live = family.live.get(target, ())
                names = {var: cell for var, cell in after.names.items() if var in live}
                if type(terminator) is ops.Jump and terminator.args:
                    names |= self._passed(terminator, after, family)
                if involved or block.id in family.events or len(names) != len(after.names) or not self._trail[1]:
                    after.names = names
                    self._sweep(after, target, family)
                if names:
                    yield target, after

    def _passed(self, jump: Instr, state: State, family: Family) -> dict[int, Cell]:
        transfer, names = self._transfer, {}
        for param, arg in self.families.passed(jump, family):
            if not (cell := transfer.cell(arg)):
                cell = state.add(Cell(param, UNTYPED, transfer.row, 0))
                cell.free = True
            names[param] = cell
        return names

    def _apply(self, instr: Instr, state: State, *, unwinding: bool = False) -> bool:
        """Returns whether the path goes on."""
        transfer = self._transfer
        transfer.state = state
        try:
            transfer.call(instr, unwinding=True) if unwinding else transfer.apply(instr)
        except Stop as stop:
            if stop.finding:
                self._report(stop.finding)
            elif not instr.targets:
                self._note_abandoned([cell for cell in state.cells if cell.own > 0], transfer.row)
            return False
        self._observe(transfer.row, state)
        return True

    def _select(self, instr: Instr, states: list[State]) -> list[State]:
        forks = []
        for state in states:
            for var in instr.args[1:]:
                forks.append(state.copy())
                self._apply(ops.Copy(dst=instr.dst, args=(var,)), forks[-1])
        return forks

    def _prune(self, states: list[State], last_uses: dict[int, int], block: int, family: Family) -> list[State]:
        """Forget the names that nothing after this row uses, and merge the states that then agree."""
        for state in states:
            state.names = {var: cell for var, cell in state.names.items() if last_uses.get(var, 0) > self._transfer.row}
            self._sweep(state, block, family)
        if len(states) > 1:
            states = list({state.key(): state for state in states}.values())
        if len(states) > MAX_STATES:
            raise TooTangled
        return states

    def _cross(self, terminator: Instr, edge: int, state: State, family: Family) -> bool:
        """Apply what a terminator does or learns on one edge. Returns whether the edge can be taken."""
        if isinstance(terminator, ops.Unwinding):
            return self._apply(terminator, state, unwinding=edge == 1)
        test = self.families.tests.get(self._transfer.row)
        if not test or not (cell := self._transfer.cell(test.var)):
            return True
        if test.sharing:
            return edge == 0 or not cell.shared
        tags, matches = _tags_on(terminator, edge, test)
        if cell.tag != NO_TAG:
            return (cell.tag in tags) == matches
        if matches:
            possible = set(tags)
        else:
            possible = {0, 1} - set(tags) if cell.ty.kind in WRAPPERS else {-1, -2}
        if len(possible) == 1 and self.scope.is_enum(cell.ty):
            cell.tag = possible.pop()
            if self.scope.counted_fields(cell.ty, cell.tag) == (set(), True) and not family.mutates:
                cell.free |= cell.inline or self.scope.is_payload_free(cell.ty, cell.tag)
            return True
        # On the default edge, or of an enum that the IR never builds, the variant may have no payload.
        cell.unsure = not cell.fields and self.scope.rules.may_skip_empty_variants
        return bool(possible)

    def _sweep(self, state: State, block: int, family: Family) -> None:
        if len(state.cells) == 1 and not state.cells[0].own:
            return
        sweep = Sweep(state, self.scope, family.mutates)
        for cell in sweep.leaked:
            self._leak(cell, block, certain=True)
        for cell in sweep.unclear:
            self._leak(cell, block, certain=False)

    def _leak(self, cell: Cell, block: int, *, certain: bool) -> None:
        function = self.function
        pardoned = not self._handles_unwind and (cell.var in self.families.handles or cell.ty.kind is TypeKind.ITERATOR)
        if cell.born == 0 and self.scope.rules.unwinding_spends is Party.CALLER:
            pardoned |= any(self.scope.callers[function.name].values())
        way_out: Ending = ops.Return
        if self._witnesses.ending(block, way_out) is None and not pardoned:
            way_out = ops.Resume
        last_block = self._witnesses.ending(block, way_out)
        if last_block is None:
            if block in self.families.dead_ends:
                self._note_abandoned([cell], self.families.dead_ends[block])
            return
        ending = function.by_id[last_block]
        row = function.label_rows[ending.id] + len(ending.instrs)
        funded = cell.param is not None and (function.name, cell.param) in self.scope.funded
        untouched = cell.last == cell.born and not cell.fields
        if not certain or funded or (cell.unsure and untouched) or (cell.var in self.families.uncertain and untouched):
            reason = (
                "its caller may pay for it only on other paths"
                if funded
                else f"the IR does not show what `{cell.ty}` holds"
            )
            self._report(doubt(f"%{cell.var} is never released whole, and {reason}", row))
            return
        message = f"%{cell.var} is still held at {ending.terminator.mnemonic}"
        if cell.own > 1:
            message += f", with {cell.own} references"
        last = self._last_owned(cell)
        finding = Finding("fault", LEAK, message, row, cell.var, cell.born, last, latent=cell.latent)
        self._report(finding, (block, way_out))

    def _last_owned(self, cell: Cell) -> int:
        """The last row on the path so far that uses the value under any of its names."""
        names = self._aliases.reached(cell.var)
        trail: Trail | None = self._trail
        while trail:
            for row, instr in reversed(self._transfer.family.events.get(trail[0], ())):
                if row == cell.born or not names.isdisjoint(instr.args):
                    return row
            trail = trail[1]
        return cell.last

    def _note_abandoned(self, cells: list[Cell], row: int) -> None:
        for cell in cells:
            message = f"%{cell.var} is still held when this panic leaves the function without unwinding"
            self._report(Finding("note", LEAK, message, row, cell.var, cell.born))

    def _report(self, finding: Finding, onward: tuple[int, Ending] | None = None) -> None:
        key = finding.severity, finding.kind, finding.row, finding.born if finding.kind == LEAK else finding.var
        if (known := self._found.get(key)) and (finding.latent or not known.latent):
            return
        if finding.severity == "fault":
            # The verdict is settled, and a count that drifts round a loop would use up any budget.
            self._budget = min(self._budget, 4)
            self._routes[finding] = self._trail, onward
        self._found[key] = finding


def _tags_on(terminator: Instr, edge: int, test: Test) -> tuple[tuple[int, ...], bool]:
    """Some tags, and whether the tested value has one of them on this edge or has none of them."""
    if test.tag is not None:
        return (test.tag,), (edge == 0) == test.equal
    assert isinstance(terminator, ops.Switch)
    if edge < len(terminator.cases):
        return (terminator.cases[edge],), True
    return terminator.cases, False
