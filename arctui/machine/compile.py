"""Turn each instruction into a Python closure that runs it and returns the next row."""

from collections.abc import Callable
from typing import TYPE_CHECKING, assert_never

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Operator
from arctui.machine import operations
from arctui.machine.arithmetic import COMPARISONS, INT_OPS
from arctui.machine.plain import Char, Halt, Value

if TYPE_CHECKING:
    from arctui.machine.machine import Machine

Registers = dict[int, Value]
Step = Callable[[Registers], int]
SWITCHED = -1
"""Returned in place of a row when the current frame has changed."""
_UNSIGNED = 2**64 - 1


def first_row(function: Function, block: int) -> int:
    if block not in function.label_rows:
        raise Halt("unsupported", f"bb{block} does not exist")
    return function.label_rows[block] + 1


def compile_function(machine: "Machine", function: Function) -> list[Step]:
    """Rows are compiled when they are first reached, so a part that never runs can cost and break nothing."""

    def stub(row: int) -> Step:
        def compile_and_run(registers: Registers) -> int:
            instr = function.instr_at(row)
            assert instr
            steps[row] = _compile(machine, function, instr, row)
            return steps[row](registers)

        return compile_and_run

    steps = [stub(row) for row in range(len(function.rows))]
    return steps


def _compile(machine: "Machine", function: Function, instr: Instr, row: int) -> Step:  # noqa: C901
    match instr:
        case ops.Copy():
            return _copy(instr, row + 1)
        case ops.Literal():
            return _assign(instr, row + 1)
        case ops.Calling():
            return machine.calls.compile(function, instr, row)
        case ops.Jump():
            return _jump(function, instr)
        case ops.Binary():
            return _calculate(function, instr, row + 1) or _on_heap(machine, function, instr, row)
        case ops.RcInc() | ops.Release() | ops.Project() | ops.String() | ops.Building() | ops.PartialApply():
            return _on_heap(machine, function, instr, row)
        case ops.Branch():
            return _branch(function, instr)
        case ops.Return():
            return _return(machine, function, instr, row)
        case ops.Switch():
            return _switch(function, instr)
        case ops.Resume():
            return lambda _: machine.calls.resume()
        case ops.Marker():
            return lambda _: row + 1
        case ops.Unary() | ops.Select() | ops.Reset() | ops.IsShared() | ops.Set() | ops.SetTag():
            return _on_heap(machine, function, instr, row)
        case ops.Primitive() | ops.Unreachable() | ops.Unknown():
            return _on_heap(machine, function, instr, row)
        case _:
            assert_never(instr)


def _return(machine: "Machine", function: Function, instr: ops.Return, row: int) -> Step:
    result, site = instr.result, (function.name, row)
    return lambda r: machine.calls.leave(r[result], site)


def _branch(function: Function, instr: ops.Branch) -> Step:
    condition = instr.args[0]
    then = first_row(function, instr.targets[0])
    otherwise = first_row(function, instr.targets[1])
    return lambda r: then if r[condition] else otherwise


def _switch(function: Function, instr: ops.Switch) -> Step:
    tested = instr.args[0]
    *rows, default = [first_row(function, target) for target in instr.targets]
    # Cases are printed as unsigned numbers.
    cases = {case & _UNSIGNED: target for case, target in reversed(list(zip(instr.cases, rows, strict=True)))}

    def switch(r: Registers) -> int:
        value = r[tested]
        return cases.get(ord(value) if type(value) is Char else value & _UNSIGNED, default)

    return switch


def _jump(function: Function, instr: ops.Jump) -> Step:
    args, target = instr.args, first_row(function, instr.target)
    params = [param.var for param in function.by_id[instr.target].params]
    if len(params) != len(args):
        raise Halt("unsupported", f"bb{instr.target} is given the wrong number of arguments")

    def jump(r: Registers) -> int:
        for param, value in zip(params, [r[arg] for arg in args]):  # noqa: B905 - checked above
            r[param] = value
        return target

    return jump


def _assign(instr: ops.Literal, following: int) -> Step:
    dst, value = instr.dst, operations.literal(instr)

    def assign(r: Registers) -> int:
        r[dst] = value
        return following

    return assign


def _copy(instr: ops.Copy, following: int) -> Step:
    dst, source = instr.dst, instr.source

    def copy(r: Registers) -> int:
        r[dst] = r[source]
        return following

    return copy


def _calculate(function: Function, instr: ops.Binary, following: int) -> Step | None:
    """An operator on integers or booleans, which never touches the heap."""
    dst = instr.dst
    left, right = instr.args
    if not isinstance(instr.operator, Operator) or function.type_of(left).kind not in (TypeKind.INT, TypeKind.BOOL):
        return None
    operator = COMPARISONS.get(instr.operator) or INT_OPS[instr.operator]

    def calculate(r: Registers) -> int:
        r[dst] = operator(r[left], r[right])
        return following

    return calculate


def _on_heap(machine: "Machine", function: Function, instr: Instr, row: int) -> Step:
    heap, site, args, following = machine.heap, (function.name, row), instr.args, row + 1
    operation = operations.operation_for(heap, instr, machine.rules)
    dst = instr.whole if isinstance(instr, ops.Set | ops.SetTag) else instr.dst

    def run(r: Registers) -> int:
        heap.site = site
        r[dst] = operation([r[arg] for arg in args])
        return following

    def count(r: Registers) -> int:
        heap.site = site
        heap.rc_ops += 1
        operation((r[args[0]],))
        return following

    return count if isinstance(instr, ops.RcOp) else run
