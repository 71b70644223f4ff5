"""The report of a corpus's snapshots."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from arctui.analysis.findings import faults_among
from arctui.blame.judge import Blamed
from arctui.captures.comparison import Side, Track
from arctui.report.html.page import Page, Section
from arctui.report.html.stepper import anchor, stepper_data
from arctui.report.html.still import still_sections
from arctui.report.snapshots import (
    assessment_lines,
    corpus_verdict,
    fault_mark,
    likeness_text,
    raw_diff,
    state_mark,
    state_of,
    summary_lines,
    survey_spans,
)
from arctui.report.styled import first_lines, indented, line, message
from arctui.snapshots.groups import QueueSurvey
from arctui.snapshots.model import ProgramResult, SnapshotStatus
from arctui.snapshots.runner import Corpus

_SHOWN_TEXT = 200


def snapshots_page(results: Sequence[ProgramResult], corpus: Corpus, title: str, command: str) -> Page:
    survey = QueueSurvey([snapshot for result in results for snapshot in result.snapshots if snapshot.is_pending])
    pending = survey.ordered
    sizes = Counter(map(survey.likeness, pending))
    lines = []
    for number, snapshot in enumerate(pending):
        likeness = survey.likeness(snapshot)
        if sizes[likeness] > 1 and likeness and (not number or survey.likeness(pending[number - 1]) != likeness):
            lines.append(line((f"{sizes[likeness]:,} differ only by {likeness_text(likeness)}", "strong")))
        glyph, role = fault_mark(snapshot) or state_mark(snapshot)
        state = "fault" if fault_mark(snapshot) else state_of(snapshot)
        link = anchor(number, snapshot.function, snapshot.phase, 0)
        lines.append(line((f"{glyph} {state:<8}", role), (str(snapshot.path), "paths"), link=link))
        lines += indented(assessment_lines(snapshot), "    ")
        if snapshot.status is SnapshotStatus.CHANGED and not snapshot.step.has_ir:
            lines += indented(first_lines(raw_diff(snapshot), _SHOWN_TEXT), "    ")
    errors = [entry for result in results for error in result.errors for entry in message(error, "fault")]
    page = Page(title, corpus_verdict(results, corpus.unread), corpus.origin.label, command)
    page.sections = [
        Section("Summary", summary_lines(results, corpus.unread) + errors, is_index=bool(pending)),
        Section("Snapshots", lines, is_index=True),
    ]
    findings = {id(snapshot.step.after): snapshot.assessment.after or [] for snapshot in pending}
    tracks = [Track(snapshot.function, snapshot.path.name, [snapshot.step]) for snapshot in pending]

    def faults_of(side: Side) -> list[Blamed]:
        return [Blamed(fault, side.history, side.index) for fault in faults_among(findings.get(id(side), []))]

    page.answer = survey_spans(survey) if pending else []
    page.stepper = stepper_data(tracks, faults_of, ("baseline", "actual"))
    page.without_scripts = partial(still_sections, tracks)
    return page
