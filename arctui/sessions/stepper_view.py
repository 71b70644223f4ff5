"""What the stepper shows of its state."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, assert_never

from msgspec import Struct

from arctui.captures.comparison import Comparison, Side, Step, Track
from arctui.captures.identity import Identities, diffs_along
from arctui.captures.lineage import both_sides, value_history
from arctui.diff.changes import Change, FunctionDiff
from arctui.history.model import HistoryCapture
from arctui.report.accounts import row_comments
from arctui.report.commits import commit_lines
from arctui.report.notices import notices
from arctui.report.side_by_side import Marks
from arctui.report.steps import blamed, detail_lines, source_lines, value_lines
from arctui.report.styled import Line, Span, paragraph
from arctui.sessions.diff import DiffLayout, DiffPanes, Reveal, text_panes
from arctui.sessions.sidebar import Sidebar
from arctui.sessions.stepper_lists import function_lines, pass_lines, widest_entry
from arctui.sessions.views import Memo, PaneView, filtered_title, hint, label, tab_title
from arctui.sessions.walk import Base, Walk
from arctui.support.errors import FileLine
from arctui.support.text import plural
from arctui.targets.registry import compiler_of_dialect
from arctui.targets.request import Request

if TYPE_CHECKING:
    from collections.abc import Callable

    from arctui.blame.judge import Blamed
    from arctui.sessions.verdicts import Verdicts


class StepperTab(StrEnum):
    CHANGES = "Changes"
    FINDINGS = "Findings"
    VALUE = "Value"
    CONTRACT = "Contract"
    SOURCE = "Source"
    LOG = "Log"


class StepperState(Struct):
    request: Request
    walk: Walk | None = None
    stale: str = ""
    """Why the view no longer shows the files as they are."""
    error_location: FileLine | None = None
    """What the last load pointed at, if it failed."""
    name_filter: str = ""
    listed: list[int] = []
    tab: StepperTab = StepperTab.CHANGES
    differing: frozenset[int] | None = None
    """Between two captures: the functions that differ, once that is known."""
    verdicts: "Verdicts | None" = None
    selected: "Blamed | None" = None
    wrong: int | None = None
    """The function in which a run parted from the right one."""


class StepperView(Struct, frozen=True):
    functions: PaneView
    passes: PaneView
    diff: DiffPanes
    details: PaneView
    side_width: int
    reveal: Reveal | None = None
    is_history: bool = False
    can_run: bool = True
    """Whether its IR can be executed, or reduced."""


class StepperPresenter:
    def __init__(self, key_for: "Callable[[str], str]") -> None:
        self.layout = DiffLayout()
        self.sidebar = Sidebar(share=0.28)
        self._key_for = key_for
        self._memo = Memo()

    def view(self, state: StepperState, width: int, reveal: Reveal | None) -> StepperView:
        walk = state.walk
        if not walk:
            details = PaneView(tab_title(state.tab), paragraph(state.stale, "fault"))
            lists = PaneView(label("Functions"), []), PaneView(label("Passes"), [])
            return StepperView(*lists, text_panes("", []), details, self.sidebar.split(width, 0)[0])
        step = walk.step
        side_width, code_width = self.sidebar.split(width, self._memo(widest_entry, walk.comparison))
        marks = self._memo(_marks, step, walk.value, state.verdicts, state.selected)
        titles = _title(state, walk, step.before, older=True), _title(state, walk, step.after, older=False)
        passes, cursor = pass_lines(walk, self.value_history(walk), state.verdicts)
        is_history = isinstance(walk.comparison.capture, HistoryCapture)
        return StepperView(
            self._functions(state, walk),
            PaneView(label("Commits" if is_history else "Passes"), passes, cursor),
            self.layout.panes(step, titles, marks, code_width, self._identities(walk)),
            self._details(state, walk, marks[1]),
            side_width,
            reveal,
            is_history,
            not is_history and compiler_of_dialect(step.side.program.dialect).runs_programs,
        )

    def _identities(self, walk: Walk) -> Identities:
        is_outside_track = walk.base is Base.LAST_RUN
        return self._memo(_identities, walk.track, walk.step.diff if is_outside_track else None)

    def value_history(self, walk: Walk) -> dict[int, list[Change]]:
        return self._memo(_value_history, walk.track, walk.index, walk.value)

    def _functions(self, state: StepperState, walk: Walk) -> PaneView:
        title = filtered_title("Functions", state.name_filter)
        if not state.listed:
            return PaneView(title, hint(f"No match; {self._key_for('filter')} changes the filter."), 0)
        lines = self._memo(
            function_lines,
            walk.comparison,
            state.listed,
            walk.function,
            state.differing or frozenset(),
            state.verdicts,
            state.wrong,
        )
        return PaneView(title, lines, self._memo(_position, state.listed, walk.function))

    def _details(self, state: StepperState, walk: Walk, marks: Marks) -> PaneView:
        start = 0
        if state.tab is StepperTab.SOURCE and (span := walk.source_span()):
            start = span[0] - 1
        lines = self._tab_lines(state, walk, marks)
        return PaneView(
            tab_title(state.tab),
            lines,
            start=start,
            topic=state.tab,
            prose=state.tab in (StepperTab.FINDINGS, StepperTab.LOG),
        )

    def _tab_lines(self, state: StepperState, walk: Walk, marks: Marks) -> Sequence[Line]:
        step, verdicts = walk.step, state.verdicts
        match state.tab:
            case StepperTab.CHANGES:
                return self._memo(detail_lines, step)
            case StepperTab.FINDINGS:
                return self._memo(_finding_lines, verdicts, step.side)
            case StepperTab.CONTRACT:
                return self._memo(_contract_lines, verdicts, step.side)
            case StepperTab.VALUE:
                if not marks.value:
                    return hint(f"Press {self._key_for('select')} on an instruction to follow its value.")
                return self._memo(value_lines, marks.value, walk.track, self.value_history(walk), marks.held)
            case StepperTab.SOURCE:
                _, source = walk.source()
                return self._memo(source_lines, step.side.program.dialect, source, walk.source_span())
            case StepperTab.LOG:
                return self._memo(_log_lines, walk.comparison, state.stale)
            case _:
                assert_never(state.tab)


def _identities(track: Track, other: FunctionDiff | None) -> Identities:
    return Identities([*diffs_along(track), other] if other else diffs_along(track))


def _position(listed: list[int], function: int) -> int:
    return listed.index(function) if function in listed else 0


def _value_history(track: Track, index: int, value: int | None) -> dict[int, list[Change]]:
    return {} if value is None else value_history(track, index, value)


def _marks(
    step: Step, value: int | None, verdicts: "Verdicts | None", selected: "Blamed | None"
) -> tuple[Marks, Marks]:
    old = Marks(comments=row_comments(step.before))
    new = Marks(comments=row_comments(step.after))
    if value is not None:
        old.value, new.value = both_sides(step.diff, value)
    if verdicts and step.before:
        verdicts.annotate(old, step.before, selected)
    if verdicts and step.after:
        verdicts.annotate(new, step.after, selected)
    return old, new


def _finding_lines(verdicts: "Verdicts | None", side: Side) -> list[Line]:
    return verdicts.finding_lines(side) if verdicts else hint("Checking…")


def _contract_lines(verdicts: "Verdicts | None", side: Side) -> list[Line]:
    return verdicts.contract_lines(side) if verdicts else hint("Checking…")


def _log_lines(comparison: Comparison, stale: str) -> list[Line]:
    lines = paragraph(stale, "fault") if stale else []
    for capture in comparison.captures:
        lines += [*notices(capture), *commit_lines(capture)]
    return lines or hint("The compiler had nothing to say.")


def _title(state: StepperState, walk: Walk, side: Side | None, *, older: bool) -> list[Span]:
    phase = (side.checkpoint.phase if side else "absent"), "label"
    request = state.request
    if walk.base is Base.LAST_RUN:
        return [("last run · " if older else "now · ", "muted"), phase]
    if request.other and walk.base is Base.PREVIOUS:
        name = f"A · {request.other.path.name}" if older else f"B · {request.target.path.name}"
        return [(f"{name} · ", "muted"), phase]
    if walk.step.alone:
        return [phase]
    if older:
        return [("before · ", "muted"), phase]
    title = [("after · ", "muted"), phase]
    if blamed(walk.step) != walk.step.phase:
        title.append((" · spans several passes", "muted"))
    return title


def difference_answer(comparison: Comparison, differing: frozenset[int] | None) -> list[Span]:
    if differing is None:
        return [("Comparing…", "muted")]
    if differing:
        track = comparison[min(differing)]
        phase = next((step.phase for step in track.steps if step.changed), None)
        count = f"✗ different in {len(differing):,} of {plural(len(comparison), 'function')}", "fault"
        return [count, (f"; the first is {track.title}" + (f", at {phase}" if phase else ""), "")]
    return [("No difference in what could be compared, numbering and block order aside.", "strong")]
