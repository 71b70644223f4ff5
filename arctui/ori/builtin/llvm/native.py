"""The child process that verifies LLVM IR and runs it, with its runtime calls bound to the checked heap.

Run as `python -m arctui.ori.builtin.llvm.native JOB FOLDER`, or forked by `nursery`.
"""

import ctypes
import os
import pickle
import struct
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn, ParamSpec

import llvmlite.binding as llvm
import msgspec

from arctui.analysis.aliases import Aliases
from arctui.analysis.placeholders import holes_of
from arctui.ir import ops
from arctui.ir.effects import spent_operands
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import Mark
from arctui.machine.activation import Pending
from arctui.machine.builtins import CallSite
from arctui.machine.calls import MAX_DEPTH, enter_closure
from arctui.machine.errors import Halt, Panic, nested_too_deeply, past_limit, wrong_operand
from arctui.machine.heap import Heap
from arctui.machine.history import HeapHistory
from arctui.machine.machine import conclude
from arctui.machine.objects import Value
from arctui.machine.operations import Operation, Setting, begin_call, builtin_spends, is_pending, operation_for
from arctui.machine.plain import Char, well_formed
from arctui.ori.builtin.llvm.emit import UNBOXED_KINDS, symbol, to_bits
from arctui.ori.builtin.llvm.launch import NativeJob, NativeResult, result_file
from arctui.ori.builtin.stack import with_deep_stack
from arctui.support.files import write_atomic

_MAX_EVENTS = 2_000_000
_MAX_CLOSURE_DEPTH = 20_000
_I64 = ctypes.c_int64
_Params = ParamSpec("_Params")


def _char_of(bits: int) -> Char:
    if not 0 <= bits <= sys.maxunicode:
        raise wrong_operand()
    return Char(chr(bits))


