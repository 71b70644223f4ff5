"""Split a function's counted variables into families that can never affect each other's counts.

Checking each family alone is what keeps forty branches in a row from making 2**40 states.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from functools import partial
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.disjoint import DisjointSets
from arctui.analysis.stretches import Stretches
from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.cfg import live_in
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr
from arctui.ir.types import is_always_bare
from arctui.ir.vocabulary import Compound, HandleUse
from arctui.support.config import BuiltinEffect, CallResult
from arctui.support.courtesy import give_way

_COLLECTIONS = (Compound.LIST, Compound.SET, Compound.MAP)
_Sources = Callable[[int], Sequence[int]]


class Family(Struct, eq=False):
    members: set[int] = set()
    """The first name of each of its values."""
    events: dict[int, list[tuple[int, Instr]]] = {}
    """The instructions that involve it, with their rows, by block."""
    live: dict[int, set[int]] = {}
    """The members that are live on entry to each block. Skipped stretches are left out."""
    mutates: bool = False
    """Whether any of its values is changed in place."""
    tests_sharing: bool = False
    stops: list[int] = []
    """The blocks that it cannot skip, as `Stretches` takes them."""
    users: Mapping[int, list[int]] = {}
    definers: Mapping[int, list[int]] = {}
    """As `_Involvement` has them."""


def families_of(survey: Survey, wanted: Set[int] | None = None) -> list[Family]:
    """Those with any of the `wanted` values, or all."""
    if not survey.roots:
        return []
    scan = _Involvement(survey)
    by_leader: dict[int, Family] = defaultdict(Family)
    family_of = {root: by_leader[scan.groups.leader(root)] for root in survey.roots.values()}
    for root, family in family_of.items():
        family.members.add(root)
    for block, row, instr, roots in scan.events:
        for family in {family_of[root] for root in roots}:
            family.events.setdefault(block, []).append((row, instr))
            if type(instr) is ops.Set or type(instr) is ops.SetTag or type(instr) is ops.Free:
                family.mutates = True
            elif type(instr) is ops.IsShared:
                family.tests_sharing = True
    families = [family for family in by_leader.values() if wanted is None or not wanted.isdisjoint(family.members)]
    for family in families:
        family.users = scan.users
        family.definers = scan.definers
        sources: _Sources = survey.sources.__getitem__
        if survey.stretches:
            family.stops = _stops(family, survey.stretches, survey)
            sources = partial(survey.stretches.sources, stops=family.stops)
        family.live = _live(family, survey, sources)
    return families


def joined(families: Sequence[Family], survey: Survey) -> Family:
    """Several, to be explored as one by a walk that skips no stretch."""
    events: dict[int, dict[int, Instr]] = defaultdict(dict)
    for family in families:
        for block, listed in family.events.items():
            events[block].update(listed)
    whole = replace(
        families[0],
        members=set().union(*(family.members for family in families)),
        events={block: [(row, by_row[row]) for row in sorted(by_row)] for block, by_row in events.items()},
        mutates=any(family.mutates for family in families),
        tests_sharing=any(family.tests_sharing for family in families),
    )
    whole.live = _live(whole, survey, survey.sources.__getitem__)
    return whole


def in_every_block(family: Family, survey: Survey) -> Family:
    """For a walk that skips no stretch."""
    return replace(family, live=_live(family, survey, survey.sources.__getitem__)) if survey.stretches else family


class _Involvement:
    """Which counted values each instruction involves, and which of them it ties together. Values are their roots."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._roots = survey.roots
        self.groups = DisjointSets(survey.roots.values())
        self.events: list[tuple[int, int, Instr, list[int]]] = []
        """A block, a row, its instruction, and the values that it uses or defines."""
        self.definers: dict[int, list[int]] = defaultdict(list)
        self.users: dict[int, list[int]] = defaultdict(list)
        """For each value, the blocks that define it, and those that use it before any definition of their own."""
        self._collections: list[tuple[int, list[int]]] = []
        """Each that is built from a literal, and its elements."""
        for block in survey.order:
            give_way()
            self._scan(block)
        if self._collections:
            self._tie_elements()

    def _tie_elements(self) -> None:
        """An element that is only ever passed along and stored once can be checked apart from its collection."""
        uses = Counter(root for _, _, instr, involved in self.events for root in involved if root != instr.dst)
        leader = self.groups.leader
        involved = {leader(root) for root, count in uses.items() if count > 1}
        involved.update(leader(param.var) for param in self._survey.function.params if param.var in self._roots)
        for whole, parts in self._collections:
            tied = [part for part in parts if leader(part) in involved]
            if tied:
                self.groups.unite([*tied, whole])
                involved.add(leader(whole))

    def _scan(self, block: Block) -> None:
        roots = self._roots
        defined = {param.var for param in block.params if roots.get(param.var) == param.var}
        for row, instr in self._survey.function.instrs_of(block):
            if instr.targets:
                involved = self._needed_by_edges(block, instr)
            else:
                involved = [roots[arg] for arg in instr.args if arg in roots]
            if row in self._survey.lent_closures:
                involved += [roots[closure] for closure in self._survey.lent_closures[row] if closure in roots]
            defines = roots.get(instr.dst) == instr.dst
            if not defines and (not involved or type(instr) is ops.Copy or isinstance(instr, ops.Marker)):
                continue
            for root in involved:
                if root not in defined:
                    self.users[root].append(block.id)
            if defines:
                defined.add(instr.dst)
                involved.append(instr.dst)
            if len(involved) > 1:
                self._tie(row, instr, involved, defines=defines)
            self.events.append((block.id, row, instr, involved))
        for root in defined:
            self.definers[root].append(block.id)

    def _tie(self, row: int, instr: Instr, involved: list[int], *, defines: bool) -> None:
        # A counted variable can be an alias of one that is not, which ties nothing together.
        counted = [root for root in involved if root in self._roots]
        if defines and type(instr) is ops.Construct and instr.constructor in _COLLECTIONS:
            self._collections.append((instr.dst, counted[:-1]))
        elif row in self._survey.views or _links(instr, self._survey.callees.get(row)):
            self.groups.unite(counted)

    def _needed_by_edges(self, block: Block, terminator: Instr) -> list[int]:
        """The values that a terminator passes on, tests or uses."""
        roots = self._roots
        if type(terminator) is ops.Jump:
            return self._tie_to_params(terminator)
        if block.id in self._survey.edge_facts:
            return [roots[self._survey.edge_facts[block.id].var]]
        return [roots[arg] for arg in terminator.args if arg in roots]

    def _tie_to_params(self, jump: ops.Jump) -> list[int]:
        """Puts each argument in its parameter's family. Returns those that are passed to another value's name."""
        roots = self._roots
        passed = []
        for param, arg in zip(self._survey.function.by_id[jump.target].params, jump.args, strict=True):
            if arg in roots and roots.get(param.var) == param.var:
                self.groups.unite((param.var, roots[arg]))
                passed.append(roots[arg])
            elif arg in roots and is_always_bare(param.ty):
                passed.append(roots[arg])
        return passed


