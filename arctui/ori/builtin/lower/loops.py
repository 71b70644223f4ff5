"""Loops. A range is counted through; everything else goes by an iterator."""

from typing import Protocol

from msgspec import Struct

from arctui.ir.ops import NO_VAR
from arctui.ir.vocabulary import Compound, Operator
from arctui.machine.plain import MAX_INT, MIN_INT
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.types import BOOL, INT, VOID, Ty, Type, TypeName, iterator_of, name_of
from arctui.ori.builtin.lower.builder import PAYLOAD_FIELD, Builder, Join, LowerExpr
from arctui.ori.builtin.lower.patterns import destructure

_START, _END, _STEP, _INCLUSIVE = range(4)
"""The fields of a range."""


class _Exits(Struct):
    again: Join
    done: Join
    gathered: core.Local | None
    """The list that a `yield` loop is building."""


class Loops:
    """Lowers the loops of one function, and knows where each `break` and `continue` goes."""

    def __init__(self, out: Builder, lower: LowerExpr) -> None:
        self._out = out
        self._lower = lower
        self._exits: dict[core.LoopTarget, _Exits] = {}

    def lower_loop(self, expr: core.Loop) -> int:
        out = self._out
        changing = out.changed_by(expr.body)
        head = out.join(changing)
        done = out.join(changing, expr.target.carries)
        self._exits[expr.target] = _Exits(head, done, None)
        out.jump(head)
        out.enter(head)
        self._lower(expr.body)
        out.jump(head)
        return out.enter(done)

    def lower_for(self, expr: core.For) -> int:
        out = self._out
        whole = self._lower(expr.source)
        changing = out.changed_by(expr.guard, expr.body)
        gathered = None
        if expr.yields:
            gathered = core.Local("", expr.ty)
            out.variables[gathered] = out.construct(expr.ty, Compound.LIST)
            changing.append(gathered)
        turns: _Turns
        if name_of(expr.source.ty) != TypeName.RANGE:
            turns = _Iterating(out, whole, expr.source.ty, expr.pattern.ty)
        elif _counts_up_by_one(expr.source):
            turns = _CountingUp(out, whole)
        else:
            turns = _Stepping(out, whole)
        head = out.join(changing, *turns.state_types)
        again = out.join(changing)
        done = out.join(changing)
        self._exits[expr.target] = _Exits(again, done, gathered)
        out.jump(head, *turns.first_state)
        state = out.enter(head)
        out.jump_unless(turns.has_more(state), done)
        destructure(out, expr.pattern, turns.element(state), None)
        if expr.guard:
            out.jump_unless(self._lower(expr.guard), again)
        result = self._lower(expr.body)
        if gathered:
            self._gather(gathered, result)
        out.jump(again)
        out.enter(again)
        out.jump(head, *turns.advance(state, done))
        out.enter(done)
        turns.finish()
        return out.variables[gathered] if gathered else out.unit()

    def lower_break(self, expr: core.Break) -> int:
        exits = self._exits[expr.target]
        return self._leave(exits, exits.done, expr.value)

    def lower_continue(self, expr: core.Continue) -> int:
        exits = self._exits[expr.target]
        return self._leave(exits, exits.again, expr.value)

    def _leave(self, exits: _Exits, destination: Join, carried: core.Expr | None) -> int:
        out = self._out
        if carried is None:
            out.jump(destination)
        elif exits.gathered is None:
            out.jump(destination, self._lower(carried))
        else:
            item = self._lower(carried)
            before = out.variables[exits.gathered]
            self._gather(exits.gathered, item)
            out.jump(destination)
            # Only this path has gathered the item.
            out.variables[exits.gathered] = before
        return out.unit()

    def _gather(self, gathered: core.Local, item: int) -> None:
        out = self._out
        out.variables[gathered] = out.builtin("push", gathered.ty, out.variables[gathered], item)


