"""The report of a dual run."""

from arctui.blame.judge import Judgement
from arctui.blame.repairs import Mender
from arctui.captures.comparison import Comparison, Track
from arctui.dual.model import Cause, DualRun
from arctui.dual.replay import Replay
from arctui.dual.sweep import Trial
from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import Run
from arctui.report import dual, native
from arctui.report.findings import fault_answer
from arctui.report.html.heap import heap_chart
from arctui.report.html.page import Page, Section
from arctui.report.html.pages import judged_page
from arctui.report.html.stepper import anchor
from arctui.report.llvm import llvm_lines
from arctui.report.styled import Line, line, message, paragraph
from arctui.report.suite import suite_lines
from arctui.support.config import Config
from arctui.support.job import Job
from arctui.support.text import plural

_SHOWN_OUTPUT = 5000
_LEXED_LLVM_LINES = 4000


def dual_page(run: DualRun, trials: list[Trial], command: str, config: Config, job: Job) -> Page:
    replay = Replay(run)
    tracks = list(Comparison(run.capture))
    judgement = Mender(config.builtins, job).explain(Judgement(run.capture, config.builtins, job))
    page = judged_page(f"dual {run.program.name}", command, tracks, [judgement])
    page.verdict = dual.verdict_span(run)
    page.answer = dual.answer_spans(run)
    if judgement.faults and run.verdict is DualVerdict.MATCH:
        page.verdict = f"{run.verdict}, but the checker finds {plural(len(judgement.faults), 'fault')}", "unverified"
        page.answer = fault_answer(judgement.faults)
    checker_sections = page.sections if run.program.functions else []
    page.sections = [
        Section("Result", _result_lines(run, tracks)),
        Section("Memory", _unlinked(native.memory_lines(run))),
        Section("Build warnings", native.warning_lines(run)),
        _output_section("Interpreter", run.results.interpreter, run.results.aot, replay.differing_line),
        _output_section("Compiled", run.results.aot, run.results.interpreter, replay.differing_line),
        Section("Audit", dual.audit_lines(run), half=True),
        Section("RC counts", dual.count_lines(run), half=True),
        Section("Sweep", list(map(dual.trial_line, trials))),
        *checker_sections,
    ]
    page.heap = heap_chart(replay.history, replay.trace.culprit if replay.trace else None)
    if run.llvm:
        lines = llvm_lines(run.llvm, lexed=len(run.llvm.lines) <= _LEXED_LLVM_LINES)
        page.appendix.insert(0, Section("LLVM IR", lines, open=False))
    return page


def _result_lines(run: DualRun, tracks: list[Track]) -> list[Line]:
    results = run.results
    remarks = [results.reason]
    if results.trace:
        remarks.append(results.trace.remark)
    if not run.program.at():
        remarks.append(dual.no_arc(run))
    lines = []
    for remark in filter(None, remarks):
        lines += message(remark) if run.program.failed or results.crash else paragraph(remark)
    if results.cause:
        lines += _cause_lines(results.cause, tracks)
    return lines + suite_lines(results)


def _unlinked(lines: list[Line]) -> list[Line]:
    return [Line(entry.spans) for entry in lines]


def _cause_lines(cause: Cause, tracks: list[Track]) -> list[Line]:
    lines = dual.cause_lines(cause)
    if cause.phase:
        function = cause.function or "main"
        number = next((at for at, track in enumerate(tracks) if track.name == function), 0)
        lines[0].link = anchor(number, function, cause.phase, 0)
    return lines


def _output_section(side: str, ran: Run | None, other: Run | None, differing: int | None) -> Section:
    shown = dual.Transcript(ran, other).brief(differing, _SHOWN_OUTPUT)
    title = side + Line(dual.run_title(ran)).text
    return Section(title, shown or [line(("No output.", "muted"))], half=True)
