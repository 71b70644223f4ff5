"""The census walk: buckets, their cases, and the evidence."""

import time
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import Origin
from arctui.census.buckets import BucketFamily, Health, health_of, is_passing
from arctui.census.ledgers import Gap, dispose
from arctui.census.model import Case, Census, Incomplete
from arctui.census.ordering import Order
from arctui.census.request import CensusRequest, load_older
from arctui.census.standing import Drift, Standing
from arctui.census.store import read_summary
from arctui.engines.protocol import Options
from arctui.reduce.model import ReduceRequest
from arctui.report import census as report
from arctui.report.census_table import CaseTable
from arctui.report.styled import LazyLines, Line, Span, line
from arctui.sessions.routes import ToReplay, ToStepper
from arctui.sessions.session import NotReady, Question, Remark, Reply, Session, aside, no_more
from arctui.sessions.sidebar import Sidebar
from arctui.sessions.views import Memo, PaneView, filtered_title, hint, label, tab_after, tab_named, tab_title
from arctui.support.exit_codes import ExitCode
from arctui.support.job import Job
from arctui.targets.offers import Verb
from arctui.targets.request import Request
from arctui.targets.target import Target

if TYPE_CHECKING:
    from arctui.report.html.page import Page

_REFRESH_SECONDS = 0.25
_ROOM_FOR_A_SIDEBAR = 160
_SEEN_IN_A_RUN = (
    BucketFamily.FALSE_ADMISSION,
    BucketFamily.FALSE_ADMIT,
    BucketFamily.DIVERGENCE,
    BucketFamily.COMPILER_CRASH,
    BucketFamily.LLVM_GAP,
    BucketFamily.UNCHECKED_MEMORY,
    BucketFamily.WRONG_AGREEMENT,
    BucketFamily.TIMEOUT,
)
Groups = dict[str, list[Case]]


class CensusTab(StrEnum):
    CASES = "Cases"
    REACH = "Reach"
    PROVENANCE = "Provenance"
    SUMMARY = "Summary"


class CensusView(Struct, frozen=True):
    buckets: PaneView
    entries: PaneView
    preview: PaneView
    side_width: int
    is_stacked: bool
    to_shade: Gap | None = None
    """The gap at the cursor, if its function has yet to be run to see what is unexecuted."""


