"""The replay of a dual run: outputs, ARC IR, LLVM IR, audit and heap, on one timeline."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from msgspec import Struct

from arctui.captures.comparison import Comparison
from arctui.captures.model import Origin
from arctui.dual.model import Cause, DualRun, Parting
from arctui.dual.recording import save_recording
from arctui.dual.replay import Replay
from arctui.dual.runner import DualRequest, complete_trace, run_dual
from arctui.dual.suite_verdict import TestPair
from arctui.dual.sweep import Trial, ranked, with_switch
from arctui.dual.verdict import DualVerdict
from arctui.engines.protocol import Options
from arctui.engines.runs import Artifact
from arctui.ir.model import Function
from arctui.machine.history import NO_ROW, HeapEvent, HeapHistory, Site
from arctui.reduce.model import ReduceRequest
from arctui.report import dual as report
from arctui.report import native
from arctui.report.heap import landmarks, life_lines, site_text
from arctui.report.llvm import llvm_lines
from arctui.report.native import LlvmLink
from arctui.report.styled import Line, Span
from arctui.sessions.code import Code, Labels
from arctui.sessions.replay_lines import Outputs, cause_label, object_lines, outputs_of, result_lines
from arctui.sessions.routes import Lead, ToStepper
from arctui.sessions.session import NotReady, Remark, Reply, aside
from arctui.sessions.suite import next_differing
from arctui.sessions.time_travel import TimeTravel
from arctui.sessions.views import NARROW, PaneView, hint, label, tab_after, tab_named, tab_title
from arctui.support.exit_codes import ExitCode
from arctui.support.job import Job
from arctui.targets.offers import Verb
from arctui.targets.request import Request

if TYPE_CHECKING:
    from arctui.report.html.page import Page

_FRAMES_TO_PLAY = 200
_AUDIT_ROWS = 4
"""Enough for a state and its reason, wrapped."""
_NEED_A_TRACE = frozenset(
    {"forward", "backward", "skip_forward", "skip_backward", "run_on", "run_back", "to_free", "to_birth"}
)


class ReplayTab(StrEnum):
    RESULT = "Result"
    COUNTS = "Counts"
    LIFE = "Life"
    SOURCE = "Source"
    SWEEP = "Sweep"


class RunSoFar(Struct, frozen=True):
    run: DualRun
    replay: Replay | None
    """None until both sides have ended."""


class ReplayView(Struct, frozen=True):
    interpreter: PaneView
    compiled: PaneView
    arc: PaneView | None
    llvm: PaneView | None
    """A narrow terminal shows only one of these two. A pane with nothing to show is None."""
    audit: PaneView | None
    output_rows: int
    """The most that the outputs and the audit need."""
    source: Line | None
    heap: PaneView | None
    extra: PaneView
    chart: Line | None
    idle: frozenset[str]
    """The actions that have nothing to act on."""
    is_about_output: bool
    """Whether the outputs say more than the heap and the audit do."""


class ReplaySession(TimeTravel[ReplayView | None]):
    def __init__(self, request: DualRequest, save: Path | None = None) -> None:
        super().__init__()
        self.request = request
        self.run: DualRun | None = None
        self.replay: Replay | None = None
        self.trials: list[Trial] = []
        self.tab = ReplayTab.RESULT
        self.playing = 0
        """The direction of play, or 0."""
        self.arc_row = 0
        self.llvm_line = 0
        self._save = save
        self._function = "main"
        self._test: TestPair | None = None
        self._llvm_alone = False
        self._narrow = False
        self._code: Code | None = None
        self._cause: Site | None = None
        """The row to open on, if no event is at it."""

    @property
    def finished_run(self) -> DualRun:
        if not self.run or not self.replay:
            raise NotReady("The runs have not ended yet.")
        return self.run

    def require_run(self) -> None:
        """Of the keys that move through time."""
        _ = self.finished_run
        if not self._is_traced:
            raise NotReady("This run has no heap events to move through; nothing traced any.")

    @property
    def _is_traced(self) -> bool:
        """Or may yet be."""
        if self.replay:
            return self.replay.trace is not None
        return not self.run or Artifact.TRACE not in self.run.results.lacks

    # Running

    def perform(self, job: Job, on_step: Callable[[RunSoFar], object]) -> RunSoFar:
        def publish(run: DualRun) -> None:
            # The trace opens before the slower search for a cause.
            on_step(RunSoFar(run, Replay(run) if run.results.verdict else None))

        run = run_dual(self.request, job, publish)
        complete_trace(run, self.request, job)
        if self._save:
            save_recording(self._save, run)
        return RunSoFar(run, Replay(run))

    def take(self, progress: RunSoFar) -> None:
        unmoved = (self.time, self.watched) == self._opening_moment()
        self.run, self.replay = progress.run, progress.replay
        self.history = self.replay.history if self.replay else HeapHistory()
        self.end = self.replay.end if self.replay else 0
        self._code = Code(self.run.program, self.run.program.at())
        self._cause = self.replay.cause_site if self.replay and self.replay.shows_cause_elsewhere else None
        self.trials = []
        self._test = None
        if unmoved or not self.replay:
            self.time, self.watched = self._opening_moment()
        self.travel(self.time)
        if unmoved and self._cause:
            self._show_code(*self._cause)
        if self.tab not in self._tabs():
            self.tab = ReplayTab.RESULT
        if not self._is_traced:
            self._show_blamed_llvm(self.run)

    def _show_blamed_llvm(self, run: DualRun) -> bool:
        """Returns whether there is any. With none, and no ARC IR to follow, it shows `@main`."""
        link = native.first_link(run)
        if link:
            self.llvm_line = link.line
        elif run.llvm and run.llvm.functions and not run.program.at():
            first = next(iter(run.llvm.functions.values()))
            self.llvm_line = (run.llvm.for_arc("main") or first).line
        return link is not None

    def _opening_moment(self) -> tuple[int, int | None]:
        return self.fault_moment() or (self.end, None)

    def begin_sweep(self) -> None:
        _ = self.finished_run
        self.trials = []
        self.tab = ReplayTab.SWEEP

    def take_trial(self, trial: Trial) -> None:
        self.trials = ranked([*self.trials, trial])

    def fault_moment(self) -> tuple[int, int | None] | None:
        return self.replay.trouble() if self.replay else None

    def position_at(self, time: int) -> int:
        return self.history.position_at(time + 1)

    # Moving

    def go_to_fault(self) -> Reply:
        run = self.finished_run
        self._test = next_differing(run, self._test)
        if self._test:
            self.tab = ReplayTab.RESULT
            return Remark(f"{self._test.name}: {self._test.verdict}.", "fault")
        if self._show_blamed_llvm(run):
            self.tab = ReplayTab.RESULT
            self._llvm_alone = True
            if native.has_wrong_result(run):
                return Remark("This LLVM IR has text from the line that differs.", "fault")
            return Remark("This is the LLVM IR at fault.", "fault")
        if self._is_traced and (not run.results.tests or run.main.verdict.exit_code is ExitCode.FAULT):
            return self._go_to_trouble()
        if self._cause:
            return self._go_to_cause(self._cause)
        self.tab = ReplayTab.RESULT
        if run.exit_code is ExitCode.CLEAN:
            return Remark("Nothing went wrong in this run.", "clean")
        return Remark(run.results.reason.partition("\n")[0], "fault")

    def _go_to_trouble(self) -> Reply:
        reply = super().go_to_fault()
        if self._cause:
            return self._go_to_cause(self._cause)
        if self.replay and self.replay.has_leaked and self.watched is not None:
            return Remark(f"#{self.watched} is never freed; this is its last change.", "fault")
        return reply

    def _go_to_cause(self, site: Site) -> Reply:
        self._llvm_alone = False
        self._show_code(*site)
        if not self._parting:
            return Remark("This is where the blamed pass loses the reference.", "fault")
        return Remark("This is where the run first parts from that of the IR before the blamed pass.", "fault")

    @property
    def _parting(self) -> Parting | None:
        return self.run.results.cause.parting if self.run and self.run.results.cause else None

    def is_blamed(self, link: object) -> bool:
        """Whether a row of the result is about what `go_to_fault` reached."""
        return link is self._test if self._test else isinstance(link, LlvmLink)

    def _site(self) -> Site | None:
        return self.replay.site(self.time) if self.replay else None

    def _shown_function(self) -> Function | None:
        listing = self.run.program.at().get(self._function) if self.run else None
        return listing.function if listing else None

    def travel(self, time: int) -> None:
        super().travel(time)
        names = list(self.run.program.at()) if self.run else []
        site = self._site()
        if site and site[0] in names:
            self._show_code(*site)
        elif names and self._function not in names:
            self._show_code(names[0], 0)
        else:
            self._show_code(self._function, 0)

    def _show_code(self, name: str, row: int) -> None:
        self._function = name
        function = self._shown_function()
        if not function or not self.run:
            return
        self.arc_row = min(row, len(function.rows) - 1)
        llvm = self.run.llvm
        compiled = llvm.for_arc(name) if llvm else None
        if llvm and compiled:
            self.llvm_line = llvm.line_of_row(compiled, function, self.arc_row)

    def move_in_arc(self, row: int) -> None:
        self.arc_row = row

    def move_in_llvm(self, number: int) -> None:
        self.llvm_line = number

    def next_function(self, direction: int) -> Reply:
        """The choice holds until time moves."""
        run = self.finished_run
        names = list(run.program.at())
        if not names and run.llvm and run.llvm.functions:
            self._next_llvm_function([function.line for function in run.llvm.functions.values()], direction)
            return None
        if len(names) < 2:
            return aside("There is no other function.")
        name = names[(names.index(self._function) + direction) % len(names)]
        site = self._site()
        self._show_code(name, site[1] if site and site[0] == name else 0)
        return None

    def _next_llvm_function(self, starts: list[int], direction: int) -> None:
        current = bisect_right(starts, self.llvm_line) - 1
        self.llvm_line = starts[(current + direction) % len(starts)]

    def toggle_play(self, direction: int) -> Reply:
        self.require_run()
        if self.playing:
            self.playing = 0
            return aside("Paused.")
        if not self.end:
            return aside("This run has no events to play.")
        self.playing = direction
        if self.time == self._goal():
            self.travel(self.end - self.time)
        return aside(f"Playing; {self.key_for('run_on')} pauses.")

    def _goal(self) -> int:
        return self.end if self.playing > 0 else 0

    def play_frame(self) -> None:
        if self.playing:
            self.travel(self.time + self.playing * max(1, self.end // _FRAMES_TO_PLAY))
            if self.time == self._goal():
                self.playing = 0

    def toggle_layout(self) -> Reply:
        if self.run and not _has_both_irs(self.run):
            return aside("This run does not have both ARC IR and LLVM IR.")
        self._llvm_alone = not self._llvm_alone
        return None if self._narrow else aside("Both fit at this width; a narrow terminal shows one at a time.")

    def _tabs(self) -> list[ReplayTab]:
        if not self.run:
            return list(ReplayTab)
        has_lines = {
            ReplayTab.COUNTS: bool(self.run.program.at() or self.run.llvm),
            ReplayTab.LIFE: self._is_traced,
            ReplayTab.SOURCE: self._source() is not None,
        }
        return [tab for tab in ReplayTab if has_lines.get(tab, True)]

    def next_tab(self) -> None:
        self.tab = tab_after(self.tab, self._tabs())

    def open_tab(self, name: str) -> None:
        self.tab = tab_named(name, self.tab)

    def watch(self, subject: int) -> None:
        self.toggle_watch(subject)
        self.tab = ReplayTab.LIFE

    def show_llvm(self, number: int) -> None:
        self._llvm_alone = True
        self.llvm_line = number

    def choose_detail(self, link: Cause | Trial | LlvmLink | TestPair | int) -> Reply:
        if isinstance(link, TestPair):
            self._test = link
            return aside(f"{self.key_for('edit')} opens {link.name}.")
        if isinstance(link, Cause):
            return self._to_stepper(link)
        if isinstance(link, Trial):
            if not self.finished_run.program.functions:
                return aside("There is no ARC IR to compare.")
            return ToStepper(Request(with_switch(self.request.target, link.switch), self.request.target))
        if isinstance(link, LlvmLink):
            self.show_llvm(link.line)
        else:
            self.travel(self.moment_of(link))
        return None

    def reduce_request(self) -> ReduceRequest:
        run = self.finished_run
        if not self.request.target.is_source:
            raise NotReady("A recording cannot be run again; open its source to reduce it.")
        return ReduceRequest(self.request.target, arguments=run.results.arguments)

    def step_through(self) -> Reply:
        return self._to_stepper(self.run.results.cause if self.run else None)

    def _to_stepper(self, cause: Cause | None) -> Reply:
        if not self.run or not self.run.program.functions:
            return Remark("There is no ARC IR to step through.")
        request, comparison = Request(self.request.target), Comparison(self.run.capture)
        if cause and cause.parting:
            lead: Lead | None = Lead(cause.parting.row, cause.parting.sentence)
            return ToStepper(request, comparison, cause.function, cause.phase, lead)
        if cause:
            lead = Lead() if cause is self.run.results.cause else None
            return ToStepper(request, comparison, cause.function or self._function, cause.phase, lead)
        return ToStepper(request, comparison, self._function)

    # What the screen shows

    def heading(self) -> list[Span]:
        return [("dual ", "muted"), (self.request.target.path.name, "strong")]

    def answer(self) -> list[Span]:
        return report.answer_spans(self.run) if self.run and self.run.results.verdict else [("Running…", "muted")]

    def origins(self) -> list[Origin]:
        return [self.run.capture.origin] if self.run else []

    def command(self) -> str:
        return self.request.command

    def opened(self) -> tuple[Verb, Path] | None:
        return Verb.DUAL, self.request.target.path

    def options(self) -> Options:
        return self.request.target.options

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.dual import dual_page  # noqa: PLC0415 - not needed for the first paint

        if not self.run or not self.replay:
            return None
        return dual_page(self.run, self.trials, self.command(), self.request.target.config, job)

    def location(self) -> tuple[Path, int] | None:
        if self._test and self._test.interpreter.line and self.request.target.is_source:
            return self.request.target.path, self._test.interpreter.line
        if self.run and self.run.program.error_location:
            return self.run.program.error_location
        path = self.request.target.path
        listing = self.run.program.at().get(self._function) if self.run else None
        if self.run and listing and listing.file in (str(path), *self.run.program.imported):
            return Path(listing.file), listing.file_line(self.arc_row)
        return path, 1

    def view(self, width: int) -> ReplayView | None:
        self._narrow = width < NARROW
        run, replay = self.run, self.replay
        if not run:
            return None
        printed = replay.lines_printed(self.time) if replay else None
        outputs = self._memo(outputs_of, run, self._test)
        interpreter, compiled = self._memo(Outputs.panes, outputs, printed)
        position = self.position_at(self.time)
        is_traced = self._is_traced
        arc, llvm = self._code_panes(run)
        heap = PaneView(label("Heap"), self._memo(object_lines, self.history, position, self.watched))
        audit = self._memo(report.audit_lines, run)
        code = self._source()
        return ReplayView(
            interpreter,
            compiled,
            arc,
            llvm,
            PaneView(label("Audit"), audit, prose=True) if audit else None,
            max(_AUDIT_ROWS if audit else 1, len(audit), outputs.height),
            code.source_line(self._function, self.arc_row) if code else None,
            heap if is_traced else None,
            self._extra_pane(run, position),
            self.chart(width, self._happening()) if is_traced else None,
            self._idle_actions(run),
            run.results.verdict is DualVerdict.MISMATCH and not (run.results.audit and run.results.audit.findings),
        )

    def _source(self) -> Code | None:
        """If the shown function has any."""
        return self._code if self._code and self._code.has_source and self._shown_function() else None

    def _code_panes(self, run: DualRun) -> tuple[PaneView | None, PaneView | None]:
        is_built = run.results.audit is not None or run.results.verdict is not None
        arc = self._arc_pane() if run.program.at() or not is_built else None
        title = [*label("LLVM IR"), (f" line {self.llvm_line + 1:,}", "muted")]
        llvm = PaneView(title, self._memo(llvm_lines, run.llvm), self.llvm_line) if run.llvm else None
        if self._narrow and arc and llvm:
            other = f" · {self.key_for('layout')} shows {'ARC' if self._llvm_alone else 'LLVM'}", "muted"
            alone = llvm if self._llvm_alone else arc
            alone.title.append(other)
            return (None, alone) if self._llvm_alone else (alone, None)
        return arc, llvm

    def _idle_actions(self, run: DualRun) -> frozenset[str]:
        idle = set() if self._is_traced else set(_NEED_A_TRACE)
        if not run.program.functions:
            idle.add("pipeline")
        if not _has_both_irs(run):
            idle.add("layout")
        return frozenset(idle)

    def _happening(self) -> str:
        event = self.replay.event_at(self.time) if self.replay else None
        if event is not None:
            return f"{HeapEvent(self.history.kinds[event]).label} #{self.history.subjects[event]}"
        return "end" if self.time == self.end else "output"

    def _arc_pane(self) -> PaneView:
        function, title = self._shown_function(), label("Final ARC IR")
        if function:
            title.append((f" @{self._function}", "accent"))
        site = self._site()
        if self._cause == (self._function, self.arc_row) and site != self._cause:
            said = "parts here, earlier" if self._parting else "leaks here, later"
            title.append((f" · {said}", "unverified"))
        elif site and site[1] == NO_ROW:
            title.append((f" · this event is somewhere in {site_text(site)}", "unverified"))
        elif self.replay and self.time < self.end and not site:
            title.append((" · this event is not tied to it", "unverified"))
        if not function or not self._code:
            return PaneView(title, [])
        lines = self._code.lines(self._function, landmarks(self.history, self.watched), self._fault_labels())
        return PaneView(title, lines, self.arc_row)

    def _fault_labels(self) -> Labels:
        if not self.replay:
            return ()
        site = self.replay.cause_site
        cause = (site, cause_label(self.replay.run)) if site else None
        return tuple(filter(None, [cause, self.replay.fault_label()]))

    def _extra_pane(self, run: DualRun, position: int) -> PaneView:
        start = None
        if self.tab is ReplayTab.LIFE and self.watched is not None:
            start = bisect_left(self.history.lives[self.watched].events, position) - 1
        if self.tab is ReplayTab.SOURCE and (code := self._source()):
            start = code.source_pane(self._function, self.arc_row).start
        lines = self._tab_lines(run, position)
        title = tab_title(self.tab, self._tabs())
        return PaneView(title, lines, start=start, topic=self.tab, prose=self.tab is ReplayTab.RESULT)

    def _tab_lines(self, run: DualRun, position: int) -> Sequence[Line]:
        match self.tab:
            case ReplayTab.RESULT:
                return self._memo(result_lines, run)
            case ReplayTab.SOURCE:
                code = self._source()
                return code.source_pane(self._function, self.arc_row).lines if code else []
            case ReplayTab.COUNTS:
                return self._memo(report.count_lines, run)
            case ReplayTab.LIFE:
                if self.watched is None:
                    return hint(f"Press {self.key_for('select')} on an object in the heap to watch it.")
                return self._memo(life_lines, self.history, self.watched, position)
            case ReplayTab.SWEEP:
                if not self.trials:
                    return hint(f"Press {self.key_for('sweep')} to try each switch and optimisation level.")
                return list(map(report.trial_line, self.trials))
            case _:
                assert_never(self.tab)


def _has_both_irs(run: DualRun) -> bool:
    return bool(run.program.at() and run.llvm)