def _counts_up_by_one(source: core.Expr) -> bool:
    if not isinstance(source, core.MakeRange) or source.inclusive:
        return False
    return isinstance(source.step, core.Constant) and source.step.value == 1


class _Turns(Protocol):
    """How a `for` goes through its source. The state, if there is one, is the first parameter of the loop's head."""

    state_types: list[Ty]
    first_state: list[int]

    def has_more(self, state: int, /) -> int: ...

    def element(self, state: int, /) -> int: ...

    def advance(self, state: int, done: Join, /) -> list[int]: ...

    def finish(self) -> None: ...


class _CountingUp:
    """Through `start..end`, where the index cannot overflow."""

    def __init__(self, out: Builder, whole: int) -> None:
        self._out = out
        self.state_types: list[Ty] = [INT]
        self.first_state = [out.project(whole, _START, INT)]
        self._end = out.project(whole, _END, INT)
        self._step = out.project(whole, _STEP, INT)

    def has_more(self, index: int) -> int:
        return self._out.compare(index, Operator.LESS, self._end)

    def element(self, index: int) -> int:
        return index

    def advance(self, index: int, done: Join) -> list[int]:
        return [self._out.binary(INT, index, Operator.ADD, self._step)]

    def finish(self) -> None:
        pass


class _Stepping(_CountingUp):
    """Through any range: it may also fall, or include its end."""

    def __init__(self, out: Builder, whole: int) -> None:
        super().__init__(out, whole)
        self._inclusive = out.compare(out.project(whole, _INCLUSIVE, INT), Operator.NOT_EQUAL, out.integer(0))
        self._rising = out.compare(self._step, Operator.GREATER, out.integer(0))
        usable = out.branch(out.compare(self._step, Operator.EQUAL, out.integer(0)))
        out.panic("range step cannot be zero")
        out.current = usable

    def has_more(self, index: int) -> int:
        out = self._out
        below = super().has_more(index)
        above = out.compare(index, Operator.GREATER, self._end)
        inside = out.select(BOOL, self._rising, below, above)
        at_end = out.compare(index, Operator.EQUAL, self._end)
        at_included_end = out.binary(BOOL, self._inclusive, Operator.AND, at_end)
        return out.binary(BOOL, inside, Operator.OR, at_included_end)

    def advance(self, index: int, done: Join) -> list[int]:
        out = self._out
        # A step past the largest or smallest integer ends the loop; it must not overflow.
        edge = out.select(INT, self._rising, out.integer(MAX_INT), out.integer(MIN_INT))
        last = out.binary(INT, edge, Operator.SUBTRACT, self._step)
        fits_rising = out.compare(index, Operator.LESS_OR_EQUAL, last)
        fits_falling = out.compare(index, Operator.GREATER_OR_EQUAL, last)
        out.jump_unless(out.select(BOOL, self._rising, fits_rising, fits_falling), done)
        return super().advance(index, done)


class _Iterating:
    """The iterator keeps its own position, so the loop has no state."""

    def __init__(self, out: Builder, whole: int, source: Ty, element: Ty) -> None:
        self._out = out
        self._element = element
        self.state_types: list[Ty] = []
        self.first_state: list[int] = []
        self._unwinds = out.catches and name_of(source) == TypeName.ITERATOR
        self._iterator = out.builtin("iter", iterator_of(element), whole)
        self._step = NO_VAR

    def has_more(self, _state: int) -> int:
        out = self._out
        step_type = Type(TypeName.STEP, (self._element,))
        self._step = out.builtin("__iter_next", step_type, self._iterator, unwinds=self._unwinds)
        return out.compare(out.tag_of(self._step), Operator.NOT_EQUAL, out.integer(0))

    def element(self, _state: int) -> int:
        return self._out.project(self._step, PAYLOAD_FIELD, self._element)

    def advance(self, _state: int, _done: Join) -> list[int]:
        return []

    def finish(self) -> None:
        self._out.builtin("ori_iter_drop", VOID, self._iterator)
