"""The report of a dual run."""

from arctui.captures.comparison import Comparison, Track
from arctui.dual.cause import judged
from arctui.dual.model import Cause, DualRun
from arctui.dual.replay import Replay
from arctui.dual.sweep import Trial
from arctui.dual.verdict import DualVerdict
from arctui.engines.runs import Run
from arctui.report import dual, native
from arctui.report.findings import fault_answer
from arctui.report.html.heap import heap_chart, site_links
from arctui.report.html.page import Page, Section
from arctui.report.html.pages import FINDINGS, judged_page
from arctui.report.html.stepper import add_fault, anchor
from arctui.report.llvm import llvm_lines
from arctui.report.outputs import Transcript
from arctui.report.styled import Line, line, message, paragraph
from arctui.report.suite import suite_lines
from arctui.support.config import Config
from arctui.support.job import Job
from arctui.support.text import plural

_SHOWN_OUTPUT = 5000
_LEXED_LLVM_LINES = 4000
_LLVM_ROWS_BEFORE = 3
_LLVM_ROWS_AFTER = 10


def dual_page(run: DualRun, trials: list[Trial], command: str, config: Config, job: Job) -> Page:
    replay = Replay(run)
    tracks = list(Comparison(run.capture))
    judgement = judged(run, config, job)
    page = judged_page(f"dual {run.program.name}", command, tracks, [judgement])
    page.verdict = dual.verdict_span(run)
    page.answer = dual.answer_spans(run)
    if judgement.faults and run.verdict is DualVerdict.MATCH:
        page.verdict = f"{run.verdict}, but the checker finds {plural(len(judgement.faults), 'fault')}", "unverified"
        page.answer = fault_answer(judgement.faults)
    audit = run.results.audit
    checker_sections = [section for section in page.sections if section.title == FINDINGS and run.program.functions]
    # What explains the verdict goes above the stepper, and the rest below it.
    outputs = [
        _output_section("Interpreter", run.results.interpreter, run.results.aot, replay.differing_line),
        _output_section("Compiled", run.results.aot, run.results.interpreter, replay.differing_line),
    ]
    audit_section = Section("Audit", dual.audit_lines(run))
    memory = Section("Memory", _unlinked(native.memory_lines(run)))
    evidence = [Section("Result", _result_lines(run, tracks))]
    rest = [Section("Build warnings", native.warning_lines(run)), Section("RC counts", dual.count_lines(run))]
    if native.has_wrong_result(run):
        rest.append(memory)
    else:
        evidence.append(memory)
    if run.verdict is DualVerdict.MISMATCH or not run.program.functions:
        evidence += outputs
    else:
        rest += outputs
    if audit and audit.findings:
        evidence.append(audit_section)
    else:
        rest.append(audit_section)
    page.sections = [*evidence, _blamed_llvm(run), Section("Sweep", list(map(dual.trial_line, trials)))]
    page.appendix = [*checker_sections, *rest, *page.appendix]
    _mark_parting(page, run.results.cause)
    culprit = replay.trace.culprit if replay.trace else None
    page.heap = heap_chart(replay.history, culprit, site_links(tracks), leaked=replay.has_leaked)
    if run.llvm:
        lines = llvm_lines(run.llvm, lexed=len(run.llvm.lines) <= _LEXED_LLVM_LINES)
        page.appendix.append(Section("LLVM IR", lines, open=False))
    return page


def _blamed_llvm(run: DualRun) -> Section:
    """With no ARC IR there is no stepper, and this is the code to look at."""
    link = native.first_link(run)
    if not link or not run.llvm or run.program.functions:
        return Section("", [])
    start = max(0, link.line - _LLVM_ROWS_BEFORE)
    lines = llvm_lines(run.llvm)[start : link.line + _LLVM_ROWS_AFTER + 1]
    lines[link.line - start].tone = "path_row"
    return Section(f"LLVM IR at line {link.line + 1:,}", lines)


def _mark_parting(page: Page, cause: Cause | None) -> None:
    """As the stepper's first fault, so that it opens there."""
    if cause and cause.phase and (parting := cause.parting):
        page.start = add_fault(page.stepper, parting.function, cause.phase, parting.row, parting.text)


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
        lines += _cause_lines(run, results.cause, tracks)
    return lines + _unlinked(native.printing_lines(run)) + suite_lines(results)


def _unlinked(lines: list[Line]) -> list[Line]:
    return [Line(entry.spans) for entry in lines]


def _cause_lines(run: DualRun, cause: Cause, tracks: list[Track]) -> list[Line]:
    lines = dual.cause_lines(run)
    if cause.phase:
        function = cause.function or "main"
        number = next((at for at, track in enumerate(tracks) if track.name == function), 0)
        lines[0].link = anchor(number, function, cause.phase, cause.parting.row if cause.parting else 0)
    return lines


def _output_section(side: str, ran: Run | None, other: Run | None, differing: int | None) -> Section:
    shown = Transcript.of(ran, other).brief(differing, _SHOWN_OUTPUT)
    title = side + Line(dual.run_title(ran)).text
    return Section(title, shown or [line(("No output.", "muted"))], half=True)
