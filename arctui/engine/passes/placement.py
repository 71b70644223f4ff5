"""Retains and releases, by liveness: each value is released as soon as it is dead, on every edge."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.scope import Scope
from arctui.engine.passes.contracts import argument_marks
from arctui.engine.passes.editing import fresh_blocks, fresh_vars, with_blocks
from arctui.ir.cfg import live_in, predecessors
from arctui.ir.effects import HANDLE_MAKERS, ITER_NEXT, builtin_effect, spent_operands
from arctui.ir.model import AGGREGATE, BORROW, CALLS, FAT, OWN, SCALAR, Block, Function, Instr
from arctui.ir.types import counted_vars, dissect, representations


def place_counts(function: Function, scope: Scope) -> Function:
    counted, linker = counted_vars(function), scope.linker
    blocks = (
        replace(
            block,
            instrs=tuple(
                replace(i, marks=argument_marks(i, function, linker, counted)) if i.op in CALLS else i
                for i in block.instrs
            ),
        )
        for block in function.blocks
    )
    return _Placement(with_blocks(function, blocks), counted, scope).result()


class _Placement:
    """Works on values, not variables: all the aliases of a value share its one reference."""

    def __init__(self, function: Function, counted: set[int], scope: Scope) -> None:
        self.function, self.aliases = function, Aliases(function)
        self.root, self.sources = self.aliases.root, predecessors(self.aliases.order)
        self.reps, self.vars, self.labels = representations(function), fresh_vars(function), fresh_blocks(function)
        self.handles: dict[int, str] = {}
        """Iterators and scratch lists that are typed as scalars, with the call that ends each."""
        self.steps: dict[int, int] = {}
        """Each step of a loop is a view of its iterator, and keeps it alive."""
        self.holes = {self.root(instr.args[0]) for _, instr in function.instrs if instr.op == "Set"}
        self.holes -= {instr.dst for _, instr in function.instrs}
        self.borrowed = {param.var for param in function.params if param.mark == BORROW}
        self.free: set[int] = set(self.holes)
        self.is_enum = scope.is_enum
        for block in self.aliases.order:
            for instr in block.instrs:
                self._classify(instr, counted)
        self.values = {self.root(var) for var in counted} - self.free - self.steps.keys() | self.handles.keys()
        self.owned = self.values - self.borrowed
        self.live = self._liveness()

    def _classify(self, instr: Instr, counted: set[int]) -> None:
        if (
            instr.op == "Literal"
            or (instr.op == "String" and not instr.name)
            or (instr.name.startswith("Variant(") and not instr.args)
        ):
            self.free.add(instr.dst)
        elif instr.op == "Project" and self.root(instr.args[0]) in self.borrowed:
            self.borrowed.add(instr.dst)
        elif instr.name == ITER_NEXT and instr.marks:
            self.steps[instr.dst] = self.root(instr.args[0])
        elif instr.name in HANDLE_MAKERS and instr.marks and instr.dst not in counted:
            self.handles[instr.dst] = "ori_iter_drop" if instr.name == "iter" else "ori_list_free"

    def _operands(self, instr: Instr) -> tuple[list[int], list[int]]:
        """The values that an instruction gives a reference to, and those that it only reads."""
        if instr.op == "Copy":
            return [], []
        if instr.op == "Jump":
            params = self.function.by_id[instr.targets[0]].params
            pairs = zip(params, instr.args, strict=True)
            return [
                self.root(arg) for param, arg in pairs if param.var in self.owned and self.root(arg) in self.values
            ], []
        spent = spent_operands(instr, builtin_effect(instr.name, "") if instr.name.startswith(("ori_", "__")) else None)
        roots = [self.steps.get(self.root(arg), self.root(arg)) for arg in instr.args]
        given = [root for at, root in enumerate(roots) if at in spent and root in self.values]
        return given, [root for at, root in enumerate(roots) if at not in spent and root in self.owned]

    def _liveness(self) -> dict[int, set[int]]:
        users, definers = defaultdict(list), defaultdict(list)
        for block in self.aliases.order:
            defined = {param.var for param in block.params}
            for instr in block.instrs:
                given, read = self._operands(instr)
                for root in self.owned.intersection(given + read) - defined:
                    users[root].append(block.id)
                defined.add(instr.dst)
            for root in defined:
                definers[root].append(block.id)
        live: dict[int, set[int]] = {block.id: set() for block in self.aliases.order}
        for root, blocks in users.items():
            for block_id in live_in(root, blocks, definers[root], self.sources, self.function.by_id):
                live[block_id].add(root)
        return live

    def _count(self, op: str, var: int, beside: Instr) -> Instr:
        if var in self.handles:
            return Instr(
                "Apply", next(self.vars), (var,), (), "()", SCALAR, self.handles[var], (OWN,), span=beside.span
            )
        ty = self.function.types[var]
        kind, rep = dissect(ty)[0], self.reps.get(ty)
        if kind in ("str", "function") or rep == FAT:
            strategy = "FatPtr" if kind == "str" else "Closure"
        elif rep == AGGREGATE or kind in ("tuple", "Option", "Result"):
            strategy = "InlineEnum" if kind in ("Option", "Result") or self.is_enum(ty) else "AggFields"
        else:
            strategy = "HeapPtr"
        return Instr(op, args=(var,), name=strategy, nums=(1,) * (op == "RcInc"), span=beside.span)

    def _before(self, instr: Instr, live_after: set[int]) -> tuple[list[Instr], set[int]]:
        """The retains that an instruction needs, and the values that are still held after it."""
        given, read = self._operands(instr)
        kept = live_after.intersection(given).union(read)
        retains = []
        for root, times in Counter(given).items():
            retains += [self._count("RcInc", root, instr)] * (times - (root in self.owned and root not in kept))
        return retains, kept

    def result(self) -> Function:
        bodies: dict[int, list[Instr]] = {}
        preludes: dict[int, list[Instr]] = defaultdict(list)
        bridges: list[Block] = []
        for block in self.aliases.order:
            last = block.terminator
            live = set().union(*(self.live[target] for target in last.targets)) - {last.dst}
            retains, kept = self._before(last, live)
            targets = list(last.targets)
            for edge, target in enumerate(targets if last.op != "Jump" else ()):
                held = live | kept | ({last.dst} & self.owned if edge == 0 else set())
                dead_end = self.function.by_id[target].instrs[0].op == "Unreachable"
                releases = [
                    self._count("RcDec", root, last) for root in sorted(held - self.live[target]) if not dead_end
                ]
                if releases and len(self.sources[target]) > 1:
                    targets[edge] = next(self.labels)
                    bridges.append(
                        Block(targets[edge], (), (*releases, Instr("Jump", targets=(target,), span=last.span)))
                    )
                else:
                    preludes[target] += releases
            live.update(*(self.owned.intersection(group) for group in self._operands(last)))
            bodies[block.id] = [*self._body(block, live), *retains, replace(last, targets=tuple(targets))]
        blocks = [
            Block(b.id, b.params, (*preludes[b.id], *bodies[b.id])) if b.id in bodies else b
            for b in self.function.blocks
        ]
        return with_blocks(self.function, blocks + bridges)

    def _body(self, block: Block, live: set[int]) -> list[Instr]:
        backwards: list[Instr] = []
        for instr in reversed(block.instrs[:-1]):
            retains, kept = self._before(instr, live - {instr.dst} if instr.dst in live else live)
            after = [self._count("RcDec", root, instr) for root in sorted(kept - live)]
            if instr.dst in self.owned and instr.op != "Copy":
                # A projection or a selection is only a view until it is retained.
                is_view = instr.op in ("Project", "Select")
                if is_view == (instr.dst in live):
                    after.insert(0, self._count("RcInc" if is_view else "RcDec", instr.dst, instr))
            backwards += [*reversed(after), instr, *retains]
            live.discard(instr.dst)
            live.update(*(self.owned.intersection(group) for group in self._operands(instr)))
        params = block.params + (self.function.params if block.id == self.function.entry else ())
        unused = [param.var for param in params if param.var in self.owned and param.var not in live]
        return [self._count("RcDec", var, block.instrs[0]) for var in unused] + backwards[::-1]
