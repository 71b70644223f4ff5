"""The passes in order, each reported to one observer."""

from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec import Struct

from arctui.analysis.scope import Scope
from arctui.ir.contract import Contract
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ir.phases import LOWERED, REALIZE
from arctui.ori.builtin.passes.annotations import realize_annotations
from arctui.ori.builtin.passes.contracts import infer_contract, infer_ownership
from arctui.ori.builtin.passes.merge_blocks import merge_blocks
from arctui.ori.builtin.passes.normalize import normalize_function
from arctui.ori.builtin.passes.placement import place_counts
from arctui.ori.builtin.passes.reuse import reuse_cells
from arctui.ori.builtin.passes.tail_calls import tail_calls
from arctui.ori.builtin.passes.tidy import tidy_counts
from arctui.support.job import Job

Functions = Mapping[str, Function]
Observer = Callable[[str, Functions], object]
ANALYZE = "analyze_function"


def _each(rewrite: Callable[[Function, Scope], Function]) -> Callable[[Functions], Functions]:
    def run(functions: Functions) -> Functions:
        scope = Scope(functions)
        return {name: rewrite(function, scope) for name, function in functions.items()}

    return run


PASSES: dict[str, Callable[[Functions], Functions]] = {
    LOWERED: lambda functions: functions,
    "normalize_function": _each(lambda function, _: normalize_function(function)),
    ANALYZE: infer_ownership,
    REALIZE: _each(lambda function, scope: reuse_cells(tidy_counts(place_counts(function, scope)))),
    "tail_calls": _each(lambda function, _: tail_calls(function)),
    "merge_blocks": _each(lambda function, _: merge_blocks(function)),
    "realize_annotations": _each(lambda function, scope: realize_annotations(function, scope.linker)),
}


class Plant(Struct, frozen=True):
    kind: str
    phase: str


class Compiled(Struct):
    functions: Functions
    contracts: dict[str, Contract]
    planted_in: str | None = None


def run_passes(
    lowered: Iterable[Function],
    job: Job,
    observer: Observer | None = None,
    *,
    fault: Plant | None = None,
    disabled: Collection[str] = (),
) -> Compiled:
    """A disabled pass leaves the IR as it is."""
    compiled = Compiled({function.name: function for function in lowered}, {})
    counted = False
    for phase, rewrite in PASSES.items():
        job.check()
        if phase not in disabled:
            compiled.functions = rewrite(compiled.functions)
            counted |= phase == REALIZE
        if fault and fault.phase == phase:
            from arctui.ori.builtin.planting import plant

            if mutant := plant(fault.kind, compiled.functions, counted=counted):
                compiled.functions, compiled.planted_in = {**compiled.functions, mutant.name: mutant}, mutant.name
        if phase == ANALYZE:
            linker = Linker(compiled.functions)
            compiled.contracts = {
                name: infer_contract(function, linker) for name, function in compiled.functions.items()
            }
        if observer:
            observer(phase, compiled.functions)
    return compiled
