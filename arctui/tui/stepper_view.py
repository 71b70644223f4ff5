"""The stepper's panes: functions, passes, and the IR before and after."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from arctui.captures.comparison import Comparison, Side
from arctui.captures.lineage import both_sides, value_history
from arctui.diff.changes import Change
from arctui.engines.protocol import Options
from arctui.report.side_by_side import Marks
from arctui.report.steps import Place, blamed, change_lines, notices, source_lines, value_lines
from arctui.report.styled import Line, Span, line, paragraph
from arctui.sessions.walk import Walk
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.request import Request
from arctui.tui.diff_view import DiffView
from arctui.tui.pane import Pane
from arctui.tui.stepper_lists import function_lines, matching_functions, pass_lines
from arctui.tui.tabs import Tabs
from arctui.tui.workbench import Workbench

if TYPE_CHECKING:
    from arctui.report.html.page import Page


class StepperView(Workbench):
    """Loads a comparison and draws it."""

    AUTO_FOCUS = "#after"
    DEFAULT_CSS = """
    StepperView #lists { width: 36; }
    StepperView #details { height: 25%; min-height: 6; }
    StepperView.narrow #body { layout: vertical; }
    StepperView.narrow #lists { layout: horizontal; width: 1fr; height: 5; }
    StepperView.narrow #details { min-height: 5; }
    """
    TABS: tuple[str, ...] = ("Changes", "Value", "Source", "Log")

    def __init__(
        self,
        request: Request,
        loaded: Comparison | None = None,
        *,
        function: str | None = None,
        phase: str | None = None,
        watch: bool = False,
    ) -> None:
        super().__init__()
        self.request, self._loaded, self.wanted, self._watch = request, loaded, (function, phase), watch
        self.walk: Walk | None = None
        self.stale = ""
        """Why the view no longer shows the files as they are."""
        self.name_filter = ""
        self.listed: list[int] = []
        self.functions, self.passes = Pane("functions", "Functions"), Pane("passes", "Passes")
        self.view, self.details = DiffView(), Tabs("details", *self.TABS)
        self._history: dict[int, list[Change]] = {}
        self._marks = Marks(), Marks()

    def panes(self) -> Iterator[Widget]:
        lists = Vertical(self.functions, self.passes, id="lists")
        yield Horizontal(lists, Vertical(self.view, self.details), id="body")

    def on_mount(self) -> None:
        if self._watch:
            self.attempt(lambda: self.watch_files(self.request.inputs))
        if self._loaded is not None:
            self.arrived(self._loaded)
        else:
            self.action_reload()

    # Loading

    def action_reload(self) -> None:
        self.load(self.request)

    def load(self, request: Request) -> None:
        def task(job: Job) -> Comparison:
            job.progress("loading")
            comparison = request.load(job)
            if comparison.other and not self.walk:
                comparison.first_parting()
            return comparison

        def done(comparison: Comparison) -> None:
            self.request = request
            self.arrived(comparison)

        self.work("load", task, done, self._failed if request is self.request else None)

    def arrived(self, comparison: Comparison) -> None:
        if self.walk:
            self.stale = comparison.outdated_since(self.walk.comparison)
            self.walk.reload(comparison)
        else:
            try:
                chosen = comparison.choose(*self.wanted)
            except ArctuiError as error:
                self._failed(error)
                return
            parting = comparison.first_parting() if comparison.other and not any(self.wanted) else None
            self.walk, self.stale = Walk(comparison, parting[0] if parting else chosen[0], self.wanted[1]), ""
            if comparison.other and not parting and not any(self.wanted):
                if gaps := comparison.gaps(chosen):
                    self.say(f"No difference in what could be compared, but {gaps[0]}", "unverified")
                else:
                    self.say("No difference, numbering and block order aside.", "clean")
        self.listed = matching_functions(self.walk, self.name_filter)
        troubled = any(capture.problems or any(p.failed for p in capture.programs) for capture in comparison.captures)
        if troubled or self.stale or self.details.tab == "Log":
            self.details.switch("Log" if troubled or self.stale else "Changes")
        self.show(steady=True)

    def _failed(self, error: ArctuiError) -> None:
        if not self.walk and not self.watching and len(self.app.screen_stack) == 1:
            self.app.fail(error)
            return
        self.stale = str(error)
        self.details.switch("Log")
        self.update()

    # Drawing

    def heading(self) -> list[Span]:
        spans = [(PurePath(self.request.target.path).name or str(self.request.target.path), "strong")]
        if walk := self.walk:
            position = f" {walk.index + 1}/{len(walk.track.steps)}"
            spans += (f"  @{walk.track.name}", "accent"), (f"  {walk.step.phase}", ""), (position, "muted")
            if walk.base != "previous":
                spans.append((f"  against {walk.base}", "changed"))
        return [*spans, ("  STALE" if self.walk else "  NOT LOADED", "fault")] if self.stale else spans

    def origin(self) -> str:
        labels = [capture.origin.label for capture in self.walk.comparison.captures] if self.walk else []
        return " ⇄ ".join(dict.fromkeys(labels))

    def command(self) -> str:
        if not self.walk:
            return self.request.command()
        step = self.walk.step
        return self.request.command(
            self.walk.track.name, step.phase if step.phase in step.side.history.phases else None
        )

    def options(self) -> Options:
        return self.request.target.options

    def not_ready(self) -> str:
        return "" if self.walk else "Nothing is loaded yet."

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.pages import comparison_page

        if not (walk := self.walk):
            return None
        return comparison_page(
            walk.comparison, walk.comparison.choose(None), self.request.command(), self.request.target.config, job
        )

    def location(self) -> tuple[Path, int] | None:
        """A failed load's error, else the source line behind the cursor or, with no source, the line of the IR."""
        if (error := re.search(r"(?m)(?:--> |^)([^\s:][^:\n]*):(\d{1,9})\b", self.stale)) and os.path.isfile(error[1]):
            return Path(error[1]), int(error[2])
        if not (walk := self.walk):
            return self.request.target.path, 1
        program, listing = walk.step.side.program, walk.step.side.checkpoint.listing
        if program.source_path:
            return Path(program.source_path), (walk.source_span() or (1,))[0]
        return (Path(listing.file), listing.file_line(walk.row)) if listing else None

    def show(self, place: Place | None = None, *, steady: bool = False) -> None:
        """Draw, with the cursor on a place or else on the walk's row."""
        self.draw(place or Place(after=self.walk.row if self.walk else 0), steady)
        self.draw_bars()

    def draw(self, place: Place | None = None, steady: bool = False) -> None:
        if self.changed("width", self.narrow):
            self.set_class(self.narrow, "narrow")
            place = place or Place(after=self.walk.row if self.walk else 0)
        if walk := self.walk:
            step = walk.step
            if self.changed("marks", step.diff, walk.value, self.judged()):
                self._history = {} if walk.value is None else value_history(walk.track, walk.index, walk.value)
                self._marks = self.marks(walk)
            titles = self._title(step.before, old=True), self._title(step.after, old=False)
            self.view.show(step, titles, self._marks, narrow=self.narrow)
            if place:
                self.view.reveal(place, steady=steady)
            self._draw_lists(walk)
        self.draw_details()

    def judged(self) -> object:
        """Changes whenever the marks that a subclass adds would."""
        return None

    def marks(self, walk: Walk) -> tuple[Marks, Marks]:
        old, new = (None, None) if walk.value is None else both_sides(walk.step.diff, walk.value)
        return Marks(old), Marks(new)

    def badge(self, function: int) -> Span:
        assert self.walk
        differs = self.walk.comparison.other and self.walk.comparison.differs([function])
        return (" ~", "changed") if differs else ("", "")

    def faulty_steps(self, walk: Walk) -> set[int]:
        return set()

    def _title(self, side: Side | None, *, old: bool) -> list[Span]:
        assert self.walk
        phase = side.checkpoint.phase if side else "absent"
        if self.walk.base == "last run":
            return [("last run · " if old else "now · ", "muted"), (phase, "label")]
        if self.request.other and self.walk.base == "previous":
            return [(f"{'BA'[old]} · {self.request.targets[not old].path.name} · ", "muted"), (phase, "label")]
        if self.walk.step.alone:
            return [(phase, "label")]
        ranged = not old and blamed(self.walk.step) != self.walk.step.phase
        return [
            ("before · " if old else "after · ", "muted"),
            (phase, "label"),
            (" · spans several passes" * ranged, "muted"),
        ]

    def _draw_lists(self, walk: Walk) -> None:
        if self.changed("functions", walk.comparison, walk.function, self.name_filter, self.judged()):
            self.functions.set_title(
                ("Functions", "label"), (f" /{self.name_filter}" * bool(self.name_filter), "accent")
            )
            cursor = self.listed.index(walk.function) if walk.function in self.listed else 0
            empty = [line((f"No match; {self.key_for('filter')} changes the filter.", "muted"))]
            self.functions.show(function_lines(walk, self.listed, self.badge) or empty, cursor)
        self.passes.show(*pass_lines(walk, self._history, self.faulty_steps(walk)))

    def draw_details(self) -> None:
        self.details.draw_tabs()
        walk, tab = self.walk, self.details.tab
        if not walk:
            self.details.show(paragraph(self.stale, "fault"))
        elif tab == "Source":
            self._draw_source(walk)
        elif self.changed("details", tab, self._marks, self.stale):
            cursor = 0 if self.changed("tab", tab, walk.step.diff) else None
            (self.details.show_prose if tab == "Findings" else self.details.show)(self.tab_lines(walk, tab), cursor)

    def tab_lines(self, walk: Walk, tab: str) -> Sequence[Line]:
        if tab == "Changes":
            return change_lines(walk.step)
        if tab == "Value":
            if value := self._marks[1].value:
                return value_lines(value, walk.track, self._history)
            return [line((f"Press {self.key_for('select')} on an instruction to follow its value.", "muted"))]
        lines = paragraph(self.stale, "fault") if self.stale else []
        lines += (entry for capture in walk.comparison.captures for entry in notices(capture))
        return lines or [line(("The compiler had nothing to say.", "muted"))]

    def _draw_source(self, walk: Walk) -> None:
        span, program = walk.source_span(), walk.step.side.program
        if self.changed("details", "Source", program.source, span):
            self.details.show(source_lines(program, span), span[0] - 1 if span else 0)
