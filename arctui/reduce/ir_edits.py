"""Edits that make one function smaller, and leave it well formed, with each other value's count as it was."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from enum import Enum, auto
from functools import partial

from msgspec.structs import replace

from arctui.engines.reducing import chunks
from arctui.ir import ops
from arctui.ir.cfg import reverse_postorder
from arctui.ir.model import Block, Function, Param
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.representations import counted_vars
from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import Blank, Compound, Mark, Representation
from arctui.reduce.ir_tidying import changed, with_block, with_instrs, without_block_params
from arctui.repair.making import OpMaker

IrEdit = tuple[Sequence[Hashable], Callable[[], Function | None]]
"""What it changes, and the function that it gives."""
UNIT = VarType("()", TypeKind.UNIT, counted=False)
_HEAP_STRING = "long enough for the heap"
_VIEWS = (ops.Project, ops.Copy, ops.Select)


class StandIn(Enum):
    """What takes the place of a value that is dropped, where it is still needed."""

    LITERAL = auto()
    PARAMETER = auto()
    RETAINED_PARAMETER = auto()
    """Borrowed, and retained where the value was made, which may be in a loop."""


class FunctionEdits:
    def __init__(self, function: Function, maker: OpMaker | None, path: Sequence[int], *, is_called: bool) -> None:
        """With no `maker`, what a dropped instruction took is not released. A called function keeps its header."""
        self._function = function
        self._maker = maker
        self._last_visits = {label: at for at, label in enumerate(path)}
        self._is_called = is_called
        self._counted = counted_vars(function)

    def edits(self) -> Iterator[IrEdit]:
        yield from self._edges()
        yield from self._endings()
        yield from self._values()
        yield from self._counts()
        yield from self._operands()

    def _releases(self, variables: Sequence[int]) -> list[Instr]:
        counted = [var for var in variables if var in self._counted]
        made = [self._maker.release(var, is_unwinding=False) for var in counted] if self._maker else []
        return [release for release in made if release]

    # Control flow

    def _edges(self) -> Iterator[IrEdit]:
        order = reverse_postorder(self._function)
        unwinding = [block for block in order if isinstance(block.terminator, ops.Unwinding)]
        for chunk in chunks(unwinding):
            yield [("unwind", block.id) for block in chunk], partial(self._not_unwinding, chunk)
        forks = [block for block in order if isinstance(block.terminator, ops.Branch | ops.Switch)]
        for chunk in chunks(forks):
            yield [("fork", block.id) for block in chunk], partial(self._towards_the_fault, chunk)
        for block in forks:
            for target in dict.fromkeys(block.terminator.targets):
                yield [("edge", block.id, target)], partial(self._ending, block, ops.Jump(targets=(target,)))

    def _towards_the_fault(self, forks: Sequence[Block]) -> Function | None:
        jumps: dict[int, list[Instr]] = {}
        for block in forks:
            target = max(block.terminator.targets, key=lambda label: self._last_visits.get(label, -1))
            jumps[id(block.terminator)] = [ops.Jump(targets=(target,))]
        return _if_it_can_end(self._replacing(jumps))

    def _not_unwinding(self, blocks: Sequence[Block]) -> Function:
        calls = {id(block.terminator) for block in blocks}

        def plain(call: Instr) -> list[Instr]:
            if id(call) not in calls or not isinstance(call, ops.Unwinding):
                return [call]
            indirect = ops.ApplyIndirect(dst=call.dst, marks=call.marks)
            new = (
                ops.Apply(dst=call.dst, marks=call.marks, callee=call.callee) if type(call) is ops.Invoke else indirect
            )
            return [
                changed(new, args=call.args, ty=call.ty, rep=call.rep, note=call.note),
                ops.Jump(targets=(call.normal,)),
            ]

        return with_instrs(self._function, plain)

    def _ending(self, block: Block, *instrs: Instr) -> Function | None:
        return _if_it_can_end(with_block(self._function, replace(block, instrs=(*block.instrs[:-1], *instrs))))

    def _endings(self) -> Iterator[IrEdit]:
        """A jump may leave the function instead, which is how a loop comes to be run once."""
        gives_nothing = self._function.returns.kind is TypeKind.UNIT
        if not gives_nothing and not self._is_called:
            yield ["result"], self.giving_nothing
        order = reverse_postorder(self._function)
        exits = [block for block in order if type(block.terminator) is ops.Return and not block.params]
        for block in order:
            if type(block.terminator) is not ops.Jump:
                continue
            releases = self._releases(block.terminator.args)
            if gives_nothing:
                ending = [*releases, *self._returning_unit(self._unused_var)]
                yield [("return", block.id)], partial(self._ending, block, *ending)
            for last in exits:
                yield (
                    [("exit", block.id, last.id)],
                    partial(self._ending, block, *releases, ops.Jump(targets=(last.id,))),
                )

    @property
    def _unused_var(self) -> int:
        return (
            max([*self._function.definitions, *(arg for _, each in self._function.instrs for arg in each.args), 0]) + 1
        )

    @staticmethod
    def _returning_unit(var: int, note: str = "") -> list[Instr]:
        unit = ops.Literal(dst=var, value=Blank.UNIT, spelling=UNIT.text, ty=UNIT, rep=Representation.SCALAR)
        return [unit, ops.Return(args=(var,), note=note)]

    def giving_nothing(self) -> Function:
        unused = iter(range(self._unused_var, 2**62))

        def rewritten(instr: Instr) -> list[Instr]:
            if type(instr) is not ops.Return:
                return [instr]
            return [*self._releases(instr.args), *self._returning_unit(next(unused), instr.note)]

        return replace(with_instrs(self._function, rewritten), returns=UNIT)

    # Values

    def _values(self) -> Iterator[IrEdit]:
        function = self._function
        order = reverse_postorder(function)
        made = [instr.dst for block in order for instr in block.instrs[:-1] if instr.dst != NO_VAR and not instr.note]
        merged = [param.var for block in order for param in block.params]
        given = [] if self._is_called else [param.var for param in function.params]
        for chunk in chunks([*given, *merged, *made]):
            for stand_in in [StandIn.LITERAL] if self._is_called else StandIn:
                if len(chunk) == 1 or self._is_called or stand_in is StandIn.PARAMETER:
                    yield [(stand_in, var) for var in chunk], partial(self._without, set(chunk), stand_in)

    def _without(self, dropped: Collection[int], stand_in: StandIn) -> Function | None:
        """A value that only RC ops still name goes with them."""
        function = self._function
        released = with_instrs(function, lambda instr: self._letting_go(instr, dropped))
        released = without_block_params(released, dropped)
        readers = (instr for _, instr in released.instrs if instr.dst not in dropped)
        needed = {arg for each in readers for arg in each.args if each.note or not isinstance(each, ops.RcOp)}
        params = [param for param in function.params if param.var not in dropped or param.var in needed]
        params += [
            Param(param.var, param.ty, Mark.OWN)
            for block in function.blocks
            for param in block.params
            if param.var in dropped and param.var in needed
        ]
        failed = False

        def rewritten(instr: Instr) -> list[Instr]:
            nonlocal failed
            if isinstance(instr, ops.RcOp):
                return [] if instr.var in dropped and instr.var not in needed else [instr]
            if instr.dst not in dropped or instr.dst not in needed:
                return [] if instr.dst in dropped else [instr]
            found = self._in_place_of(instr, stand_in, params)
            failed |= found is None
            return found or []

        result = replace(with_instrs(released, rewritten), params=tuple(params))
        return None if failed or (self._is_called and result.params != function.params) else result

    def _letting_go(self, instr: Instr, dropped: Collection[int]) -> list[Instr]:
        """With a release for each reference that a dropped value was given."""
        if instr.dst in dropped:
            return [*self._releases(_taken_by(instr)), instr]
        target = self._function.by_id.get(instr.target) if type(instr) is ops.Jump else None
        passed = zip(instr.args, target.params, strict=False) if target else ()
        return [*self._releases([arg for arg, param in passed if param.var in dropped]), instr]

    def _in_place_of(self, instr: Instr, stand_in: StandIn, params: list[Param]) -> list[Instr] | None:
        """Adds to `params`."""
        has_reference = instr.dst in self._counted and not isinstance(instr, _VIEWS)
        if stand_in is StandIn.LITERAL or instr.ty.kind is TypeKind.UNIT:
            literal = _literal_for(instr) if has_reference or instr.dst not in self._counted else None
            return [literal] if literal else None
        if not instr.args and not isinstance(instr, ops.Calling):
            return [instr]
        is_borrowed = instr.dst in self._counted and (stand_in is StandIn.RETAINED_PARAMETER or not has_reference)
        params.append(Param(instr.dst, instr.ty, Mark.BORROW if is_borrowed else Mark.OWN))
        retain = self._maker.retain(instr.dst) if self._maker and is_borrowed and has_reference else None
        return [retain] if retain else []

    def _operands(self) -> Iterator[IrEdit]:
        for _, instr in self._function.instrs:
            if type(instr) is ops.Construct and instr.constructor is Compound.LIST:
                for chunk in chunks(range(len(instr.args))):
                    kept = tuple([arg for at, arg in enumerate(instr.args) if at not in chunk])
                    new = [*self._releases([instr.args[at] for at in chunk]), changed(instr, args=kept)]
                    yield [("item", instr.dst, at) for at in chunk], partial(self._replacing, {id(instr): new})

    def _replacing(self, by_id: dict[int, list[Instr]]) -> Function:
        return with_instrs(self._function, lambda instr: by_id.get(id(instr), [instr]))

    # Counts

    def _counts(self) -> Iterator[IrEdit]:
        by_var: dict[int, list[Instr]] = {}
        for block in reverse_postorder(self._function):
            for instr in block.instrs[:-1]:
                if not instr.note and instr.dst == NO_VAR:
                    by_var.setdefault(instr.args[0] if instr.args else NO_VAR, []).append(instr)
        for var, instrs in by_var.items():
            markers = [instr for instr in instrs if isinstance(instr, ops.Marker)]
            neighbours = [instrs[at : at + 2] for at in range(len(instrs) - 1)]
            pairs = [pair for pair in neighbours if type(pair[0]) is not type(pair[1])]
            singles = [[instr] for instr in instrs if not isinstance(instr, ops.RcDec | ops.RcInc) or not self._maker]
            cancelling = [pair for pair in neighbours if [type(each) for each in pair] == [ops.RcInc, ops.RcDec]]
            many = [[instr for pair in chunk for instr in pair] for chunk in chunks(cancelling) if len(chunk) > 1]
            groups: list[Sequence[Instr]] = [instrs, markers, *many, *pairs, *singles]
            for at, group in enumerate(groups):
                yield [("counts", var, at)], partial(self._replacing, {id(instr): [] for instr in group})


def _if_it_can_end(function: Function) -> Function | None:
    return function if any(not block.terminator.targets for block in reverse_postorder(function)) else None


def _taken_by(instr: Instr) -> Sequence[int]:
    if isinstance(instr, ops.Calling):
        return [arg for arg, mark in zip(instr.args, instr.marks, strict=False) if mark is Mark.OWN]
    if isinstance(instr, ops.Binary) and instr.ty.kind is TypeKind.LIST:
        return instr.args
    return instr.args if isinstance(instr, ops.Building | ops.PartialApply | ops.Reset) else ()


def _literal_for(instr: Instr) -> Instr | None:
    kind = instr.ty.kind
    literals: dict[TypeKind, Instr] = {
        TypeKind.STRING: ops.String(dst=instr.dst, text=_HEAP_STRING),
        TypeKind.LIST: ops.Construct(dst=instr.dst, constructor=Compound.LIST),
        TypeKind.INT: ops.Literal(dst=instr.dst, value=0, spelling="0"),
        TypeKind.BOOL: ops.Literal(dst=instr.dst, value=True, spelling="true"),
        TypeKind.UNIT: ops.Literal(dst=instr.dst, value=Blank.UNIT, spelling=UNIT.text),
    }
    return changed(literals[kind], ty=instr.ty, rep=instr.rep) if kind in literals else None