class CensusSession(Session[CensusView]):
    def __init__(self, request: CensusRequest) -> None:
        super().__init__()
        self.request = request
        self.finished = False
        self.tab = CensusTab.CASES
        self.name_filter = ""
        self.cursor = 0
        self.sidebar = Sidebar(share=0.3, stacks_below=_ROOM_FOR_A_SIDEBAR)
        self.order = Order.CAUSE
        self.descending = False
        self._table_width = 0
        self._standing: Standing | None = None
        self._chosen_bucket = ""
        self._shaded: tuple[Gap, PaneView] | None = None
        self._memo = Memo()

    @property
    def has_results(self) -> bool:
        return self._standing is not None

    @property
    def standing(self) -> Standing:
        if not self._standing:
            raise NotReady("No case has been judged yet.")
        return self._standing

    @property
    def groups(self) -> Groups:
        return self._memo(_groups, self.standing)

    @property
    def _new(self) -> dict[str, int]:
        return self._memo(_new_counts, self.standing)

    @property
    def bucket(self) -> str:
        """Until the user picks another, the most dangerous one that has a new case or, with none, of all."""
        if self._chosen_bucket in self.groups:
            return self._chosen_bucket
        return next(iter(self._new or self.groups), "")

    @property
    def subject(self) -> Case | Gap | None:
        lines = self._entry_lines() if self._standing else []
        subject: Case | Gap | None = lines[self.cursor].link if self.cursor < len(lines) else None
        return subject

    # Running

    def summary(self) -> Standing | None:
        """What a recording can show before all its cases are read."""
        return self._so_far(read_summary(self.request.recording)) if self.request.recording else None

    def run(self, job: Job, on_progress: Callable[[Standing], object]) -> Standing:
        shown_at = time.monotonic()

        def publish(census: Census) -> None:
            nonlocal shown_at
            if time.monotonic() - shown_at > _REFRESH_SECONDS:
                on_progress(self._so_far(census))
                shown_at = time.monotonic()

        census = self.request.census(job, publish)
        older = load_older(self.request.against, job) if self.request.against else None
        return self.request.standing(census, older)

    def _so_far(self, census: Census) -> Standing:
        return self.request.standing(replace(census, cases=list(census.cases), partial=Incomplete.RUNNING))

    def take(self, standing: Standing, *, finished: bool) -> None:
        self._standing = standing
        self.finished = finished
        self.cursor = max(0, min(self.cursor, len(self._entry_lines()) - 1))

    def exit_code(self) -> ExitCode:
        """A census that was left before its end is never green."""
        code = self._standing.exit_code(checking=False) if self._standing else ExitCode.CLEAN
        return ExitCode.UNVERIFIED if code is ExitCode.CLEAN and not self.finished else code

    def _gap_to_shade(self) -> Gap | None:
        gap = self.subject
        if not isinstance(gap, Gap) or not gap.document or (self._shaded and self._shaded[0] == gap):
            return None
        return gap

    def shade(self, gap: Gap, _job: Job) -> PaneView | None:
        from arctui.sessions.unreached import unreached_pane  # noqa: PLC0415 - it loads the machine

        return unreached_pane(self._target_for(gap.document), gap.function)

    def take_shaded(self, gap: Gap, pane: PaneView | None) -> None:
        if pane:
            self._shaded = gap, pane

    # Moving

    def open_bucket(self, position: int) -> None:
        self._chosen_bucket = list(self.groups)[position]
        self.tab = CensusTab.CASES
        self.cursor = 0

    def next_bucket(self, direction: int) -> Reply:
        names = list(self.groups)
        position = names.index(self.bucket) + direction if names else -1
        if not 0 <= position < len(names):
            return no_more(direction, "bucket")
        self.open_bucket(position)
        return None

    def move_to(self, position: int) -> None:
        self.cursor = position

    def next_fault(self) -> Reply:
        """The next case in a bucket of faults, wrapping round."""
        places = []
        for bucket, cases in self.groups.items():
            if health_of(bucket) is Health.FAULTY:
                rows = _case_table(self.standing, cases, self.name_filter, self.order, self.descending, 0).rows
                places += [(bucket, at) for at, row in enumerate(rows) if isinstance(row, Case)]
        if not places:
            return Remark("No case here has a fault.", "clean")
        position = 0
        if isinstance(case := self.subject, Case):
            # A cause's heading stands for its first case.
            here = self.bucket, self._table.rows.index(case)
            position = (places.index(here) + 1) % len(places) if here in places else 0
        self.tab = CensusTab.CASES
        self._chosen_bucket, self.cursor = places[position]
        return aside(f"Fault {position + 1:,} of {len(places):,}.")

    def next_tab(self) -> None:
        self.open_tab(tab_after(self.tab))

    def open_tab(self, name: str) -> None:
        tab = tab_named(name, self.tab)
        if tab is not self.tab:
            self.tab = tab
            self.cursor = 0

    def next_order(self) -> Reply:
        return self._sort(tab_after(self.order, self._table.orders), descending=False)

    def reverse(self) -> Reply:
        if self.order is Order.CAUSE:
            return aside(f"Causes are listed smallest first; {self.key_for('sort')} sorts by a column.")
        return self._sort(self.order, descending=not self.descending)

    def sort_by_title(self, title: str) -> Reply:
        if title not in self._table.orders:
            return None
        return self._sort(Order(title), descending=title == self.order and not self.descending)

    def _sort(self, order: Order, *, descending: bool) -> Reply:
        """The cursor stays on its case."""
        subject = self.subject
        self.tab = CensusTab.CASES
        self.order = order
        self.descending = descending
        self.cursor = next((at for at, row in enumerate(self._table.rows) if row is subject), 0)
        return aside("Grouped by cause, smallest first." if order is Order.CAUSE else f"Sorted by {order}.")

    def ask_filter(self) -> Reply:
        return Question("Filter by name", self.set_filter, self.name_filter, live=True)

    def set_filter(self, text: str) -> None:
        self.name_filter = text
        if self._standing and self.tab is CensusTab.CASES:
            matching = [name for name, cases in self.groups.items() if any(text in case.id for case in cases)]
            if matching and self.bucket not in matching:
                self._chosen_bucket = matching[0]
        self.cursor = 0

    # Opening

    def choose(self) -> Reply:
        subject = self.subject
        if isinstance(subject, Gap):
            return self._ask_disposition(subject)
        if subject and subject.family in _SEEN_IN_A_RUN and self._subject_target().is_source:
            return self.replay()
        return self.step_through()

    def _ask_disposition(self, gap: Gap) -> Reply:
        if self.request.recording:
            return Remark("A recording is read-only; open the corpus to write dispositions.")
        question = f"Why does nothing execute {gap.name}?"
        return Question(question, partial(self._dispose, gap), report.disposition_of(self.standing, gap))

    def _dispose(self, gap: Gap, text: str) -> None:
        dispose(self.request.folder, gap, text)
        fresh = self.request.standing(self.standing.census)
        fresh.progress = self.standing.progress
        self._standing = fresh

    def _target_for(self, document: str) -> Target:
        return self.request.target.document(self.request.folder.parent / document)

    def _subject_target(self) -> Target:
        subject = self.subject
        if subject and subject.document and not self.standing.census.foreign:
            document = Path(subject.document)
            target = self._target_for(subject.document)
            if ".." not in document.parts and not document.is_absolute() and target.path.is_file():
                return target
        raise NotReady("This entry has no file here to open.")

    def step_through(self) -> Reply:
        return ToStepper(Request(self._subject_target()))

    def replay(self) -> Reply:
        return ToReplay(self._subject_target())

    def reduce_request(self) -> ReduceRequest:
        case = self.subject
        if not isinstance(case, Case) or is_passing(case.bucket):
            raise NotReady("Move to a failing case first.")
        return ReduceRequest(self._subject_target(), case.signature or None)

    # What the screen shows

    def heading(self) -> list[Span]:
        path = self.request.target.path
        spans = [("census ", "muted"), (path.name or str(path), "strong")]
        if standing := self._standing:
            spans.append((f"  n={len(standing.census.cases):,}{'' if self.finished else '+'}", "accent"))
            if standing.census.unread:
                spans.append((f"  {len(standing.census.unread):,} not read; see Summary", "unverified"))
            if standing.progress:
                spans.append((f"  {standing.progress.verdict}", "changed"))
        return spans

    def answer(self) -> list[Span]:
        return report.headline(self.standing) if self.finished else [("Judging…", "muted")]

    def origins(self) -> list[Origin]:
        return [self._standing.census.origin] if self._standing else []

    def command(self) -> str:
        return self.request.command

    def opened(self) -> tuple[Verb, Path] | None:
        return Verb.CENSUS, self.request.target.path

    def options(self) -> Options:
        return self.request.target.options

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.census import census_page  # noqa: PLC0415 - not needed for the first paint

        standing = self._standing
        if not standing:
            return None
        # The report lists what --check would, so its command has to check too.
        checking = _can_check(standing)
        command = replace(self.request, check=checking).command
        return census_page(
            standing, standing.problems(checking=checking), f"census {self.request.target.path}", command
        )

    def location(self) -> tuple[Path, int] | None:
        return self._subject_target().path, 1

    def view(self, width: int) -> CensusView:
        title, tabs = filtered_title("Buckets", self.name_filter), tab_title(self.tab)
        buckets = self._memo(_bucket_lines, self._standing, self.groups, self._new) if self._standing else []
        side_width, self._table_width = self.sidebar.split(width, max((len(row.text) for row in buckets), default=0))
        is_stacked = width < self.sidebar.stacks_below
        tallest = max(1, len(buckets)) if is_stacked else None
        if not self._standing:
            nothing = PaneView(label("Evidence"), [], tallest=1)
            return CensusView(PaneView(title, [], tallest=tallest), PaneView(tabs, []), nothing, side_width, is_stacked)
        position = list(self.groups).index(self.bucket) if self.groups else 0
        header = self._table.header if self.tab is CensusTab.CASES and self._table.rows else None
        return CensusView(
            PaneView(title, buckets, position, tallest=tallest),
            PaneView(tabs, self._entry_lines() or self._why_empty(), self.cursor, topic=self.tab, header=header),
            self._preview(),
            side_width,
            is_stacked,
            self._gap_to_shade(),
        )

    def _why_empty(self) -> list[Line]:
        if self.name_filter:
            return hint(f"No match; {self.key_for('filter')} changes the filter.")
        if self.finished:
            return hint("Nothing here. A corpus is a folder of `.ori` programs or `.arc` files.")
        return []

    @property
    def _table(self) -> CaseTable:
        cases = self.groups.get(self.bucket, ())
        settings = self.name_filter, self.order, self.descending, self._table_width
        return self._memo(_case_table, self.standing, cases, *settings)

    def _entry_lines(self) -> Sequence[Line]:
        match self.tab:
            case CensusTab.CASES:
                return self._table.lines
            case CensusTab.REACH:
                return self._memo(_reach_lines, self.standing, self.name_filter)
            case CensusTab.PROVENANCE:
                return self._memo(report.provenance_lines, self.standing, self.name_filter)
            case CensusTab.SUMMARY:
                return self._memo(_summary_lines, self.standing)
            case _:
                assert_never(self.tab)

    def _preview(self) -> PaneView:
        subject, title = self.subject, label("Evidence")
        if isinstance(subject, Case):
            meaning = report.bucket_meaning(self.standing, subject.bucket)
            head = line((subject.id, "strong"), (f"  {meaning}", "muted"))
            tallest = 1 + len(subject.evidence) if is_passing(subject.bucket) else None
            return PaneView(title, [head, *map(line, subject.evidence)], start=0, prose=True, tallest=tallest)
        if not subject:
            return PaneView(title, [], tallest=None if self.tab is CensusTab.REACH else 1)
        if self._shaded and self._shaded[0] == subject:
            return self._shaded[1]
        if disposition := report.disposition_of(self.standing, subject):
            return PaneView(title, [line(disposition)], start=0)
        return PaneView(title, hint(f"{self.key_for('select')} writes its disposition."), start=0)


