"""Split a function's counted variables into families that can never affect each other's counts.

Checking each family alone is what keeps forty branches in a row from making 2**40 states.
"""

from collections import defaultdict
from functools import partial
from typing import assert_never

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.analysis.scope import Scope
from arctui.analysis.stretches import Stretches
from arctui.ir import ops
from arctui.ir.cfg import live_in, predecessors
from arctui.ir.model import Block, Function
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.representations import representations
from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import HandleUse, Operator, Representation
from arctui.support.config import BuiltinEffect

_EQUALITIES = (Operator.EQUAL, Operator.NOT_EQUAL)
SHORT = 100
"""A function with fewer blocks is quicker to walk than to divide into stretches."""


class Test(Struct, frozen=True):
    """What a Branch or Switch learns about a counted value."""

    var: int
    tag: int | None = None
    """The variant that a Branch tests for; None for a Switch on the tag, or for IsShared."""
    equal: bool = True
    sharing: bool = False


class Family:
    __slots__ = ("events", "live", "members", "mutates", "stops")

    def __init__(self) -> None:
        self.members: set[int] = set()
        self.events: dict[int, list[tuple[int, Instr]]] = {}
        """The instructions that involve it, with their rows, by block."""
        self.live: dict[int, set[int]] = {}
        """Skipped stretches are left out."""
        self.mutates = False
        self.stops: list[int] = []


