"""What can be known of a function under one convention, before any path is followed."""

from collections import defaultdict
from functools import cached_property

from arctui.analysis.adapters import lent_closures
from arctui.analysis.aliases import Aliases
from arctui.analysis.cells import Storage
from arctui.analysis.conditions import edge_facts
from arctui.analysis.conduct import Takings
from arctui.analysis.convention import Convention
from arctui.analysis.findings import ViewOf
from arctui.analysis.placeholders import Holes, holes_of
from arctui.analysis.stretches import Stretches
from arctui.ir import ops
from arctui.ir.cfg import predecessors
from arctui.ir.dominators import Dominators
from arctui.ir.model import Block, Function
from arctui.ir.representations import representations
from arctui.ir.rules import Adapters
from arctui.ir.types import INLINE_KINDS, SELF_COUNTED_KINDS, TypeKind, VarType
from arctui.ir.vocabulary import HandleUse, Representation
from arctui.support.config import BuiltinEffect, CallResult
from arctui.support.courtesy import give_way

SHORT = 100
"""A function with fewer blocks is quicker to walk than to divide into stretches."""


class Survey:
    def __init__(self, aliases: Aliases, convention: Convention) -> None:
        self.aliases = aliases
        self.convention = convention
        self.scope = convention.conduct.scope
        self.rules = convention.rules
        self.function = aliases.function
        self.summary = convention.summary(self.function.name)
        self.takings = Takings(aliases, convention.conduct)
        self.order = aliases.order
        self.sources = predecessors(self.order)
        self.reps = representations(self.function)
        self._storages: dict[VarType, Storage] = {}

        self.callees: dict[int, Function | BuiltinEffect | None] = {}
        """What each direct call means, by its row."""
        self.views: dict[int, ViewOf] = {}
        """What each call returns, where that is a function's view of an argument."""
        self._makes_iterators = False
        self.handles: set[int] = set()
        """Iterators and scratch lists, which may be held on unwinding until `Milestone.UNWIND_CLEANUP`."""
        self.uncertain: set[int] = set()
        """Variables of a type that may or may not be counted."""
        self._counted: set[int] = set()
        self._read_types()
        self._read_instructions()
        give_way()
        self.roots = {var: aliases.root(var) for var in self._counted | self.handles}
        """The first name of each counted variable's value."""
        self.edge_facts = edge_facts(aliases, self.scope, self.roots) if self.roots else {}
        self.lent_closures: dict[int, tuple[int, ...]] = {}
        if self._makes_iterators and self.rules.adapters is not Adapters.RETAIN:
            self.lent_closures = lent_closures(aliases, self.callees)

        self.dead_ends: dict[int, int] = {}
        """Blocks that panic before their terminator, each with the row that does."""
        self.never_normal: set[int] = set()
        """Blocks that end by invoking a panic, with code on the normal edge that cannot run."""
        self._read_panics()
        self.stretches: Stretches | None = None
        if len(self.order) >= SHORT:
            self.stretches = Stretches(self.order, self.sources, self.dead_ends.keys() | self.never_normal)

    @cached_property
    def holes(self) -> Holes:
        return holes_of(self.aliases)

    @cached_property
    def written_types(self) -> set[VarType]:
        """Those of the values that are changed in place."""
        function = self.function
        return {
            function.type_of(instr.whole) for _, instr in function.instrs if isinstance(instr, ops.Set | ops.SetTag)
        }

    def fields_read(self, var: int) -> dict[int, int]:
        """The fields of the object that a block parameter was given, each with a variable that was read from it.

        An object's type does not say how many it has. These are those read before it was passed on.
        """
        fields = {}
        for source, origin in self._passings.get(var, ()):
            for block, view in self._projections.get(origin, ()):
                if self._dominators.dominates(block, source):
                    fields[view.field] = view.dst
        return fields

    @cached_property
    def _passings(self) -> dict[int, list[tuple[int, int]]]:
        """For each object that is written to or freed: the blocks that hand it over, each with its name there."""
        passings = defaultdict(list)
        for block in self.order:
            for instr in block.instrs:
                if type(instr) is ops.Jump:
                    for param, arg in zip(self.function.by_id[instr.target].params, instr.args, strict=True):
                        passings[param.var].append((block.id, arg))
                elif type(instr) is ops.Free:
                    passings[instr.var].append((block.id, instr.var))
        return passings

    @cached_property
    def _projections(self) -> dict[int, list[tuple[int, ops.Project]]]:
        projections = defaultdict(list)
        for block in self.order:
            for instr in block.instrs:
                if type(instr) is ops.Project and instr.field != ops.SCALAR_AREA:
                    projections[instr.whole].append((block.id, instr))
        return projections

    @cached_property
    def _dominators(self) -> Dominators:
        return Dominators(self.order, self.sources)

    def end_row(self, block: Block) -> int:
        return self.function.label_rows[block.id] + len(block.instrs)

    def storage_of(self, ty: VarType) -> Storage:
        storage = self._storages.get(ty)
        if storage is None:
            storage = Storage.INLINE if self._is_inline(ty) else Storage.BOXED
            self._storages[ty] = storage
        return storage

    def _is_inline(self, ty: VarType) -> bool:
        if ty in self.reps:
            return self.reps[ty] is Representation.AGGREGATE
        if ty.kind in INLINE_KINDS:
            return True
        if ty.kind in SELF_COUNTED_KINDS:
            return False
        return self.scope.representation(ty) is not Representation.POINTER

    def _read_types(self) -> None:
        shown = {ty: rep is not Representation.SCALAR for ty, rep in self.reps.items()}
        for var, ty in self.function.types.items():
            is_counted = shown[ty] if ty in shown else self.scope.is_counted(ty)
            if is_counted is False and ty.counted is None:
                is_counted = self.scope.has_user_drop(ty)
            if is_counted is not False:
                self._counted.add(var)
            if is_counted is None:
                self.uncertain.add(var)

    def _read_instructions(self) -> None:
        """Handles, their items and reuse tokens carry references, even where they are typed as scalars."""
        for row, instr in self.function.instrs:
            if isinstance(instr, ops.DirectCall):
                self._read_call(row, instr)
            elif type(instr) is ops.Reset and instr.source in self._counted:
                self._counted |= self.aliases.reached(instr.dst)
        if self._makes_iterators or self.handles:
            self.handles |= {var for var, ty in self.function.types.items() if ty.kind is TypeKind.ITERATOR}

    def _read_call(self, row: int, call: ops.DirectCall) -> None:
        callee = self.scope.linker.resolve(call, self.function)
        self.callees[row] = callee
        if isinstance(callee, Function):
            view = self.convention.summary(callee.name).view
            if view:
                self.views[row] = view
        elif call.ty.kind is TypeKind.ITERATOR and len(call.args) > 1:
            self._makes_iterators = True
        use = call.callee.handle_use
        if use is None:
            return
        if use is HandleUse.MAKES and isinstance(callee, BuiltinEffect):
            self.handles |= self.aliases.reached(call.dst)
        elif use is HandleUse.ADVANCES and call.dst not in self._counted:
            self._counted |= self.aliases.reached(call.dst)

    def _read_panics(self) -> None:
        for row, callee in self.callees.items():
            if not isinstance(callee, BuiltinEffect) or callee.result is not CallResult.NEVER:
                continue
            block = self.function.block_at(row)
            assert block
            if row < self.end_row(block):
                self.dead_ends.setdefault(block.id, row)
                continue
            normal = self.function.by_id.get(block.terminator.targets[0])
            if normal and type(normal.instrs[0]) is not ops.Unreachable:
                self.never_normal.add(block.id)
