"""Why a case did not pass, in words that the cases with the same cause share."""

import re

from arctui.census.buckets import BucketFamily, is_passing
from arctui.census.gate import Gate
from arctui.census.model import Case
from arctui.reduce.signature import of_finding
from arctui.support.text import shortened

_PARTICULARS = re.compile(r"(?!@main\b)[%@][\w.$]+|(?<!\w)-?\d[\d,]*(?:\.\d+)?")
_LONGEST_SIGNATURE = 120
_ONLY_THE_GATE_DOUBTS = (BucketFamily.UNVERIFIED, BucketFamily.STATIC_UNVERIFIED)


def give_cause(case: Case, gate: Gate | None, reason: str, signature: str | None = None) -> Case:
    """`reason` and `signature` are what the run gave. The gate's fault outranks them, as the cause of what ran."""
    family = case.family
    if not family or is_passing(case.bucket):
        return case
    blamed = None
    if gate and gate.fault and family.is_failure and family is not BucketFamily.COMPILER_CRASH:
        blamed = gate.fault
        signature = of_finding(blamed)
    elif gate and gate.doubt and family in _ONLY_THE_GATE_DOUBTS:
        blamed = gate.doubt
        signature = None
    if blamed:
        reason = blamed.finding.message
        case.phase = blamed.phase
        case.function = blamed.history.name
    case.reason = reason.strip().partition("\n")[0].removeprefix("error: ")
    general = _PARTICULARS.sub("_", case.reason.replace(case.document, "_"))
    case.signature = signature or shortened(general, _LONGEST_SIGNATURE)
    return case
