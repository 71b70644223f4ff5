"""A review: one snapshot of the queue at a time, and the keys that decide it."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from arctui.analysis.findings import Finding, faults_among
from arctui.captures.model import Origin
from arctui.engines.protocol import Options
from arctui.report import snapshots as report
from arctui.report.places import Place
from arctui.report.side_by_side import Marks
from arctui.report.steps import change_lines
from arctui.report.styled import LazyLines, Line, Span, first_lines, line, paragraph
from arctui.sessions.diff import DiffLayout, DiffPanes, Reveal, text_panes
from arctui.sessions.routes import ToReplay, ToStepper
from arctui.sessions.session import Confirmation, NotReady, Question, Remark, Reply, Session, aside, no_more
from arctui.sessions.sidebar import Sidebar
from arctui.sessions.views import Memo, PaneView, hint, tab_after, tab_named, tab_title
from arctui.snapshots.bless import Conflict
from arctui.snapshots.journal import Batch
from arctui.snapshots.model import Decision, ProgramResult, Snapshot, SnapshotStatus
from arctui.snapshots.queue import BulkResult, ReviewQueue, UndoEntry
from arctui.snapshots.runner import Corpus
from arctui.support.job import Job
from arctui.support.text import plural
from arctui.targets.offers import Verb
from arctui.targets.request import Request
from arctui.targets.target import Target

if TYPE_CHECKING:
    from arctui.report.html.page import Page

_DETAIL_ROWS = 200
_MEASURED = 100


class ReviewTab(StrEnum):
    VERDICT = "Verdict"
    ERRORS = "Errors"


class ReviewView(Struct, frozen=True):
    queue: PaneView
    diff: DiffPanes
    details: PaneView
    side_width: int
    reveal: Reveal | None
    outdated: bool
    """The files have changed, and the corpus should be tested again."""


class ReviewSession(Session[ReviewView]):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        self.corpus = corpus
        self.queue = ReviewQueue(corpus)
        self.tab = ReviewTab.VERDICT
        self.sidebar = Sidebar(share=0.3)
        self._raw = False
        self._outdated = False
        self._reveal: Reveal | None = None
        self._shown: DiffPanes | None = None
        self._layout = DiffLayout()
        self._memo = Memo()

    # Testing

    def test(self, job: Job, on_first: Callable[[list[ProgramResult]], object]) -> list[ProgramResult]:
        """`on_first` gets the results so far as soon as there is something to decide."""
        job.progress("testing")
        results: list[ProgramResult] = []
        waiting = not self.queue.results
        for result in self.corpus.run(job):
            results.append(result)
            if waiting and any(snapshot.is_pending for snapshot in result.snapshots):
                on_first(list(results))
                waiting = False
        job.progress("checking")
        # The survey needs these, and would keep keys waiting if it had to compute them.
        for snapshot in (snapshot for result in results for snapshot in result.snapshots if snapshot.is_pending):
            job.check()
            _ = snapshot.assessment, snapshot.step.diff.changes
        return results

    def take_results(self, results: list[ProgramResult]) -> Reply:
        """Those of a whole run. A user who has decided all that came early goes on to the first of the rest."""
        queue = self.queue
        was_waiting = not queue.complete and queue.items and not queue.undecided
        queue.take_results(results)
        if not was_waiting:
            return None
        if not queue.undecided:
            return self._advance()
        queue.go(next(at for at, item in enumerate(queue.items) if not item.decision))
        return Remark(f"All are tested, with {len(queue.undecided):,} more to decide.")

    def prepare_next(self) -> None:
        """Check and align the next item while this one is being read."""
        following = self.queue.index + 1
        if following < len(self.queue.items):
            item = self.queue.items[following]
            _ = item.assessment, item.step.diff.rows

    # Moving

    def _current(self) -> Snapshot:
        if not self.queue.current:
            raise NotReady(self._why_empty())
        return self.queue.current

    def next_item(self, direction: int) -> Reply:
        if not 0 <= self.queue.index + direction < len(self.queue.items):
            return no_more(direction, "snapshot")
        self.queue.go(self.queue.index + direction)
        return None

    def ask_filter(self) -> Reply:
        question = "Filter snapshots; the keys for all then take only these"
        return Question(question, self.queue.set_filter, self.queue.name_filter, live=True)

    def find_fault(self, job: Job) -> int | None:
        def has_fault(item: Snapshot) -> bool:
            job.check()
            return bool(faults_among(item.assessment.after or ()))

        return self.queue.find_next(has_fault)

    def go_to_fault(self, index: int | None) -> Reply:
        if index is None:
            return Remark("No snapshot here has a fault.", "clean")
        self.queue.go(index)
        fault = faults_among(self._current().assessment.after or ())[0]
        self._reveal = Reveal(Place(after=fault.row))
        return Remark(f"{fault.kind}: {fault.message}", "fault")

    def next_tab(self) -> None:
        self.tab = tab_after(self.tab)

    def open_tab(self, name: str) -> None:
        self.tab = tab_named(name, self.tab)

    def toggle_raw(self) -> None:
        self._current()
        self._raw = not self._raw

    def toggle_layout(self) -> None:
        self._current()
        self._raw = False
        self._layout.toggle()

    # Deciding

    def _undecided(self) -> Snapshot:
        item = self._current()
        if item.is_written:
            raise NotReady(f"It is already {item.decision}; {self.key_for('undo')} takes back the last decision.")
        return item

    def _advance(self) -> Reply:
        if self.queue.advance():
            return None
        if hidden := self.queue.hidden_undecided:
            return Remark(f"The filter hides {hidden:,} still to decide; {self.key_for('filter')} changes it.")
        if not self.queue.complete:
            return Remark("The other programs are not tested yet.")
        return Remark(
            f"All decided. {self.key_for('quit')} quits, and {self.key_for('undo')} takes back the last decision."
        )

    def bless(self) -> Reply:
        item = self._undecided()
        if item.status is SnapshotStatus.STALE:
            question = "Delete this stale baseline?"
        elif item.assessment.objections:
            question = "Bless this, in spite of the objections below?"
        else:
            return self._write(item)
        keys = line(("y", "accent"), " does it; any other key does not.")
        lines = [line(str(item.path)), *report.assessment_lines(item)[1:], line(), keys]
        return Confirmation(question, lines, partial(self._write, item))

    def _write(self, item: Snapshot) -> Reply:
        try:
            self.queue.bless(item)
        except Conflict as conflict:
            self._outdated = True
            raise Conflict(f"{conflict}. It is being loaded again.") from conflict
        return self._advance()

    def bless_all(self, job: Job) -> BulkResult:
        return self.queue.bless_all(self.queue.undecided, job)

    def bless_renumbered(self, job: Job) -> BulkResult:
        return self.queue.bless_all([item for item in self.queue.undecided if item.only_renumbered], job)

    def bless_alike(self, job: Job) -> BulkResult:
        return self.queue.bless_all(self.queue.undecided_like(self._undecided()), job)

    def require_group(self) -> None:
        if not self.queue.undecided_like(self._undecided()):
            raise NotReady(f"This snapshot is in no group; {self.key_for('bless')} blesses it.")

    def take_bulk(self, result: BulkResult) -> Reply:
        left = (at for at, item in enumerate(self.queue.items) if item.decision in (None, Decision.REFUSED))
        self.queue.go(next(left, self.queue.index))
        if result.errors:
            self._outdated = True
            raise Conflict("\n".join(map(str, result.errors)))
        if result.refused:
            advice = f"{result.refused:,} with a new fault or a broken expectation can only be blessed one by one"
            return Remark(f"Blessed {result.blessed:,}; {advice}.", "fault")
        return Remark(f"Blessed {result.blessed:,}.", "clean")

    def set_aside(self, decision: Decision) -> Reply:
        self.queue.set_aside(decision, [self._undecided()])
        return self._advance()

    def set_all_aside(self, decision: Decision) -> Reply:
        self.queue.set_aside(decision, self.queue.undecided)
        return self._advance()

    # Taking back

    def _change_history(self, change: Callable[[], UndoEntry | None]) -> UndoEntry | None:
        try:
            entry = change()
        except Conflict:
            self._outdated = True
            raise
        if entry and not self.queue.is_in_view(entry):
            self._outdated = True
        return entry

    def undo(self) -> Reply:
        if entry := self._change_history(self.queue.undo):
            return Remark(f"Took back {entry.name}.")
        return Remark(
            f"This review has no decision to take back; {self.key_for('undo_earlier')} lists earlier blessings."
        )

    def redo(self) -> Reply:
        if entry := self._change_history(self.queue.redo):
            return Remark(f"Made again: {entry.name}.")
        return Remark("There is nothing to make again.")

    def offer_earlier(self) -> Reply:
        return self._offer_next(self.queue.earlier_batches())

    def _offer_next(self, batches: Iterator[Batch]) -> Reply:
        batch = next(batches, None)
        if not batch:
            return Remark("No earlier blessing can be taken back.")
        older = self.key_for("undo_earlier"), "accent"
        keys = line(("y", "accent"), " does it; ", older, " shows an older one; any other key does not.")
        return Confirmation(
            "Take back this earlier blessing?",
            [keys, line(), *report.batch_lines(batch)],
            partial(self._revert, batch),
            {"undo_earlier": partial(self._offer_next, batches)},
        )

    def _revert(self, batch: Batch) -> Reply:
        self._outdated = True
        return Remark(f"Made {self.queue.revert(batch).name}.")

    # Other screens

    def _source(self) -> Target:
        item = self.queue.current
        if not item or item.program.text is None:
            raise NotReady("There is no program here to open.")
        return Target(item.program.source, self.options())

    def step_through(self) -> Reply:
        request, item = Request(self._source()), self._current()
        loaded = item.program.as_comparison() if self.corpus.actual else None
        if item.status is SnapshotStatus.STALE:
            return ToStepper(request, loaded)
        return ToStepper(request, loaded, item.function, item.phase)

    def replay(self) -> Reply:
        return ToReplay(self._source())

    def follow_value(self) -> Reply:
        return aside(f"Values are followed in the stepper; {self.key_for('pipeline')} opens it.")

    # What the screen shows

    def heading(self) -> list[Span]:
        root = self.corpus.root
        spans = [("review ", "muted"), (root.name or str(root), "strong")]
        spans.append((f"  {len(self.queue.undecided):,} to decide", "accent"))
        if hidden := self.queue.hidden_undecided:
            spans.append((f", {hidden:,} more filtered out", "accent"))
        if broken := [result for result in self.queue.results if result.errors]:
            spans.append((f"  {plural(len(broken), 'program')} with errors", "fault"))
        if self.corpus.unread:
            spans.append((f"  {len(self.corpus.unread):,} not read", "unverified"))
        return spans

    def answer(self) -> list[Span]:
        survey = self.queue.survey
        if not survey:
            return [("Testing…", "muted")]
        if not survey.ordered:
            return [report.corpus_verdict(self.queue.results, self.corpus.unread)]
        return report.survey_spans(survey)

    def set_zoomed(self, *, zoomed: bool) -> None:
        self.sidebar.covered = zoomed

    def origins(self) -> list[Origin]:
        return [self.corpus.origin] if self.queue.results else []

    def command(self) -> str:
        return self.corpus.command("review")

    def opened(self) -> tuple[Verb, Path] | None:
        return Verb.REVIEW, self.corpus.target.path

    def options(self) -> Options:
        return self.corpus.target.options

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.snapshots import snapshots_page  # noqa: PLC0415 - not needed for the first paint

        return snapshots_page(self.queue.results, self.corpus, f"review {self.corpus.root}", self.command())

    def location(self) -> tuple[Path, int] | None:
        item = self.queue.current
        return (item.program.source, 1) if item else None

    def view(self, width: int) -> ReviewView:
        side_width, code_width = self.sidebar.split(width, self._memo(_widest_entry, self.queue.items))
        diff = self._diff(code_width)
        reveal, self._reveal = self._reveal, None
        if not reveal and (not self._shown or diff.rows is not self._shown.rows):
            reveal = Reveal(Place(after=0), first_change=1)
        self._shown = diff
        outdated, self._outdated = self._outdated, False
        details = PaneView(tab_title(self.tab), self._detail_lines(), start=0, topic=self.tab, prose=True)
        return ReviewView(self._queue_pane(), diff, details, side_width, reveal, outdated)

    def _queue_pane(self) -> PaneView:
        items, title = self.queue.items, [("Queue", "label")]
        if items:
            title.append((f" {self.queue.index + 1}/{len(items)}", "muted"))
        if self.queue.name_filter:
            title.append((f" /{self.queue.name_filter}", "accent"))
        is_surveyed = self.queue.survey is not None
        return PaneView(title, LazyLines(len(items), lambda at: _queue_line(items[at], is_surveyed)), self.queue.index)

    def _group_line(self, item: Snapshot) -> str:
        survey, alike = self.queue.survey, self.queue.undecided_like(item)
        if not survey or len(alike) < 2 or item.decision:
            return ""
        text = f"{len(alike):,} differ only by {report.likeness_text(survey.likeness(item))}"
        return text if item.assessment.objections else f"{text}; {self.key_for('bless_alike')} blesses them"

    def _why_empty(self) -> str:
        if self.queue.name_filter:
            return f"No match; {self.key_for('filter')} changes the filter."
        if not self.queue.results:
            return "Nothing has been tested yet."
        return (
            f"Nothing to review. {self.key_for('undo_earlier')} lists earlier blessings; {self.key_for('quit')} quits."
        )

    def _diff(self, width: int) -> DiffPanes:
        item = self.queue.current
        if not item:
            return text_panes("", hint(self._why_empty()))
        if self._raw:
            return text_panes("text diff", self._memo(report.raw_diff, item))
        titles = [("baseline", "label")], [("actual", "label"), (f" @{item.function} at {item.phase}", "accent")]
        marks = self._memo(_fault_marks, item.assessment.before, item.assessment.after)
        return self._layout.panes(item.step, titles, marks, width)

    def _detail_lines(self) -> list[Line]:
        item, results = self.queue.current, self.queue.results
        if item and self.tab is ReviewTab.VERDICT:
            return self._memo(_verdict_lines, item, item.program, self._group_line(item))
        if not results:
            return []
        errors = [entry for result in results for error in result.errors for entry in paragraph(error, "fault")]
        return errors + report.summary_lines(results, self.corpus.unread)


def _fault_marks(before: list[Finding] | None, after: list[Finding] | None) -> tuple[Marks, Marks]:
    old = Marks(faults={fault.row: fault.kind for fault in faults_among(before or ())})
    new = Marks(faults={fault.row: fault.kind for fault in faults_among(after or ())})
    return old, new


def _name_of(item: Snapshot) -> str:
    return item.program.baselines.short_name(item.path)


def _widest_entry(items: list[Snapshot]) -> int:
    return max((len(_name_of(item)) + len("~  rejected") for item in items[:_MEASURED]), default=0)


def _queue_line(item: Snapshot, is_surveyed: bool) -> Line:
    if is_surveyed and (mark := report.fault_mark(item)):
        return line(mark, " ", _name_of(item), (" fault", "right fault"))
    glyph, role = report.state_mark(item)
    state = report.state_of(item)
    word = "" if state is SnapshotStatus.CHANGED else f" {state}"
    return line((f"{glyph} ", role), _name_of(item), (word, f"right {role}"))


def _verdict_lines(item: Snapshot, program: ProgramResult, group: str) -> list[Line]:
    lines = report.assessment_lines(item)
    if group:
        lines.append(line((group, "changed")))
    for error in program.errors:
        if error not in item.broken_pins:
            lines += paragraph(error, "fault")
    if item.status is SnapshotStatus.CHANGED and item.step.changed:
        lines += first_lines(change_lines(item.step), _DETAIL_ROWS)
    return lines
