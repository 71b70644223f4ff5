"""The stepper: a walk through a comparison, with the checker's findings laid over it."""

import os
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from arctui.captures.comparison import Comparison
from arctui.captures.model import Origin
from arctui.diff.changes import AlignedRow
from arctui.engines.compiler import Ability
from arctui.engines.protocol import Options
from arctui.history.model import HistoryCapture
from arctui.report.places import Place
from arctui.report.steps import maker_label
from arctui.report.styled import Span
from arctui.sessions.diff import Reveal
from arctui.sessions.routes import Lead, ToProgramReview, ToReplay
from arctui.sessions.session import NotReady, Question, Remark, Reply, Session, aside, no_more
from arctui.sessions.stepper_lists import matching_functions
from arctui.sessions.stepper_view import StepperPresenter, StepperState, StepperTab, StepperView, difference_answer
from arctui.sessions.views import tab_after, tab_named
from arctui.sessions.walk import Base, Walk, first_with_rc_ops
from arctui.support.errors import ArctuiError
from arctui.support.job import Job
from arctui.targets.offers import Verb
from arctui.targets.request import Request
from arctui.targets.target import Target

if TYPE_CHECKING:
    from arctui.blame.judge import Blamed
    from arctui.reduce.model import ReduceRequest
    from arctui.report.html.page import Page
    from arctui.sessions.verdicts import Verdicts


