"""Retains and releases, by liveness: each value is released as soon as it is dead, on every edge."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.scope import Scope
from arctui.ir.cfg import predecessors
from arctui.ir.effects import HANDLE_MAKERS, ITER_NEXT, builtin_effect, spent_operands
from arctui.ir.model import AGGREGATE, BORROW, CALLS, FAT, OWN, SCALAR, Block, Function, Instr
from arctui.ir.types import counted_vars, dissect, representations
from arctui.ori.builtin.passes.contracts import argument_marks
from arctui.ori.builtin.passes.editing import fresh_blocks, fresh_vars, with_blocks


def place_counts(function: Function, scope: Scope) -> Function:
    counted, linker = counted_vars(function), scope.linker

    def marked(instr: Instr) -> Instr:
        return replace(instr, marks=argument_marks(instr, function, linker, counted)) if instr.op in CALLS else instr

    blocks = (replace(block, instrs=tuple(map(marked, block.instrs))) for block in function.blocks)
    return _Placement(with_blocks(function, blocks), counted, scope).result()


class _Uses(NamedTuple):
    given: list[int]
    """The values that an instruction gives a reference to, once for each."""
    read: int
    """The owned values that it only reads."""
    owned: int
    """The owned values that it uses in either way."""


_NO_USES = _Uses([], 0, 0)


class _Placement:
    """Works on values, not variables: all the aliases of a value share its one reference.

    A set of owned values is an integer with a bit for each, so that a block costs the same however many are live.
    """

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
        self.owned = sorted(self.values - self.borrowed)
        self.places = {root: place for place, root in enumerate(self.owned)}
        self.uses = {block.id: list(map(self._uses, block.instrs)) for block in self.aliases.order}
        self.live = self._liveness()

    def _bit(self, var: int) -> int:
        return 1 << self.places[var] if var in self.places else 0

    def _bits(self, variables: Iterable[int]) -> int:
        bits = 0
        for var in variables:
            if var in self.places:
                bits |= 1 << self.places[var]
        return bits

    def _members(self, bits: int) -> Iterator[int]:
        while bits:
            lowest = bits & -bits
            yield self.owned[lowest.bit_length() - 1]
            bits ^= lowest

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

    def _uses(self, instr: Instr) -> _Uses:
        if instr.op == "Copy" or not instr.args:
            return _NO_USES
        roots = [self.steps.get(root, root) for root in map(self.root, instr.args)]
        if self.values.isdisjoint(roots):
            return _NO_USES
        if instr.op == "Jump":
            pairs = zip(self.function.by_id[instr.targets[0]].params, map(self.root, instr.args), strict=True)
            given = [root for param, root in pairs if param.var in self.places and root in self.values]
            return _Uses(given, 0, self._bits(given))
        spent = spent_operands(instr, builtin_effect(instr.name, "") if instr.name.startswith(("ori_", "__")) else None)
        given = [roots[at] for at in spent if roots[at] in self.values]
        return _Uses(given, self._bits(root for at, root in enumerate(roots) if at not in spent), self._bits(roots))

    def _liveness(self) -> dict[int, int]:
        """The values that are live on entry to each block."""
        live, defined = {}, {}
        for block in self.aliases.order:
            used, made = 0, self._bits(param.var for param in block.params)
            for instr, uses in zip(block.instrs, self.uses[block.id], strict=True):
                if uses.owned:
                    used |= uses.owned & ~made
                if instr.dst in self.places:
                    made |= self._bit(instr.dst)
            live[block.id], defined[block.id] = used, made
        changed = True
        while changed:
            changed = False
            for block in reversed(self.aliases.order):
                entering = live[block.id] | (_live_out(block, live) & ~defined[block.id])
                changed |= entering != live[block.id]
                live[block.id] = entering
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

    def _before(self, instr: Instr, uses: _Uses, live_after: int) -> tuple[list[Instr], int]:
        """The retains that an instruction needs, and the values that are still held after it."""
        kept = (live_after & uses.owned) | uses.read
        retains = []
        for root, times in Counter(uses.given).items() if uses.given else ():
            moves = root in self.places and not kept & self._bit(root)
            retains += [self._count("RcInc", root, instr)] * (times - moves)
        return retains, kept

    def _releases(self, dead: int, beside: Instr) -> list[Instr]:
        return [self._count("RcDec", root, beside) for root in self._members(dead)]

    def result(self) -> Function:
        bodies: dict[int, list[Instr]] = {}
        preludes: dict[int, list[Instr]] = defaultdict(list)
        bridges: list[Block] = []
        for block in self.aliases.order:
            last, uses = block.terminator, self.uses[block.id][-1]
            live = _live_out(block, self.live) & ~self._bit(last.dst)
            retains, kept = self._before(last, uses, live)
            targets = list(last.targets)
            for edge, target in enumerate(targets if last.op != "Jump" else ()):
                # A call's result exists only on its first edge.
                dead = (live | kept | (0 if edge else self._bit(last.dst))) & ~self.live[target]
                if not dead or self.function.by_id[target].instrs[0].op == "Unreachable":
                    continue
                if len(self.sources[target]) > 1:
                    targets[edge] = next(self.labels)
                    onward = Instr("Jump", targets=(target,), span=last.span)
                    bridges.append(Block(targets[edge], (), (*self._releases(dead, last), onward)))
                else:
                    preludes[target] += self._releases(dead, last)
            bodies[block.id] = [*self._body(block, live | uses.owned), *retains, replace(last, targets=tuple(targets))]
        blocks = [
            Block(b.id, b.params, (*preludes[b.id], *bodies[b.id])) if b.id in bodies else b
            for b in self.function.blocks
        ]
        return with_blocks(self.function, blocks + bridges)

    def _body(self, block: Block, live: int) -> list[Instr]:
        backwards: list[Instr] = []
        for instr, uses in zip(block.instrs[-2::-1], self.uses[block.id][-2::-1], strict=True):
            made = self._bit(instr.dst)
            if uses is _NO_USES and not made:
                backwards.append(instr)
                continue
            retains, kept = self._before(instr, uses, live & ~made)
            after = self._releases(kept & ~live, instr)
            if made and instr.op != "Copy":
                # A projection or a selection is only a view until it is retained.
                is_view = instr.op in ("Project", "Select")
                if is_view == bool(made & live):
                    after.insert(0, self._count("RcInc" if is_view else "RcDec", instr.dst, instr))
            backwards += [*reversed(after), instr, *retains]
            live = (live & ~made) | uses.owned
        params = block.params + (self.function.params if block.id == self.function.entry else ())
        unused = [param.var for param in params if self._bit(param.var) & ~live]
        return [self._count("RcDec", var, block.instrs[0]) for var in unused] + backwards[::-1]


def _live_out(block: Block, live: dict[int, int]) -> int:
    bits = 0
    for target in block.terminator.targets:
        bits |= live[target]
    return bits
