"""Proof that a false admission cannot be recorded away: one is made on purpose, and taken through the real code."""

import tempfile
from pathlib import Path

from arctui.census import ratchet, store
from arctui.census.buckets import BucketFamily
from arctui.census.gate import Gate
from arctui.census.model import Census, Probe
from arctui.census.outcomes import case_of_outcome
from arctui.engines.census import Expectation
from arctui.engines.protocol import Options
from arctui.ir.linker import Linker
from arctui.machine.machine import Machine
from arctui.mutate.faults import Mutation, mutants
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target


def run_probe(ir: str, ir_suffix: str) -> Probe:
    """The gate sees correct IR; the run gets it with a fault planted, as a bad code generator would."""
    with tempfile.TemporaryDirectory(prefix="arctui-") as scratch:
        folder = Path(scratch)
        target = Target(folder / f"probe{ir_suffix}", Options())
        target.path.write_text(ir)
        capture = target.capture(Job())
        correct = capture.programs[0].at()["main"].function
        assert correct
        faulty = next(mutants(Mutation.DROP_RELEASE, correct))
        outcome = Machine(Linker({"main": faulty})).run(faulty)
        case = case_of_outcome(target.path.name, Gate(capture, target), outcome, Expectation(None, []))
        census = Census(capture.origin, "", [case])
        try:
            store.write_census(folder, census)
            recorded = store.read_baseline(folder)
            store.write_json(folder / "baseline.json", store.CensusBaseline({case.bucket: [case.id]}))
            edited = store.read_baseline(folder)
        except ArctuiError:
            return Probe(False, False, False)
    problems = ratchet.baseline_problems(census, edited) if edited else []
    return Probe(
        classified=case.family is BucketFamily.FALSE_ADMISSION,
        dropped_by_record=recorded is not None and not recorded.buckets,
        fails_check=any(admission in problems for admission in ratchet.false_admissions(census)),
    )