class StepperSession(Session[StepperView]):
    def __init__(
        self, request: Request, function: str | None = None, phase: str | None = None, lead: Lead | None = None
    ) -> None:
        super().__init__()
        self.state = StepperState(request)
        self._wanted_function = function
        self._wanted_phase = phase
        self._lead = lead
        self._parting: Place | None = None
        """Where the run that led here first went wrong."""
        self._presenter = StepperPresenter(lambda name: self.key_for(name))
        self.sidebar = self._presenter.sidebar
        self._reveal: Reveal | None = None
        self._layout = 0, False
        """The terminal's width, and whether the diff had one column. A change moves its rows."""
        self._opened_at: Place | None = None
        """Where the first load put the user. If they are still there when a fault is found, it is shown."""
        self._last_destination: tuple[Place, int] | None = None
        self._witness_stop = -1

    @property
    def walk(self) -> Walk:
        if not self.state.walk:
            raise NotReady("Nothing is loaded yet.")
        return self.state.walk

    # Loading

    def load(self, request: Request, job: Job) -> Comparison:
        """This and `check` change nothing, so they can run beside commands."""
        job.progress("loading")
        comparison = request.load(job)
        if comparison.other and not self.state.walk:
            comparison.first_parting()
        return comparison

    def take(self, request: Request, comparison: Comparison) -> Reply:
        state = self.state
        remark = None
        if state.walk:
            state.stale = comparison.outdated_since(state.walk.comparison)
            state.walk.reload(comparison)
            self._opened_at = self._parting = state.wrong = None
        else:
            remark = self._open(comparison)
        state.request = request
        state.error_location = None
        state.verdicts = state.selected = None
        state.differing = None
        state.listed = matching_functions(comparison, state.name_filter)
        if state.stale or _is_troubled(comparison):
            state.tab = StepperTab.LOG
        elif state.tab is StepperTab.LOG:
            state.tab = StepperTab.CHANGES
        self._show(steady=True)
        return remark

    def _open(self, comparison: Comparison) -> Remark | None:
        chosen = comparison.choose(self._wanted_function, self._wanted_phase)
        seeks_difference = bool(comparison.other) and not self._wanted_function and not self._wanted_phase
        parting = comparison.first_parting() if seeks_difference else None
        function = parting[0] if parting else first_with_rc_ops(comparison, chosen)
        self.state.walk = Walk(comparison, function, self._wanted_phase)
        self.state.stale = ""
        self.walk.go_to_first_change()
        shown = self.walk.shown
        if shown and self._lead and self._lead.row in range(len(shown.rows)):
            self.walk.row = self._lead.row or 0
            self._parting = self._here()
            self.state.wrong = function
        elif self._lead or (not comparison.other and not self._wanted_phase):
            self._opened_at = self._here()
        if not seeks_difference or parting:
            return None
        if gaps := comparison.gaps(chosen):
            return Remark(f"No difference in what could be compared, but {gaps[0]}", "unverified")
        return Remark("No difference, numbering and block order aside.", "clean")

    def take_failure(self, error: ArctuiError) -> None:
        self.state.stale = str(error)
        self.state.error_location = error.location
        self.state.tab = StepperTab.LOG

    def check(self, comparison: Comparison, job: Job) -> "Verdicts":
        from arctui.sessions.verdicts import Verdicts  # noqa: PLC0415 - the checker loads after the first paint

        return Verdicts(comparison, self.state.request.target.config.builtins, job)

    @staticmethod
    def find_differing(comparison: Comparison, job: Job) -> frozenset[int]:
        differing = set()
        for index in range(len(comparison)):
            job.check()
            if comparison.differs([index]):
                differing.add(index)
        return frozenset(differing)

    def take_differing(self, differing: frozenset[int]) -> None:
        self.state.differing = differing

    def take_verdicts(self, verdicts: "Verdicts") -> None:
        if verdicts.comparison is not self.walk.comparison:
            return
        self.state.verdicts = verdicts
        if self._opened_at == self._here():
            self._select(verdicts.opening(self.walk.step.side.history, only_here=bool(self._wanted_function)))

    # What the screen shows

    def view(self, width: int) -> StepperView:
        reveal, self._reveal = self._reveal, None
        view = self._presenter.view(self.state, width, reveal)
        layout = width, view.diff.old is None
        if layout != self._layout and self.state.walk and not reveal:
            view = replace(view, reveal=Reveal(Place(after=self.walk.row)))
        self._layout = layout
        return view

    def set_zoomed(self, *, zoomed: bool) -> None:
        self.sidebar.covered = zoomed

    def answer(self) -> list[Span]:
        state = self.state
        if state.stale:
            return [(f"✗ {state.stale.splitlines()[0]}", "fault")]
        if state.walk and any(program.failed for program in state.walk.comparison.capture.programs):
            return [("✗ the build failed", "fault"), ("; this is what it printed first, and Log says why", "")]
        if state.walk and state.walk.comparison.other:
            return difference_answer(state.walk.comparison, state.differing)
        if self._lead and self._parting and not state.selected:
            return [("✗ wrong result", "fault"), (f": {self._lead.text}", "")]
        return state.verdicts.answer(state.selected) if state.verdicts else [("Checking…", "muted")]

    def _show(self, *, steady: bool = False, first_change: int = 0) -> None:
        self._reveal = Reveal(Place(after=self.walk.row), steady, first_change)

    def _here(self) -> Place:
        return Place(None, self.walk.row, self.walk.index, self.walk.function)

    def heading(self) -> list[Span]:
        path, walk = self.state.request.target.path, self.state.walk
        spans = [(PurePath(path).name or str(path), "strong")]
        if walk:
            position = f" {walk.index + 1}/{len(walk.track.steps)}"
            spans += (f"  {walk.track.short_title}", "accent"), (f"  {walk.step.phase}", ""), (position, "muted")
            spans += maker_label(walk.step)
            if walk.base is not Base.PREVIOUS:
                spans.append((f"  against {walk.base}", "changed"))
            if self.state.verdicts and (rules := self.state.verdicts.rules_of(walk.step.side.history)):
                spans.append((f"  rules: {rules}", "muted"))
        if self.state.stale:
            spans.append(("  STALE" if walk else "  NOT LOADED", "fault"))
        return spans

    def origins(self) -> list[Origin]:
        return [capture.origin for capture in self.walk.comparison.captures] if self.state.walk else []

    def command(self) -> str:
        if not self.state.walk:
            return self.state.request.command()
        step = self.walk.step
        phase = step.phase if step.phase in step.side.history.phases else None
        return self.state.request.command(self.walk.track.name, phase)

    def opened(self) -> tuple[Verb, Path] | None:
        request = self.state.request
        is_plain = type(request) is Request and type(request.target) is Target and not request.other
        return (Verb.STEP, request.target.path) if is_plain else None

    def options(self) -> Options:
        return self.state.request.target.options

    def page(self, job: Job) -> "Page | None":
        from arctui.report.html.pages import comparison_page  # noqa: PLC0415 - not needed for the first paint

        if not self.state.walk:
            return None
        comparison, request = self.walk.comparison, self.state.request
        return comparison_page(comparison, comparison.choose(None), request.command(), request.target.config, job)

    def location(self) -> tuple[Path, int] | None:
        """A failed load's error, else the source line behind the cursor or, with no source, the line of the IR."""
        error_location = self.state.error_location
        if error_location and os.path.isfile(error_location[0]):
            return error_location
        if not self.state.walk:
            return self.state.request.target.path, 1
        side = self.walk.step.side
        path, _ = self.walk.source()
        if path:
            span = self.walk.source_span()
            return Path(path), span[0] if span else 1
        listing = side.checkpoint.listing
        return (Path(listing.file), listing.file_line(self.walk.row)) if listing else None

    # Moving

    def move_to_row(self, row: int) -> None:
        self.walk.row = row

    def open_listed(self, position: int) -> None:
        if self.state.listed:
            keeps_phase = len(self.walk.track.steps) > 2
            self.walk.open(self.state.listed[position], self.walk.step.phase if keeps_phase else None)
            self._show()

    def next_function(self, direction: int) -> Reply:
        listed = self.state.listed
        if self.walk.function in listed:
            position = listed.index(self.walk.function) + direction
            if 0 <= position < len(listed):
                self.open_listed(position)
                return None
        return no_more(direction, "function")

    def open_pass(self, index: int) -> None:
        walk = self.walk
        # Stepping up into a folded run should land on its nearest pass.
        if index < walk.index and walk.is_quiet(index) and walk.is_quiet(walk.index - 1):
            index = walk.index - 1
        self._go(index)

    def _go(self, index: int) -> None:
        self.walk.go(index)
        self._show(steady=True)

    def next_pass(self, direction: int) -> Reply:
        index = self.walk.neighbour(direction)
        if index is None:
            return aside(f"This is the {'last' if direction > 0 else 'first'} checkpoint.")
        self._go(index)
        return None

    def next_pass_of_value(self, direction: int) -> Reply:
        walk = self.walk
        if walk.value is None:
            return Remark(f"Follow a value first: press {self.key_for('select')} on an instruction.")
        ahead = [index for index in self._presenter.value_history(walk) if (index - walk.index) * direction > 0]
        if not ahead:
            name = walk.shown.var_name(walk.value) if walk.shown else "it"
            return Remark(f"No {'later' if direction > 0 else 'earlier'} pass touches {name}.")
        self._go(min(ahead) if direction > 0 else max(ahead))
        return None

    def next_changed(self, direction: int) -> Reply:
        """Run on into the next pass that changes something or, between two captures, the next such function."""
        walk = self.walk
        if walk.comparison.other:
            ahead = [at for at in self.state.listed[::direction] if (at - walk.function) * direction > 0]
            found = next((at for at in ahead if walk.comparison.differs([at])), None)
        else:
            indexes = range(walk.index + direction, len(walk.track.steps) if direction > 0 else -1, direction)
            found = next((at for at in indexes if walk.track.steps[at].changed), None)
        if found is None:
            return aside("No more changes that way.")
        if walk.comparison.other:
            walk.open(found)
        else:
            walk.go(found)
        self._show(first_change=direction)
        return None

    def go_to(self, place: Place, *, remember: bool = True) -> None:
        self.walk.jump(place, remember=remember)
        if place.before is None and place.after is None:
            self._show()
        else:
            self._reveal = Reveal(place)

    def go_to_definition(self) -> Reply:
        places = self.walk.destinations(self.walk.row) if self.walk.step.has_ir else []
        if not places:
            return aside("This row has no target, callee or operand.")
        # Coming back and asking again takes the row's next destination.
        turn = 0
        if self._last_destination and self._last_destination[0] == self._here():
            turn = self._last_destination[1] + 1
        self._last_destination = self._here(), turn
        self.go_to(places[turn % len(places)])
        return None

    def jump_back(self) -> Reply:
        if not self.walk.trail:
            return aside("No jump to return from.")
        self.go_to(self.walk.trail.pop(), remember=False)
        return None

    def ask_filter(self) -> Reply:
        return Question("Filter functions", self.set_filter, self.state.name_filter, live=True)

    def set_filter(self, text: str) -> None:
        listed = matching_functions(self.walk.comparison, text)
        self.state.name_filter = text
        self.state.listed = listed
        if listed and self.walk.function not in listed:
            self.walk.open(listed[0])
        self._show()

    # Values

    def follow_next_value(self, row: AlignedRow | None) -> Reply:
        walk, diff = self.walk, self.walk.step.diff
        if row and diff.after and row.after is not None:
            at_fault = self.state.verdicts.faulty_vars(walk.step.side, row.after) if self.state.verdicts else ()
            walk.follow_next((*at_fault, *diff.after.vars_at(row.after)))
        elif row and diff.before and row.before is not None:
            survivors = [diff.renames[var] for var in diff.before.vars_at(row.before) if var in diff.renames]
            walk.follow_next(tuple(survivors))
        if walk.value is None:
            self.state.tab = StepperTab.CHANGES
            return aside("No value is followed. Press it on a row that names one.")
        self.state.tab = StepperTab.VALUE
        return None

    def variable_named(self, word: str, row: AlignedRow | None, *, on_older_side: bool) -> int | None:
        """The variable of the newer side that a word in a row of the code stands for."""
        if not row:
            return None
        diff = self.walk.step.diff
        is_older = on_older_side or row.after is None
        function, at = (diff.before, row.before) if is_older else (diff.after, row.after)
        fragments = function.dialect.highlight_row(function, at) if function and at is not None else []
        var = next((fragment.var for fragment in fragments if fragment.text == word), None)
        return diff.renames.get(var) if is_older and var is not None else var

    def follow(self, var: int) -> None:
        self.walk.value = var
        self.state.tab = StepperTab.VALUE

    def unselect(self) -> bool:
        state = self.state
        if state.walk and state.walk.value is not None:
            state.walk.value = None
            state.tab = StepperTab.CHANGES
            return True
        had_finding = state.selected is not None
        state.selected = None
        return had_finding

    # What is compared, and how it is laid out

    def _rebase(self, base: Base) -> None:
        self.walk.base = base
        self._show(steady=True)

    def next_base(self) -> None:
        if self.walk.base is Base.PREVIOUS:
            self._rebase(Base.FIRST)
        elif self.walk.base is Base.FIRST and self.walk.pinned:
            self._rebase(Base.PINNED)
        else:
            self._rebase(Base.PREVIOUS)

    def pin(self) -> None:
        walk = self.walk
        walk.pinned = "" if walk.pinned == walk.step.phase else walk.step.phase
        self._rebase(Base.PINNED if walk.pinned else Base.PREVIOUS)

    def compare_with_last_run(self) -> Reply:
        if not self.walk.last_run:
            return Remark(f"There is no earlier run yet. Use --watch, or {self.key_for('reload')} after an edit.")
        self._rebase(Base.PREVIOUS if self.walk.base is Base.LAST_RUN else Base.LAST_RUN)
        return None

    def toggle_fold(self) -> Reply:
        self.walk.folded = not self.walk.folded
        return aside(f"Passes that changed nothing are {'folded' if self.walk.folded else 'shown'}.")

    def toggle_layout(self) -> Reply:
        self._presenter.layout.toggle()
        self._show(steady=True)
        if self.walk.step.alone or not self.walk.step.has_ir:
            return aside("This checkpoint has no diff to rearrange.")
        return None

    def next_tab(self) -> None:
        self.state.tab = tab_after(self.state.tab)

    def open_tab(self, name: str) -> None:
        self.state.tab = tab_named(name, self.state.tab)

    def choose_detail(self, link: "Place | Blamed | None") -> None:
        if isinstance(link, Place):
            self.go_to(link)
        elif link:
            self._select(link)

    # Findings

    @property
    def _verdicts(self) -> "Verdicts":
        if not self.state.verdicts:
            raise NotReady("Still checking…")
        return self.state.verdicts

    def _select(self, finding: "Blamed | None") -> None:
        self.state.selected = finding
        self._witness_stop = -1
        if finding:
            self.state.tab = StepperTab.FINDINGS
            self.go_to(self._verdicts.place_of(finding, self.walk.function))

    def next_fault(self) -> Reply:
        """With none, the next copy."""
        verdicts, selected = self._verdicts, self.state.selected
        fault = verdicts.next_fault(self.walk.step.side.history, selected)
        if self._parting and not fault:
            self._select(None)
            self.go_to(self._parting)
            return Remark("The checker finds no fault. This is where the run first goes wrong.", "fault")
        self._select(fault or verdicts.next_copy(selected))
        self.state.tab = StepperTab.FINDINGS
        return None if self.state.selected else Remark("No fault was found.")

    def preview_repair(self) -> Reply:
        return self._verdicts.preview_repair(self.walk.step.side.history, self.state.selected)

    def next_witness_stop(self) -> Reply:
        if not self.state.selected:
            self.next_fault()
        finding = self.state.selected
        if not finding:
            return Remark("No fault was found.")
        stops = self._verdicts.witness_stops(finding)
        self._witness_stop = (self._witness_stop + 1) % len(stops)
        row, remark = stops[self._witness_stop]
        place = self._verdicts.place_of(finding, self.walk.function)
        self.state.tab = StepperTab.FINDINGS
        self.go_to(Place(None, row, place.step, place.function), remember=False)
        return Remark(f"Witness {self._witness_stop + 1}/{len(stops)}: {remark}")

    # Other screens

    def request_in_full(self) -> Request:
        if self.state.walk and self.walk.comparison.capture.origin.traits.has_all_ir:
            raise NotReady("Every checkpoint has its IR already.")
        request = self.state.request
        other = request.other.with_options(full=True) if request.other else None
        return Request(request.target.with_options(full=True), other)

    def _source(self) -> Target | None:
        """The current program's file, if it is on this machine."""
        path = self.walk.step.side.program.source_path
        if not path or self.walk.comparison.capture.origin.saved_in:
            return None
        return Target(Path(path), self.options())

    def review(self) -> Reply:
        source = self._source()
        if source:
            source.refuse_if_never_run(Ability.SNAPSHOT)
        if not source or not source.has_baselines():
            return Remark("There are no baselines beside this program; `arctui test DIR --bless` makes them.")
        return ToProgramReview(source)

    def replay(self) -> Reply:
        source = self._source()
        return ToReplay(source) if source else Remark("A dual run needs the `.ori` source; open that instead.")

    def reduce_request(self) -> "ReduceRequest":
        """The source if the engine can compile it, and otherwise the IR."""
        from arctui.reduce.model import ReduceRequest  # noqa: PLC0415 - not needed for the first paint
        from arctui.reduce.signature import of_finding  # noqa: PLC0415

        side = self.walk.step.side
        capture = self.walk.comparison.capture
        if isinstance(capture, HistoryCapture):
            raise NotReady("A history is not reduced. Open the file without --history.")
        if not any(program is side.program for program in capture.programs):
            raise NotReady("This IR is an older version's. Open that version by itself to reduce it.")
        target = self.state.request.target
        if target.path.is_dir():
            target = target.document(Path(side.program.name))
        if not target.path.is_file():
            raise NotReady("This IR is in no one file here. Save it to one to reduce it.")
        selected = self.state.selected
        if not selected or not selected.finding.is_fault or selected.history is not side.history:
            selected = self._verdicts.next_fault(side.history, None, only_here=True)
        as_ir = target.is_source and not capture.origin.traits.compiles
        if not selected:
            return ReduceRequest(target, as_ir=as_ir)
        return ReduceRequest(target, of_finding(selected), selected.history.name, as_ir)

    def execute(self) -> Reply:
        from arctui.sessions.launch import launch  # noqa: PLC0415 - the machine is not needed for the first paint

        return launch(self.state.request, self.walk.comparison, self.walk.step.side)


def _is_troubled(comparison: Comparison) -> bool:
    programs = [program for capture in comparison.captures for program in capture.programs]
    return any(capture.problems for capture in comparison.captures) or any(program.failed for program in programs)
