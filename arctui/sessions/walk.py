"""Where the user is in a comparison, and the moves from there."""

from typing import Literal

from arctui.captures.comparison import Comparison, Side, Step, Track
from arctui.captures.lineage import carry_row, carry_value, nearest_partner
from arctui.diff.changes import FunctionDiff
from arctui.ir import ops
from arctui.ir.model import Function, SourceRange
from arctui.report.steps import Place

Base = Literal["previous", "first", "pinned", "last run"]


class Walk:
    def __init__(self, comparison: Comparison, function: int = 0, phase: str | None = None) -> None:
        self.comparison = comparison
        self.last_run: Comparison | None = None
        self.function = self.index = self.row = 0
        """`row` is the cursor's row on the newer side, as of the last step that had IR."""
        self._row_step = 0
        self.value: int | None = None
        self._anchor: tuple[int, int, int | None] = 0, 0, None
        """The step, row and value that the user last chose."""
        self._carried: tuple[int, int | None] | None = None
        self.base: Base = "previous"
        self.pinned = ""
        self.folded = True
        self.trail: list[Place] = []
        self._custom: tuple[Side, Side, Step] | None = None
        self.open(function, phase)

    @property
    def track(self) -> Track:
        return self.comparison[self.function]

    @property
    def step(self) -> Step:
        """The current step, against whichever base is chosen."""
        step = self.track.steps[self.index]
        base = self._base_side(step)
        if not base or not step.after:
            return step
        if not self._custom or self._custom[0] is not base or self._custom[1] is not step.after:
            self._custom = base, step.after, Step(step.phase, base, step.after)
        return self._custom[2]

    def _base_side(self, step: Step) -> Side | None:
        steps = self.track.steps
        if self.base == "previous":
            return None
        if self.base == "first":
            return next((other.after for other in steps if other.has_ir), None)
        if self.base == "last run":
            found = self._same_function(self.last_run) if self.last_run else None
            steps = self.last_run[found].steps if self.last_run and found is not None else []
        wanted = self.pinned if self.base == "pinned" else step.phase
        return next((other.after for other in reversed(steps) if other.phase == wanted), None)

    @property
    def shown(self) -> Function | None:
        return self.step.side.checkpoint.function

    def is_quiet(self, index: int) -> bool:
        """Whether a step is folded away. The first and the last never are."""
        steps = self.track.steps
        step = steps[index]
        damaged = step.side.checkpoint.listing and not step.side.checkpoint.function
        return self.folded and 0 < index < len(steps) - 1 and not (step.changed or step.alone or damaged)

    def open(self, function: int, phase: str | None = None) -> None:
        """Show a function at a phase or, by default, at the first step that changed its IR."""
        self.function, self.value, self.row = function, None, 0
        steps = list(enumerate(self.track.steps))
        named = (index for index, step in reversed(steps) if step.phase == phase)
        changed = (index for index, step in steps if (step.has_ir or self.comparison.other) and step.changed)
        with_ir = (index for index, step in reversed(steps) if step.has_ir)
        self.index = next((index for found in (named, changed, with_ir) for index in found), 0)
        self._row_step, self._carried = self.index, None

    def go(self, index: int) -> None:
        """Change step, staying on the same instruction and value, even across steps that lack them."""
        self.index = index
        if self.track.steps[index].side.checkpoint.function:
            if self._carried != (self.row, self.value):
                self._anchor = self._row_step, self.row, self.value
            start, row, value = self._anchor
            self.row = carry_row(self.track, start, index, row)
            self.value = None if value is None else carry_value(self.track, start, index, value)
            self._row_step, self._carried = index, (self.row, self.value)

    def neighbour(self, direction: int) -> int | None:
        indexes = range(self.index + direction, len(self.track.steps) if direction > 0 else -1, direction)
        return next((index for index in indexes if not self.is_quiet(index)), None)

    def jump(self, place: Place, *, remember: bool = True) -> None:
        if remember:
            self.trail.append(Place(None, self.row, self.index, self.function))
        if place.function not in (None, self.function):
            self.open(place.function or 0, self.step.phase)
        if place.step is not None:
            self.go(place.step)
        if place.after is not None:
            self.row = place.after

    def destinations(self, row: int) -> list[Place]:
        """Where `definition` can lead from a row: jump targets, then the callee, then operands' definitions."""
        function = self.shown
        if not function or not (instr := function.instr_at(row)):
            return []
        places = [Place(after=function.label_rows[block]) for block in instr.targets if block in function.by_id]
        if isinstance(instr, ops.DirectCall | ops.PartialApply):
            program = self.step.side.program
            subjects = map(self.comparison.subject, range(len(self.comparison)))
            callees = [
                at
                for at, (owner, history) in enumerate(subjects)
                if owner is program and history.name == instr.callee.name
            ]
            places += (Place(after=0, function=at) for at in callees)
        return places + [Place(after=function.definitions[var]) for var in instr.args if var in function.definitions]

    def source_span(self) -> SourceRange | None:
        """The source behind the cursor or, where the IR has no spans, the function's declaration."""
        if self.shown and (instr := self.shown.instr_at(min(self.row, len(self.shown.rows) - 1))) and instr.span:
            return instr.span
        program = self.step.side.program
        return program.dialect.declaration(program.source, self.track.name)

    def follow_next(self, candidates: tuple[int, ...]) -> None:
        """Follow each of a row's values in turn, then none."""
        names = list(dict.fromkeys(candidates))
        rest = names[names.index(self.value) + 1 :] if self.value in names else names
        self.value = rest[0] if rest else None

    def _same_function(self, comparison: Comparison) -> int | None:
        program, history = self.comparison.subject(self.function)
        subjects = list(map(comparison.subject, range(len(comparison))))
        named = [index for index, (_, other) in enumerate(subjects) if other.name == history.name]
        return min(named, key=lambda at: (subjects[at][0].name != program.name, abs(at - self.function)), default=None)

    def reload(self, comparison: Comparison) -> None:
        """Move to a newer run, keeping the function, pass, cursor and value."""
        found, phase, row, value = self._same_function(comparison), self.step.phase, self.row, self.value
        before = self.track.steps[self._row_step].side.checkpoint.function
        self.last_run, self.comparison, self.trail = self.comparison, comparison, []
        self.open(found or 0, phase)
        if found is not None and before and (after := self.shown):
            diff = FunctionDiff(before, after)
            self.row = nearest_partner(diff.partners, row)
            self.value = None if value is None else diff.renames.get(value)
