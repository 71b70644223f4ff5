"""Where the user is in a comparison, and the moves from there."""

from enum import StrEnum
from itertools import chain
from pathlib import PurePath
from typing import assert_never

from msgspec import Struct

from arctui.captures.comparison import Comparison, Side, Step, Track
from arctui.captures.lineage import carry_row, carry_value, nearest_partner
from arctui.diff.changes import FunctionDiff, Status
from arctui.history.model import HistoryCapture
from arctui.ir import ops
from arctui.ir.model import Function, SourceRange
from arctui.report.accounts import remarks_by_row, tells_something_new
from arctui.report.places import Place

_SEARCHED_FUNCTIONS = 10
"""Each may have to be parsed before the first paint."""


class Base(StrEnum):
    """What a step is compared with."""

    PREVIOUS = "previous"
    FIRST = "first"
    PINNED = "pinned"
    LAST_RUN = "last run"


class _Anchor(Struct, frozen=True):
    step: int
    row: int
    value: int | None


def first_with_rc_ops(comparison: Comparison, chosen: list[int]) -> int:
    """The first function that a pass gave RC ops or, with none near the top, the first of all."""
    if comparison.other or isinstance(comparison.capture, HistoryCapture):
        return chosen[0]
    near = chosen[:_SEARCHED_FUNCTIONS]
    return next((at for at in near if any(step.adds_rc_ops for step in comparison[at].steps)), chosen[0])


class Walk:
    def __init__(self, comparison: Comparison, function: int = 0, phase: str | None = None) -> None:
        self.comparison = comparison
        self.last_run: Comparison | None = None
        self.function = self.index = self.row = 0
        """`row` is the cursor's row on the newer side, as of the last step that had IR."""
        self._row_step = 0
        self.value: int | None = None
        self._anchor = _Anchor(0, 0, None)
        """The step, row and value that the user last chose."""
        self._carried: tuple[int, int | None] | None = None
        self.base = Base.PREVIOUS
        self.pinned = ""
        self.folded = True
        self.trail: list[Place] = []
        self._rebased: Step | None = None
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
        if not self._rebased or self._rebased.before is not base or self._rebased.after is not step.after:
            self._rebased = Step(step.phase, base, step.after)
        return self._rebased

    def _base_side(self, step: Step) -> Side | None:
        match self.base:
            case Base.PREVIOUS:
                return None
            case Base.FIRST:
                return next((other.after for other in self.track.steps if other.has_ir), None)
            case Base.PINNED:
                return _last_side_at(self.track, self.pinned)
            case Base.LAST_RUN:
                if self.last_run is None:
                    return None
                found = self._same_function(self.last_run)
                return None if found is None else _last_side_at(self.last_run[found], step.phase)
            case _:
                assert_never(self.base)

    @property
    def shown(self) -> Function | None:
        return self.step.side.checkpoint.function

    def is_quiet(self, index: int) -> bool:
        """Whether a step is folded away. The first and the last never are."""
        steps = self.track.steps
        step = steps[index]
        damaged = step.side.checkpoint.listing is not None and not step.side.checkpoint.function
        if not self.folded or not 0 < index < len(steps) - 1:
            return False
        return not (step.changed or step.alone or damaged or tells_something_new(step))

    def open(self, function: int, phase: str | None = None) -> None:
        """Show a function at a phase or, by default, where it got its RC ops, or else at the first change.

        Among commits, the default is the latest.
        """
        self.function = function
        self.value = None
        self.row = 0
        steps = list(enumerate(self.track.steps))
        named = (index for index, step in reversed(steps) if step.phase == phase)
        changed = (index for index, step in steps if (step.has_ir or self.comparison.other) and step.changed)
        counted = (index for index, step in steps if not self.comparison.other and step.adds_rc_ops)
        with_ir = (index for index, step in reversed(steps) if step.has_ir)
        telling = () if isinstance(self.comparison.capture, HistoryCapture) else chain(counted, changed)
        self.index = self._row_step = next(chain(named, telling, with_ir), 0)
        self._carried = None

    def go_to_first_change(self) -> None:
        """Or, if that row was removed, to the one above it. Where RC ops are placed, to the first of them."""
        if not self.step.changed:
            return
        shown = self.shown
        if shown and self.step.adds_rc_ops and not self.comparison.other:
            added = (row.after for row in self.step.diff.rows if row.status is Status.ADDED and row.after)
            if placed := next((row for row in added if isinstance(shown.instr_at(row), ops.RcOp)), None):
                self.row = placed
                return
        row = 0
        for aligned in self.step.diff.rows:
            if aligned.after is not None:
                row = aligned.after
            if aligned.status is not Status.SAME:
                self.row = row
                return

    def go(self, index: int) -> None:
        """Change step, staying on the same instruction and value, even across steps that lack them."""
        self.index = index
        if self.track.steps[index].side.checkpoint.function:
            if self._carried != (self.row, self.value):
                self._anchor = _Anchor(self._row_step, self.row, self.value)
            anchor = self._anchor
            self.row = carry_row(self.track, anchor.step, index, anchor.row)
            self.value = None if anchor.value is None else carry_value(self.track, anchor.step, index, anchor.value)
            self._row_step = index
            self._carried = self.row, self.value

    def neighbour(self, direction: int) -> int | None:
        indexes = range(self.index + direction, len(self.track.steps) if direction > 0 else -1, direction)
        return next((index for index in indexes if not self.is_quiet(index)), None)

    def jump(self, place: Place, *, remember: bool = True) -> None:
        if remember:
            self.trail.append(Place(None, self.row, self.index, self.function))
        if place.function is not None and place.function != self.function:
            self.open(place.function, self.step.phase)
        if place.step is not None:
            self.go(place.step)
        if place.after is not None:
            self.row = place.after

    def destinations(self, row: int) -> list[Place]:
        """Where `definition` can lead from a row: jump targets, then the callee, then operands' definitions."""
        function = self.shown
        instr = function.instr_at(row) if function else None
        if not function or not instr:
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

    def source(self) -> tuple[str, str]:
        """The path and the text of the file in which the current function is written."""
        side = self.step.side
        return side.program.source_behind(side.checkpoint.listing)

    def source_span(self) -> SourceRange | None:
        """The source behind the cursor or, where the IR has no spans, the function's declaration."""
        function = self.shown
        instr = function.instr_at(min(self.row, len(function.rows) - 1)) if function else None
        if instr and instr.span:
            return instr.span
        path, source = self.source()
        remark = remarks_by_row(self.step.side).get(self.row)
        if remark and remark.position and remark.position.file == PurePath(path).name:
            return remark.position.span
        return self.step.side.program.dialect.declaration(source, self.track.name)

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
        found = self._same_function(comparison)
        phase = self.step.phase
        row = self.row
        value = self.value
        before = self.track.steps[self._row_step].side.checkpoint.function
        self.last_run = self.comparison
        self.comparison = comparison
        self.trail = []
        self.open(0 if found is None else found, phase)
        after = self.shown
        if found is not None and before and after:
            diff = FunctionDiff(before, after)
            self.row = nearest_partner(diff.partners, row)
            self.value = None if value is None else diff.renames.get(value)


def _last_side_at(track: Track, phase: str) -> Side | None:
    return next((step.after for step in reversed(track.steps) if step.phase == phase), None)
