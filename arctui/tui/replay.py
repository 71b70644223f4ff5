"""The replay of a dual run: outputs, ARC IR, LLVM IR, audit and heap, on one timeline."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.containers import Horizontal
from textual.timer import Timer
from textual.widget import Widget

from arctui.analysis.aliases import Aliases
from arctui.captures.comparison import Comparison
from arctui.dual.model import Cause, DualRun, save_recording
from arctui.dual.replay import Replay
from arctui.dual.runner import DualRequest, complete_trace, run_dual
from arctui.dual.sweep import Trial, ranked, sweep, with_switch
from arctui.engines.protocol import Options
from arctui.machine.history import EVENT_NAMES, HeapHistory, Site
from arctui.report import dual as report
from arctui.report.heap import heap_lines, life_lines, listed_objects
from arctui.report.llvm import llvm_lines
from arctui.report.side_by_side import Column
from arctui.report.styled import Line, Span, line, paragraph
from arctui.support.job import Job
from arctui.targets.request import Request
from arctui.tui.actions import bindings
from arctui.tui.pane import Pane
from arctui.tui.tabs import Tabs
from arctui.tui.time_travel import TimeTravel

if TYPE_CHECKING:
    from arctui.report.html.page import Page

_FRAME_SECONDS = 0.15
_FRAMES_TO_PLAY = 200


class ReplayScreen(TimeTravel):
    AUTO_FOCUS = "#heap"
    BINDINGS = bindings("run_on", "run_back", "dual", "pipeline", "sweep", "layout", "next_item", "previous_item")
    HINTS = {
        "backward forward": "step",
        "run_on": "play",
        "fault": "first divergence",
        "pipeline": "stepper at the cause",
        "select": "watch object",
        "next_tab": "tab",
        "sweep": "sweep",
        "layout": "ARC/LLVM",
    }
    DEFAULT_CSS = """
    ReplayScreen #outputs { height: 20%; min-height: 4; }
    ReplayScreen #bottom { height: 28%; min-height: 6; }
    ReplayScreen #extra { width: 3fr; }
    ReplayScreen #heap { width: 2fr; }
    """

    def __init__(self, request: DualRequest, *, watch: bool = False, save: Path | None = None) -> None:
        super().__init__()
        self.request, self._watch, self._save = request, watch, save
        self.run: DualRun | None = None
        self.replay: Replay | None = None
        self.trials: list[Trial] = []
        self.outputs = Pane("interpreter", always_marked=False), Pane("compiled", always_marked=False)
        self.arc, self.llvm, self.heap = Pane("arc", "ARC IR"), Pane("llvm", "LLVM IR"), Pane("heap", "Heap")
        self.extra = Tabs("extra", "Result", "Audit", "Counts", "Life", "Sweep")
        self._texts = report.Output(None), report.Output(None)
        self._function = "main"
        self._chosen_at: int | None = None
        """The moment at which the user chose the function. It stays until time moves."""
        self._llvm_alone = False
        self._player: Timer | None = None

    def panes(self) -> Iterator[Widget]:
        yield Horizontal(*self.outputs, id="outputs")
        yield Horizontal(self.arc, self.llvm)
        yield Horizontal(self.extra, self.heap, id="bottom")
        yield self.chart

    def on_mount(self) -> None:
        if self._watch:
            self.attempt(lambda: self.watch_files(self.request.target.inputs))
        self.action_reload()

    def action_reload(self) -> None:
        def task(job: Job) -> tuple[DualRun, Replay]:
            def show(run: DualRun) -> None:
                # The trace opens before the slower search for a cause.
                self.post(job, partial(self._arrived, run, Replay(run) if run.results.verdict else None))

            run = run_dual(self.request, job, show)
            complete_trace(run, self.request, job)
            if self._save:
                save_recording(self._save, run)
            return run, Replay(run)

        def done(finished: tuple[DualRun, Replay]) -> None:
            self._arrived(*finished)
            if self.request.sweep:
                self.action_sweep()

        self.trials = []
        self.work("run", task, done, None if self.run else self.fail_or_complain)

    def _arrived(self, run: DualRun, replay: Replay | None) -> None:
        unmoved = (self.time, self.watched) == (self.fault_moment() or (self.end, None))
        self.run, self.replay = run, replay
        self._texts = report.Output(run.results.interpreter), report.Output(run.results.aot)
        self.history, self.end = (replay.history, replay.end) if replay else (HeapHistory(), 0)
        if unmoved or not replay:
            self.time, self.watched = self.fault_moment() or (self.end, None)
        self.update()

    def heading(self) -> list[Span]:
        spans = [("dual ", "muted"), (self.request.target.path.name, "strong"), ("  ", "")]
        return [*spans, report.judged(self.run.results.verdict)] if self.run and self.run.results.verdict else spans

    def origin(self) -> str:
        return self.run.capture.origin.label if self.run else ""

    def command(self) -> str:
        return self.request.command

    def options(self) -> Options:
        return self.request.target.options

    def not_ready(self) -> str:
        return "" if self.replay else "The runs have not ended yet."

    def action_dual(self) -> None:
        self.say("Running both again.", "muted")
        self.action_reload()

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.pages import dual_page

        if not (self.run and self.replay):
            return None
        return dual_page(self.run, ranked(self.trials), self.command(), self.request.target.config, job)

    def location(self) -> tuple[Path, int] | None:
        listing = self.run.program.at().get(self._function) if self.run else None
        from_source = listing and listing.file == str(self.request.target.path)
        return self.request.target.path, listing.file_line(self.arc.cursor) if listing and from_source else 1

    def fault_moment(self) -> tuple[int, int | None] | None:
        return self.replay.trouble() if self.replay else None

    def position_at(self, time: int) -> int:
        return self.history.position_at(time + 1)

    def draw(self) -> None:
        self.arc.display = not (self.narrow and self._llvm_alone)
        self.llvm.display = not self.narrow or self._llvm_alone
        self.extra.draw_tabs()
        if not (run := self.run):
            return
        replay, results = self.replay, run.results
        differing, upto = (replay.differing_line, replay.lines_printed(self.time)) if replay else (None, None)
        if self.changed("outputs", self._texts, differing, upto):
            for pane, text, name, ran in zip(
                self.outputs, self._texts, ("interpreter", "compiled"), (results.interpreter, results.aot), strict=True
            ):
                pane.set_title((name, "label"), *report.run_title(ran))
                lines = text.lines(differing, upto)
                pane.show(lines, len(lines) if differing is None else differing)
        if self._chosen_at != self.time:
            self._chosen_at = None
        self._draw_code(run, replay.site(self.time) if replay else None)
        position = self.position_at(self.time)
        subjects = listed_objects(self.history, position, self.watched)
        self.heap.show(heap_lines(self.history, position, subjects, self.watched, self._describe))
        if self.extra.tab == "Life" and self.watched is not None:
            done = bisect_left(self.history.lives[self.watched].events, position)
            self.extra.show(life_lines(self.history, self.watched, position), done - 1)
            self.changed("extra")
        elif self.changed("extra", self.extra.tab, self._texts, len(self.trials)):
            (self.extra.show_prose if self.extra.tab == "Result" else self.extra.show)(self._tab_lines(run))
        event = replay.event_at(self.time) if replay else None
        happening = (
            f"{EVENT_NAMES[self.history.kinds[event]]} #{self.history.subjects[event]}" if event is not None else None
        )
        self.draw_chart((f"{happening or ('end' if self.time == self.end else 'output')} ", ""))

    def _describe(self, subject: int) -> list[Span]:
        life = self.history.lives[subject]
        site = self.history.sites[life.events[0]]
        return [(f"#{subject} {life.label}", ""), (f"  from @{site[0]} row {site[1] + 1}" if site else "", "muted")]

    def _draw_code(self, run: DualRun, site: Site | None) -> None:
        listings = run.program.at()
        untied = self.replay and not site and self.time < self.end
        if site and self._chosen_at is not None and site[0] != self._function:
            site = None
        self._function = site[0] if site else self._function if self._function in listings else next(iter(listings), "")
        function = listings[self._function].function if self._function in listings else None
        if self.changed("arc", function, run.program.failed):
            waiting = not run.results.audit
            self.arc.show(
                Column(Aliases(function)).lines()
                if function
                else [line(("" if waiting else report.no_arc(run), "muted"))],
                0,
            )
        if self.changed("llvm", run.program.llvm):
            self.llvm.show(llvm_lines(run.llvm) if run.llvm else [line(("No LLVM IR.", "muted"))], 0)
        self.arc.set_title(
            ("ARC IR", "label"),
            (f" @{self._function}" * bool(function), "accent"),
            (" · this event is not tied to it" * bool(untied), "unverified"),
        )
        if function and self.changed("site", self._texts, self._function, site):
            row = min(site[1], len(function.rows) - 1) if site else 0
            self.arc.place(row)
            if run.llvm and (native := run.llvm.for_arc(function.name)):
                self.llvm.place(run.llvm.line_of_row(native, function, row))

    def _tab_lines(self, run: DualRun) -> Sequence[Line]:
        results = run.results
        if self.extra.tab == "Audit":
            return report.audit_lines(run)
        if self.extra.tab == "Counts":
            return report.count_lines(run)
        if self.extra.tab == "Life":
            return [line((f"Press {self.key_for('select')} on an object in the heap to watch it.", "muted"))]
        if self.extra.tab == "Sweep":
            invitation = [line((f"Press {self.key_for('sweep')} to try each ORI_DISABLE_* switch.", "muted"))]
            return list(map(report.trial_line, ranked(self.trials))) or invitation
        remark = results.trace.remark if results.trace else ""
        return [
            *(paragraph(results.reason) if results.reason else ()),
            *(report.cause_lines(results.cause) if results.cause else ()),
            *map(report.test_line, results.tests),
            *(
                line((text, "unverified"))
                for text in (remark, *(d.text for d in run.program.diagnostics if not d.error))
                if text
            ),
            *([line(("audit: ", "muted"), results.audit.state)] if results.audit else ()),
        ]

    def chosen(self, pane: Pane) -> None:
        link = pane.current.link if pane.current else None
        if isinstance(link, Cause):
            self._open_stepper(link)
        elif isinstance(link, Trial):
            from arctui.tui.stepper import Stepper

            self.app.push_screen(Stepper(Request(with_switch(self.request.target, link.switch), self.request.target)))
        elif link is not None and pane is self.heap:
            self.toggle_watch(link)
        elif link is not None and self.extra.tab == "Life":
            self.travel(self.moment_of(link))
        elif link is not None:
            self._llvm_alone = True
            self.update()
            self.llvm.place(link)
            self.llvm.focus()
        else:
            self.say("This row leads nowhere. Try an object in the heap, a cause or an audit finding.", "muted")

    def _open_stepper(self, cause: Cause | None) -> None:
        from arctui.tui.stepper import Stepper

        if not self.run or not self.run.program.functions:
            self.say("There is no ARC IR to step through.")
            return
        function, phase = (cause.function or self._function, cause.phase) if cause else (self._function, None)
        self.app.push_screen(
            Stepper(Request(self.request.target), Comparison(self.run.capture), function=function, phase=phase)
        )

    def action_pipeline(self) -> None:
        self._open_stepper(self.run.results.cause if self.run else None)

    def action_layout(self) -> None:
        self._llvm_alone = not self._llvm_alone
        self.update()
        if not self.narrow:
            self.say("Both fit at this width; a narrow terminal shows one at a time.", "muted")

    def action_next_item(self, direction: int = 1) -> None:
        if self.run and len(names := list(self.run.program.at())) > 1:
            self._function = names[(names.index(self._function) + direction) % len(names)]
            self._chosen_at = self.time
            self.update()
        else:
            self.say("There is no other function.", "muted")

    def action_previous_item(self) -> None:
        self.action_next_item(-1)

    def action_run_on(self, direction: int = 1) -> None:
        start, goal = (0, self.end) if direction > 0 else (self.end, 0)

        def advance() -> None:
            self.travel(self.time + direction * max(1, self.end // _FRAMES_TO_PLAY))
            if self.time == goal and self._player:
                self.action_run_on()

        if self._player:
            self._player.stop()
            self._player = None
        elif self.end:
            self.travel(start if self.time == goal else self.time)
            self._player = self.set_interval(_FRAME_SECONDS, advance)
            self.say(f"Playing; {self.key_for('run_on')} pauses.", "muted")
        else:
            self.say("This run has no events to play.", "muted")

    def action_run_back(self) -> None:
        self.action_run_on(-1)

    def action_sweep(self) -> None:
        if not (run := self.run) or not run.results.verdict:
            return

        def add(trial: Trial) -> None:
            self.trials.append(trial)
            self.update()

        self.trials = []
        self.extra.switch("Sweep")
        self.extra.focus()
        self.work(
            "sweep",
            lambda job: sweep(self.request, run, job, lambda trial: self.post(job, partial(add, trial))),
            lambda _: None,
        )
