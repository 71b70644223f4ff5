"""The machine's debugger: one recorded run, walked in both directions."""

from bisect import bisect_left
from collections.abc import Sequence
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from arctui.blame.execution import Execution, RunRequest
from arctui.captures.comparison import Comparison
from arctui.captures.model import Capture, Origin
from arctui.engines.protocol import Options
from arctui.machine.endings import Ending
from arctui.machine.frames import Frame
from arctui.machine.history import Site
from arctui.machine.machine import MAX_RECORDED_STEPS
from arctui.machine.objects import Allocation, objects_in
from arctui.machine.preview import preview
from arctui.machine.timeline import Timeline
from arctui.report.fitting import ASIDE
from arctui.report.heap import heap_lines, landmarks, life_lines, listed_objects
from arctui.report.runs import outcome_line, outcome_span, outcome_story
from arctui.report.styled import LazyLines, Line, Span, line
from arctui.sessions.code import Code
from arctui.sessions.routes import ToReplay, ToStepper
from arctui.sessions.session import NotReady, Remark, Reply, aside, no_more
from arctui.sessions.time_travel import TimeTravel
from arctui.sessions.views import PaneView, hint, label, tab_after, tab_named, tab_title
from arctui.support.job import Job
from arctui.support.text import and_more, first_of
from arctui.targets.request import Request

if TYPE_CHECKING:
    from arctui.report.html.page import Page

_SHOWN_FRAMES = 200
_SHOWN_OUTPUT = 500
_SHOWN_OWNERS = 8


class DebuggerTab(StrEnum):
    OUTPUT = "Output"
    LIFE = "Life"


class DebuggerView(Struct, frozen=True):
    code: PaneView
    source: PaneView | None
    stack: PaneView
    variables: PaneView
    heap: PaneView
    extra: PaneView
    chart: Line


