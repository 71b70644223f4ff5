"""Moving about in the stepper."""

import re

from arctui.report.steps import Place
from arctui.sessions.walk import Base
from arctui.targets.request import Request
from arctui.tui.actions import bindings
from arctui.tui.pane import Pane
from arctui.tui.stepper_lists import matching_functions
from arctui.tui.stepper_view import StepperView


class Navigator(StepperView):
    """Turns keys and clicks into moves of the walk."""

    BINDINGS = bindings(
        *("forward", "backward", "skip_forward", "skip_backward", "next_item", "previous_item", "filter", "next_tab"),
        *("definition", "jump_back", "compare", "pin", "since_reload", "fold", "layout", "full"),
    )
    _last_destination: tuple[Place, int] | None = None

    def moved(self, pane: Pane) -> None:
        if not (walk := self.walk):
            return
        if pane is self.functions and self.listed:
            walk.open(self.listed[pane.cursor], walk.step.phase if len(walk.track.steps) > 2 else None)
            self.show()
        elif pane is self.passes and pane.current:
            place = pane.current.link
            # Stepping up into a folded run should land on its nearest pass.
            upward = place.step < walk.index and walk.is_quiet(place.step)
            walk.go(walk.index - 1 if upward and walk.is_quiet(walk.index - 1) else place.step)
            self.show(steady=True)
        elif pane is not self.details and self.view.rows:
            walk.row = self.view.after_row
            self.draw_details()

    def on_pane_clicked(self, event: Pane.Clicked) -> None:
        if event.pane is self.details and event.word in self.details.names:
            self.details.switch(event.word)
            self.update()
        elif self.walk and event.pane.twin and re.fullmatch(r"%\d{1,20}", event.word):
            var = int(event.word[1:])
            self.walk.value = self.walk.step.diff.renames.get(var) if event.pane is self.view.old else var
            self.details.switch("Value")
            self.update()
            event.prevent_default()

    def chosen(self, pane: Pane) -> None:
        if not (walk := self.walk):
            return
        if pane is self.view.new and (row := self.view.current):
            diff = walk.step.diff
            if diff.after and row.after is not None:
                walk.follow_next(diff.after.vars_at(row.after))
            elif diff.before and row.before is not None:
                walk.follow_next(
                    tuple(diff.renames[var] for var in diff.before.vars_at(row.before) if var in diff.renames)
                )
            self.details.switch("Changes" if walk.value is None else "Value")
            self.update()
            if walk.value is None:
                self.say("No value is followed. Press it on a row that names one.", "muted")
            return
        if pane is self.details and pane.current and isinstance(pane.current.link, Place):
            self.go_to(pane.current.link)
        self.view.new.focus()

    def go_to(self, place: Place, *, remember: bool = True) -> None:
        if self.walk:
            self.walk.jump(place, remember=remember)
            self.show(place if place.before is not None or place.after is not None else None)

    def unselect(self) -> bool:
        if not self.walk or self.walk.value is None:
            return False
        self.walk.value = None
        self.details.switch("Changes")
        return True

    def action_forward(self, direction: int = 1) -> None:
        if not self.walk:
            return
        if (index := self.walk.neighbour(direction)) is None:
            self.say(f"This is the {'last' if direction > 0 else 'first'} checkpoint.", "muted")
        else:
            self.walk.go(index)
            self.show(steady=True)

    def action_backward(self) -> None:
        self.action_forward(-1)

    def action_skip_forward(self, direction: int = 1) -> None:
        if not (walk := self.walk) or walk.value is None:
            self.say(f"Follow a value first: press {self.key_for('select')} on an instruction.")
        elif ahead := [index for index in self._history if (index - walk.index) * direction > 0]:
            walk.go(ahead[0 if direction > 0 else -1])
            self.show(steady=True)
        else:
            self.say(f"No {'later' if direction > 0 else 'earlier'} pass touches %{walk.value}.")

    def action_skip_backward(self) -> None:
        self.action_skip_forward(-1)

    def next_change(self, direction: int) -> None:
        if not (walk := self.walk) or self.view.next_change(direction):
            return
        # Run on into the next pass or, between two captures, the next function that differs.
        if walk.comparison.other:
            ahead = [at for at in self.listed[::direction] if (at - walk.function) * direction > 0]
            if (found := next((at for at in ahead if walk.comparison.differs([at])), None)) is not None:
                walk.open(found)
        else:
            indexes = range(walk.index + direction, len(walk.track.steps) if direction > 0 else -1, direction)
            if (found := next((at for at in indexes if walk.track.steps[at].changed), None)) is not None:
                walk.go(found)
        if found is None:
            self.say("No more changes that way.", "muted")
        else:
            self.show()
            self.view.next_change(direction, from_edge=True)

    def action_next_item(self) -> None:
        self.step_through(self.functions, 1, "function")

    def action_previous_item(self) -> None:
        self.step_through(self.functions, -1, "function")

    def action_filter(self) -> None:
        def apply(text: str) -> None:
            if walk := self.walk:
                self.name_filter, self.listed = text, matching_functions(walk, text)
                if self.listed and walk.function not in self.listed:
                    walk.open(self.listed[0])
                self.show()

        self.ask("Filter functions", apply, self.name_filter, on_edit=apply)

    def action_next_tab(self) -> None:
        self.details.switch()
        self.update()

    def action_definition(self) -> None:
        if not (walk := self.walk):
            return
        if not (places := walk.destinations(walk.row) if self.view.rows else []):
            self.say("This row has no target, callee or operand.", "muted")
            return
        # Coming back and asking again takes the row's next destination.
        here = Place(None, walk.row, walk.index, walk.function)
        turn = self._last_destination[1] + 1 if self._last_destination and self._last_destination[0] == here else 0
        self._last_destination = here, turn
        self.go_to(places[turn % len(places)])

    def action_jump_back(self) -> None:
        if self.walk and self.walk.trail:
            self.go_to(self.walk.trail.pop(), remember=False)
        else:
            self.say("No jump to return from.", "muted")

    def _rebase(self, base: Base) -> None:
        if self.walk:
            self.walk.base = base
            self.show(steady=True)

    def action_compare(self) -> None:
        if walk := self.walk:
            self._rebase(
                "first" if walk.base == "previous" else "pinned" if walk.base == "first" and walk.pinned else "previous"
            )

    def action_pin(self) -> None:
        if walk := self.walk:
            walk.pinned = "" if walk.pinned == walk.step.phase else walk.step.phase
            self._rebase("pinned" if walk.pinned else "previous")

    def action_since_reload(self) -> None:
        if self.walk and self.walk.last_run:
            self._rebase("previous" if self.walk.base == "last run" else "last run")
        else:
            self.say(f"There is no earlier run yet. Use --watch, or {self.key_for('reload')} after an edit.")

    def action_fold(self) -> None:
        if self.walk:
            self.walk.folded = not self.walk.folded
            self.update()
            self.say(f"Passes that changed nothing are {'folded' if self.walk.folded else 'shown'}.", "muted")

    def action_layout(self) -> None:
        self.view.toggle_layout(self.narrow)
        self.show(steady=True)
        if self.walk and (self.walk.step.alone or not self.walk.step.has_ir):
            self.say("This checkpoint has no diff to rearrange.", "muted")

    def action_full(self) -> None:
        if self.walk and self.walk.comparison.capture.origin.engine == "builtin":
            self.say("Every checkpoint has its IR already.", "muted")
            return
        other = self.request.other
        self.load(Request(self.request.target.with_options(full=True), other and other.with_options(full=True)))
