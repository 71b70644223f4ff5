"""Calls, returns and unwinding, on an explicit stack."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from arctui.ir import ops
from arctui.ir.effects import spent_operands
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.rules import Party
from arctui.ir.vocabulary import Mark
from arctui.machine.abandoned import Abandoned
from arctui.machine.call import Call, Steps
from arctui.machine.compile import SWITCHED, Registers, Step, compile_function, first_row
from arctui.machine.frames import Frame, RecordedRegisters
from arctui.machine.heap import Heap, Obj
from arctui.machine.history import Site
from arctui.machine.operations import begin_call, builtin_spends, is_pending, start_builtin
from arctui.machine.plain import Halt, Panic, Value

if TYPE_CHECKING:
    from arctui.machine.machine import Machine

MAX_DEPTH = 1_000_000


def closure_arguments(
    heap: Heap, callee: Function, closure: Obj, args: Sequence[Value], spent: Sequence[int]
) -> tuple[list[Value], tuple[Value, ...]]:
    """All the arguments of a closure's function, and the references to release after it.

    The call site cannot know the function's header, so references are made or given up to fit it.
    """
    captures = closure.data[1]
    values, extra = [*captures, *args], []
    if len(values) != len(callee.params):
        raise Halt("unsupported", f"@{callee.name} is called with the wrong number of arguments")
    for at, (param, value) in enumerate(zip(callee.params, values, strict=True)):
        given = at - len(captures) in spent
        borrows = param.mark is Mark.BORROW
        if not borrows and not given:
            heap.retain(value)
        elif borrows and given:
            extra.append(value)
    return values, tuple(extra)


class Calls:
    def __init__(self, machine: "Machine") -> None:
        self.machine, self.heap = machine, machine.heap
        self.frame: Frame | None = None
        self.result: Value = None
        self.panicked = False
        self.abandoned = Abandoned()
        self._compiled: dict[str, list[Step]] = {}

    def compile(self, function: Function, instr: ops.AnyCall, row: int) -> Step:
        heap, site, operands = self.heap, (function.name, row), instr.args
        direct = instr if isinstance(instr, ops.DirectCall) else None
        name = direct.callee.name if direct else ""
        callee = self.machine.linker.resolve(direct, function) if direct else None
        spent = builtin_spends(instr, callee)
        after = first_row(function, instr.targets[0]) if instr.targets else row + 1
        verb = f"passed to @{name}" if direct else "used in a closure call"

        def enter(r: Registers) -> int:
            frame, args = self._at(row), [r[arg] for arg in operands]
            heap.site = site
            for arg in args:
                heap.check(arg, verb)
            if instr.targets and self.machine.forces_unwind():
                return self._force(instr, args)
            if isinstance(callee, Function):
                return self.push(callee, args)
            return self._enter_closure(frame, args[0], args[1:], [at - 1 for at in spent])

        def builtin(r: Registers) -> int:
            heap.site = site
            call = begin_call(heap, instr, [r[arg] for arg in operands], spent)
            if instr.targets and self.machine.forces_unwind():
                self._at(row)
                return self._force(instr, call.args)
            try:
                result = start_builtin(call, name)
            except Panic:
                self._abort(call, instr)
                raise
            if is_pending(result):
                return self._advance(self._at(row), result, call, None)
            if call.owned or call.held:
                call.finish()
            r[instr.dst] = result
            return after

        return enter if isinstance(callee, Function) or not direct else builtin

    def _at(self, row: int) -> Frame:
        assert self.frame
        self.frame.row = row
        return self.frame

    def push(self, function: Function, args: Sequence[Value]) -> int:
        if len(args) != len(function.params):
            raise Halt("unsupported", f"@{function.name} is called with the wrong number of arguments")
        if self.frame and self.frame.depth >= MAX_DEPTH:
            raise Halt("limit", f"calls nested past the limit of {MAX_DEPTH:,}")
        if (steps := self._compiled.get(function.name)) is None:
            steps = self._compiled[function.name] = compile_function(self.machine, function)
        registers = RecordedRegisters(self.heap) if self.machine.recording else {}
        for param, value in zip(function.params, args, strict=True):
            registers[param.var] = value
        self.frame = Frame(function, steps, registers, self.frame)
        self.frame.row = first_row(function, function.entry)
        return SWITCHED

    def _enter_closure(self, frame: Frame, closure: Value, args: Sequence[Value], spent: Sequence[int]) -> int:
        self.heap.check(closure, "called")
        if type(closure) is not Obj or closure.kind != "closure":
            raise Halt("unsupported", "a value that is no closure is called")
        if not (callee := self.machine.linker.functions.get(closure.data[0])):
            raise Halt("unsupported", f"the IR of @{closure.data[0]} is not in view")
        values, frame.borrowed = closure_arguments(self.heap, callee, closure, args, spent)
        return self.push(callee, values)

    def _advance(self, frame: Frame, steps: Steps, call: Call, sent: Value) -> int:
        """Run a builtin until it needs a closure called, or ends."""
        frame.builtin = steps, call
        try:
            closure, args = steps.send(sent)
        except StopIteration as stop:
            frame.builtin = None
            call.finish()
            return self._complete(frame, stop.value)
        except Panic as panic:
            return self.unwind(str(panic))
        return self._enter_closure(frame, closure, args, ())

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
        if frame and (frame.borrowed or frame.builtin):
            self.heap.site = frame.function.name, frame.row
            borrowed, frame.borrowed = frame.borrowed, ()
            for value in borrowed:
                self.heap.release(value)
        return frame

    def leave(self, value: Value, site: Site) -> int:
        self.heap.site = site
        self.heap.check(value, "returned")
        if not (frame := self._pop()):
            self.result = value
            return SWITCHED
        return self._advance(frame, *frame.builtin, value) if frame.builtin else self._complete(frame, value)

    def resume(self) -> int:
        self._pop()
        return self.unwind(self.heap.panic_message)

    def _abort(self, call: Call, instr: Instr) -> None:
        call.finish(release_arguments=not (instr.targets and self.machine.rules.unwinding_spends is Party.CALLER))

    def _force(self, instr: Instr, args: Sequence[Value]) -> int:
        """Unwind as if the callee had panicked at once."""
        self._abort(Call(self.heap, args, spent_operands(instr), instr.ty), instr)
        return self.unwind("unwinding forced from the debugger")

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
            self.abandoned.add(frame)
            self._pop()
        self.panicked = True
        return SWITCHED
