"""Turn each instruction into a Python closure that runs it and returns the next row."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from arctui.ir.model import CALLS, MARKERS, RELEASES, Function, Instr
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
            steps[row] = (
                _flow(machine, function, instr, row)
                or _scalar(function, instr, row)
                or _counted(machine, function, instr, row)
            )
            return steps[row](registers)

        return compile_and_run

    steps = [stub(row) for row in range(len(function.rows))]
    return steps


def _flow(machine: "Machine", function: Function, instr: Instr, row: int) -> Step | None:
    args = instr.args
    if instr.op in CALLS:
        return machine.calls.compile(function, instr, row)
    if instr.op == "Return":
        return lambda r: machine.calls.leave(r[args[0]], (function.name, row))
    if instr.op == "Resume":
        return lambda _: machine.calls.resume()
    if instr.op not in ("Jump", "Branch", "Switch"):
        return None
    rows = [first_row(function, target) for target in instr.targets]
    if instr.op == "Branch":
        condition, (then, otherwise) = args[0], rows
        return lambda r: then if r[condition] else otherwise
    if instr.op == "Switch":
        # Cases are printed as unsigned numbers.
        cases = {case & _UNSIGNED: target for case, target in reversed(list(zip(instr.nums, rows, strict=False)))}
        return lambda r: cases.get(ord(value) if type(value := r[args[0]]) is Char else value & _UNSIGNED, rows[-1])
    params, target = [param.var for param in function.by_id[instr.targets[0]].params], rows[0]
    if len(params) != len(args):
        raise Halt("unsupported", f"bb{instr.targets[0]} is given the wrong number of arguments")

    def jump(r: Registers) -> int:
        for param, value in zip(params, [r[arg] for arg in args]):  # noqa: B905 - checked above
            r[param] = value
        return target

    return jump


def _scalar(function: Function, instr: Instr, row: int) -> Step | None:
    """The common instructions that never touch the heap."""
    dst, args, following = instr.dst, instr.args, row + 1
    if instr.op in MARKERS:
        return lambda _: following
    if instr.op == "Literal":
        value = operations.literal(instr)

        def assign(r: Registers) -> int:
            r[dst] = value
            return following

        return assign
    if instr.op == "Copy":
        source = args[0]

        def copy(r: Registers) -> int:
            r[dst] = r[source]
            return following

        return copy
    operator = COMPARISONS.get(instr.name) or INT_OPS.get(instr.name)
    if instr.op == "Binary" and operator and function.types.get(args[0]) in ("int", "bool"):
        left, right = args

        def calculate(r: Registers) -> int:
            r[dst] = operator(r[left], r[right])
            return following

        return calculate
    return None


def _counted(machine: "Machine", function: Function, instr: Instr, row: int) -> Step:
    heap, site, args, following = machine.heap, (function.name, row), instr.args, row + 1
    operation = operations.operation_for(heap, instr, machine.convention)
    dst = args[0] if instr.op in ("Set", "SetTag") else instr.dst

    def run(r: Registers) -> int:
        heap.site = site
        r[dst] = operation([r[arg] for arg in args])
        return following

    def count(r: Registers) -> int:
        heap.site = site
        heap.rc_ops += 1
        operation((r[args[0]],))
        return following

    return count if instr.op == "RcInc" or instr.op in RELEASES else run
