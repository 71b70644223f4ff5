"""The report of each kind of result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from arctui.analysis.findings import Finding, worst
from arctui.blame.execution import Execution
from arctui.blame.judge import Judgement
from arctui.captures.comparison import Comparison, Side, Track
from arctui.machine.history import EVENT_NAMES, NEVER, HeapHistory
from arctui.machine.timeline import Timeline
from arctui.report.findings import GLYPHS, SEVERITIES, diagnostic, verdict_line
from arctui.report.heap import Sparkline
from arctui.report.html.page import HeapChart, Page, Section
from arctui.report.html.stepper import anchor, stepper_data
from arctui.report.runs import outcome_span, run_report
from arctui.report.steps import notices, source_lines
from arctui.report.styled import Line, line, message, paragraph
from arctui.report.text_steps import diff_conclusion
from arctui.support.config import Config
from arctui.support.job import Job
from arctui.support.text import and_more

if TYPE_CHECKING:
    from arctui.census.standing import Standing
    from arctui.dual.model import DualRun
    from arctui.dual.sweep import Trial
    from arctui.snapshots.model import ProgramResult
    from arctui.snapshots.runner import Corpus

_DRAWN_LIVES = 120
_SHOWN_FINDINGS = 500
_SHOWN_OUTPUT = 5000
_LEXED_LLVM_LINES = 4000


def _judged_page(
    title: str, command: str, tracks: list[Track], judgements: Sequence[Judgement], hints: bool = False
) -> Page:
    def findings_of(side: Side) -> list[Finding]:
        judged = next(filter(None, (judgement.of(side.history) for judgement in judgements)), None)
        return judged.at.get(side.index, []) if judged else []

    numbers = {id(step.side.history): number for number, track in enumerate(tracks) for step in track.steps}
    found = [b for j in judgements for b in j.blamed if hints or not b.is_conservative_contract]
    lines = list(map(verdict_line, judgements))
    for blamed in sorted(found, key=lambda blamed: list(SEVERITIES).index(blamed.severity))[:_SHOWN_FINDINGS]:
        first, *rest = diagnostic(blamed)
        number = numbers.get(id(blamed.history))
        link = None if number is None else anchor(number, blamed.history.name, blamed.phase, blamed.finding.row)
        lines += [line(), replace(first, link=link), *rest[:-1]]
    lines += [line((f"… and {len(found) - _SHOWN_FINDINGS:,} more; `arctui check` lists them", "muted"))] * (
        len(found) > _SHOWN_FINDINGS
    )
    captures = [judgement.capture for judgement in judgements]
    verdict = worst(judgement.verdict for judgement in judgements)
    page = Page(
        title,
        (f"{GLYPHS[verdict][0]} {verdict}", verdict),
        " ⇄ ".join(dict.fromkeys(c.origin.label for c in captures)),
        command,
    )
    page.sections = [
        Section("Findings", lines),
        Section("Compiler output", [entry for c in captures for entry in notices(c)]),
    ]
    page.stepper = stepper_data(tracks, findings_of)
    sources = {program.name: program for capture in captures for program in capture.programs if program.source}
    page.appendix = [Section(f"Source: {name}", source_lines(program), open=False) for name, program in sources.items()]
    return page


def comparison_page(comparison: Comparison, chosen: list[int], command: str, config: Config, job: Job) -> Page:
    capture = comparison.capture
    title = f"{'diff' if comparison.other else 'step'} {capture.folder or capture.programs[0].name}"
    tracks = [comparison[index] for index in chosen if comparison[index].steps]
    judgement = Judgement(capture, config.builtins, job, only={track.name for track in tracks})
    page = _judged_page(title, command, tracks, [judgement])
    if comparison.other:
        page.origin = " ⇄ ".join(dict.fromkeys(side.origin.label for side in comparison.captures))
        parted = [
            line(f"@{track.name} first differs at {step.phase}", link=anchor(number, track.name, step.phase, 0))
            for number, track in enumerate(tracks)
            if (step := next((step for step in track.steps if step.changed), None))
        ]
        if parted:
            page.verdict = "✗ different", "fault"
        elif comparison.gaps(chosen):
            page.verdict = "? not all compared", "unverified"
        else:
            page.verdict = "✓ equal", "clean"
        page.sections.insert(0, Section("Differences", [*diff_conclusion(comparison, chosen), *parted]))
    return page


def check_page(judgements: Sequence[Judgement], command: str, hints: bool) -> Page:
    """Only what was checked is shown, since IR with no mark on it would pass for sound."""
    tracks = []
    for judgement in judgements:
        for track in Comparison(judgement.capture):
            if judged := judgement.of(track.steps[0].side.history):
                end = max(judged.at, default=len(track.steps) - 1) + 1
                if judged.at or not judged.history.checkpoints[end - 1].listing:
                    tracks.append(replace(track, steps=track.steps[:end]))
    names = (j.capture.folder or j.capture.programs[0].name for j in judgements)
    return _judged_page(f"check {', '.join(names)}", command, tracks, judgements, hints)


def heap_chart(history: HeapHistory, culprit: int | None) -> HeapChart | None:
    if not (events := len(history)):
        return None
    line_of_peaks = Sparkline(history, events - 1, min(events, 500), lambda time: time + 1)
    peak, width = line_of_peaks.peak, 1000 / line_of_peaks.width
    corners = (
        f"{(at + side) * width:.1f},{100 - 100 * live / (peak or 1):.1f}"
        for at, live in enumerate(line_of_peaks.peaks)
        for side in (0, 1)
    )
    lives = []
    for subject in sorted({*range(min(_DRAWN_LIVES, len(history.lives))), *([] if culprit is None else [culprit])}):
        life = history.lives[subject]
        steps = [
            EVENT_NAMES[history.kinds[e]] + (f" in @{site[0]}" if (site := history.sites[e]) else "")
            for e in life.events[:12]
        ]
        if len(life.events) > len(steps):
            steps.append(and_more(len(life.events) - len(steps)))
        end = events if life.end == NEVER else life.end + 1
        lives.append(
            (
                f"#{subject} {life.label}: {', '.join(steps)}",
                1000 * life.events[0] / events,
                1000 * end / events,
                subject == culprit,
            )
        )
    return HeapChart(events, peak, f"0,100 {' '.join(corners)} 1000,100", lives, len(history.lives) - len(lives))


def run_page(
    comparison: Comparison, execution: Execution, timeline: Timeline, command: str, config: Config, job: Job
) -> Page:
    page = comparison_page(comparison, comparison.choose(None), command, config, job)
    page.title = f"run @{execution.entry} at {execution.phase}"
    page.verdict = outcome_span(timeline.outcome)
    page.sections.insert(0, Section("Run", list(run_report(execution, timeline.outcome, page.origin))))
    page.heap = heap_chart(timeline.history, timeline.outcome.culprit)
    return page


def dual_page(run: "DualRun", trials: "list[Trial]", command: str, config: Config, job: Job) -> Page:
    from arctui.dual.replay import Replay
    from arctui.report import dual
    from arctui.report.llvm import llvm_lines

    results, replay = run.results, Replay(run)
    page = _judged_page(
        f"dual {run.program.name}",
        command,
        list(Comparison(run.capture)),
        [Judgement(run.capture, config.builtins, job)],
    )
    page.verdict = dual.judged(results.verdict)
    outputs = []
    for side, ran in (("Interpreter", results.interpreter), ("Compiled", results.aot)):
        lines, start = (
            dual.Output(ran).lines(replay.differing_line),
            max(0, (replay.differing_line or 0) - _SHOWN_OUTPUT // 2),
        )
        shown = [line((f"… {start:,} earlier lines", "muted"))] * bool(start) + list(
            lines[start : start + _SHOWN_OUTPUT]
        )
        if start + _SHOWN_OUTPUT < len(lines):
            shown.append(line((and_more(len(lines) - start - _SHOWN_OUTPUT), "muted")))
        outputs.append(
            Section(
                side + "".join(text for text, _ in dual.run_title(ran)),
                shown or [line(("No output.", "muted"))],
                half=True,
            )
        )
    cause = dual.cause_lines(results.cause) if results.cause else []
    if results.cause and results.cause.phase:
        function = results.cause.function or "main"
        number = next((at for at, track in enumerate(page.stepper) if track["name"] == function), 0)
        cause[0].link = anchor(number, function, results.cause.phase, 0)
    remarks = [
        results.reason,
        replay.trace.remark if replay.trace else "",
        "" if run.program.at() else dual.no_arc(run),
    ]
    page.sections = [
        Section(
            "Result",
            [
                *(entry for text in remarks if text for entry in (message if run.program.failed else paragraph)(text)),
                *cause,
                *map(dual.test_line, results.tests),
            ],
        ),
        *outputs,
        Section("Audit", dual.audit_lines(run), half=True),
        Section("RC counts", dual.count_lines(run), half=True),
        Section("Sweep", list(map(dual.trial_line, trials))),
        *(page.sections if run.program.functions else ()),
    ]
    page.heap = heap_chart(replay.history, replay.trace.culprit if replay.trace else None)
    if run.llvm:
        page.appendix.insert(
            0, Section("LLVM IR", llvm_lines(run.llvm, lexed=len(run.llvm.lines) <= _LEXED_LLVM_LINES), open=False)
        )
    return page


def snapshots_page(results: "Sequence[ProgramResult]", corpus: "Corpus", title: str, command: str) -> Page:
    from arctui.report import snapshots

    pending = [snapshot for result in results for snapshot in result.snapshots if snapshot.status != "passed"]
    lines: list[Line] = []
    for number, snapshot in enumerate(pending):
        glyph, role = snapshots.MARKS[snapshots.state_of(snapshot)]
        link = anchor(number, snapshot.function, snapshot.phase, 0)
        lines.append(
            line((f"{glyph} {snapshots.state_of(snapshot):<8}", role), (str(snapshot.path), "paths"), link=link)
        )
        lines += (Line([("    ", ""), *entry.spans]) for entry in snapshots.assessment_lines(snapshot))
    errors = [entry for result in results for error in result.errors for entry in message(error, "fault")]
    faults = {id(snapshot.step.after): snapshot.assessment.after or [] for snapshot in pending}
    summary = snapshots.summary_lines(results, corpus.unread)
    page = Page(
        title,
        summary[0].spans[0],
        corpus.origin.label,
        command,
        [Section("Summary", summary + errors), Section("Snapshots", lines)],
    )
    page.stepper = stepper_data(
        (Track(s.function, s.path.name, [s.step]) for s in pending), lambda side: faults.get(id(side), [])
    )
    return page


def census_page(standing: "Standing", problems: list[str], title: str, command: str) -> Page:
    from arctui.census.model import FAMILIES, PASSING, family
    from arctui.report import census

    verdict = (
        (f"✗ {len(problems):,} to resolve", "fault") if problems else (f"n = {len(standing.census.cases):,}", "strong")
    )
    page = Page(
        title,
        verdict,
        standing.census.origin.label,
        command,
        [Section("Problems", [line((text, "fault paths")) for text in problems])],
    )
    largest = max(map(len, standing.buckets.values()), default=1)
    for bucket, cases in standing.buckets.items():
        lines = [line((FAMILIES.get(family(bucket), "") * (not standing.census.foreign), "muted"))]
        for case in cases:
            lines.append(line(census.case_mark(standing, case), case.id))
            lines += (line((f"        {text}", "muted")) for text in case.evidence if bucket not in PASSING)
        page.sections.append(
            Section(
                f"{len(cases):,} {bucket}", lines, False, share=len(cases) / largest, role=census.bucket_role(bucket)
            )
        )
    reach = [census.reach_line(standing.figures)] if standing.figures else []
    page.sections += (
        Section("Summary", [*census.summary_lines(standing), *census.progress_lines(standing)]),
        Section("Reach", reach + [census.gap_line(standing, gap) for gap in standing.gaps], open=False),
        Section("Provenance", census.provenance_lines(standing), open=False),
    )
    return page
