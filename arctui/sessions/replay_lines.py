"""What the replay's panes of outputs, objects and results hold."""

from collections.abc import Sequence

from msgspec import Struct

from arctui.dual.model import DualRun
from arctui.dual.suite_verdict import TestPair, worst_first
from arctui.machine.history import HeapHistory
from arctui.report import native
from arctui.report.dual import cause_lines, run_title
from arctui.report.heap import heap_lines, listed_objects, site_text
from arctui.report.outputs import Transcript
from arctui.report.styled import Line, Span, line, paragraph
from arctui.report.suite import suite_lines, transcripts_of
from arctui.sessions.views import PaneView, label

_SIDES = "interpreter", "compiled"


class Outputs(Struct, frozen=True, eq=False):
    """Both sides' outputs, of `@main` or of one test."""

    titles: list[list[Span]]
    transcripts: list[Transcript]
    differing: int | None
    is_timed: bool
    """Whether the replay's moments say how much has been printed."""

    @property
    def height(self) -> int:
        return max(transcript.height for transcript in self.transcripts)

    def panes(self, printed: int | None) -> list[PaneView]:
        panes = []
        for side, title, transcript in zip(_SIDES, self.titles, self.transcripts, strict=True):
            lines = transcript.lines(self.differing, printed if self.is_timed else None)
            start = len(lines) if self.differing is None else self.differing
            panes.append(PaneView([*label(side), *title], lines, start=start))
        return panes


def outputs_of(run: DualRun, test: TestPair | None) -> Outputs:
    """A test's, if it printed otherwise on the two sides. With no `@main`, that is at first the worst test."""
    results = run.results
    if not test and results.has_only_tests:
        test = worst_first(results.tests)[0]
    if test and test.outputs_differ:
        return Outputs([[(f" {test.name}", "accent")]] * 2, transcripts_of(test), test.differing_line, is_timed=False)
    interpreted, compiled = results.interpreter, results.aot
    transcripts = [Transcript.of(interpreted, compiled), Transcript.of(compiled, interpreted)]
    return Outputs([run_title(interpreted), run_title(compiled)], transcripts, run.differing_line, is_timed=True)


def cause_label(run: DualRun) -> str:
    """It names no variable, since the row is shown in the final IR, where a later pass may have renamed it."""
    cause, fault = run.results.cause, run.fault_of_cause
    if cause and cause.parting:
        return cause.parting.text
    assert fault
    from arctui.report.repairs import edit_remarks  # noqa: PLC0415 - it loads the checker, which a match never needs

    return edit_remarks(fault, named=False).get(fault.row, fault.finding.kind)


def object_lines(history: HeapHistory, position: int, watched: int | None) -> Sequence[Line]:
    def describe(subject: int) -> list[Span]:
        life = history.lives[subject]
        spans = [(f"#{subject} {life.label}", "")]
        if site := history.sites[life.events[0]]:
            spans.append((f"  from {site_text(site)}", "muted"))
        return spans

    return heap_lines(history, position, listed_objects(history, position, watched), watched, describe)


def result_lines(run: DualRun) -> list[Line]:
    """What explains the verdict comes first."""
    results = run.results
    memory = native.memory_lines(run)
    is_memory_aside = native.has_wrong_result(run)
    lines = paragraph(results.reason) if results.reason else []
    lines += native.crash_lines(run)
    lines += native.printing_lines(run)
    if not is_memory_aside:
        lines += memory
    lines += cause_lines(run)
    lines += suite_lines(results)
    if results.trace and results.trace.remark:
        lines.append(line((results.trace.remark, "unverified")))
    lines += native.warning_lines(run)
    if is_memory_aside:
        lines += memory
    lines += native.lack_lines(run)
    return lines
