"""Proof that a false admission cannot be recorded away: one is made on purpose, and taken through the real code."""

import tempfile
from pathlib import Path

from arctui.census import ratchet, store
from arctui.census.cases import Gate, judge_outcome
from arctui.census.model import FALSE_ADMISSION, Case, Census, Probe, family
from arctui.engines.protocol import Options
from arctui.ir.linker import Linker
from arctui.machine.machine import Machine
from arctui.mutate.faults import Mutation, mutants
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target

_PROGRAM = """\
fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 0
    %1: [int] [RcPtr] = Construct List(%0)
    RcDec %1 [HeapPtr]
    Return %0
"""


def run_probe() -> Probe:
    """The gate sees correct IR; the run gets it with a fault planted, as a bad code generator would."""
    with tempfile.TemporaryDirectory(prefix="arctui-") as scratch:
        folder, case = Path(scratch), Case("probe.arc", "")
        (folder / case.id).write_text(_PROGRAM)
        target = Target(folder / case.id, Options())
        capture = target.capture(Job())
        correct = capture.programs[0].at()["main"].function
        assert correct
        faulty = next(mutants(Mutation.DROP_RELEASE, correct))
        judge_outcome(case, Gate(capture, target), Machine(Linker({"main": faulty})).run(faulty), "")
        census = Census(capture.origin, "", [case])
        try:
            store.write_census(folder, census)
            recorded = store.read_baseline(folder)
            store.write_json(folder / "baseline.json", store.Baseline({case.bucket: [case.id]}))
            edited = store.read_baseline(folder)
        except ArctuiError:
            return Probe(False, False, False)
    problems = ratchet.baseline_problems(census, edited) if edited else []
    return Probe(
        classified=family(case.bucket) == FALSE_ADMISSION,
        dropped_by_record=recorded is not None and not recorded.buckets,
        fails_check=any("false admission" in problem and case.id in problem for problem in problems),
    )
