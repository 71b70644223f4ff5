"""Loops. A range is counted through; everything else goes by an iterator."""

from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.ori.builtin.check.core import Expr, Local, Loop
from arctui.ori.builtin.check.types import BOOL, INT, VOID, Ty, Type, name_of
from arctui.ori.builtin.lower.builder import Builder, Join
from arctui.ori.builtin.lower.instructions import NO_VAR
from arctui.ori.builtin.lower.patterns import destructure

if TYPE_CHECKING:
    from arctui.ori.builtin.lower.expressions import Lowering


class Exits(Struct):
    again: Join
    done: Join
    gathered: Local | None
    """The list that a `yield` loop is building."""


def lower_leave(lowering: "Lowering", expr: Expr) -> int:
    out, exits = lowering.out, lowering.loops[expr.value]
    values = [lowering.value(kid) for kid in expr.kids]
    before = out.saved(exits.done)
    if values and exits.gathered:
        _gather(out, exits.gathered, values.pop())
    out.jump(exits.done if expr.kind == "break" else exits.again, *values)
    # Only this path has gathered the value.
    out.variables.update(before)
    return out.unit()


def _gather(out: Builder, gathered: Local, value: int) -> None:
    out.variables[gathered] = out.builtin("push", gathered.ty, out.variables[gathered], value)


def lower_loop(lowering: "Lowering", expr: Expr) -> int:
    out = lowering.out
    head, done = out.join(expr.kids), out.join(expr.kids, expr.value.carries)
    lowering.loops[expr.value] = Exits(head, done, None)
    out.jump(head)
    out.enter(head)
    lowering.value(expr.kids[0])
    out.jump(head)
    return out.enter(done)


def lower_for(lowering: "Lowering", expr: Expr) -> int:
    out, (source, condition, body) = lowering.out, expr.kids
    loop: Loop = expr.value
    assert loop.pattern
    whole = lowering.value(source)
    gathered = Local("", expr.ty) if expr.kind == "yield" else None
    if gathered:
        out.variables[gathered] = out.emit("Construct", expr.ty, name="List")

    def join(*types: Ty) -> Join:
        return out.join(expr.kids[1:], *types, extra=[gathered] if gathered else ())

    walk: _Counting | _Iterating
    walk = (
        _Counting(lowering, source, whole)
        if name_of(source.ty) == "range"
        else _Iterating(lowering, source, whole, loop.pattern.ty)
    )
    head, again, done = join(*walk.state), join(), join()
    lowering.loops[loop] = Exits(again, done, gathered)
    out.jump(head, *walk.start)
    position = out.enter(head)
    _unless(out, walk.has_more(position), done)
    destructure(out, loop.pattern, walk.element(position), None)
    if not (condition.kind == "const" and condition.value):
        _unless(out, lowering.value(condition), again)
    result = lowering.value(body)
    if gathered:
        _gather(out, gathered, result)
    out.jump(again)
    out.enter(again)
    out.jump(head, *walk.advance(position, done))
    out.enter(done)
    walk.finish()
    return out.variables[gathered] if gathered else out.unit()


def _unless(out: Builder, condition: int, otherwise: Join) -> None:
    leaving = out.branch(condition)
    staying, out.current = out.current, leaving
    out.jump(otherwise)
    out.current = staying


class _Counting:
    state: tuple[Ty, ...] = (INT,)

    def __init__(self, lowering: "Lowering", source: Expr, whole: int) -> None:
        out = self.out = lowering.out
        start, self._end, self._step = (out.project(whole, field) for field in range(3))
        self.start = [start]
        step, inclusive = source.kids[2:] if source.kind == "record" else (None, None)
        self._simple = bool(step and inclusive and step.kind == "const" and step.value == 1 and not inclusive.value)
        if not self._simple:
            self._inclusive = out.compare(out.project(whole, 3), "!=", out.constant(0, INT))
            self._rising = out.compare(self._step, ">", out.constant(0, INT))
            usable = out.branch(out.compare(self._step, "==", out.constant(0, INT)))
            lowering.panic("range step cannot be zero")
            out.current = usable

    def has_more(self, index: int) -> int:
        out = self.out
        below = out.compare(index, "<", self._end)
        if self._simple:
            return below
        inside = out.emit("Select", BOOL, self._rising, below, out.compare(index, ">", self._end))
        return out.compare(inside, "||", out.compare(self._inclusive, "&&", out.compare(index, "==", self._end)))

    @staticmethod
    def element(index: int) -> int:
        return index

    def advance(self, index: int, done: Join) -> list[int]:
        out = self.out
        if not self._simple:
            # A step past the largest or smallest integer ends the loop; it must not overflow.
            edge = out.emit("Select", INT, self._rising, out.constant(2**63 - 1, INT), out.constant(-(2**63), INT))
            last = out.emit("Binary", INT, edge, self._step, name="-")
            fits = out.emit(
                "Select", BOOL, self._rising, out.compare(index, "<=", last), out.compare(index, ">=", last)
            )
            _unless(out, fits, done)
        return [out.emit("Binary", INT, index, self._step, name="+")]

    def finish(self) -> None:
        pass


class _Iterating:
    state: tuple[Ty, ...] = ()

    def __init__(self, lowering: "Lowering", source: Expr, whole: int, element: Ty) -> None:
        self.out, self._element, self._step = lowering.out, element, NO_VAR
        self.start: list[int] = []
        self._unwinds = lowering.catches and name_of(source.ty) == "Iterator"
        self._iterator = self.out.builtin("iter", Type("Iterator", (element,)), whole)

    def has_more(self, _position: int) -> int:
        out = self.out
        self._step = out.builtin("__iter_next", Type("step", (self._element,)), self._iterator, unwinds=self._unwinds)
        return out.compare(out.project(self._step, 0), "!=", out.constant(0, INT))

    def element(self, _position: int) -> int:
        return self.out.project(self._step, 1, self._element)

    @staticmethod
    def advance(_position: int, _done: Join) -> list[int]:
        return []

    def finish(self) -> None:
        self.out.builtin("ori_iter_drop", VOID, self._iterator)
