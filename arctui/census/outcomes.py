"""A run's outcome, held to the gate's verdict and to what its document expects."""

import json

from arctui.census.buckets import BucketFamily, classify
from arctui.census.causes import give_cause
from arctui.census.gate import Gate
from arctui.census.model import Case
from arctui.engines.census import Expectation
from arctui.machine.endings import Ending
from arctui.machine.machine import Outcome
from arctui.support.text import shortened


def unmet_expectations(wanted: Expectation, exit_code: int | None, stdout: str) -> list[str]:
    unmet = []
    if wanted.exit_code is not None and wanted.exit_code != str(exit_code):
        unmet.append(f"expected exit code {wanted.exit_code}, got {exit_code}")
    if wanted.stdout:
        trimmed = stdout.removesuffix("\n")
        quoted = json.dumps(stdout, ensure_ascii=False)
        matches_by_line = wanted.stdout == [line.strip() for line in trimmed.split("\n")]
        matches_quoted = "".join(wanted.stdout) in (quoted, json.dumps(trimmed, ensure_ascii=False))
        if not matches_by_line and not matches_quoted:
            unmet.append(f"expected stdout {json.dumps(wanted.stdout)}, got {shortened(quoted, 200)}")
    return unmet


def case_of_outcome(name: str, gate: Gate, outcome: Outcome, wanted: Expectation) -> Case:
    """For IR that the machine ran."""
    ending = outcome.outcome
    fault = ending if ending.is_memory_fault else None
    unmet = [] if fault else unmet_expectations(wanted, outcome.exit_code, outcome.stdout)
    if ending.is_unfinished:
        bucket = BucketFamily.TIMEOUT.bucket()
    elif ending is Ending.UNSUPPORTED:
        bucket = BucketFamily.UNSUPPORTED.bucket()
    else:
        bucket = classify(gate.verdict, gate.kinds, fault, diverges=False, expected=not unmet)
    evidence = [*gate.evidence, f"run: {ending} {outcome.message or outcome.exit_code}", *unmet]
    case = Case(name, bucket, evidence=evidence, counts_references=outcome.rc_ops > 0)
    return give_cause(case, gate, next(iter(unmet), outcome.message))
