"""The reports that are built around the checker's findings: those of `step`, `diff`, `check` and `run`."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from arctui.analysis.findings import worst
from arctui.blame.execution import Execution
from arctui.blame.judge import Blamed, Judgement
from arctui.blame.repairs import Mender
from arctui.captures.comparison import Comparison, Side, Track
from arctui.captures.model import Capture, joined_labels
from arctui.history.judgement import judgement_of
from arctui.machine.endings import Ending
from arctui.machine.history import HeapHistory
from arctui.machine.machine import Outcome
from arctui.report.commits import commit_lines
from arctui.report.findings import GLYPHS, copies_of, copy_answer, diagnostic, fault_answer, in_order, verdict_line
from arctui.report.html.heap import heap_chart, site_links
from arctui.report.html.page import Page, Section
from arctui.report.html.stepper import anchor, stepper_data
from arctui.report.html.still import still_sections
from arctui.report.notices import notices
from arctui.report.rules import rules_lines
from arctui.report.runs import outcome_line, outcome_span, run_report
from arctui.report.steps import source_lines
from arctui.report.styled import Line, line
from arctui.report.text_steps import diff_conclusion
from arctui.support.config import Config
from arctui.support.job import Job
from arctui.support.text import and_more

FINDINGS = "Findings"
_SHOWN_FINDINGS = 300


def _name_of(capture: Capture) -> str:
    return capture.folder or capture.programs[0].name


def _finding_lines(tracks: list[Track], judgements: Sequence[Judgement], hints: bool) -> list[Line]:
    numbers = {id(step.side.history): number for number, track in enumerate(tracks) for step in track.steps}
    found = in_order(blamed for judgement in judgements for blamed in judgement.blamed)
    if not hints:
        found = [blamed for blamed in found if not blamed.is_conservative_contract]
    lines = list(map(verdict_line, judgements))
    lines += rules_lines(choice for judgement in judgements for choice in judgement.rules)
    for blamed in found[:_SHOWN_FINDINGS]:
        first, *rest = diagnostic(blamed, by_row=True)
        number = numbers.get(id(blamed.history))
        link = None if number is None else anchor(number, blamed.history.name, blamed.phase, blamed.row)
        lines += [line(), replace(first, link=link), *rest[:-1]]
    if len(found) > _SHOWN_FINDINGS:
        lines.append(line((f"{and_more(len(found) - _SHOWN_FINDINGS)}; `arctui check` lists them", "muted")))
    return lines


def judged_page(
    title: str,
    command: str,
    tracks: list[Track],
    judgements: Sequence[Judgement],
    hints: bool = False,
    sides: tuple[str, str] | None = None,
) -> Page:
    faults = [fault for judgement in judgements for fault in judgement.faults]
    copies = [copy for judgement in judgements for copy in copies_of(judgement)]
    copies_at: dict[tuple[int, int], list[Blamed]] = defaultdict(list)
    for copy in copies:
        copies_at[id(copy.history), copy.index].append(copy)

    def faults_of(side: Side) -> list[Blamed]:
        """With no fault in the end, the copies too."""
        for judgement in judgements:
            if judged := judgement.of(side.history):
                return judged.faults_at(side.index) + ([] if faults else copies_at[id(side.history), side.index])
        return []

    captures = [judgement.capture for judgement in judgements]
    verdict = worst(judgement.verdict for judgement in judgements)
    origin = joined_labels(capture.origin for capture in captures)
    page = Page(title, (f"{GLYPHS[verdict][0]} {verdict}", verdict), origin, command)
    page.sections = [
        Section(FINDINGS, _finding_lines(tracks, judgements, hints)),
        Section("Commits", [entry for capture in captures for entry in commit_lines(capture)]),
        Section("Compiler output", [entry for capture in captures for entry in notices(capture)]),
    ]
    if told := faults or [copy for copy in copies if copy.finding.in_loop]:
        page.answer = fault_answer(told) if faults else copy_answer(verdict, told)
        first = told[0]
        for number, track in enumerate(tracks):
            if any(step.side.history is first.history for step in track.steps):
                page.start = anchor(number, track.name, first.phase, first.row)
    page.stepper = stepper_data(tracks, faults_of, sides)
    page.without_scripts = partial(still_sections, tracks, with_last_ir=sides is None)
    sources = {
        name: source_lines(program.dialect, text)
        for capture in captures
        for program in capture.programs
        for name, text in {program.source_path or program.name: program.source, **program.imported}.items()
        if text
    }
    page.appendix = [Section(f"Source: {name}", lines, open=False) for name, lines in sources.items()]
    return page


def comparison_page(
    comparison: Comparison, chosen: list[int], command: str, config: Config, job: Job, at: str | None = None
) -> Page:
    capture = comparison.capture
    title = f"step {_name_of(capture)}"
    sides = None
    if comparison.other:
        sides = f"A · {_name_of(comparison.other)}", f"B · {_name_of(capture)}"
        title = f"diff {_name_of(comparison.other)} {_name_of(capture)}"
    tracks = [comparison[index] for index in chosen if comparison[index].steps]
    judgement = judgement_of(capture, config.builtins, job, only={track.name for track in tracks})
    page = judged_page(title, command, tracks, [Mender(config.builtins, job).explain(judgement)], sides=sides)
    if at and not comparison.other:
        page.start = _start_at(tracks, at)
        page.without_scripts = partial(still_sections, tracks, only=at)
    if comparison.other:
        page.origin = joined_labels(side.origin for side in comparison.captures)
        parted = _parting_lines(tracks)
        if parted:
            page.verdict = "✗ different", "fault"
        elif comparison.gaps(chosen):
            page.verdict = "? not all compared", "unverified"
        else:
            page.verdict = "✓ equal", "clean"
        page.answer = parted[0].spans if parted else []
        page.sections.insert(0, Section("Differences", [*diff_conclusion(comparison, chosen), *parted]))
    return page


def _start_at(tracks: list[Track], phase: str, function: str | None = None, row: int = 0) -> str:
    """Unless a function is named, the first that the pass changed."""
    places = [
        (not step.changed, number)
        for number, track in enumerate(tracks)
        for step in track.steps
        if step.phase == phase and function in (None, track.name)
    ]
    if not places:
        return ""
    _, number = min(places)
    return anchor(number, tracks[number].name, phase, row)


def _parting_lines(tracks: list[Track]) -> list[Line]:
    lines = []
    for number, track in enumerate(tracks):
        step = next((step for step in track.steps if step.changed), None)
        if step:
            link = anchor(number, track.name, step.phase, 0)
            changes = [f": {change.text}" for change in step.diff.changes[:1]] if step.has_ir else []
            lines.append(line(f"{track.title} first differs at {step.phase}", *changes, link=link))
    return lines


def check_page(judgements: Sequence[Judgement], command: str, hints: bool) -> Page:
    """Only what was checked is shown, since IR with no mark on it would pass for sound."""
    tracks = []
    for judgement in judgements:
        for track in Comparison(judgement.capture):
            if judged := judgement.of(track.steps[0].side.history):
                end = max(judged.at, default=len(track.steps) - 1) + 1
                if judged.at or not judged.history.checkpoints[end - 1].listing:
                    tracks.append(replace(track, steps=track.steps[:end]))
    names = ", ".join(_name_of(judgement.capture) for judgement in judgements)
    return judged_page(f"check {names}", command, tracks, judgements, hints)


def run_page(
    comparison: Comparison,
    execution: Execution,
    outcome: Outcome,
    history: HeapHistory,
    command: str,
    config: Config,
    job: Job,
) -> Page:
    page = comparison_page(comparison, comparison.choose(None), command, config, job)
    function, row = outcome.at or (execution.entry, 0)
    tracks = [track for track in comparison if track.steps]
    page.start = _start_at(tracks, execution.phase, function, row)
    page.title = f"run @{execution.entry} at {execution.phase}"
    page.verdict = outcome_span(outcome)
    page.answer = outcome_line(outcome).spans
    page.sections.insert(0, Section("Run", list(run_report(execution, outcome, page.origin))))
    links = site_links(tracks, execution.phase)
    page.heap = heap_chart(history, outcome.culprit, links, leaked=outcome.outcome is Ending.LEAK)
    return page
