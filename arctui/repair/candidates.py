"""The single edits that may clear a fault, with those that a compiler would have made first."""

from collections import Counter
from collections.abc import Container, Iterator
from enum import IntEnum, auto
from itertools import islice

from msgspec.structs import replace

from arctui.analysis.findings import Finding, FindingKind
from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.repair.edits import Add, Remove
from arctui.repair.making import OpMaker, is_release
from arctui.repair.story import Story
from arctui.repair.terrain import Death, Terrain, makes_view

_LATER_BLOCKS = 2
"""How far past a value's death a release is tried, for a view or an iterator that may still need the value."""
_LATER_JOINS = 3
"""One release after a join may do for several before it."""
_LATEST_WRITES = 2
_LONGEST_RUN = 64
"""Of RC ops side by side. No more of one is looked at."""

Candidate = Add | Remove
"""To remove a retain is to take one reference from it."""


class _Rank(IntEnum):
    REPEATED = auto()
    """It takes away an op that stands beside its twin."""
    NEEDLESS = auto()
    """It takes away an op on the faulty value itself."""
    USUAL = auto()
    """It adds an op where a compiler puts one."""
    POSSIBLE = auto()
    REMOTE = auto()


_Ranked = tuple[_Rank, int, Candidate]
"""With the distance of its value from the faulty one."""


def candidates_for(
    fault: Finding, var: int, terrain: Terrain, maker: OpMaker, removed: Container[int]
) -> list[Candidate]:
    """`removed` are the rows that earlier edits have taken out."""
    proposer = _Proposer(Story(terrain, fault, var), terrain, maker, removed)
    if fault.kind is FindingKind.LEAK:
        ranked = [*proposer.fewer_retains(), *proposer.more_releases()]
    elif fault.kind is FindingKind.CONTRACT:
        ranked = [*proposer.fewer_retains(), *proposer.releases_before_the_write()]
    else:
        ranked = [*proposer.fewer_releases(), *proposer.more_retains(), *proposer.no_late_retain()]
    ranked.sort(key=lambda entry: (proposer.sways_a_test(entry), entry[0], entry[1]))
    return list(dict.fromkeys(candidate for _, _, candidate in ranked))