def _can_check(standing: Standing) -> bool:
    return bool(standing.baseline and standing.live and not standing.census.partial)


def _groups(standing: Standing) -> Groups:
    """The buckets, with the entries that only the baseline still has."""
    stale: Groups = {}
    for case in reversed(standing.stale):
        stale.setdefault(case.bucket, []).append(case)
    return {name: stale.get(name, []) + standing.buckets.get(name, []) for name in standing.buckets | stale}


def _bucket_lines(standing: Standing, groups: Groups, new: dict[str, int]) -> list[Line]:
    largest = max(map(len, groups.values()), default=0)
    lines = [report.bucket_line(name, len(standing.buckets.get(name, ())), largest, 6) for name in groups]
    for entry in lines:
        if entry.link in new:
            entry.spans.append((f"  {new[entry.link]:,} new", "fault"))
    return lines


def _new_counts(standing: Standing) -> dict[str, int]:
    """Of the buckets that have cases which the record lacks."""
    buckets = standing.buckets.items() if standing.drifts[Drift.NEW] else ()
    counts = {name: sum(1 for case in cases if standing.drift_of(case) is Drift.NEW) for name, cases in buckets}
    return {name: count for name, count in counts.items() if count}


def _case_table(
    standing: Standing, cases: Sequence[Case], name_filter: str, order: Order, descending: bool, width: int
) -> CaseTable:
    return CaseTable(standing, [case for case in cases if name_filter in case.id], order, descending, width)


def _reach_lines(standing: Standing, name_filter: str) -> LazyLines:
    head = [report.reach_line(standing.figures)] if standing.figures else []
    gaps = [gap for gap in standing.gaps if name_filter in gap.name]

    def make(at: int) -> Line:
        return head[at] if at < len(head) else report.gap_line(standing, gaps[at - len(head)])

    return LazyLines(len(head) + len(gaps), make)


def _summary_lines(standing: Standing) -> list[Line]:
    problems = [line(("✗ ", "fault"), text) for text in standing.problems(checking=_can_check(standing))]
    return [*problems, *report.progress_lines(standing), *report.summary_lines(standing)]
