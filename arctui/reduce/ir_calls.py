"""Edits to a function's header, made at its calls too."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Representation
from arctui.reduce.ir_edits import UNIT, FunctionEdits
from arctui.reduce.ir_tidying import changed, used_vars, with_instrs

T = TypeVar("T")
Functions = Mapping[str, Function]


def _is_call_of(instr: Instr, name: str, caller: Function) -> bool:
    names = caller.dialect.printed_name(name), caller.dialect.called_as(name)
    return isinstance(instr, ops.DirectCall | ops.PartialApply) and instr.callee.name in names


def header_edits(
    name: str, functions: Functions, edits: FunctionEdits
) -> Iterator[tuple[Hashable, Callable[[], Functions]]]:
    """None for a function that is made into a closure, whose calls cannot be told."""
    function = functions[name]
    for caller in functions.values():
        if any(type(instr) is ops.PartialApply and _is_call_of(instr, name, caller) for _, instr in caller.instrs):
            return
    if function.returns.kind is not TypeKind.UNIT and not any(_reads_result(name, each) for each in functions.values()):
        yield "result", lambda: _in_each({**functions, name: edits.giving_nothing()}, partial(_given_nothing, name))
    used = used_vars(function)
    for at, param in enumerate(function.params):
        if param.var not in used:
            shorter = replace(function, params=_without(function.params, at))
            yield param.var, partial(_in_each, {**functions, name: shorter}, partial(_passing_fewer, name, at))


def _in_each(functions: Functions, edit: Callable[[Function], Function]) -> Functions:
    return {name: edit(function) for name, function in functions.items()}


def _without(items: Sequence[T], at: int) -> tuple[T, ...]:
    return (*items[:at], *items[at + 1 :])


def _results(callee: str, caller: Function) -> set[int]:
    return {instr.dst for _, instr in caller.instrs if _is_call_of(instr, callee, caller)}


def _reads_result(callee: str, caller: Function) -> bool:
    results = _results(callee, caller)
    return any(results.intersection(instr.args) for _, instr in caller.instrs if not isinstance(instr, ops.RcOp))


def _given_nothing(callee: str, caller: Function) -> Function:
    results = _results(callee, caller)

    def rewritten(instr: Instr) -> list[Instr]:
        if isinstance(instr, ops.RcOp) and instr.var in results:
            return []
        return [changed(instr, ty=UNIT, rep=Representation.SCALAR) if instr.dst in results else instr]

    return with_instrs(caller, rewritten)


def _passing_fewer(callee: str, at: int, caller: Function) -> Function:
    def rewritten(instr: Instr) -> list[Instr]:
        if not isinstance(instr, ops.DirectCall) or not _is_call_of(instr, callee, caller):
            return [instr]
        return [changed(instr, args=_without(instr.args, at), marks=_without(instr.marks, at))]

    return with_instrs(caller, rewritten)