def _stops(family: Family, stretches: Stretches, survey: Survey) -> list[int]:
    stops = {survey.function.entry, *family.events}
    for root in family.members:
        for block in family.definers.get(root, ()):
            if any(param.var == root for param in survey.function.by_id[block].params):
                stops.add(block)
                stops.update(survey.sources[block])
    return stretches.stops(stops)


def _live(family: Family, survey: Survey, sources: _Sources) -> dict[int, set[int]]:
    live: dict[int, set[int]] = {}
    for root in family.members:
        if root in family.users:
            for block in live_in(root, family.users[root], family.definers[root], sources, survey.function.by_id):
                live.setdefault(block, set()).add(root)
    return live


def _links(instr: Instr, callee: Function | BuiltinEffect | None) -> bool:
    """Whether an instruction makes one of its values part of another, or another name for it."""
    match instr:
        case ops.DirectCall():
            is_view = isinstance(callee, BuiltinEffect) and callee.result is CallResult.VIEW
            return is_view or instr.callee.handle_use is HandleUse.ADVANCES
        case ops.Project() | ops.Building() | ops.Copy() | ops.PartialApply() | ops.Select() | ops.Set() | ops.Reset():
            return True
        # A jump links each argument to its own parameter only.
        case ops.Jump() | ops.Binary() | ops.IndirectCall() | ops.Unary() | ops.Primitive() | ops.IsShared():
            return False
        case ops.Literal() | ops.String() | ops.RcOp() | ops.SetTag() | ops.Unknown():
            return False
        case ops.Branch() | ops.Switch() | ops.Return() | ops.Resume() | ops.Unreachable():
            return False
        case _:
            assert_never(instr)
