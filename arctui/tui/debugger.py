"""The debugger's screen: the code, the stack, the variables and the heap."""

from collections.abc import Iterator
from functools import partial

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from arctui.blame.execution import Execution, RunRequest
from arctui.captures.model import Origin
from arctui.sessions.debugger import DebuggerSession, DebuggerView
from arctui.tui.bars import Bar
from arctui.tui.pane import Pane
from arctui.tui.time_travel import time_travel_actions
from arctui.tui.workbench import Handler, Workbench


class Debugger(Workbench[DebuggerView | None]):
    session: DebuggerSession
    AUTO_FOCUS = "#code"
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
    Debugger #code { height: 5fr; }
    Debugger #source { height: 2fr; min-height: 3; }
    Debugger #extra { height: 2fr; }
    Debugger #variables { height: 2fr; }
    Debugger #heap { height: 2fr; }
    """

    def __init__(self, request: RunRequest, origin: Origin, execution: Execution) -> None:
        super().__init__()
        self.session = DebuggerSession(request, origin, execution)
        self.code = Pane("code")
        self.source = Pane("source", always_marked=False)
        self.stack = Pane("stack")
        self.variables = Pane("variables", always_marked=False)
        self.heap = Pane("heap", always_marked=False)
        self.extra = Pane("extra", always_marked=False)
        self.chart = Bar("chart")

    def panes(self) -> Iterator[Widget]:
        left = Vertical(self.code, self.source, self.extra, id="left")
        yield Horizontal(left, Vertical(self.stack, self.variables, self.heap, id="right"))
        yield self.chart

    def present(self, view: DebuggerView | None) -> None:
        if view:
            self.code.present(view.code)
            self.source.display = view.source is not None
            if view.source:
                self.source.present(view.source)
            self.stack.present(view.stack)
            self.variables.present(view.variables)
            self.heap.present(view.heap)
            self.extra.present(view.extra)
            self.chart.show([view.chart])

    def own_actions(self) -> dict[str, Handler]:
        session = self.session
        return {
            "over": self.does(session.step_over, 1),
            "over_back": self.does(session.step_over, -1),
            "out": self.does(session.step_out, 1),
            "out_back": self.does(session.step_out, -1),
            "run_on": self.does(session.run_on, 1),
            "run_back": self.does(session.run_on, -1),
            "breakpoint": self.does(session.toggle_breakpoint),
            "force_unwind": self._force_unwind,
            "next_item": self.does(session.next_frame, 1),
            "previous_item": self.does(session.next_frame, -1),
            "pipeline": self.does(session.step_through),
            "dual": self.does(session.replay),
            **time_travel_actions(self, session),
            "next_tab": self.does(session.next_tab),
        }

    async def on_mount(self) -> None:
        await self.start()

    async def reload(self) -> None:
        self.work("run", partial(self.session.record, []), self.session.take)

    async def _force_unwind(self) -> None:
        session = self.session
        self.work(
            "run", partial(session.record, session.unwinds_with_next()), partial(session.take_unwound, session.time)
        )

    async def moved(self, pane: Pane) -> None:
        if pane is self.stack:
            await self.act(self.session.show_frame, pane.cursor)
        elif pane is self.code:
            await self.act(self.session.move_to_row, pane.cursor)

    async def chosen(self, pane: Pane) -> None:
        if pane is self.code:
            await self.act(self.session.toggle_breakpoint)
        elif pane is self.source:
            self.code.focus()
        elif pane is self.extra:
            await self.act(self.session.go_to_event, pane.link)
        else:
            await self.act(self.session.watch, pane.link)

    async def on_pane_title_clicked(self, message: Pane.TitleClicked) -> None:
        await self.act(self.session.open_tab, message.word)
