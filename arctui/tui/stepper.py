"""The stepper's screen: functions, passes, and the IR before and after."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from arctui.captures.comparison import Comparison
from arctui.sessions.routes import Lead
from arctui.sessions.stepper import StepperSession
from arctui.sessions.stepper_view import StepperView
from arctui.support.errors import ArctuiError
from arctui.targets.request import Request
from arctui.tui.diff_view import DiffView
from arctui.tui.pane import Pane
from arctui.tui.reducing import ReduceAction
from arctui.tui.sides import present_details, sidebar_actions, size_sidebar
from arctui.tui.workbench import Handler, Workbench

_NEED_A_RUN = "execute", "reduce"


class Stepper(Workbench[StepperView]):
    session: StepperSession
    AUTO_FOCUS = "#after"
    HINTS = {
        "backward forward": "pass",
        "next": "next change",
        "fault": "fault",
        "repair": "repair",
        "select": "follow value",
        "execute": "execute",
        "previous_item next_item": "function",
        "zoom": "zoom",
        "reduce": "reduce",
        "search": "search",
        "export": "export",
        "next_tab": "tab",
    }
    DEFAULT_CSS = """
    Stepper #functions { max-height: 55%; }
    Stepper #details { height: 25%; min-height: 6; }
    Stepper #details.short { height: 4; min-height: 4; }
    Stepper.narrow #body { layout: vertical; }
    Stepper.narrow #lists { layout: horizontal; width: 1fr; height: 5; }
    Stepper.narrow #functions { max-height: 100%; }
    Stepper.narrow #details { min-height: 4; }
    """

    def __init__(
        self,
        request: Request,
        loaded: Comparison | None = None,
        *,
        function: str | None = None,
        phase: str | None = None,
        lead: Lead | None = None,
        watch: bool = False,
    ) -> None:
        super().__init__()
        self.session = StepperSession(request, function, phase, lead)
        self._loaded = loaded
        self._watch = watch
        self.functions = Pane("functions")
        self.passes = Pane("passes")
        self._lists = Vertical(self.functions, self.passes, id="lists")
        self.view = DiffView()
        self.details = Pane("details", always_marked=False)

    def panes(self) -> Iterator[Widget]:
        yield Horizontal(self._lists, Vertical(self.view, self.details), id="body")

    def present(self, view: StepperView) -> None:
        size_sidebar(self._lists, view.side_width, self.view.new)
        is_stacked = not self.has_class("narrow") and not self.maximized
        self.functions.styles.height = len(view.functions.lines) + 2 if is_stacked else None
        self.functions.present(view.functions)
        self.passes.present(view.passes)
        self.view.present(view.diff, view.reveal)
        present_details(self.details, view.details)
        hints = {names: word for names, word in self.HINTS.items() if view.can_run or names not in _NEED_A_RUN}
        self.status.show_hints(hints | {"backward forward": "commit"} if view.is_history else hints)

    def own_actions(self) -> dict[str, Handler]:
        session = self.session
        return {
            "fault": self.does(session.next_fault),
            "witness": self.does(session.next_witness_stop),
            "reduce": ReduceAction(self, session.reduce_request),
            "repair": self.does(session.preview_repair),
            "execute": self.does(session.execute),
            "dual": self.does(session.replay),
            "bless": self.does(session.review),
            "forward": self.does(session.next_pass, 1),
            "backward": self.does(session.next_pass, -1),
            "skip_forward": self.does(session.next_pass_of_value, 1),
            "skip_backward": self.does(session.next_pass_of_value, -1),
            "next_item": self.does(session.next_function, 1),
            "previous_item": self.does(session.next_function, -1),
            "filter": self.does(session.ask_filter),
            "next_tab": self.does(session.next_tab),
            "definition": self.does(session.go_to_definition),
            "jump_back": self.does(session.jump_back),
            "compare": self.does(session.next_base),
            "pin": self.does(session.pin),
            "since_reload": self.does(session.compare_with_last_run),
            "fold": self.does(session.toggle_fold),
            "layout": self.does(session.toggle_layout),
            "full": self._load_in_full,
            **sidebar_actions(self, session.sidebar),
        }

    async def on_mount(self) -> None:
        await self.start(self._inputs if self._watch else None)

    def _inputs(self) -> list[Path]:
        return self.session.state.request.inputs()

    async def reload(self) -> None:
        request = self.session.state.request
        loaded, self._loaded = self._loaded, None
        if loaded is None:
            self.jobs.start("load", partial(self.session.load, request), partial(self._take, request), self._failed)
        else:
            await self._take(request, loaded)

    async def _load_in_full(self) -> None:
        request = self.session.request_in_full()
        self.jobs.start("load", partial(self.session.load, request), partial(self._take, request), self.complain)

    async def _take(self, request: Request, comparison: Comparison) -> None:
        session = self.session
        try:
            reply = await self.in_session(partial(session.take, request, comparison))
        except ArctuiError as error:
            await self._failed(error)
            return
        await self.act(lambda: reply)
        if comparison.other:
            self.work("compare", partial(session.find_differing, comparison), session.take_differing, after_paint=True)
        self.work("check", partial(session.check, comparison), session.take_verdicts, after_paint=True)

    async def _failed(self, error: ArctuiError) -> None:
        if self.is_all_there_is and not self.session.state.walk:
            self.app.fail(error)
        else:
            await self.act(self.session.take_failure, error)

    async def moved(self, pane: Pane) -> None:
        if pane is self.functions:
            await self.act(self.session.open_listed, pane.cursor)
        elif pane is self.passes and pane.link:
            await self.act(self.session.open_pass, pane.link.step)
        elif pane is not self.details and self.view.rows:
            await self.act(self.session.move_to_row, self.view.after_row)

    async def chosen(self, pane: Pane) -> None:
        if pane is self.view.new:
            await self.act(self.session.follow_next_value, self.view.current)
        elif pane is self.details:
            await self.act(self.session.choose_detail, pane.link)
        self.view.new.focus()

    async def next_change(self, direction: int) -> None:
        with self.one_paint():
            if not self.view.next_change(direction):
                await self.act(self.session.next_changed, direction)
            await self.moved(self.view.new)

    async def on_pane_clicked(self, message: Pane.Clicked) -> None:
        if not message.pane.twin or not self.session.state.walk:
            return
        is_older = message.pane is self.view.old
        named = partial(self.session.variable_named, message.word, self.view.current, on_older_side=is_older)
        var = await self.in_session(named)
        if var is not None:
            message.prevent_default()
            await self.act(self.session.follow, var)

    async def on_pane_title_clicked(self, message: Pane.TitleClicked) -> None:
        await self.act(self.session.open_tab, message.word)
