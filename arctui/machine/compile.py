"""Turn each instruction into a Python closure that runs it and returns the next row."""

from typing import TYPE_CHECKING, assert_never

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Operator, Strategy
from arctui.machine import operations
from arctui.machine.arithmetic import on_integers
from arctui.machine.errors import unsupported, wrong_operand
from arctui.machine.frames import Registers, RowCode
from arctui.machine.plain import Char

if TYPE_CHECKING:
    from arctui.machine.machine import Machine

SWITCHED = -1
"""Returned in place of a row when the current frame has changed."""
_UNSIGNED = 2**64 - 1


def first_row(function: Function, block: int) -> int:
    if block not in function.label_rows:
        raise unsupported(f"bb{block} does not exist")
    return function.label_rows[block] + 1


def compile_function(machine: "Machine", function: Function) -> list[RowCode]:
    """Rows are compiled when they are first reached, so a part that never runs can cost and break nothing."""

    def stub(row: int) -> RowCode:
        def compile_and_run(registers: Registers) -> int:
            instr = function.instr_at(row)
            assert instr
            code[row] = _compile(machine, function, instr, row)
            return code[row](registers)

        return compile_and_run

    code = [stub(row) for row in range(len(function.rows))]
    return code


def _compile(machine: "Machine", function: Function, instr: Instr, row: int) -> RowCode:  # noqa: C901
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
            return _binary(machine, function, instr, row)
        case ops.RcDec(strategy=Strategy.USER_DROP):
            return machine.calls.compile_drop(function, instr, row)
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


def _return(machine: "Machine", function: Function, instr: ops.Return, row: int) -> RowCode:
    result = instr.result
    site = function.name, row
    return lambda r: machine.calls.leave(r[result], site)


def _branch(function: Function, instr: ops.Branch) -> RowCode:
    condition = instr.args[0]
    then = first_row(function, instr.targets[0])
    otherwise = first_row(function, instr.targets[1])
    return lambda r: then if r[condition] else otherwise


def _switch(function: Function, instr: ops.Switch) -> RowCode:
    tested = instr.args[0]
    *rows, default = [first_row(function, target) for target in instr.targets]
    # Cases are printed as unsigned numbers.
    cases = {case & _UNSIGNED: target for case, target in reversed(list(zip(instr.cases, rows, strict=True)))}

    def switch(r: Registers) -> int:
        value = r[tested]
        if isinstance(value, int):
            return cases.get(value & _UNSIGNED, default)
        if type(value) is Char:
            return cases.get(ord(value), default)
        raise wrong_operand()

    return switch


def _jump(function: Function, instr: ops.Jump) -> RowCode:
    args = instr.args
    target = first_row(function, instr.target)
    params = [param.var for param in function.by_id[instr.target].params]
    if len(params) != len(args):
        raise unsupported(f"bb{instr.target} is given the wrong number of arguments")

    def jump(r: Registers) -> int:
        for param, value in zip(params, [r[arg] for arg in args]):  # noqa: B905 - checked above
            r[param] = value
        return target

    return jump


def _assign(instr: ops.Literal, following: int) -> RowCode:
    dst = instr.dst
    value = operations.literal(instr)

    def assign(r: Registers) -> int:
        r[dst] = value
        return following

    return assign


def _copy(instr: ops.Copy, following: int) -> RowCode:
    dst = instr.dst
    source = instr.source

    def copy(r: Registers) -> int:
        r[dst] = r[source]
        return following

    return copy


def _binary(machine: "Machine", function: Function, instr: ops.Binary, row: int) -> RowCode:
    """An operator on integers or booleans never touches the heap."""
    left, right = instr.args
    if not isinstance(instr.operator, Operator) or function.type_of(left).kind not in (TypeKind.INT, TypeKind.BOOL):
        return _on_heap(machine, function, instr, row)
    operation = on_integers(instr.operator)
    dst = instr.dst
    following = row + 1

    def calculate(r: Registers) -> int:
        first = r[left]
        second = r[right]
        if isinstance(first, int) and isinstance(second, int):
            r[dst] = operation(first, second)
            return following
        return _on_heap(machine, function, instr, row)(r)

    return calculate


def _on_heap(machine: "Machine", function: Function, instr: Instr, row: int) -> RowCode:
    heap = machine.heap
    site = function.name, row
    args = instr.args
    following = row + 1
    operation = operations.operation_for(heap, instr, machine.plan(function).setting(instr, row))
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
