"""Retains and releases, by liveness: each value is released as soon as it is dead, on every edge."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.cfg import predecessors
from arctui.ir.effects import spent_operands
from arctui.ir.model import Block, Function
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.representations import counted_vars, representations
from arctui.ir.types import INLINE_KINDS, UNTYPED, TypeKind
from arctui.ir.vocabulary import CalleeRef, HandleUse, Mark, Representation, Strategy, VariantOf
from arctui.ori.builtin.passes.contracts import marked
from arctui.ori.builtin.passes.editing import fresh_blocks, fresh_vars, with_blocks
from arctui.ori.dialect.builtins import builtin_effect, handle_dropper
from arctui.ori.dialect.types import read_type


def place_counts(function: Function, scope: Scope) -> Function:
    counted = counted_vars(function)
    blocks = [
        replace(block, instrs=tuple([marked(instr, function, scope.linker, counted) for instr in block.instrs]))
        for block in function.blocks
    ]
    return _Placement(with_blocks(function, blocks), counted, scope).result()


class _OperandUses(Struct, frozen=True):
    given: list[int]
    """The values that an instruction gives a reference to, once for each."""
    read: int
    """The owned values that it only reads."""
    owned: int
    """The owned values that it uses in either way."""


_NO_USES = _OperandUses([], 0, 0)


class _Placement:
    """Works on values, not variables: all the aliases of a value share its one reference.

    A set of owned values is an integer with a bit for each, so that a block costs the same however many are live.
    """

    def __init__(self, function: Function, counted: set[int], scope: Scope) -> None:
        self.function = function
        self.scope = scope
        self.aliases = Aliases(function)
        self.root = self.aliases.root
        self.sources = predecessors(self.aliases.order)
        self.reps = representations(function)
        self.vars = fresh_vars(function)
        self.labels = fresh_blocks(function)
        self.handles: dict[int, CalleeRef] = {}
        """Iterators and scratch lists that are typed as scalars, with the call that ends each."""
        self.steps: dict[int, int] = {}
        """Each step of a loop is a view of its iterator, and keeps it alive."""
        self.borrowed = {param.var for param in function.params if param.mark is Mark.BORROW}
        filled = {self.root(instr.whole) for _, instr in function.instrs if type(instr) is ops.Set}
        self.free = filled - {instr.dst for _, instr in function.instrs}
        """Values that need no RC ops. A cell that arrives only to have its hole filled belongs to the one before it."""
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
        if instr.dst == NO_VAR or type(instr) is ops.Copy:
            return
        if _holds_nothing(instr):
            self.free.add(instr.dst)
        elif type(instr) is ops.Project and self.root(instr.whole) in self.borrowed:
            self.borrowed.add(instr.dst)
        elif isinstance(instr, ops.DirectCall) and instr.callee.handle_use and instr.args:
            if instr.callee.handle_use is HandleUse.ADVANCES:
                self.steps[instr.dst] = self.root(instr.args[0])
            elif instr.callee.handle_use is HandleUse.MAKES and instr.dst not in counted:
                self.handles[instr.dst] = handle_dropper(instr.callee)

    def _uses(self, instr: Instr) -> _OperandUses:
        if type(instr) is ops.Copy or not instr.args:
            return _NO_USES
        roots = [self.steps.get(root, root) for root in map(self.root, instr.args)]
        if self.values.isdisjoint(roots):
            return _NO_USES
        if type(instr) is ops.Jump:
            pairs = zip(self.function.by_id[instr.target].params, map(self.root, instr.args), strict=True)
            given = [root for param, root in pairs if param.var in self.places and root in self.values]
            return _OperandUses(given, 0, self._bits(given))
        # Marks say what a call spends, except for the runtime's calls on handles.
        builtin = None
        if isinstance(instr, ops.DirectCall) and instr.callee.handle_use not in (None, HandleUse.MAKES):
            builtin = builtin_effect(instr.callee.name, UNTYPED)
        spent = spent_operands(instr, builtin)
        given = [roots[at] for at in spent if roots[at] in self.values]
        return _OperandUses(
            given, self._bits(root for at, root in enumerate(roots) if at not in spent), self._bits(roots)
        )

    def _liveness(self) -> dict[int, int]:
        """The values that are live on entry to each block."""
        live = {}
        defined = {}
        for block in self.aliases.order:
            used = 0
            made = self._bits(param.var for param in block.params)
            for instr, uses in zip(block.instrs, self.uses[block.id], strict=True):
                if uses.owned:
                    used |= uses.owned & ~made
                if instr.dst in self.places:
                    made |= self._bit(instr.dst)
            live[block.id] = used
            defined[block.id] = made
        changed = True
        while changed:
            changed = False
            for block in reversed(self.aliases.order):
                entering = live[block.id] | (_live_out(block, live) & ~defined[block.id])
                changed |= entering != live[block.id]
                live[block.id] = entering
        return live

    def _strategy(self, var: int) -> Strategy:
        ty = self.function.types[var]
        rep = self.reps.get(ty)
        if ty.kind is TypeKind.STRING:
            return Strategy.FAT_POINTER
        if ty.kind is TypeKind.FUNCTION or rep is Representation.FAT:
            return Strategy.CLOSURE
        if ty.kind in INLINE_KINDS or rep is Representation.AGGREGATE:
            return Strategy.INLINE_ENUM if self.scope.is_enum(ty) else Strategy.AGGREGATE_FIELDS
        return Strategy.HEAP_POINTER

    def _retain(self, var: int, beside: Instr) -> Instr:
        if var in self.handles:
            return self._drop_handle(var, beside)
        return ops.RcInc(args=(var,), strategy=self._strategy(var), span=beside.span)

    def _release(self, var: int, beside: Instr) -> Instr:
        if var in self.handles:
            return self._drop_handle(var, beside)
        return ops.RcDec(args=(var,), strategy=self._strategy(var), span=beside.span)

    def _drop_handle(self, var: int, beside: Instr) -> Instr:
        return ops.Apply(
            dst=next(self.vars),
            ty=read_type("()"),
            rep=Representation.SCALAR,
            callee=self.handles[var],
            args=(var,),
            marks=(Mark.OWN,),
            span=beside.span,
        )

    def _before(self, instr: Instr, uses: _OperandUses, live_after: int) -> tuple[list[Instr], int]:
        """The retains that an instruction needs, and the values that are still held after it."""
        kept = (live_after & uses.owned) | uses.read
        if not uses.given:
            return [], kept
        retains = []
        for root, times in Counter(uses.given).items():
            moves = root in self.places and not kept & self._bit(root)
            needed = times - 1 if moves else times
            retains += [self._retain(root, instr)] * needed
        return retains, kept

    def _releases(self, dead: int, beside: Instr) -> list[Instr]:
        return [self._release(root, beside) for root in self._members(dead)]

    def result(self) -> Function:
        bodies: dict[int, list[Instr]] = {}
        preludes: dict[int, list[Instr]] = defaultdict(list)
        bridges: list[Block] = []
        for block in self.aliases.order:
            last = block.terminator
            uses = self.uses[block.id][-1]
            live = _live_out(block, self.live) & ~self._bit(last.dst)
            retains, kept = self._before(last, uses, live)
            targets = list(last.targets)
            for edge, dead in self._dying_on_edges(last, live | kept):
                target = targets[edge]
                if len(self.sources[target]) > 1:
                    targets[edge] = next(self.labels)
                    onward = ops.Jump(targets=(target,), span=last.span)
                    bridges.append(Block(targets[edge], (), (*self._releases(dead, last), onward)))
                else:
                    preludes[target] += self._releases(dead, last)
            bodies[block.id] = [*self._body(block, live | uses.owned), *retains, replace(last, targets=tuple(targets))]
        blocks = [
            Block(block.id, block.params, (*preludes[block.id], *bodies[block.id])) if block.id in bodies else block
            for block in self.function.blocks
        ]
        return with_blocks(self.function, blocks + bridges)

    def _dying_on_edges(self, terminator: Instr, held: int) -> Iterator[tuple[int, int]]:
        """Each edge on which some values must be released, and those values."""
        if type(terminator) is ops.Jump:
            return
        for edge, target in enumerate(terminator.targets):
            # A call's result exists only on its first edge.
            result = self._bit(terminator.dst) if edge == 0 else 0
            dead = (held | result) & ~self.live[target]
            if dead and type(self.function.by_id[target].instrs[0]) is not ops.Unreachable:
                yield edge, dead

    def _body(self, block: Block, live: int) -> list[Instr]:
        backwards: list[Instr] = []
        for instr, uses in zip(block.instrs[-2::-1], self.uses[block.id][-2::-1], strict=True):
            made = self._bit(instr.dst)
            if uses is _NO_USES and not made:
                backwards.append(instr)
                continue
            retains, kept = self._before(instr, uses, live & ~made)
            releases = self._releases(kept & ~live, instr)
            settling = self._settle_result(instr, is_used=bool(made & live)) if made else []
            backwards += [*reversed(releases), *settling, instr, *retains]
            live = (live & ~made) | uses.owned
        params = block.params + (self.function.params if block.id == self.function.entry else ())
        unused = [param.var for param in params if self._bit(param.var) & ~live]
        return [self._release(var, block.instrs[0]) for var in unused] + backwards[::-1]

    def _settle_result(self, instr: Instr, *, is_used: bool) -> list[Instr]:
        """What leaves the result of an instruction with one reference if it is used, and with none if not."""
        if type(instr) is ops.Copy:
            return []
        if type(instr) is ops.Project or type(instr) is ops.Select:
            # It is only a view until it is retained.
            return [self._retain(instr.dst, instr)] if is_used else []
        return [] if is_used else [self._release(instr.dst, instr)]


def _holds_nothing(instr: Instr) -> bool:
    if type(instr) is ops.String:
        return not instr.text
    if type(instr) is ops.Construct:
        return not instr.args and isinstance(instr.constructor, VariantOf)
    return type(instr) is ops.Literal


def _live_out(block: Block, live: dict[int, int]) -> int:
    bits = 0
    for target in block.terminator.targets:
        bits |= live[target]
    return bits
