"""The replay's screen: both outputs, ARC IR, LLVM IR, the result and the heap."""

from collections.abc import Iterator
from pathlib import Path

from textual.containers import Horizontal
from textual.timer import Timer
from textual.widget import Widget

from arctui.dual.runner import DualRequest
from arctui.dual.sweep import Trial, sweep
from arctui.report.native import LlvmLink
from arctui.sessions.replay import ReplaySession, ReplayView, RunSoFar
from arctui.sessions.session import NotReady, aside
from arctui.support.job import Job
from arctui.tui.bars import Bar
from arctui.tui.pane import BORDERS, Pane
from arctui.tui.reducing import ReduceAction
from arctui.tui.time_travel import time_travel_actions
from arctui.tui.workbench import Handler, Workbench

_FRAME_SECONDS = 0.15


class ReplayScreen(Workbench[ReplayView | None]):
    session: ReplaySession
    AUTO_FOCUS = "#extra"
    HINTS = {
        "backward forward": "step",
        "run_on": "play",
        "fault": "first divergence",
        "pipeline": "stepper at the cause",
        "select": "watch object",
        "next_tab": "tab",
        "reduce": "reduce",
        "sweep": "sweep",
        "layout": "ARC/LLVM",
    }
    DEFAULT_CSS = """
    ReplayScreen #outputs { height: 20%; min-height: 3; }
    ReplayScreen #result { height: 28%; min-height: 6; }
    ReplayScreen.untraced #result { height: 1fr; }
    ReplayScreen #extra { width: 3fr; }
    ReplayScreen #heap { width: 2fr; }
    ReplayScreen.wrong-result #heap { width: 1fr; }
    ReplayScreen.wrong-result #interpreter, ReplayScreen.wrong-result #compiled { width: 2fr; }
    """

    def __init__(self, request: DualRequest, *, watch: bool = False, save: Path | None = None) -> None:
        super().__init__()
        self.session = ReplaySession(request, save)
        self._watch = watch
        self._player: Timer | None = None
        self.interpreter = Pane("interpreter", always_marked=False)
        self.compiled = Pane("compiled", always_marked=False)
        self.arc = Pane("arc")
        self.llvm = Pane("llvm")
        self.extra = Pane("extra", always_marked=False)
        self.heap = Pane("heap")
        self.audit = Pane("audit", always_marked=False)
        self.source = Bar("source")
        self._outputs = Horizontal(self.interpreter, self.compiled, self.audit, id="outputs")
        self._code = Horizontal(self.arc, self.llvm)
        self.chart = Bar("chart")

    def panes(self) -> Iterator[Widget]:
        yield Horizontal(self.extra, self.heap, id="result")
        yield self._code
        yield self.source
        yield self._outputs
        yield self.chart

    def present(self, view: ReplayView | None) -> None:
        if not view:
            return
        self.interpreter.present(view.interpreter)
        self.compiled.present(view.compiled)
        for pane, content in (
            (self.arc, view.arc),
            (self.llvm, view.llvm),
            (self.heap, view.heap),
            (self.audit, view.audit),
        ):
            if not content and self.focused is pane and pane in (self.heap, self.audit):
                self.extra.focus()
            pane.display = content is not None
            if content:
                pane.present(content)
        self._outputs.styles.max_height = view.output_rows + BORDERS
        self._code.display = bool(view.arc or view.llvm)
        self.extra.present(view.extra)
        self.set_class(not view.heap, "untraced")
        self.set_class(view.is_about_output, "wrong-result")
        for bar, text in ((self.chart, view.chart), (self.source, view.source)):
            bar.display = text is not None
            bar.show([text] if text else [])
        self._offer_keys(view)
        self._keep_playing(bool(self.session.playing))

    def _offer_keys(self, view: ReplayView) -> None:
        self.idle_actions = view.idle
        hints = {names: word for names, word in self.HINTS.items() if view.idle.isdisjoint(names.split())}
        if not view.heap:
            hints["select"] = "follow a link"
        self.status.show_hints(hints)

    def _keep_playing(self, playing: bool) -> None:
        if playing and not self._player:
            self._player = self.set_interval(_FRAME_SECONDS, self.does(self.session.play_frame))
        elif self._player and not playing:
            self._player.stop()
            self._player = None

    def own_actions(self) -> dict[str, Handler]:
        session = self.session
        return {
            "run_on": self.does(session.toggle_play, 1),
            "run_back": self.does(session.toggle_play, -1),
            "dual": self._run_again,
            "pipeline": self.does(session.step_through),
            "reduce": ReduceAction(self, session.reduce_request),
            "sweep": self._sweep,
            "layout": self.does(session.toggle_layout),
            "next_item": self.does(session.next_function, 1),
            "previous_item": self.does(session.next_function, -1),
            **time_travel_actions(self, session),
            "fault": self._go_to_fault,
            "next_tab": self.does(session.next_tab),
        }

    async def on_mount(self) -> None:
        await self.start(self.session.request.target.inputs if self._watch else None)

    async def reload(self) -> None:
        session = self.session

        def task(job: Job) -> RunSoFar:
            return session.perform(job, lambda progress: self.jobs.post(job, self.does(session.take, progress)))

        async def done(finished: RunSoFar) -> None:
            # What the footer said of an earlier run no longer holds.
            self.status.say(None)
            await self.act(session.take, finished)
            if session.request.sweep:
                await self._sweep()

        self.jobs.start("run", task, done, self.complain if session.run else self.fail_or_complain)

    async def _go_to_fault(self) -> None:
        await self.act(self.session.go_to_fault)
        blamed = [row for row, entry in enumerate(self.extra.lines) if self.session.is_blamed(entry.link)]
        if blamed:
            self.extra.place(blamed[0])
            self.extra.focus()

    async def _run_again(self) -> None:
        self.status.say(aside("Running both again."))
        await self.reload()

    async def _sweep(self) -> None:
        session, run = self.session, self.session.finished_run

        def task(job: Job) -> None:
            def show(trial: Trial) -> None:
                self.jobs.post(job, self.does(session.take_trial, trial))

            sweep(session.request, run, job, show)

        self.work("sweep", task, lambda _: None)
        await self.act(session.begin_sweep)
        self.extra.focus()

    async def moved(self, pane: Pane) -> None:
        if pane is self.arc:
            await self.act(self.session.move_in_arc, pane.cursor)
        elif pane is self.llvm:
            await self.act(self.session.move_in_llvm, pane.cursor)

    async def chosen(self, pane: Pane) -> None:
        if pane.link is None:
            raise NotReady(
                "This row leads nowhere. Try an object in the heap, a cause, a memory fault or an audit finding."
            )
        if pane is self.heap:
            await self.act(self.session.watch, pane.link)
            return
        link = pane.link
        await self.act(self.session.show_llvm if pane is self.audit else self.session.choose_detail, link)
        if pane is self.audit or isinstance(link, LlvmLink):
            self.llvm.focus()

    async def on_pane_title_clicked(self, message: Pane.TitleClicked) -> None:
        await self.act(self.session.open_tab, message.word)