class DebuggerSession(TimeTravel[DebuggerView | None]):
    def __init__(self, request: RunRequest, origin: Origin, execution: Execution) -> None:
        super().__init__()
        self.request = request
        self.execution = execution
        self.tab = DebuggerTab.OUTPUT
        self.breakpoints: frozenset[Site] = frozenset()
        self.depth = 0
        """Which frame of the stack is shown."""
        self.row = 0
        """The cursor's row in that frame's function."""
        self._origin = origin
        self._timeline: Timeline | None = None
        self._code = Code(execution.program, execution.listings)
        self._members = execution.program.names.variant if execution.program.names else None

    @property
    def timeline(self) -> Timeline:
        if not self._timeline:
            raise NotReady("There is no run to move through yet.")
        return self._timeline

    def require_run(self) -> None:
        _ = self.timeline

    # Running

    def record(self, unwind_from: list[int], job: Job) -> Timeline:
        job.progress("running")
        machine, outcome = self.execution.run(
            self.request.arguments,
            job,
            max_steps=self.request.max_steps or MAX_RECORDED_STEPS,
            recording=True,
            unwind_from=unwind_from,
            memory_mib=self.options().memory_mib,
        )
        timeline = Timeline(machine, outcome)
        timeline.history.build_index()
        return timeline

    def unwinds_with_next(self) -> list[int]:
        """The steps from which an Invoke is made to unwind, if the next one is too."""
        return [*(time for time in self.timeline.forced if time < self.time), self.time]

    def take(self, timeline: Timeline) -> Reply:
        if not timeline.end:
            return Remark(timeline.outcome.message, "fault")
        self._adopt(timeline)
        if timeline.outcome.outcome.is_memory_fault:
            return self.go_to_fault()
        self.travel(0)
        return None

    def take_unwound(self, forced_from: int, timeline: Timeline) -> Reply:
        self._adopt(timeline)
        forced = [time for time in timeline.forced if time >= forced_from]
        self.travel(forced[0] if forced else forced_from)
        return Remark("This Invoke now unwinds." if forced else "No Invoke runs after this point.")

    def _adopt(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.history = timeline.history
        self.end = timeline.end
        self.watched = None

    def position_at(self, time: int) -> int:
        return self.history.position_at(time)

    def fault_moment(self) -> tuple[int, int | None] | None:
        outcome = self.timeline.outcome
        return None if outcome.outcome is Ending.RETURNED else (self.end, outcome.culprit)

    def _frames(self) -> list[tuple[Frame, int]]:
        return list(islice(self.timeline.stack(self.time), _SHOWN_FRAMES))

    def _frame(self) -> Frame:
        return self._frames()[self.depth][0]

    # Moving

    def travel(self, time: int) -> None:
        super().travel(time)
        self.show_frame(0)

    def show_frame(self, depth: int) -> None:
        frames = self._frames()
        self.depth = min(depth, len(frames) - 1)
        self.row = frames[self.depth][1]

    def next_frame(self, direction: int) -> Reply:
        if not 0 <= self.depth + direction < len(self._frames()):
            return no_more(direction, "frame")
        self.show_frame(self.depth + direction)
        return None

    def move_to_row(self, row: int) -> None:
        self.row = row

    def step_over(self, direction: int) -> Reply:
        return self.step_to(self.timeline.step_over(self.time, direction))

    def step_out(self, direction: int) -> Reply:
        return self.step_to(self.timeline.step_out(self.time, direction))

    def run_on(self, direction: int) -> Reply:
        return self.step_to(self.timeline.run_on(self.time, direction, self.breakpoints, self.watched))

    def toggle_breakpoint(self) -> Reply:
        function = self._frame().function
        if not function.instr_at(self.row):
            return aside("A breakpoint goes on an instruction.")
        self.breakpoints ^= {(function.name, self.row)}
        return None

    def watch(self, subject: int | None) -> Reply:
        if subject is None:
            return aside("This row has no object to watch.")
        self.toggle_watch(subject)
        self.tab = DebuggerTab.LIFE
        return None

    def go_to_event(self, event: int | None) -> Reply:
        if event is None:
            return aside("This row has no object to watch.")
        self.travel(self.moment_of(event))
        return None

    def next_tab(self) -> None:
        self.tab = tab_after(self.tab)

    def open_tab(self, name: str) -> None:
        self.tab = tab_named(name, self.tab)

    # Other screens

    def _comparison(self) -> Comparison:
        return Comparison(Capture(self._origin, [self.execution.program]))

    def step_through(self) -> Reply:
        return ToStepper(
            Request(self.request.target), self._comparison(), self._frame().function.name, self.request.phase
        )

    def replay(self) -> Reply:
        if not self.request.target.is_source:
            return Remark("A dual run needs the `.ori` source; open that instead.")
        return ToReplay(self.request.target)

    # What the screen shows

    def heading(self) -> list[Span]:
        spans = [("machine", "strong"), (f"  @{self.execution.entry}", "accent"), (f"  {self.execution.phase}", "")]
        if not self.execution.counting:
            spans.append(("  counting off", "unverified"))
        if self._timeline:
            if self._timeline.forced:
                spans.append(("  forced unwind", "changed"))
            if self.execution.counting:
                spans.append((f"  {self.execution.convention.rules.name} rules", "muted"))
        return spans

    def answer(self) -> list[Span]:
        return outcome_line(self._timeline.outcome).spans if self._timeline else [("Running…", "muted")]

    def origins(self) -> list[Origin]:
        return [self._origin]

    def command(self) -> str:
        forced = list(map(self._unwind_at, self._timeline.forced)) if self._timeline else []
        return replace(self.request, unwinds=tuple(dict.fromkeys([*self.request.unwinds, *forced]))).command(debug=True)

    def _unwind_at(self, time: int) -> str:
        """As `--unwind` takes it."""
        name, row = site = self.timeline.site(time)
        function = self.execution.functions[name]
        block = function.block_at(row)
        assert block
        turn = sum(1 for moment in range(time + 1) if self.timeline.site(moment) == site)
        return f"{name}:{function.block_name(block.id)}:{turn}"

    def options(self) -> Options:
        return self.request.target.options

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.pages import run_page  # noqa: PLC0415 - Jinja is slow to load, and few runs export

        if not self._timeline:
            return None
        config = self.request.target.config
        return run_page(
            self._comparison(), self.execution, self._timeline.outcome, self.history, self.command(), config, job
        )

    def location(self) -> tuple[Path, int] | None:
        if not self._timeline:
            return None
        listing = self.execution.listings[self._frame().function.name]
        return Path(listing.file), listing.file_line(self.row)

    def view(self, width: int) -> DebuggerView | None:
        if not self._timeline:
            return None
        timeline = self._timeline
        frames = self._frames()
        frame, running_row = frames[self.depth]
        name = frame.function.name
        ending = timeline if self.time == self.end and not self.depth else None
        listing = self._code.lines(name, landmarks(self.history, self.watched))
        code = self._memo(_code_lines, listing, name, running_row, self.breakpoints, ending)
        return DebuggerView(
            PaneView(label(f"@{name}"), code, self.row),
            self._code.source_pane(name, self.row) if self._code.has_source else None,
            PaneView(label("Call stack"), _stack_lines(frames, self._code), self.depth, tallest=timeline.deepest + 1),
            PaneView(label("Variables"), self._memo(self._variable_lines, timeline, frame, self.time, running_row)),
            PaneView(
                label("Heap"),
                self._memo(self._object_lines, timeline, self.time, self.watched),
                tallest=len(self.history.lives) or 1,
            ),
            self._extra(timeline),
            self.chart(width, "step"),
        )

    def _extra(self, timeline: Timeline) -> PaneView:
        title = tab_title(self.tab)
        if self.tab is DebuggerTab.OUTPUT:
            lines = [line(text) for text in timeline.output(self.time, _SHOWN_OUTPUT)]
            story = list(outcome_story(timeline.outcome, self.execution.listings, by_row=True))
            if self.time == self.end:
                lines += story
            tallest = timeline.lines_printed + len(story)
            return PaneView(title, lines, start=len(lines), topic=self.tab, tallest=tallest)
        if self.watched is None:
            return PaneView(title, hint(f"Press {self.key_for('select')} on an object or a variable to watch it."))
        position = self.position_at(self.time)
        done = bisect_left(self.history.lives[self.watched].events, position)
        return PaneView(title, self._memo(life_lines, self.history, self.watched, position), start=done, topic=self.tab)

    def _variable_lines(self, timeline: Timeline, frame: Frame, time: int, row: int) -> LazyLines:
        """The running row's operands come first, then the last variable to bear each of the user's names."""
        names = self._code.naming(frame.function.name).variables
        operands = frame.function.vars_at(row)
        values = timeline.variables(frame, time)
        named = set({names[var]: var for var in sorted(values) if var in names}.values())
        order = sorted(values, key=lambda var: (var in operands, var in named, var), reverse=True)
        history = timeline.history
        position = history.position_at(time)

        def make(at: int) -> Line:
            var = order[at]
            objects = [obj.id for obj in objects_in([values[var]]) if obj.id >= 0]
            name = [(f"%{var:<4}", "accent"), (f"{names[var]} " if var in names else "", "strong")]
            shown = preview(values[var], time, members=self._members)
            link = objects[0] if objects else None
            if any(history.lives[subject].end < position for subject in objects):
                is_object = isinstance(values[var], Allocation)
                return line(*name, ("freed " if is_object else "part freed ", "fault"), (shown, "muted"), link=link)
            return line(*name, shown, link=link)

        return LazyLines(len(order), make)

    def _object_lines(self, timeline: Timeline, time: int, watched: int | None) -> LazyLines:
        position = timeline.history.position_at(time)
        subjects = listed_objects(timeline.history, position, watched)
        owners = timeline.owners(time, subjects, self._code.name_of)

        def describe(subject: int) -> list[Span]:
            spans = [(preview(timeline.handle(subject, time), time, members=self._members), "")]
            if owners[subject]:
                spans.append((f"  ← {' '.join(first_of(owners[subject], _SHOWN_OWNERS))}", "muted"))
            return spans

        return heap_lines(timeline.history, position, subjects, watched, describe)


def _code_lines(
    listing: Sequence[Line], name: str, running_row: int, breakpoints: frozenset[Site], ended: Timeline | None
) -> LazyLines:
    def make(row: int) -> Line:
        entry = listing[row]
        if (name, row) in breakpoints:
            entry.spans[0] = "●", "fault"
        if row == running_row:
            entry.spans[2] = "▶", "changed"
            entry.tone = "changed_row"
            if ended:
                word, role = outcome_span(ended.outcome)
                code = [span for span in entry.spans if span[1] != "comment" and not span[1].startswith(ASIDE)]
                entry.spans = [*code, (f" ◂ {word}", f"{ASIDE} {role}")]
        return entry

    return LazyLines(len(listing), make)


def _stack_lines(frames: list[tuple[Frame, int]], code: Code) -> list[Line]:
    lines = []
    for frame, row in frames:
        span = code.span(frame.function.name, row) if code.has_source else None
        where = f" row {row + 1}, line {span[0]}" if span else f" row {row + 1}"
        lines.append(line((f"@{frame.function.name}", "callee"), (where, "muted")))
    if hidden := frames[-1][0].depth:
        lines += hint(and_more(hidden))
    return lines