class _Proposer:
    def __init__(self, story: Story, terrain: Terrain, maker: OpMaker, removed: Container[int]) -> None:
        self._story = story
        self._terrain = terrain
        self._function = terrain.function
        self._maker = maker
        self._events = [(row, instr) for row, instr in story.events if row not in removed]
        self._removed = removed
        self._is_unwinding = type(self._function.instr_at(story.fault.row)) is ops.Resume
        self._ages = {row: age for age, (row, _) in enumerate(story.events)}
        tests = (self._ages[row] for row, instr in story.events if type(instr) is ops.IsShared)
        self._latest_test = next(tests, None)
        self._balances: Counter[int] = Counter()
        """Retains less releases, under each name."""
        for _, instr in self._events:
            if type(instr) is ops.RcInc:
                self._balances[terrain.root(instr.var)] += instr.count
            elif is_release(instr):
                self._balances[terrain.root(instr.args[0])] -= 1

    def sways_a_test(self, entry: _Ranked) -> bool:
        """Whether an IsShared on the way to the fault may answer otherwise. A twin is a slip, whatever it sways."""
        rank, _, candidate = entry
        if self._latest_test is None or rank is _Rank.REPEATED:
            return False
        age = self._ages.get(candidate.row, self._ages.get(candidate.row - 1, -1) - 1)
        return age >= self._latest_test

    # Too few references

    def fewer_releases(self) -> Iterator[_Ranked]:
        for row, instr in self._events:
            if not is_release(instr) or (instr.dst != ops.NO_VAR and self._terrain.is_used(instr.dst)):
                continue
            distance = self._story.distance(instr)
            if distance is None:
                continue
            if self._has_twin(row, instr):
                yield _Rank.REPEATED, distance, Remove(row, instr)
            else:
                yield _Rank.POSSIBLE if distance else _Rank.NEEDLESS, distance, Remove(row, instr)

    def more_retains(self) -> Iterator[_Ranked]:
        story = self._story
        for row, instr in self._events:
            if makes_view(instr) and not self._is_retained_at_birth(instr.dst):
                yield from self._retain(_Rank.USUAL, instr.dst, self._terrain.row_after(row))
        for row, instr in self._events:
            if is_release(instr):
                yield from self._retain(_Rank.REMOTE, story.value, row)
            elif type(instr) is not ops.RcInc:
                takes = row in story.spends or row == story.fault.row or isinstance(instr, ops.Jump | ops.Building)
                for arg in instr.args:
                    yield from self._retain(_Rank.USUAL if takes else _Rank.REMOTE, arg, row)
        for value in story.distances:
            yield from self._retain(_Rank.REMOTE, value, self._terrain.row_after(self._birth(value)))

    def no_late_retain(self) -> Iterator[_Ranked]:
        """A retain of a dead value is no use where it is."""
        row = self._story.fault.row
        instr = self._function.instr_at(row)
        if type(instr) is ops.RcInc and row not in self._removed:
            yield _Rank.NEEDLESS, 0, Remove(row, instr)

    def _retain(self, rank: _Rank, var: int, row: int) -> Iterator[_Ranked]:
        value = self._terrain.root(var)
        distance = self._story.distances.get(value)
        if distance is not None and self._terrain.is_defined(value, row) and (retain := self._maker.retain(value)):
            yield rank, distance, Add(row, retain)
            # A batch that is elsewhere may belong here.
            for count in self._terrain.batches(value):
                yield _Rank.REMOTE, distance, Add(row, replace(retain, count=count))

    # Too many

    def fewer_retains(self) -> Iterator[_Ranked]:
        for row, instr in self._events:
            if type(instr) is not ops.RcInc or (distance := self._story.distance(instr)) is None:
                continue
            if instr.count > 1 or self._has_twin(row, instr):
                yield _Rank.REPEATED, distance, Remove(row, instr)
            elif distance or self._takes_up_a_view(row, instr):
                yield _Rank.POSSIBLE, distance, Remove(row, instr)
            else:
                yield _Rank.NEEDLESS, distance, Remove(row, instr)

    def more_releases(self) -> Iterator[_Ranked]:
        story = self._story
        for value, distance in story.distances.items():
            deaths = self._deaths(value)
            likely = [death for death in deaths if not self._is_given_up(value, death)]
            for death in likely:
                row = self._in_its_turn(value, death.row)
                yield from self._release(_Rank.USUAL, value, row)
                for later in self._rows_past(death.row):
                    yield from self._release(_Rank.REMOTE, value, later)
            yield from self._partial_releases(value, distance)
            # What has gone into another value is best released only once that has let go of it.
            for row in (*self._rows_after_writes(), story.fault.row):
                yield from self._release(_Rank.REMOTE, value, row)
            for death in deaths:
                yield from self._release(_Rank.REMOTE, value, self._in_its_turn(value, death.row))
                if death.last_use and type(self._function.instr_at(death.last_use)) is ops.Jump:
                    # The parameter that it is passed to may never be read.
                    yield from self._release(_Rank.REMOTE, value, death.last_use)

    def _rows_after_writes(self) -> list[int]:
        rows = [row + 1 for row, instr in self._events if isinstance(instr, ops.Set | ops.SetTag | ops.PartialRelease)]
        return rows[:_LATEST_WRITES]

    def releases_before_the_write(self) -> Iterator[_Ranked]:
        """Only of the containers that are done with. Any other holder is meant to see the old value."""
        for value, distance in self._story.distances.items():
            if distance:
                yield from self._release(_Rank.USUAL, value, self._story.fault.row)

    def _deaths(self, value: int) -> list[Death]:
        """The latest first."""
        fault = self._story.fault
        if fault.path:
            return list(dict.fromkeys(self._terrain.deaths(value, fault.path, self._removed)))[::-1]
        last_use = self._birth(value) if fault.last is None else fault.last
        return [Death(self._terrain.row_after(last_use), last_use)]

    def _is_given_up(self, value: int, death: Death) -> bool:
        """Whether this name's reference is accounted for, so that the one left over is likely another's."""
        user = None if death.last_use is None else self._function.instr_at(death.last_use)
        if self._balances[value] < 0:
            return True
        if not user or is_release(user) or value not in self._terrain.values(user.args):
            return False
        if type(user) is ops.Jump:
            params = [param.var for param in self._function.by_id[user.target].params]
            return value not in self._terrain.values(params) or value in params
        return death.last_use in self._story.spends or isinstance(user, ops.Building | ops.Reset | ops.Copy)

    def _in_its_turn(self, value: int, row: int) -> int:
        """Among RC ops side by side, retains come first, and then releases in the order of their variables."""
        for at in range(row, row + _LONGEST_RUN):
            instr = self._function.instr_at(at)
            goes_first = type(instr) is ops.RcInc or (type(instr) is ops.RcDec and instr.var < value)
            if not goes_first:
                return at
        return row

    def _rows_past(self, row: int) -> list[int]:
        path = self._story.path
        block = self._terrain.block_of(row).id
        at = len(path) - path[::-1].index(block) if block in path else len(path)
        joins = islice(filter(self._terrain.is_join, path[at:]), _LATER_JOINS)
        return [self._terrain.end_row(block), *map(self._terrain.first_row, [*path[at : at + _LATER_BLOCKS], *joins])]

    def _release(self, rank: _Rank, value: int, row: int) -> Iterator[_Ranked]:
        if self._terrain.is_defined(value, row):
            release = self._maker.release(value, is_unwinding=self._is_unwinding)
            if release:
                yield rank, self._story.distances[value], Add(row, release)

    def _partial_releases(self, value: int, distance: int) -> Iterator[_Ranked]:
        """They leave out the fields that may have been moved: all of those, or one."""
        uses = [(row, instr) for row, instr in self._events if value in self._terrain.values(instr.args)]
        moved = sorted({use.field for _, use in uses if type(use) is ops.Project and self._may_be_moved(use.dst)})
        if not moved or not self._maker.is_struct(value) or self._balances[value] < 0:
            return
        for row in (self._terrain.row_after(uses[0][0]), self._story.fault.row):
            if self._terrain.is_defined(value, row):
                for skipped in (tuple(moved), *((field,) for field in moved)):
                    yield _Rank.POSSIBLE, distance, Add(row, ops.RcDecPartial(args=(value,), skipped=skipped))

    def _may_be_moved(self, view: int) -> bool:
        return bool(self._terrain.values([view])) and not self._is_retained_at_birth(view)

    # What stands nearby

    def _birth(self, var: int) -> int:
        return self._function.definitions.get(self._terrain.root(var), 0)

    def _is_on(self, instr: Instr, value: int) -> bool:
        return self._terrain.root(instr.args[0]) == value

    def _is_retained_at_birth(self, view: int) -> bool:
        beside = self._run_around(self._terrain.row_after(self._birth(view)))
        return any(type(other) is ops.RcInc and self._is_on(other, view) for _, other in beside)

    def _takes_up_a_view(self, row: int, retain: ops.RcInc) -> bool:
        above = self._function.instr_at(row - 1)
        return above is not None and makes_view(above) and self._is_on(retain, above.dst)

    def _has_twin(self, row: int, instr: Instr) -> bool:
        value = self._terrain.root(instr.args[0])
        beside = self._run_around(row)
        return any(at != row and type(other) is type(instr) and self._is_on(other, value) for at, other in beside)

    def _run_around(self, row: int) -> Iterator[tuple[int, Instr]]:
        """The RC ops from a row on, and those just before it."""
        for rows in (range(row, row + _LONGEST_RUN), range(row - 1, row - _LONGEST_RUN, -1)):
            for at in rows:
                instr = self._function.instr_at(at)
                if instr is None or not (isinstance(instr, ops.RcOp) or is_release(instr)):
                    break
                if at not in self._removed:
                    yield at, instr
