"""The report of a corpus's snapshots."""

from collections.abc import Sequence

from arctui.analysis.findings import faults_among
from arctui.blame.judge import Blamed
from arctui.captures.comparison import Side, Track
from arctui.report.html.page import Page, Section
from arctui.report.html.stepper import anchor, stepper_data
from arctui.report.snapshots import assessment_lines, corpus_verdict, state_mark, state_of, summary_lines
from arctui.report.styled import indented, line, message
from arctui.snapshots.model import ProgramResult
from arctui.snapshots.runner import Corpus


def snapshots_page(results: Sequence[ProgramResult], corpus: Corpus, title: str, command: str) -> Page:
    pending = [snapshot for result in results for snapshot in result.snapshots if snapshot.is_pending]
    lines = []
    for number, snapshot in enumerate(pending):
        glyph, role = state_mark(snapshot)
        link = anchor(number, snapshot.function, snapshot.phase, 0)
        lines.append(line((f"{glyph} {state_of(snapshot):<8}", role), (str(snapshot.path), "paths"), link=link))
        lines += indented(assessment_lines(snapshot), "    ")
    errors = [entry for result in results for error in result.errors for entry in message(error, "fault")]
    page = Page(title, corpus_verdict(results, corpus.unread), corpus.origin.label, command)
    page.sections = [Section("Summary", summary_lines(results, corpus.unread) + errors), Section("Snapshots", lines)]
    findings = {id(snapshot.step.after): snapshot.assessment.after or [] for snapshot in pending}
    tracks = [Track(snapshot.function, snapshot.path.name, [snapshot.step]) for snapshot in pending]

    def faults_of(side: Side) -> list[Blamed]:
        return [Blamed(fault, side.history, side.index) for fault in faults_among(findings.get(id(side), []))]

    page.stepper = stepper_data(tracks, faults_of)
    return page
