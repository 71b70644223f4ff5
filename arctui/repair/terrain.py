"""Where each of a function's values is made, used and last needed. A value is known by its first name."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import zip_longest

from msgspec import Struct

from arctui.analysis.families import families_of
from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.cfg import live_in, predecessors, search_tree
from arctui.ir.dominators import Dominators
from arctui.ir.model import Block
from arctui.ir.ops import Instr
from arctui.ir.vocabulary import HandleUse
from arctui.repair.making import is_release


class Death(Struct, frozen=True):
    """A place where a value stops being needed."""

    row: int
    """The first row that can do without it."""
    last_use: int | None
    """None if it dies by a branch."""


class Terrain:
    def __init__(self, survey: Survey) -> None:
        self.function = survey.function
        self.root = survey.aliases.root
        self._survey = survey
        self._families = {var: min(family.members) for family in families_of(survey) for var in family.members}
        self._events: dict[tuple[int, int], list[tuple[int, Instr]]] = defaultdict(list)
        self._uses: dict[int, dict[int, list[int]]] = defaultdict(dict)
        """For each value, by block, the rows that need it, apart from RC ops."""
        self._redefinitions: dict[int, list[int]] = defaultdict(list)
        """Tail calls give parameters new values."""
        self._releases: dict[int, list[int]] = defaultdict(list)
        self._batches: dict[int, set[int]] = defaultdict(set)
        self._views: dict[int, list[int]] = defaultdict(list)
        self._needs: dict[tuple[int, tuple[int, ...]], tuple[dict[int, int], set[int]]] = {}
        for block in self.function.blocks:
            for row, instr in self.function.instrs_of(block):
                is_only_a_name = type(instr) is ops.Copy and self.root(instr.dst) != instr.dst
                if not is_only_a_name and not isinstance(instr, ops.Marker):
                    self._index(block.id, row, instr)

    def _index(self, block: int, row: int, instr: Instr) -> None:
        used = self.values(instr.args)
        if instr.dst in self._survey.aliases.redefined:
            self._redefinitions[instr.dst].append(row)
        for family in {self._families[value] for value in used + self.values([instr.dst])}:
            self._events[family, block].append((row, instr))
        if type(instr) is ops.RcInc:
            self._batches[self.root(instr.var)].add(instr.count)
        elif is_release(instr):
            self._releases[self.root(instr.args[0])].append(row)
        else:
            for value in used:
                self._uses[value].setdefault(block, []).append(row)
        if used and makes_view(instr):
            self._views[used[0]] += self.values([instr.dst])

    def values(self, variables: Sequence[int]) -> list[int]:
        """Of those that are counted."""
        return [value for value in map(self.root, variables) if value in self._families]

    def family_of(self, var: int) -> int:
        """Edits to one family cannot change what is found of another."""
        return self._families.get(self.root(var), var)

    def events(self, family: int, block: int) -> Sequence[tuple[int, Instr]]:
        return self._events.get((family, block), ())

    def block_of(self, row: int) -> Block:
        return self.function.block_at(row) or self.function.by_id[self.function.entry]

    def first_row(self, block: int) -> int:
        return self.function.label_rows[block] + 1

    def end_row(self, block: int) -> int:
        return self.function.label_rows[block] + len(self.function.by_id[block].instrs)

    def row_after(self, row: int) -> int:
        """The first place where what a row defines can be used."""
        block = self.block_of(row)
        if row == self.end_row(block.id) and block.terminator.targets:
            return self.first_row(block.terminator.targets[0])
        return min(max(row + 1, self.first_row(block.id)), self.end_row(block.id))

    def is_defined(self, value: int, row: int) -> bool:
        """Whether it may be named just before a row. Where that is hard to tell, the checker will."""
        born = self.function.definitions.get(value, 0)
        if born == 0 or value in self._survey.aliases.redefined:
            return True
        home = self.block_of(self.row_after(born)).id
        block = self.block_of(row).id
        if home == block:
            return self.row_after(born) <= row
        tree = self._dominators
        return home not in tree.positions or block not in tree.positions or tree.dominates(home, block)

    def is_join(self, block: int) -> bool:
        return len(self._sources[block]) > 1

    def is_used(self, var: int) -> bool:
        return var in self._operands

    def batches(self, value: int) -> list[int]:
        """How many references its retains add, where that is more than one."""
        return sorted(self._batches.get(value, set()) - {1})

    def deaths(self, value: int, path: Sequence[int], removed: Container[int]) -> Iterator[Death]:
        """A release needs its value too, unless it is among the rows that are `removed`."""
        releases = tuple([row for row in self._releases.get(value, ()) if row not in removed])
        last_uses, live = self._need_of(value, releases)
        for block, following in zip_longest(path, path[1:]):
            last_use = last_uses.get(block)
            if last_use is None and block not in live:
                continue
            end = self.end_row(block)
            lives_on = not live.isdisjoint(self.function.by_id[block].terminator.targets)
            if last_use is not None and last_use < end and not lives_on:
                yield Death(self.row_after(last_use), last_use)
            elif following is not None and following not in live:
                yield Death(self.first_row(following), end if last_use == end else None)

    def _need_of(self, value: int, releases: tuple[int, ...]) -> tuple[dict[int, int], set[int]]:
        """The last row of each block that defines or needs a value, and the blocks on whose entry it is needed."""
        if (value, releases) not in self._needs:
            births = [self.function.definitions.get(value, 0), *self._redefinitions.get(value, ())]
            homes = {self.block_of(row).id: row for row in births}
            uses = [use for name in self._dependants(value) for use in self._uses[name].items()]
            uses += [(self.block_of(row).id, [row]) for row in releases]
            last_uses = dict(homes)
            for block, rows in uses:
                last_uses[block] = max(rows[-1], last_uses.get(block, 0))
            users = [block for block, rows in uses if block not in homes or rows[0] <= homes[block]]
            self._needs[value, releases] = last_uses, live_in(value, users, homes, self._sources, self.function.by_id)
        return self._needs[value, releases]

    def _dependants(self, value: int) -> list[int]:
        """The value, and the views that die with it."""
        return list(search_tree([value], self._unretained_views))

    @cached_property
    def _unretained_views(self) -> dict[int, list[int]]:
        return {whole: [view for view in views if view not in self._batches] for whole, views in self._views.items()}

    @cached_property
    def _operands(self) -> set[int]:
        return {arg for _, instr in self.function.instrs for arg in instr.args}

    @cached_property
    def _sources(self) -> dict[int, list[int]]:
        return predecessors(self.function.blocks)

    @cached_property
    def _dominators(self) -> Dominators:
        return Dominators(self._survey.order, self._survey.sources)


def makes_view(instr: Instr) -> bool:
    if isinstance(instr, ops.DirectCall):
        return instr.callee.handle_use is HandleUse.ADVANCES
    return type(instr) is ops.Project