class Families:
    def __init__(self, aliases: Aliases, scope: Scope) -> None:
        self.function, self.order, self.scope = aliases.function, aliases.order, scope
        self.sources = predecessors(self.order)
        self.reps = representations(self.function)
        self.callees: dict[int, Function | BuiltinEffect | None] = {}
        self.handles: set[int] = set()
        """Iterators and scratch lists, which may be held on unwinding until `Milestone.UNWIND_CLEANUP`."""
        self.uncertain: set[int] = set()
        """Variables of a type that may or may not be counted."""
        self.tests: dict[int, Test] = {}
        self.roots = {var: aliases.root(var) for var in self._tracked(aliases)}
        """The first name of each counted variable's value."""
        self._leaders = {root: root for root in self.roots.values()}
        self.dead_ends: dict[int, int] = {}
        """Blocks that panic before their terminator, each with the row that does."""
        self.never_normal: set[int] = set()
        """Blocks that end by invoking a panic, with code on the normal edge that cannot run."""
        self._find_panics()
        cuts = self.dead_ends.keys() | self.never_normal
        self.stretches = Stretches(self.order, self.sources, cuts) if len(self.order) >= SHORT else None
        self.all = self._gather(aliases)

    def _find_panics(self) -> None:
        function = self.function
        for row, callee in self.callees.items():
            if getattr(callee, "result", "") == "never" and (block := function.block_at(row)):
                if row < function.label_rows[block.id] + len(block.instrs):
                    self.dead_ends.setdefault(block.id, row)
                    continue
                normal = function.by_id.get(block.terminator.targets[0])
                if normal and type(normal.instrs[0]) is not ops.Unreachable:
                    self.never_normal.add(block.id)

    def _tracked(self, aliases: Aliases) -> set[int]:
        function, tracked = self.function, set()
        counted = {ty: rep is not Representation.SCALAR for ty, rep in self.reps.items()}
        for var, ty in function.types.items():
            is_counted = counted[ty] if ty in counted else self.scope.is_counted(ty)
            if is_counted is not False:
                tracked.add(var)
            if is_counted is None:
                self.uncertain.add(var)
        for row, instr in function.instrs:
            if isinstance(instr, ops.DirectCall):
                callee = self.callees[row] = self.scope.linker.resolve(instr, function)
                if instr.callee.handle_use is None:
                    continue
                if isinstance(callee, BuiltinEffect) and instr.callee.handle_use is HandleUse.MAKES:
                    self.handles |= aliases.reached(instr.dst)
                elif instr.callee.handle_use is HandleUse.ADVANCES and instr.dst not in tracked:
                    tracked |= aliases.reached(instr.dst)
            elif type(instr) is ops.Reset and instr.source in tracked:
                tracked |= aliases.reached(instr.dst)
        return tracked | self.handles

    def _leader(self, root: int) -> int:
        leaders = self._leaders
        while (leader := leaders[root]) != root:
            leaders[root] = root = leaders[leader]
        return root

    def _unite(self, variables: tuple[int, ...]) -> None:
        leaders = [self._leader(self.roots[var]) for var in variables if var in self.roots]
        for leader in leaders[1:]:
            self._leaders[leader] = leaders[0]

    def _gather(self, aliases: Aliases) -> list[Family]:
        roots, function = self.roots, self.function
        events: list[tuple[int, int, Instr, list[int]]] = []
        definers: dict[int, list[int]] = defaultdict(list)
        users: dict[int, list[int]] = defaultdict(list)
        for block in self.order if roots else ():
            defined = {param.var for param in block.params if roots.get(param.var) == param.var}
            row = function.label_rows[block.id]
            for instr in block.instrs:
                row += 1
                used = [roots[arg] for arg in instr.args if arg in roots]
                if instr.targets:
                    used = self._through_edges(instr, row, used, aliases)
                dst = instr.dst if roots.get(instr.dst) == instr.dst else NO_VAR
                if dst == NO_VAR and (not used or type(instr) is ops.Copy or isinstance(instr, ops.Marker)):
                    continue
                for root in used:
                    if root not in defined:
                        users[root].append(block.id)
                if dst != NO_VAR:
                    defined.add(dst)
                    used.append(dst)
                if len(used) > 1 and _links(instr, self.callees.get(row)):
                    self._unite(tuple(used))
                events.append((block.id, row, instr, used))
            for root in defined:
                definers[root].append(block.id)
        families: dict[int, Family] = defaultdict(Family)
        family_of = {root: families[self._leader(root)] for root in self._leaders}
        for root, family in family_of.items():
            family.members.add(root)
        for block_id, row, instr, involved in events:
            for family in {family_of[root] for root in involved} if len(involved) > 1 else (family_of[involved[0]],):
                family.events.setdefault(block_id, []).append((row, instr))
                family.mutates |= type(instr) is ops.Set or type(instr) is ops.SetTag
        for family in families.values():
            self._find_live(family, users, definers)
        return list(families.values())

    def _find_live(self, family: Family, users: dict[int, list[int]], definers: dict[int, list[int]]) -> None:
        function, stretches = self.function, self.stretches
        if not (exposed := [root for root in family.members if root in users]) and not stretches:
            return
        if stretches:
            stops = {function.entry, *family.events}
            for root in family.members:
                for block in definers.get(root, ()):
                    if any(param.var == root for param in function.by_id[block].params):
                        stops.update([block], self.sources[block])
            family.stops = stretches.stops(stops)
        sources = partial(stretches.sources, stops=family.stops) if stretches else self.sources
        for root in exposed:
            for live in live_in(root, users[root], definers[root], sources, function.by_id):
                family.live.setdefault(live, set()).add(root)

    def _through_edges(self, instr: Instr, row: int, used: list[int], aliases: Aliases) -> list[int]:
        """The values that a terminator needs: those it passes on, or whose tag it tests."""
        roots = self.roots
        if type(instr) is ops.Jump:
            params = self.function.by_id[instr.targets[0]].params
            passed = [(p.var, arg) for p, arg in zip(params, instr.args, strict=True) if roots.get(p.var) == p.var]
            for pair in passed:
                self._unite(pair)
            return [roots[arg] for _, arg in passed if arg in roots]
        test = self._test(instr, aliases) if type(instr) is ops.Branch or type(instr) is ops.Switch else None
        if test and test.var in roots:
            self.tests[row] = test
            return [roots[test.var]]
        return used

    def _test(self, terminator: ops.Branch | ops.Switch, aliases: Aliases) -> Test | None:
        source = self._definition(terminator.args[0], aliases)
        if type(terminator) is ops.Switch:
            var = self._tagged(source)
            return None if var is None else Test(var)
        if type(source) is ops.Binary:
            return self._comparison(source, aliases)
        if type(source) is ops.IsShared:
            return Test(source.source, sharing=True)
        if isinstance(source, ops.DirectCall) and source.args and source.callee.name not in self.scope.known:
            tag = source.callee.tested_tag
            return None if tag is None else Test(source.args[0], tag)
        return None

    def _comparison(self, comparison: ops.Binary, aliases: Aliases) -> Test | None:
        if comparison.operator not in _EQUALITIES:
            return None
        for left, right in (comparison.args, comparison.args[::-1]):
            var = self._tagged(self._definition(left, aliases))
            number = self._definition(right, aliases)
            if var is not None and type(number) is ops.Literal and type(number.value) is int and number.value >= 0:
                return Test(var, number.value, comparison.operator is Operator.EQUAL)
        return None

    def _definition(self, var: int, aliases: Aliases) -> Instr | None:
        root = aliases.root(var)
        return None if root in aliases.redefined else self.function.instr_at(self.function.definitions[root])

    def _tagged(self, instr: Instr | None) -> int | None:
        """The value whose tag an instruction reads."""
        if type(instr) is not ops.Project or instr.field != 0 or instr.whole not in self.roots:
            return None
        ty = self.function.type_of(instr.whole)
        if ty.kind is TypeKind.INT or _is_taken_for_a_list(ty) or self.scope.is_enum(ty) is False:
            return None
        return instr.whole

    def last_uses(self, block: Block, family: Family) -> dict[int, int]:
        """The last row of a block that needs each value. One that lives on is needed by the terminator."""
        roots, end = self.roots, self.function.label_rows[block.id] + len(block.instrs)
        rows = {roots[arg]: row for row, instr in family.events[block.id] for arg in instr.args if arg in roots}
        rows.update((root, end) for target in block.terminator.targets for root in family.live.get(target, ()))
        if end in self.tests:
            rows[roots[self.tests[end].var]] = end
        return rows

    def passed(self, jump: Instr, family: Family) -> list[tuple[int, int]]:
        """The family's block parameters at a jump's target, each with its argument."""
        target: Block = self.function.by_id[jump.targets[0]]
        return [(p.var, arg) for p, arg in zip(target.params, jump.args, strict=True) if p.var in family.members]


def _is_taken_for_a_list(ty: VarType) -> bool:
    """An option of a list is too, which is a known false alarm: its None arm is then reported as leaking."""
    while ty.kind is TypeKind.OPTION and ty.args and not ty.name:
        ty = ty.args[0]
    return ty.kind is TypeKind.LIST


def _links(instr: Instr, callee: Function | BuiltinEffect | None) -> bool:
    """Whether an instruction makes one of its values part of another, or another name for it."""
    match instr:
        case ops.DirectCall():
            is_view = isinstance(callee, BuiltinEffect) and callee.result == "view"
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
