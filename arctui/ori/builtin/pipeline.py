"""The passes in order, each reported to one observer."""

from collections.abc import Callable, Collection, Iterable, Mapping
from enum import StrEnum
from functools import partial
from typing import TypeVar, assert_never

from msgspec import Struct

from arctui.analysis.scope import Scope
from arctui.ir.contract import Contract
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.mutate.faults import Mutation
from arctui.ori.builtin.passes.annotations import realize_annotations
from arctui.ori.builtin.passes.contracts import infer_contract, infer_ownership
from arctui.ori.builtin.passes.merge_blocks import merge_blocks
from arctui.ori.builtin.passes.normalize import normalize_function
from arctui.ori.builtin.passes.placement import place_counts
from arctui.ori.builtin.passes.reuse import reuse_cells
from arctui.ori.builtin.passes.tail_calls import tail_calls
from arctui.ori.builtin.passes.tidy import tidy_counts
from arctui.ori.dialect import phases
from arctui.support.job import Job

_Result = TypeVar("_Result")
Functions = Mapping[str, Function]
PassObserver = Callable[[str, Functions], object]
"""Is given the name of each phase, and the functions after it."""


class Pass(StrEnum):
    """In the order in which they run. Each is named for the phase of upstream's that it stands for."""

    LOWERED = phases.LOWERED
    NORMALIZE = "normalize_function"
    ANALYZE = "analyze_function"
    REALIZE = phases.REALIZE
    TAIL_CALLS = "tail_calls"
    MERGE_BLOCKS = "merge_blocks"
    ANNOTATE = "realize_annotations"


class Plant(Struct, frozen=True):
    mutation: Mutation
    after: Pass


class Compiled(Struct):
    functions: Functions
    contracts: dict[str, Contract]
    planted_in: str | None = None


def run_passes(
    lowered: Iterable[Function],
    job: Job,
    observer: PassObserver | None = None,
    *,
    fault: Plant | None = None,
    disabled: Collection[Pass] = (),
) -> Compiled:
    """A disabled pass leaves the IR as it is."""
    compiled = Compiled({function.name: function for function in lowered}, {})
    counted = False
    for current in Pass:
        job.check()
        if current not in disabled:
            compiled.functions = _run(current, compiled.functions)
            if current is Pass.REALIZE:
                counted = True
        if fault and fault.after is current:
            from arctui.ori.builtin.planting import plant  # noqa: PLC0415 - it loads the checker and the machine

            if mutant := plant(fault.mutation, compiled.functions, counted=counted):
                compiled.functions = {**compiled.functions, mutant.name: mutant}
                compiled.planted_in = mutant.name
        if current is Pass.ANALYZE:
            linker = Linker(compiled.functions)
            compiled.contracts = _each(compiled.functions, partial(infer_contract, linker=linker))
        if observer:
            observer(current.value, compiled.functions)
    return compiled


def _run(current: Pass, functions: Functions) -> Functions:
    match current:
        case Pass.LOWERED:
            return functions
        case Pass.NORMALIZE:
            return _each(functions, normalize_function)
        case Pass.ANALYZE:
            return infer_ownership(functions)
        case Pass.REALIZE:
            scope = Scope(functions)
            return _each(functions, lambda function: reuse_cells(tidy_counts(place_counts(function, scope))))
        case Pass.TAIL_CALLS:
            return _each(functions, tail_calls)
        case Pass.MERGE_BLOCKS:
            return _each(functions, merge_blocks)
        case Pass.ANNOTATE:
            return _each(functions, partial(realize_annotations, linker=Linker(functions)))
        case _:
            assert_never(current)


def _each(functions: Functions, work: Callable[[Function], _Result]) -> dict[str, _Result]:
    return {name: work(function) for name, function in functions.items()}
