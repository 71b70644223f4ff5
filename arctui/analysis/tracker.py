"""Run some groups of flags along a path. Each flag has one value, and a path forks where it could have several."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from arctui.analysis.cells import TooTangled
from arctui.analysis.flags import Assignment, Flag, Group, Values
from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.cfg import live_in
from arctui.ir.model import Block

MAX_FORKS = 512


class Tracker:
    def __init__(self, survey: Survey, groups: Collection[Group]) -> None:
        self._survey = survey
        self._function = survey.function
        self.assignments: dict[int, list[Assignment]] = defaultdict(list)
        self.tests: dict[int, Flag] = {}
        self._choices: dict[Flag, list[int]] = {}
        for group in groups:
            self.tests |= group.tests
            choices = group.choices
            for row, made in group.assignments.items():
                self.assignments[row] += made
                self._choices.update((assignment.flag, choices) for assignment in made)
        self.rows: dict[int, list[int]] = defaultdict(list)
        """For each block, the rows that assign or test a flag."""
        for row in sorted(self.assignments.keys() | self.tests.keys()):
            block = self._function.block_at(row)
            if block:
                self.rows[block.id].append(row)
        self._live: dict[int, set[Flag]] | None = None

    def choices(self, flag: Flag) -> list[int]:
        return self._choices[flag]

    def assign(self, values: Values, row: int) -> list[Values]:
        """All that the flags may hold after a row. Raises `TooTangled` if that is too many."""
        forks = [values]
        for assignment in self.assignments.get(row, ()):
            outcomes = self._outcomes(assignment, values)
            forks = [{**fork, assignment.flag: outcome} for fork in forks for outcome in outcomes]
            if len(forks) > MAX_FORKS:
                raise TooTangled
        return forks

    def _outcomes(self, assignment: Assignment, values: Values) -> Sequence[int]:
        source = assignment.source
        if source.compute and all(flag in values for flag in source.inputs):
            outcomes = [int(source.compute(*[values[flag] for flag in source.inputs]))]
        else:
            outcomes = self._choices[assignment.flag]
        return [outcome for outcome in outcomes if outcome in (0, 1)] if assignment.is_binary else outcomes

    def allows(self, values: Values, block: Block, edge: int) -> bool:
        terminator = block.terminator
        flag = self.tests.get(self._survey.end_row(block))
        if flag is None or flag not in values:
            return True
        value = values[flag]
        if type(terminator) is ops.Switch:
            cases = terminator.cases
            return edge == (cases.index(value) if value in cases else len(cases))
        return bool(value) == (edge == 0)

    def cross(self, values: Values, block: Block, edge: int) -> list[Values]:
        """All that the flags may hold at the far end of an edge, which is nothing if it cannot be taken."""
        if not self.allows(values, block, edge):
            return []
        return self.assign(values, self._survey.end_row(block)) if edge == 0 else [values]

    def live_at(self, values: Values, block: int) -> Values:
        if self._live is None:
            self._live = self._liveness()
        live = self._live.get(block, ())
        return {flag: value for flag, value in values.items() if flag in live}

    def _liveness(self) -> dict[int, set[Flag]]:
        users: dict[Flag, set[int]] = defaultdict(set)
        definers: dict[Flag, set[int]] = defaultdict(set)
        for block, rows in self.rows.items():
            for row in rows:
                made = self.assignments.get(row, ())
                used = [flag for assignment in made for flag in assignment.source.inputs]
                if row in self.tests:
                    used.append(self.tests[row])
                for flag in used:
                    if block not in definers[flag]:
                        users[flag].add(block)
                for assignment in made:
                    definers[assignment.flag].add(block)
        live: dict[int, set[Flag]] = defaultdict(set)
        for flag, blocks in users.items():
            var, _ = flag
            for block in live_in(var, blocks, definers[flag], self._survey.sources, self._function.by_id):
                live[block].add(flag)
        return live

    def admits(self, steps: Iterable[tuple[int, int]]) -> bool:
        """Whether the flags can hold values that take control from the entry along each step, from block to block."""
        try:
            possible = self.assign({}, 0)
            for here, there in steps:
                possible = self._through(possible, self._function.by_id[here], there)
                if not possible:
                    return False
        except TooTangled:
            return False
        return True

    def _through(self, possible: list[Values], block: Block, target: int) -> list[Values]:
        for row in self.rows[block.id]:
            if row != self._survey.end_row(block):
                possible = [fork for values in possible for fork in self.assign(values, row)]
                if len(possible) > MAX_FORKS:
                    raise TooTangled
        edges = [edge for edge, named in enumerate(block.terminator.targets) if named == target]
        crossed = [fork for values in possible for edge in edges for fork in self.cross(values, block, edge)]
        kept = [self.live_at(values, target) for values in crossed]
        return list({frozenset(values.items()): values for values in kept}.values())