class Runtime:
    def __init__(self, job: NativeJob, folder: Path) -> None:
        self.job = job
        self._folder = folder
        self._written = 0
        self.linker = Linker({function.name: function for function in job.functions})
        self._natives: dict[str, Callable[..., int]] = {}
        self._callbacks: list[object] = []
        """Native code holds only their addresses, so they are kept alive here."""
        self._depth = 0
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.history = HeapHistory()
        self.heap = Heap(history=self.history if self.job.traced else None)
        self.handles: list[Value] = [None]
        self._operations: dict[int, Callable[[Sequence[int]], int]] = {}

    def start(self) -> NoReturn:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        try:
            module = llvm.parse_assembly(self.job.module.text)
            module.verify()
        except RuntimeError as error:
            self._report(NativeResult(invalid=str(error)))
        if not self.job.run:
            self._report(NativeResult())
        self._bind(["ori_rc_inc", "ori_rc_dec"], _I64, self._count)
        self._bind(["ori_too_deep"], _I64, self._too_deep)
        self._bind(self.job.module.runtime, ctypes.POINTER(_I64), self._operate)
        self.engine = llvm.create_mcjit_compiler(module, llvm.Target.from_default_triple().create_target_machine(opt=0))
        self.engine.finalize_object()
        self.status = _I64.from_address(self.engine.get_global_value_address("ori_status"))
        self._guarded(self._run_entries)()
        raise AssertionError

    def _run_entries(self) -> NoReturn:
        for entry in self.job.entries:
            self._write(self._run_entry(self.linker.functions[entry]))
            self._start_afresh()
        os._exit(0)

    def _run_entry(self, entry: Function) -> NativeResult:
        self.heap.site = entry.name, 0
        args = [self.heap.adopt(tuple(map(well_formed, self.job.arguments))) for _ in entry.params]
        try:
            result = self._call(entry, args)
        except Panic:
            return self._concluded(None, True, None)
        for param, arg in zip(entry.params, args, strict=True):
            if param.mark is Mark.BORROW:
                self.heap.release(arg)
        return self._concluded(result, False, None)

    def _concluded(self, result: Value, panicked: bool, halt: Halt | None) -> NativeResult:
        outcome = conclude(self.heap, result, panicked, halt)
        outcome.at = self.heap.site
        complete = self.heap.history is not None
        return NativeResult(outcome, self.history.freeze(), self.heap.output, complete)

    def _halt(self, halt: Halt) -> NoReturn:
        self._report(self._concluded(None, False, halt))

    def _write(self, result: NativeResult) -> None:
        # The child may be stopped at any moment, and the results so far are still read.
        write_atomic(result_file(self._folder, self._written), msgspec.msgpack.encode(result), sync=False)
        self._written += 1

    def _report(self, result: NativeResult) -> NoReturn:
        self._write(result)
        # There may be native frames below, which nothing can unwind.
        os._exit(0)

    def _guarded(self, action: Callable[_Params, int]) -> Callable[_Params, int]:
        def run(*args: _Params.args, **kwargs: _Params.kwargs) -> int:
            try:
                return action(*args, **kwargs)
            except Panic as panic:
                self.heap.panic_message = str(panic)
                self.status.value = 1
                return 0
            except Halt as halt:
                self._halt(halt)
            except RecursionError:
                self._halt(nested_too_deeply())
            except MemoryError:
                self._halt(past_limit("the program ran out of memory"))
            except Exception:
                # ctypes would print the error and carry on with a wrong value.
                traceback.print_exc()
                os._exit(1)

        return run

    def _bind(self, names: list[str], second: "type[ctypes._CData]", action: Callable[..., int]) -> None:
        callback = ctypes.CFUNCTYPE(_I64, _I64, second)(self._guarded(action))
        self._callbacks.append(callback)
        for name in names:
            llvm.add_symbol(name, ctypes.cast(callback, ctypes.c_void_p).value)

    def _decoder(self, ty: VarType) -> Callable[[int], Value]:
        match ty.kind:
            case TypeKind.INT:
                return int
            case TypeKind.BOOL:
                return bool
            case TypeKind.CHAR:
                return _char_of
            case TypeKind.FLOAT:
                return lambda bits: struct.unpack("d", struct.pack("q", bits))[0]
            case TypeKind.UNIT | TypeKind.NEVER:
                return lambda _: None
            case _:
                return self._resolve

    def _resolve(self, handle: int) -> Value:
        """A planted fault can put any number where a handle should be."""
        if not 0 <= handle < len(self.handles):
            raise wrong_operand()
        return self.handles[handle]

    def _encode(self, value: Value, ty: VarType) -> int:
        if ty.kind in UNBOXED_KINDS:
            return to_bits(value)
        self.handles.append(value)
        return len(self.handles) - 1

    def _at(self, site: int) -> tuple[Function, Instr]:
        self.heap.site = self.job.module.sites[site]
        name, row = self.heap.site
        self.heap.now = len(self.history)
        if self.heap.now > _MAX_EVENTS:
            self.heap.history = None
        function = self.linker.functions[name]
        instr = function.instr_at(row)
        assert instr
        return function, instr

    def _count(self, site: int, handle: int) -> int:
        _, instr = self._at(site)
        self.heap.rc_ops += 1
        if type(instr) is ops.RcInc:
            self.heap.retain(self._resolve(handle), instr.count)
        else:
            self.heap.release(self._resolve(handle))
        return 0

    @staticmethod
    def _too_deep(_site: int, _unused: int) -> int:
        raise past_limit(f"calls nested past the limit of {MAX_DEPTH:,}")

    def _operate(self, site: int, operands: Sequence[int]) -> int:
        function, instr = self._at(site)
        if site not in self._operations:
            decoders = [self._decoder(function.type_of(arg)) for arg in instr.args]
            operation = self._operation(function, instr)
            self._operations[site] = lambda given: self._encode(
                operation([decode(given[at]) for at, decode in enumerate(decoders)]), instr.ty
            )
        return self._operations[site](operands)

    def _operation(self, function: Function, instr: Instr) -> Operation:
        if isinstance(instr, ops.IndirectCall):
            owned = spent_operands(instr)
            return lambda args: self._call_closure(args[0], args[1:], owned)
        if type(instr) is ops.Set:
            _, row = self.heap.site
            return operation_for(self.heap, instr, Setting(fills_hole=row in holes_of(Aliases(function)).filled))
        if not isinstance(instr, ops.DirectCall):
            return operation_for(self.heap, instr)
        spent = builtin_spends(instr, self.linker.resolve(instr, function))
        start = CallSite(instr.callee.name, function.dialect).start

        def builtin(args: Sequence[Value]) -> Value:
            call = begin_call(self.heap, instr, args, spent)
            try:
                started = start(call)
                result = self._drive(started) if is_pending(started) else started
            except Panic:
                call.finish()
                raise
            call.finish()
            return result

        return builtin

    def _drive(self, pending: Pending) -> Value:
        sent: Value = None
        try:
            while True:
                closure, args = pending.send(sent)
                sent = self._call_closure(closure, args, ())
        except StopIteration as stop:
            result: Value = stop.value
            return result

    def _call_closure(self, closure: Value, args: Sequence[Value], spent: Sequence[int]) -> Value:
        for value in (closure, *args):
            self.heap.check(value, "used in a closure call")
        if self._depth >= _MAX_CLOSURE_DEPTH:
            raise past_limit(f"closure calls nested past the limit of {_MAX_CLOSURE_DEPTH:,}")
        site = self.heap.site
        entry = enter_closure(self.heap, self.linker, closure, args, spent)
        self._depth += 1
        try:
            return self._call(entry.function, entry.args)
        finally:
            self._depth -= 1
            self.heap.site = site

    def _call(self, function: Function, args: Sequence[Value]) -> Value:
        if function.name not in self._natives:
            signature = ctypes.CFUNCTYPE(_I64, *[_I64] * len(args))
            self._natives[function.name] = signature(self.engine.get_function_address(symbol(function.name)))
        bits = self._natives[function.name](
            *(self._encode(arg, p.ty) for arg, p in zip(args, function.params, strict=True))
        )
        if self.status.value:
            self.status.value = 0
            raise Panic(self.heap.panic_message)
        result = self._decoder(function.returns)(bits)
        self.heap.check(result, "returned")
        return result


def run_job(job: Path, folder: Path) -> NoReturn:
    with_deep_stack(Runtime(pickle.loads(job.read_bytes()), folder).start)
    raise AssertionError


if __name__ == "__main__":
    run_job(Path(sys.argv[1]), Path(sys.argv[2]))
