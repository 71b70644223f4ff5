"""What the many symptoms of one bug have in common."""

from collections.abc import Sequence

from arctui.analysis.findings import FindingKind
from arctui.census.buckets import BucketFamily
from arctui.census.model import Case
from arctui.dual.model import CauseKind
from arctui.dual.runner import DualRequest, run_dual
from arctui.fuzz.model import Result
from arctui.fuzz.request import FuzzRequest
from arctui.reduce.signature import cause_of
from arctui.support.job import Job
from arctui.support.pool import in_parallel
from arctui.targets.target import Target

_FREED_TOO_SOON = (FindingKind.DOUBLE_FREE, FindingKind.USE_AFTER_FREE)
"""Which of them a count that is too low comes to depends only on what the program does next."""
_SECONDS = 600


def cause_of_case(case: Case) -> str:
    """A pass's one mistake shows at any value and instruction, and code that a build leaves out has any effect."""
    if not case.phase:
        return cause_of(case.signature)
    kind = case.signature.partition(" in ")[0]
    return f"{'freed too soon' if kind in _FREED_TOO_SOON else kind} in {case.phase}"


def blame_passes(request: FuzzRequest, results: Sequence[Result], job: Job) -> list[Result]:
    """Gives each wrong result the pass that `dual` blames, if there is IR. Returns those that it changed."""
    if not any(result.reached for result in results):
        return []
    unasked = [each for each in results if each.family is BucketFamily.DIVERGENCE and each.phase is None]
    documents = [request.document(request.folder.program(result.number)) for result in unasked]
    phases = in_parallel(_pass_to_blame, documents, job, seconds=_SECONDS) if documents else ()
    for done, (result, phase) in enumerate(zip(unasked, phases, strict=True), 1):
        result.phase = "" if isinstance(phase, Exception) else phase
        if result.phase:
            result.cause = f"wrong result in {result.phase}"
        job.progress(f"looked for the cause of {done:,} of {len(unasked):,} wrong results")
    return unasked


def _pass_to_blame(document: Target) -> str:
    cause = run_dual(DualRequest(document, in_bulk=True), Job()).results.cause
    return (cause.phase or "") if cause and cause.kind is CauseKind.PASS else ""
