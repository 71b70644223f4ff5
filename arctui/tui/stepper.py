"""The stepper, with the checker's findings laid over it and a way into the machine."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from arctui.captures.comparison import Comparison, Side
from arctui.report.side_by_side import Marks
from arctui.report.steps import Place
from arctui.report.styled import Line, Span, line
from arctui.sessions.walk import Walk
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.target import Target
from arctui.tui.actions import bindings
from arctui.tui.pane import Pane
from arctui.tui.stepper_keys import Navigator

if TYPE_CHECKING:
    from arctui.sessions.verdicts import Verdicts


class Stepper(Navigator):
    BINDINGS = bindings("fault", "witness", "execute", "dual", "bless")
    TABS = ("Changes", "Findings", "Value", "Contract", "Source", "Log")
    HINTS = {
        "backward forward": "pass",
        "next": "next change",
        "fault": "fault",
        "select": "follow value",
        "execute": "execute",
        "previous_item next_item": "function",
        "search": "search",
        "export": "export",
        "next_tab": "tab",
    }
    verdicts: "Verdicts | None" = None

    def arrived(self, comparison: Comparison) -> None:
        first, self.verdicts = self.walk is None, None
        super().arrived(comparison)
        if not (walk := self.walk):
            return
        start = walk.function, walk.index, walk.row

        def task(job: Job) -> "Verdicts":
            from arctui.sessions.verdicts import Verdicts

            return Verdicts(comparison, self.request.target.config.builtins, job)

        def done(verdicts: "Verdicts") -> None:
            self.verdicts = verdicts
            untouched = first and start == (walk.function, walk.index, walk.row) and not comparison.other
            if untouched and not self.wanted[1] and verdicts.choose_next(walk, only_here=bool(self.wanted[0])):
                self._show_finding()
            else:
                self.update()

        self.work("check", task, done, after_paint=True)

    def judged(self) -> object:
        return self.verdicts and (self.verdicts, id(self.verdicts.selected))

    def marks(self, walk: Walk) -> tuple[Marks, Marks]:
        marks = super().marks(walk)
        for mark, side in zip(marks, (walk.step.before, walk.step.after), strict=True):
            if self.verdicts and side:
                self.verdicts.annotate(mark, side)
        return marks

    def badge(self, function: int) -> Span:
        differs, role = super().badge(function)
        if not self.verdicts or not self.walk:
            return differs, role
        text, role = self.verdicts.badge(self.walk.comparison.subject(function)[1])
        return f"{differs} {text}", role

    def faulty_steps(self, walk: Walk) -> set[int]:
        steps = enumerate(walk.track.steps)
        return {index for index, step in steps if self.verdicts and self.verdicts.introduces_fault(step.side)}

    def tab_lines(self, walk: Walk, tab: str) -> Sequence[Line]:
        if tab not in ("Findings", "Contract"):
            return super().tab_lines(walk, tab)
        if not self.verdicts:
            return [line(("Checking…", "muted"))]
        return (self.verdicts.finding_lines if tab == "Findings" else self.verdicts.contract_lines)(walk.step.side)

    def chosen(self, pane: Pane) -> None:
        if (
            pane is self.details
            and self.details.tab == "Findings"
            and self.verdicts
            and pane.current
            and pane.current.link
        ):
            self.verdicts.select(pane.current.link)
            self._show_finding()
        super().chosen(pane)

    def unselect(self) -> bool:
        if super().unselect():
            return True
        if not (self.verdicts and self.verdicts.selected):
            return False
        self.verdicts.select(None)
        return True

    def _show_finding(self, row: int | None = None) -> None:
        if self.verdicts and self.walk and (place := self.verdicts.place(self.walk)):
            self.details.switch("Findings")
            self.go_to(
                Place(None, place.after if row is None else row, place.step, place.function), remember=row is None
            )

    def action_fault(self) -> None:
        if not self.verdicts or not self.walk:
            self.say("Still checking…", "muted")
        elif self.verdicts.choose_next(self.walk):
            self._show_finding()
        else:
            self.details.switch("Findings")
            self.update()
            self.say("No fault was found.")

    def action_witness(self) -> None:
        if self.verdicts and self.walk and (self.verdicts.selected or self.verdicts.choose_next(self.walk)):
            row, remark = self.verdicts.next_stop()
            self._show_finding(row)
            self.say(remark)
        else:
            self.action_fault()

    @property
    def _source(self) -> Path | None:
        """The current program's file, if it is on this machine."""
        if (
            self.walk
            and not self.walk.comparison.capture.origin.saved_in
            and (path := self.walk.step.side.program.source_path)
        ):
            return Path(path)
        return None

    def action_bless(self) -> None:
        from arctui.ori.recorded.baselines import baselines_beside
        from arctui.snapshots.bless import corpus_root_of
        from arctui.snapshots.runner import Corpus
        from arctui.tui.review import Review

        if (source := self._source) and baselines_beside(source):
            options = self.request.target.options
            self.attempt(
                lambda: self.app.push_screen(Review(Corpus(Target(corpus_root_of(source), options), only=source)))
            )
        else:
            self.say("There are no baselines beside this program; `arctui test DIR --bless` makes them.")

    def action_dual(self) -> None:
        from arctui.dual.runner import DualRequest
        from arctui.tui.replay import ReplayScreen

        if source := self._source:
            self.app.push_screen(ReplayScreen(DualRequest(Target(source, self.request.target.options))))
        else:
            self.say("A dual run needs the `.ori` source; open that instead.")

    def action_execute(self) -> None:
        if self.walk:
            side = self.walk.step.side
            self.attempt(lambda: self._execute(side))

    def _execute(self, side: Side) -> None:
        from arctui.blame.execution import Execution, RunRequest
        from arctui.blame.execution import prepare as prepare_run
        from arctui.machine.arguments import parse_arguments
        from arctui.tui.debugger import Debugger

        assert self.walk
        comparison, phase = self.walk.comparison, side.checkpoint.phase
        # A function that only the older side of a comparison has runs as that side's.
        is_newer = any(program is side.program for program in comparison.capture.programs)
        origin = comparison.captures[-1 if is_newer else 0].origin
        target = self.request.targets[-1 if is_newer else 0]
        if target.path.is_dir() and Path(side.program.name).is_file():
            target = target.document(Path(side.program.name))

        def prepare(entry: str) -> Execution:
            return prepare_run(
                comparison.captures[-1 if is_newer else 0], side.program, entry, phase, target.config.builtins
            )

        def start(execution: Execution, arguments: list[str]) -> None:
            parse_arguments(execution.function, arguments)
            self.app.push_screen(
                Debugger(RunRequest(target, execution.entry, phase, tuple(arguments)), origin, execution)
            )

        def answered(text: str) -> None:
            try:
                arguments = shlex.split(text)
            except ValueError as error:
                raise ArctuiError(f"cannot read the arguments: {error}") from error
            start(prepare("main") if has_main and not arguments else own, arguments)

        own, has_main = prepare(side.history.name), "main" in side.program.at(phase)
        if not own.function.params or own.entry == "main":
            start(own, [])
        else:
            types = " ".join(f"<{param.ty}>" for param in own.function.params)
            opening = "Enter runs @main; or type" if has_main else "Type"
            self.ask(f"{opening} arguments for @{own.entry}, quoted as in a shell: {types}", answered)
