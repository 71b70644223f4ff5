"""The machine's debugger: one recorded run, walked in both directions."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from arctui.analysis.aliases import Aliases
from arctui.blame.execution import Execution, RunRequest
from arctui.captures.comparison import Comparison
from arctui.captures.model import Capture, Origin
from arctui.engines.protocol import Options
from arctui.machine.heap import objects_in
from arctui.machine.history import Site
from arctui.machine.machine import FAULTS, MAX_RECORDED_STEPS
from arctui.machine.preview import preview
from arctui.machine.timeline import Timeline
from arctui.report.heap import heap_lines, life_lines, listed_objects
from arctui.report.runs import outcome_line, outcome_span, outcome_story, run_report
from arctui.report.side_by_side import Column
from arctui.report.styled import LazyLines, Line, Span, line
from arctui.support.job import Job
from arctui.support.text import and_more, first_of
from arctui.targets.request import Request
from arctui.tui.actions import bindings
from arctui.tui.pane import Pane
from arctui.tui.tabs import Tabs
from arctui.tui.time_travel import TimeTravel

if TYPE_CHECKING:
    from arctui.report.html.page import Page

_SHOWN_FRAMES = 200


class Debugger(TimeTravel):
    AUTO_FOCUS = "#code"
    BINDINGS = bindings(
        "over",
        "over_back",
        "out",
        "out_back",
        "run_on",
        "run_back",
        "breakpoint",
        "force_unwind",
        "next_item",
        "previous_item",
        "pipeline",
        "dual",
    )
    HINTS = {
        "backward forward": "step",
        "over over_back": "over",
        "run_on run_back": "continue",
        "fault": "fault",
        "to_free": "to the free",
        "to_birth": "to the birth",
        "breakpoint": "break",
        "force_unwind": "unwind",
        "escape": "back",
    }
    DEFAULT_CSS = """
    Debugger #left { width: 3fr; }
    Debugger #right { width: 2fr; }
    Debugger #code { height: 3fr; }
    Debugger #stack { height: 20%; min-height: 4; }
    Debugger #extra { min-height: 6; }
    """

    def __init__(self, request: RunRequest, origin: Origin, execution: Execution) -> None:
        super().__init__()
        self.request, self._origin_of_ir, self.execution = request, origin, execution
        self.timeline: Timeline | None = None
        self.breakpoints: set[Site] = set()
        self.depth = 0
        """Which frame of the stack is shown."""
        self.code, self.stack = Pane("code"), Pane("stack", "Call stack")
        self.variables = Pane("variables", "Variables", always_marked=False)
        self.heap, self.extra = Pane("heap", "Heap", always_marked=False), Tabs("extra", "Output", "Life")
        self._listings: dict[str, Sequence[Line]] = {}

    def panes(self) -> Iterator[Widget]:
        left = Vertical(self.code, self.extra, id="left")
        yield Horizontal(left, Vertical(self.stack, self.variables, self.heap, id="right"))
        yield self.chart

    def on_mount(self) -> None:
        self._record([], None)

    def action_reload(self) -> None:
        self._record([], None)

    def _record(self, unwind_from: list[int], stay_at: int | None) -> None:
        def task(job: Job) -> Timeline:
            job.progress("running")
            run = self.execution.run(
                self.request.arguments,
                job,
                max_steps=self.request.max_steps or MAX_RECORDED_STEPS,
                recording=True,
                unwind_from=unwind_from,
                memory_mib=self.options().memory_mib,
            )
            timeline = Timeline(*run)
            next(timeline.history.alive_at(len(timeline.history)), None)
            return timeline

        def done(timeline: Timeline) -> None:
            if not timeline.end:
                self.say(timeline.outcome.message, "fault")
                return
            self.timeline, self.history, self.end, self.watched = timeline, timeline.history, timeline.end, None
            if stay_at is not None:
                forced = [time for time in timeline.forced if time >= stay_at]
                self.travel(forced[0] if forced else stay_at)
                self.say("This Invoke now unwinds." if forced else "No Invoke runs after this point.")
            elif timeline.outcome.outcome in FAULTS:
                self.action_fault()
            else:
                self.travel(0)

        self.work("run", task, done)

    def heading(self) -> list[Span]:
        spans = [("machine", "strong"), (f"  @{self.execution.entry}", "accent"), (f"  {self.execution.phase}  ", "")]
        spans += [("counting off  ", "unverified")] * (not self.execution.counting)
        if self.timeline:
            spans += outcome_span(self.timeline.outcome), ("  forced unwind" * bool(self.timeline.forced), "changed")
        return spans

    def origin(self) -> str:
        return self._origin_of_ir.label

    def command(self) -> str:
        return self.request.command(debug=True)

    def options(self) -> Options:
        return self.request.target.options

    def not_ready(self) -> str:
        return "" if self.timeline else "There is no run to move through yet."

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.page import Section
        from arctui.report.html.pages import comparison_page, heap_chart

        if not (timeline := self.timeline):
            return None
        comparison, outcome = Comparison(Capture(self._origin_of_ir, [self.execution.program])), timeline.outcome
        page = comparison_page(comparison, comparison.choose(None), self.command(), self.request.target.config, job)
        page.title, page.verdict = f"run @{self.execution.entry} at {self.execution.phase}", outcome_span(outcome)
        page.sections.insert(0, Section("Run", list(run_report(self.execution, outcome, self.origin()))))
        page.heap = heap_chart(self.history, outcome.culprit)
        return page

    def location(self) -> tuple[Path, int] | None:
        if not self.timeline:
            return None
        listing = self.execution.listings[
            next(islice(self.timeline.stack(self.time), self.depth, None))[0].function.name
        ]
        return Path(listing.file), listing.file_line(self.code.cursor)

    def fault_moment(self) -> tuple[int, int | None] | None:
        outcome = self.timeline.outcome if self.timeline else None
        return (self.end, outcome.culprit) if outcome and outcome.outcome != "returned" else None

    def travel(self, time: int) -> None:
        self.depth = 0
        super().travel(time)

    def draw(self) -> None:
        self.extra.draw_tabs()
        if not (timeline := self.timeline):
            return
        frames = list(islice(timeline.stack(self.time), _SHOWN_FRAMES))
        frame, row = frames[self.depth]
        rows = [line((f"@{f.function.name}", "callee"), (f" row {at + 1}", "muted")) for f, at in frames]
        if hidden := frames[-1][0].depth:
            rows.append(line((and_more(hidden), "muted")))
        self.stack.show(rows, self.depth)
        self._draw_code(frame.function.name, row, timeline)
        values = sorted(timeline.variables(frame, self.time).items(), reverse=True)
        position = self.position_at(self.time)

        def variable(at: int) -> Line:
            var, value = values[at]
            objects = [obj.id for obj in objects_in([value]) if obj.id >= 0]
            freed = any(self.history.lives[subject].end < position for subject in objects)
            spans = [
                (f"%{var:<4}", "accent"),
                (preview(value, self.time), "muted" if freed else ""),
                (" freed" * freed, "muted"),
            ]
            return Line(spans, link=objects[0] if objects else None)

        self.variables.show(LazyLines(len(values), variable))
        self._draw_heap(timeline, position)
        self.draw_chart(("step ", ""))

    def _draw_code(self, name: str, current: int, timeline: Timeline) -> None:
        if name not in self._listings:
            self._listings[name] = Column(Aliases(self.execution.functions[name])).lines()
        listing, ended = self._listings[name], self.time == self.end and not self.depth

        def make(row: int) -> Line:
            entry = listing[row]
            entry.spans[0] = ("●", "fault") if (name, row) in self.breakpoints else (" ", "")
            if row == current:
                entry.spans[1], entry.tone = ("▶", "changed"), "changed_row"
                if ended:
                    entry.spans += [("  ◂ ", "muted"), *outcome_line(timeline.outcome).spans]
            return entry

        self.code.set_title((f"@{name}", "label"))
        self.code.show(LazyLines(len(listing), make), current)

    def _draw_heap(self, timeline: Timeline, position: int) -> None:
        subjects = listed_objects(self.history, position, self.watched)
        owners = timeline.owners(self.time, subjects)

        def describe(subject: int) -> list[Span]:
            shown = preview(timeline.handle(subject, self.time), self.time)
            return [(shown, ""), (f"  ← {' '.join(first_of(owners[subject], 8))}" * bool(owners[subject]), "muted")]

        self.heap.show(heap_lines(self.history, position, subjects, self.watched, describe))
        if self.extra.tab == "Output":
            lines = [line(text) for text in timeline.output(self.time, 500)]
            lines += outcome_story(timeline.outcome, self.execution.listings) if self.time == self.end else ()
            self.extra.show(lines, len(lines))
        elif self.watched is None:
            self.extra.show(
                [line((f"Press {self.key_for('select')} on an object or a variable to watch it.", "muted"))]
            )
        else:
            done = bisect_left(self.history.lives[self.watched].events, position)
            self.extra.show(life_lines(self.history, self.watched, position), done)

    def moved(self, pane: Pane) -> None:
        if pane is self.stack:
            self.depth = min(self.stack.cursor, _SHOWN_FRAMES - 1)
            self.update()

    def chosen(self, pane: Pane) -> None:
        link = pane.current.link if pane.current else None
        if pane is self.code:
            self.action_breakpoint()
        elif pane is self.extra and link is not None:
            self.travel(self.moment_of(link))
        elif link is not None:
            self.toggle_watch(link)
        else:
            self.say("This row has no object to watch.", "muted")

    def action_over(self, direction: int = 1) -> None:
        if self.timeline:
            self.step_to(self.timeline.step_over(self.time, direction))

    def action_over_back(self) -> None:
        self.action_over(-1)

    def action_out(self, direction: int = 1) -> None:
        if self.timeline:
            self.step_to(self.timeline.step_out(self.time, direction))

    def action_out_back(self) -> None:
        self.action_out(-1)

    def action_run_on(self, direction: int = 1) -> None:
        if self.timeline:
            self.step_to(self.timeline.run_on(self.time, direction, self.breakpoints, self.watched))

    def action_run_back(self) -> None:
        self.action_run_on(-1)

    def action_breakpoint(self) -> None:
        if self.timeline:
            frame, _ = next(islice(self.timeline.stack(self.time), self.depth, None))
            if frame.function.instr_at(self.code.cursor):
                self.breakpoints ^= {(frame.function.name, self.code.cursor)}
                self.code.redraw()
            else:
                self.say("A breakpoint goes on an instruction.", "muted")

    def action_next_item(self) -> None:
        self.step_through(self.stack, 1, "frame")

    def action_previous_item(self) -> None:
        self.step_through(self.stack, -1, "frame")

    def action_pipeline(self) -> None:
        from arctui.tui.stepper import Stepper

        if self.timeline:
            frame, _ = next(islice(self.timeline.stack(self.time), self.depth, None))
            comparison = Comparison(Capture(self._origin_of_ir, [self.execution.program]))
            function, phase = frame.function.name, self.request.phase
            self.app.push_screen(Stepper(Request(self.request.target), comparison, function=function, phase=phase))

    def action_dual(self) -> None:
        from arctui.dual.runner import DualRequest
        from arctui.tui.replay import ReplayScreen

        if self.request.target.is_source:
            self.app.push_screen(ReplayScreen(DualRequest(self.request.target)))
        else:
            self.say("A dual run needs the `.ori` source; open that instead.")

    def action_force_unwind(self) -> None:
        if self.timeline:
            self._record([*(time for time in self.timeline.forced if time < self.time), self.time], self.time)
