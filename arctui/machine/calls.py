"""Calls, returns and unwinding, on an explicit stack."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.analysis.funding import habits_of
from arctui.ir import ops
from arctui.ir.effects import spent_operands
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.rules import Adapters, Party
from arctui.ir.vocabulary import Mark
from arctui.machine.abandoned import Abandoned
from arctui.machine.activation import Activation, Pending
from arctui.machine.builtins import CallSite
from arctui.machine.compile import SWITCHED, compile_function, first_row
from arctui.machine.errors import Panic, past_limit, unsupported
from arctui.machine.frames import Frame, RecordedRegisters, Registers, RowCode
from arctui.machine.heap import Heap
from arctui.machine.history import Site
from arctui.machine.objects import Allocation, ClosureObj, Value
from arctui.machine.operations import begin_call, is_pending

if TYPE_CHECKING:
    from arctui.machine.machine import Machine

MAX_DEPTH = 1_000_000


class ClosureEntry(Struct, frozen=True):
    function: Function
    args: list[Value]
    """The captures, and then the arguments of the call."""


def enter_closure(
    heap: Heap,
    linker: Linker,
    closure: Value,
    args: Sequence[Value],
    spent: Sequence[int],
    funded: Mapping[str, Container[int]] = MappingProxyType({}),
) -> ClosureEntry:
    """The wrapper makes each reference that the body expects and the call does not give. It releases none.

    `spent` counts the closure itself as operand 0.
    """
    if type(closure) is not ClosureObj:
        raise unsupported("a value that is no closure is called")
    callee = linker.functions.get(closure.function)
    if callee is None:
        raise unsupported(f"the IR of @{closure.function} is not in view")
    values = [*closure.captures, *args]
    if len(values) != len(callee.params):
        raise unsupported(f"@{callee.name} is called with the wrong number of arguments")
    paid_for = funded.get(callee.name, ())
    for position, (param, value) in enumerate(zip(callee.params, values, strict=True)):
        is_given = position - len(closure.captures) + 1 in spent
        if not is_given and (param.mark is not Mark.BORROW or position in paid_for):
            heap.retain(value)
    return ClosureEntry(callee, values)


def _until_it_returns() -> Pending:
    yield None, ()
    return None


class Calls:
    def __init__(self, machine: "Machine") -> None:
        self.machine = machine
        self.heap = machine.heap
        self.frame: Frame | None = None
        self.result: Value = None
        self.panicked = False
        self.abandoned = Abandoned()
        self._compiled: dict[str, list[RowCode]] = {}
        self._lent: dict[int, Value] = {}
        """The closure that each stand-in calls, by the stand-in's id. An adapter that only borrows one holds that."""

    def compile(self, function: Function, instr: ops.AnyCall, row: int) -> RowCode:
        if isinstance(instr, ops.IndirectCall):
            spent = spent_operands(instr)

            def enter(args: Sequence[Value]) -> int:
                return self._enter_closure(args[0], args[1:], spent)

            return self._entering(function, instr, row, "used in a closure call", enter)
        callee = self.machine.linker.resolve(instr, function)
        if isinstance(callee, Function):
            return self._entering(function, instr, row, f"passed to @{instr.callee.name}", partial(self.push, callee))
        if callee:
            return self._calling_builtin(
                function, instr, row, self.machine.plan(function).takings.by_builtin(instr, callee)
            )
        if self.machine.linker.has_namesakes(instr.callee.name, function.dialect):
            raise unsupported(
                f"several functions are named @{instr.callee}, and the arguments do not tell which is meant"
            )
        return self._calling_builtin(function, instr, row, spent_operands(instr))

    def compile_drop(self, function: Function, instr: ops.RcDec, row: int) -> RowCode:
        """Run a user's `drop`, and then release the value."""
        heap = self.heap
        drop = self.machine.plan(function).drop_of(function.type_of(instr.var))
        if drop is None:
            raise unsupported("this release runs a user's `drop`, which is not in view")

        def run(r: Registers) -> int:
            frame = self._at(row)
            heap.site = function.name, row
            heap.rc_ops += 1
            value = r[instr.var]
            if isinstance(value, Allocation) and not value.count:
                heap.release(value)
            waiting = _until_it_returns()
            next(waiting)
            frame.builtin = waiting, Activation(heap, [value], (0,), instr.ty)
            return self.push(drop, [value])

        return run

    def _entering(
        self, function: Function, instr: ops.AnyCall, row: int, verb: str, enter: Callable[[Sequence[Value]], int]
    ) -> RowCode:
        heap = self.heap
        site = function.name, row
        operands = instr.args

        def run(r: Registers) -> int:
            self._at(row)
            args = [r[arg] for arg in operands]
            heap.site = site
            for arg in args:
                heap.check(arg, verb)
            if instr.targets and self.machine.forces_unwind():
                return self._force(instr, args, self._taken(function, instr))
            return enter(args)

        return run

    def _taken(self, function: Function, call: ops.AnyCall) -> Sequence[int]:
        """The arguments that a function in view takes a reference to, whatever the call's marks say."""
        if isinstance(call, ops.IndirectCall):
            taken = self.machine.plan(function).takings.by_closure(call)
            return spent_operands(call) if taken is None else taken
        callee = self.machine.linker.resolve(call, function)
        assert isinstance(callee, Function)
        funded = self.machine.funded(callee.name)
        params = callee.params[: len(call.args)]
        return [at for at, param in enumerate(params) if param.mark is not Mark.BORROW or at in funded]

    def _calling_builtin(
        self, function: Function, instr: ops.Apply | ops.Invoke, row: int, spent: Sequence[int]
    ) -> RowCode:
        heap = self.heap
        site = function.name, row
        operands = instr.args
        start = CallSite(instr.callee.name, function.dialect).start
        after = first_row(function, instr.targets[0]) if instr.targets else row + 1
        is_lazy = self.machine.rules.adapters is not Adapters.RETAIN and habits_of(instr, function).is_lazy
        lends_closure = is_lazy and heap.counting and len(operands) == 2 and 1 not in spent
        if lends_closure:
            spent = (*spent, 1)

        def run(r: Registers) -> int:
            heap.site = site
            args = [r[arg] for arg in operands]
            if lends_closure:
                args[1] = self._stand_in(args[1])
            call = begin_call(heap, instr, args, spent)
            if instr.targets and self.machine.forces_unwind():
                self._at(row)
                return self._force(instr, call.args, spent)
            try:
                result = start(call)
            except Panic:
                self._abort(call, instr)
                raise
            if is_pending(result):
                return self._advance(self._at(row), result, call, None)
            if call.owned or call.held:
                call.finish()
            r[instr.dst] = result
            return after

        return run

    def _stand_in(self, closure: Value) -> Value:
        if type(closure) is not ClosureObj:
            return closure
        self.heap.check(closure, "lent to an iterator")
        stand_in = self.heap.new(ClosureObj(closure.function, ()), latent=True)
        self._lent[stand_in.id] = closure
        return stand_in

    def _at(self, row: int) -> Frame:
        assert self.frame
        self.frame.row = row
        return self.frame

    def push(self, function: Function, args: Sequence[Value]) -> int:
        if len(args) != len(function.params):
            raise unsupported(f"@{function.name} is called with the wrong number of arguments")
        if self.frame and self.frame.depth >= MAX_DEPTH:
            raise past_limit(f"calls nested past the limit of {MAX_DEPTH:,}")
        code = self._compiled.get(function.name)
        if code is None:
            code = self._compiled[function.name] = compile_function(self.machine, function)
        registers = RecordedRegisters(self.heap) if self.machine.recording else {}
        for param, value in zip(function.params, args, strict=True):
            registers[param.var] = value
        self.frame = Frame(function, code, registers, self.frame)
        self.frame.row = first_row(function, function.entry)
        return SWITCHED

    def _enter_closure(self, closure: Value, args: Sequence[Value], spent: Sequence[int]) -> int:
        if self._lent and type(closure) is ClosureObj and closure.id in self._lent:
            closure = self._lent[closure.id]
            is_dead = isinstance(closure, Allocation) and not closure.count
            if is_dead and self.machine.rules.adapters is Adapters.EITHER:
                raise unsupported("an iterator calls a closure after its release, and only some versions retain it")
        self.heap.check(closure, "called")
        entry = enter_closure(self.heap, self.machine.linker, closure, args, spent, self.machine.conduct.funded)
        return self.push(entry.function, entry.args)

    def _advance(self, frame: Frame, pending: Pending, call: Activation, sent: Value) -> int:
        """Run a builtin until it needs a closure called, or ends."""
        frame.builtin = pending, call
        try:
            closure, args = pending.send(sent)
        except StopIteration as stop:
            frame.builtin = None
            call.finish()
            return self._complete(frame, stop.value)
        except Panic as panic:
            return self.unwind(str(panic))
        return self._enter_closure(closure, args, ())

    @staticmethod
    def _complete(frame: Frame, value: Value) -> int:
        instr = frame.function.instr_at(frame.row)
        assert instr
        frame.registers[instr.dst] = value
        frame.row = first_row(frame.function, instr.targets[0]) if instr.targets else frame.row + 1
        return SWITCHED

    def _pop(self) -> Frame | None:
        assert self.frame
        if self.machine.recording:
            # The log has everything, and a deep run has many finished frames.
            self.frame.registers.clear()
        frame = self.frame = self.frame.caller
        if frame and frame.builtin:
            self.heap.site = frame.function.name, frame.row
        return frame

    def leave(self, value: Value, site: Site) -> int:
        self.heap.site = site
        self.heap.check(value, "returned")
        frame = self._pop()
        if frame is None:
            self.result = value
            return SWITCHED
        return self._advance(frame, *frame.builtin, value) if frame.builtin else self._complete(frame, value)

    def resume(self) -> int:
        self._pop()
        return self.unwind(self.heap.panic_message)

    def _abort(self, call: Activation, instr: Instr) -> None:
        caller_spends = bool(instr.targets) and self.machine.rules.unwinding_spends is Party.CALLER
        call.finish(release_arguments=not caller_spends)

    def _force(self, instr: Instr, args: Sequence[Value], spent: Sequence[int]) -> int:
        """Unwind as if the callee had panicked at once."""
        self._abort(Activation(self.heap, args, spent, instr.ty), instr)
        return self.unwind("this call was made to unwind")

    def unwind(self, message: str) -> int:
        """Take the unwind edge of the innermost call in progress that has one."""
        self.heap.panic_message = message
        while frame := self.frame:
            instr = frame.function.instr_at(frame.row)
            assert instr
            if frame.builtin:
                self._abort(frame.builtin[1], instr)
                frame.builtin = None
            if instr.targets:
                frame.row = first_row(frame.function, instr.targets[1])
                return SWITCHED
            if isinstance(instr, ops.Binary | ops.Unary):
                landing = self.machine.plan(frame.function).landings.get(frame.row)
                if landing is not None:
                    frame.row = first_row(frame.function, landing)
                    return SWITCHED
            self.abandoned.add(frame)
            self._pop()
        self.panicked = True
        return SWITCHED
