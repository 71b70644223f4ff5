"""A file's verdict, small enough to send back from another process."""

from itertools import islice

from msgspec import Struct

from arctui.analysis.findings import Severity, Verdict
from arctui.blame.judge import Judgement
from arctui.blame.repairs import Mender
from arctui.captures.model import Origin
from arctui.dual.runner import DualRequest, run_dual
from arctui.report.dual import answer_spans
from arctui.report.findings import diagnostic, fault_answer, verdict_line
from arctui.report.styled import Line, Span, message
from arctui.sessions.replay_lines import result_lines
from arctui.support.errors import ArctuiError
from arctui.support.exit_codes import ExitCode
from arctui.support.job import Job
from arctui.targets.offers import Verb
from arctui.targets.target import Target

_SHOWN_LINES = 60


class Glance(Struct, frozen=True):
    verdict: Verdict | None
    """None if the file could not be read or built."""
    answer: list[Span]
    evidence: list[Line] = []
    origin: Origin | None = None


def not_loaded(problem: Exception) -> Glance:
    first, *_ = lines = message(str(problem))
    return Glance(None, [("! ", "unverified"), *first.spans], lines[:_SHOWN_LINES])


def glance_at(opening: tuple[Verb, Target]) -> Glance:
    verb, target = opening
    try:
        return _of_recording(target) if verb is Verb.DUAL else _of_ir(target)
    except ArctuiError as error:
        return not_loaded(error)


def _of_recording(target: Target) -> Glance:
    run = run_dual(DualRequest(target), Job())
    verdicts = {ExitCode.CLEAN: Verdict.CLEAN, ExitCode.FAULT: Verdict.FAULT}
    evidence = [Line(entry.spans) for entry in result_lines(run)[:_SHOWN_LINES]]
    return Glance(verdicts.get(run.exit_code, Verdict.UNVERIFIED), answer_spans(run), evidence, run.capture.origin)


def _of_ir(target: Target) -> Glance:
    judgement = Judgement(target.capture(Job()), target.config.builtins, Job())
    Mender(target.config.builtins, Job()).explain(judgement)
    doubts = [blamed for blamed in judgement.blamed if blamed.severity is Severity.DOUBT]
    answer = fault_answer(judgement.faults) if judgement.faults else verdict_line(judgement).spans
    first = next(iter(judgement.faults or doubts), None)
    evidence = [Line(entry.spans) for entry in islice(diagnostic(first), _SHOWN_LINES)] if first else []
    return Glance(judgement.verdict, answer, evidence, judgement.capture.origin)
