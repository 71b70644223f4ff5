"""A file's verdict, small enough to send back from another process."""

from itertools import islice

from msgspec import Struct

from arctui.analysis.findings import Severity, Verdict
from arctui.blame.judge import Judgement
from arctui.blame.repairs import Mender
from arctui.report.findings import diagnostic, fault_answer, verdict_line
from arctui.report.styled import Line, Span, message
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target

_SHOWN_LINES = 60


class Glance(Struct, frozen=True):
    verdict: Verdict | None
    """None if the file could not be read or built."""
    answer: list[Span]
    evidence: list[Line] = []


def not_loaded(problem: Exception) -> Glance:
    first, *_ = lines = message(str(problem))
    return Glance(None, [("! ", "unverified"), *first.spans], lines[:_SHOWN_LINES])


def glance_at(target: Target) -> Glance:
    try:
        judgement = Judgement(target.capture(Job()), target.config.builtins, Job())
    except ArctuiError as error:
        return not_loaded(error)
    Mender(target.config.builtins, Job()).explain(judgement)
    doubts = [blamed for blamed in judgement.blamed if blamed.severity is Severity.DOUBT]
    answer = fault_answer(judgement.faults) if judgement.faults else verdict_line(judgement).spans
    first = next(iter(judgement.faults or doubts), None)
    evidence = [Line(entry.spans) for entry in islice(diagnostic(first), _SHOWN_LINES)] if first else []
    return Glance(judgement.verdict, answer, evidence)
