"""What the stepper walks: for each function, a row of before-and-after pairs."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from arctui.captures.model import Capture, Checkpoint, History, Program
from arctui.diff.changes import FunctionDiff, summarise
from arctui.support.cached import cached
from arctui.support.errors import ArctuiError
from arctui.support.forks import in_forks, usable_cores
from arctui.support.text import first_of

T = TypeVar("T")
_Member = tuple[Program, History]
_TEXT_FOR_A_CORE = 500_000
"""With fewer characters of IR than this to itself, another core saves no time."""


class Side(Struct, frozen=True):
    program: Program
    history: History
    index: int

    @property
    def checkpoint(self) -> Checkpoint:
        return self.history.checkpoints[self.index]


class Step(Struct, dict=True):
    phase: str
    before: Side | None
    after: Side | None
    alone: bool = False
    """There is nothing to compare with; this is not a function that appeared."""

    @property
    def side(self) -> Side:
        side = self.after or self.before
        assert side
        return side

    @cached
    def has_twins(self) -> bool:
        """Whether the texts show that nothing changed, so that neither need be parsed."""
        before = self.before.checkpoint.listing if self.before else None
        after = self.after.checkpoint.listing if self.after else None
        return before is not None and after is not None and before.is_twin_of(after)

    @cached
    def has_ir(self) -> bool:
        return self.has_twins or all(side.checkpoint.function for side in (self.before, self.after) if side)

    @cached
    def diff(self) -> FunctionDiff:
        if not self.has_ir:
            return FunctionDiff(None, None)
        before = self.before.checkpoint.listing if self.before else None
        after = self.after.checkpoint.listing if self.after else None
        if self.alone or (before and after and before.raw and before.raw == after.raw):
            function = self.side.checkpoint.function
            return FunctionDiff(function, function)
        return FunctionDiff(before.function if before else None, after.function if after else None)

    @cached
    def annotated(self) -> list[int]:
        """The rows that this pass put a note beside."""
        before = self.diff.before
        after = self.diff.after
        follows_a_pass = self.before is not None and self.before.history is self.side.history
        if not follows_a_pass or not before or not after or before is after:
            return []
        known = {self.diff.partners.get(row) for row, instr in before.instrs if instr.note}
        return [row for row, instr in after.instrs if instr.note and row not in known]

    @property
    def adds_rc_ops(self) -> bool:
        if self.alone or self.has_twins or not self.has_ir or not self.before or not self.after:
            return False
        before = self.before.checkpoint.counts
        after = self.after.checkpoint.counts
        return bool(before and after and after.rc_incs + after.rc_decs > before.rc_incs + before.rc_decs)

    @property
    def changed(self) -> bool:
        if self.has_twins:
            return False
        if self.has_ir:
            return bool(self.diff.changes or self.annotated)
        if self.alone:
            return False
        if not self.before or not self.after:
            return True
        before = self.before.checkpoint.counts
        after = self.after.checkpoint.counts
        if not before or not after:
            return False
        if not (self.before.checkpoint.traced and self.after.checkpoint.traced):
            # Text cannot show how many variables the compiler has allocated.
            before = replace(before, vars=after.vars)
        return before != after


class Track(Struct):
    """One function."""

    name: str
    program: str
    steps: list[Step]
    sigil: str = "@"

    @property
    def title(self) -> str:
        """Its name as its dialect writes it."""
        return self.sigil + self.name

    @property
    def short_title(self) -> str:
        shortened = (step.side.program.dialect.short_name(self.name) for step in self.steps)
        return self.sigil + next(shortened, self.name)

    def diffs_between(self, first: int, last: int) -> Iterator[FunctionDiff]:
        """From the IR that one step shows to the IR that a later one does, through each version on the way."""
        shown = [step for step in self.steps[first : last + 1] if step.side.checkpoint.function]
        for earlier, later in pairwise(shown):
            old = earlier.side.checkpoint.function
            new = later.side.checkpoint.function
            if old is not new:
                # Two steps may show one version, and the diff of either will do.
                own = (step.diff for step in (later, *self.steps) if step.side.checkpoint.function is new)
                yield next((diff for diff in own if diff.before is old), None) or FunctionDiff(old, new)


class _Tally(Struct, frozen=True):
    """What comparing some functions came to."""

    differs: bool
    summary: dict[str, int]
    gaps: list[str]
    has_damage: bool


class Comparison:
    """One capture pass by pass, or two captures checkpoint by checkpoint."""

    def __init__(self, capture: Capture, other: Capture | None = None) -> None:
        self.capture = capture
        self.other = other
        """The older side of a two-way comparison."""
        self._only_phase = ""
        self._tracks: dict[int, Track] = {}
        self._tallies: list[_Tally] = []
        """Of all the functions, once `describe` has been through them."""

    @cached
    def _pairs(self) -> list[tuple[_Member | None, _Member | None]]:
        if not self.other:
            return [(None, function) for function in self.capture.functions]
        old = _keyed(self.other)
        new = _keyed(self.capture)
        return [(old.get(key), new.get(key)) for key in new | old]

    def __len__(self) -> int:
        return len(self._pairs)

    def __iter__(self) -> Iterator[Track]:
        return (self[index] for index in range(len(self)))

    def subject(self, index: int) -> tuple[Program, History]:
        old, new = self._pairs[index]
        subject = new or old
        assert subject
        return subject

    def __getitem__(self, index: int) -> Track:
        if index not in self._tracks:
            program, history = self.subject(index)
            steps = _across(*self._pairs[index]) if self.other else steps_along(program, history)
            self._tracks[index] = Track(history.name, program.name, steps, program.dialect.sigil)
        return self._tracks[index]

    @property
    def captures(self) -> list[Capture]:
        return [self.other, self.capture] if self.other else [self.capture]

    def first_parting(self) -> tuple[int, int] | None:
        """The function that differs at the earliest checkpoint, and that step."""
        longest = max((len(self.subject(index)[1].checkpoints) for index in range(len(self))), default=0)
        for at in range(longest + 1):
            for index, track in enumerate(self):
                if at < len(track.steps) and track.steps[at].changed:
                    return index, at
        return None

    def choose(self, function: str | None, phase: str | None = None) -> list[int]:
        """The functions that `--function` and `--at` ask for."""
        if not function and not phase:
            return list(range(len(self)))
        histories = [self.subject(index)[1] for index in range(len(self))]
        chosen = [at for at, history in enumerate(histories) if not function or history.name == function.lstrip("@")]
        if function and not chosen:
            chosen = [
                at for at, each in enumerate(histories) if self.subject(at)[0].dialect.written_as(each.name) == function
            ]
        if function and not chosen:
            names = list(dict.fromkeys(history.name for history in histories))
            raise ArctuiError(f"no function named {function}; there is {', '.join(first_of(names, 30))}")
        if not phase:
            return chosen
        having = [at for at in chosen if any(side and phase in side[1].phases for side in self._pairs[at])]
        if not having:
            raise ArctuiError(f"no checkpoint named {phase}; there is {', '.join(histories[chosen[0]].phases)}")
        # Between two captures, a function that lacks the checkpoint may itself be the difference.
        return chosen if self.other else having

    def require(self, function: str | None, phase: str | None) -> None:
        """Raises unless there is something to choose."""
        self.choose(function, phase)

    def outdated_since(self, earlier: "Comparison") -> str:
        """Why recorded IR no longer matches its source, or nothing if it may."""
        if self.capture.origin.traits.compiles:
            return ""
        before = {program.name: program for program in earlier.capture.programs}
        for program in self.capture.programs:
            old = before.get(program.name)
            if program.source and old and _texts(old) == _texts(program):
                program.recorded_from = old.recorded_from or old.source
                if program.recorded_from != program.source:
                    return f"{program.name} was edited, and recorded IR is never recompiled; use --engine to compile it"
        return ""

    def keep_only(self, phase: str) -> None:
        """A function that only one side has is a difference at any checkpoint."""
        for track, (old, new) in zip(self, self._pairs, strict=True):
            if old and new:
                before = _by_phase(*old)
                after = _by_phase(*new)
                shared = [key for key in after if key in before and key[0] == phase]
                track.steps = [Step(phase, before[key], after[key]) for key in shared]
        self._only_phase = phase
        self._tallies = []

    def describe(self, chosen: list[int], description: Callable[[Track], list[T]]) -> list[T]:
        """The descriptions of the functions that may differ, in order. A large comparison is shared among the cores."""
        if len(chosen) < len(self):
            return [item for index in chosen for item in description(self[index])]
        size = sum(len(text) for capture in self.captures for each in capture.programs for text in _texts(each))
        count = max(1, min(usable_cores(), size // _TEXT_FOR_A_CORE, len(chosen)))
        shares = [chosen[len(chosen) * at // count : len(chosen) * (at + 1) // count] for at in range(count)]
        results = in_forks(partial(self._describe_share, description), shares)
        self._tallies = [tally for _, tally in results]
        return [item for items, _ in results for item in items]

    def _describe_share(self, description: Callable[[Track], list[T]], share: list[int]) -> tuple[list[T], _Tally]:
        # Most functions of two builds are twins, and making their steps would take longer than finding that out.
        share = [index for index in share if self._only_phase or not _are_twins(*self._pairs[index])]
        tracks = [self[index] for index in share]
        items = [item for track in tracks for item in description(track)]
        points = (point for index in share for side in self._pairs[index] if side for point in side[1].checkpoints)
        has_damage = any(point.listing.damage_error for point in points if point.listing)
        return items, _Tally(_differ(tracks), _summary(tracks), self._uncompared(tracks), has_damage)

    def _is_tallied(self, chosen: list[int]) -> bool:
        return bool(self._tallies) and len(chosen) == len(self)

    def problems(self, capture: Capture) -> list[str]:
        """What is wrong with one side, damaged functions included."""
        if self._tallies and not any(tally.has_damage for tally in self._tallies):
            return list(capture.problems)
        return capture.problems + capture.damage()

    def gaps(self, chosen: list[int]) -> list[str]:
        """Why two captures in which nothing differs cannot be called equal."""
        gaps = [gap for capture in self.captures for gap in self.problems(capture)]
        programs = (program for capture in self.captures for program in capture.programs)
        gaps += (f"{program.name}: the build failed" for program in programs if program.failed)
        if self._is_tallied(chosen):
            return gaps + [gap for tally in self._tallies for gap in tally.gaps]
        return gaps + self._uncompared([self[index] for index in chosen])

    def _uncompared(self, tracks: list[Track]) -> list[str]:
        gaps = []
        for track in tracks:
            compared = [step for step in track.steps if step.has_ir]
            if not track.steps:
                gaps.append(f"{track.title} was not compared: it lacks {self._only_phase} on one side or both")
            elif not compared:
                gaps.append(f"{track.title} was compared only by its counts")
            elif not self._only_phase:
                phase = _left_over(compared[-1])
                if phase:
                    gaps.append(f"{track.title} was not compared at {phase}: only one side has IR there")
        return gaps

    def differs(self, chosen: list[int]) -> bool:
        if self._is_tallied(chosen):
            return any(tally.differs for tally in self._tallies)
        return _differ(map(self.__getitem__, chosen))

    def summary(self, chosen: list[int]) -> dict[str, int]:
        """Instructions that differ, counted once for each function: at the last checkpoint where any do."""
        if self._is_tallied(chosen):
            summaries = [tally.summary for tally in self._tallies]
            return {status: sum(summary[status] for summary in summaries) for status in summaries[0]}
        return _summary(map(self.__getitem__, chosen))


def _are_twins(old: _Member | None, new: _Member | None) -> bool:
    """Whether both have the same checkpoints, and the texts alone show the same whole IR at each."""
    if not old or not new or len(old[1].checkpoints) != len(new[1].checkpoints):
        return False
    for before, after in zip(old[1].checkpoints, new[1].checkpoints, strict=True):
        if before.phase != after.phase or not before.listing or not after.listing:
            return False
        if not before.listing.is_twin_of(after.listing):
            return False
    return True


def _differ(tracks: Iterable[Track]) -> bool:
    return any(step.changed for track in tracks for step in track.steps)


def _summary(tracks: Iterable[Track]) -> dict[str, int]:
    lasts = []
    for track in tracks:
        for step in reversed(track.steps):
            if not step.has_twins and step.diff.changes:
                lasts.append(step.diff)
                break
    return summarise(lasts)


def _left_over(last: Step) -> str:
    """A phase after the last compared one, at which a side still has IR."""
    for side in (last.before, last.after):
        if side is None or side.index == len(side.history.checkpoints) - 1:
            continue
        index = side.history.with_ir()
        if index is not None and index > side.index:
            return side.history.phases[index]
    return ""


def _texts(program: Program) -> list[str]:
    return [point.listing.raw for history in program.functions for point in history.checkpoints if point.listing]


def _keyed(capture: Capture) -> dict[tuple[str, str, int], _Member]:
    """Functions by program, name and occurrence. Only a folder's programs are told apart by name."""
    keyed = {}
    seen: dict[tuple[str, str], int] = {}
    for program, history in capture.functions:
        place = program.name.removeprefix(capture.folder).lstrip("/") if capture.folder else ""
        key = place, history.name
        seen[key] = seen.get(key, 0) + 1
        keyed[(*key, seen[key])] = program, history
    return keyed


def steps_along(program: Program, history: History) -> list[Step]:
    steps = []
    for index, checkpoint in enumerate(history.checkpoints):
        previous = _previous(history, index)
        before = None if previous is None else Side(program, history, previous)
        steps.append(Step(checkpoint.phase, before, Side(program, history, index), alone=before is None))
    return steps


def _previous(history: History, index: int) -> int | None:
    """What a checkpoint is compared with: IR with the last IR, and counts with what came just before."""
    previous = history.with_ir(index) if history.checkpoints[index].listing else index - 1
    if previous is None or previous < 0:
        return None
    listing = history.checkpoints[previous].listing
    return None if listing and listing.damage else previous


def _across(old: _Member | None, new: _Member | None) -> list[Step]:
    before = _by_phase(*old) if old else {}
    after = _by_phase(*new) if new else {}
    steps = [Step(key[0], before[key], side) for key, side in after.items() if key in before]
    for step in steps:
        if step.has_ir:
            return steps
    # With no phase at which both have IR, each side's last is all there is to compare.
    old_last = _last(*old) if old else None
    new_last = _last(*new) if new else None
    names = dict.fromkeys(side.checkpoint.phase for side in (old_last, new_last) if side)
    last = Step(" → ".join(names), old_last, new_last)
    return [*(step for step in steps if step.phase != last.phase), last]


def _last(program: Program, history: History) -> Side:
    index = history.with_ir()
    return Side(program, history, len(history.checkpoints) - 1 if index is None else index)


def _by_phase(program: Program, history: History) -> dict[tuple[str, int], Side]:
    """By each phase, and how often it has run before."""
    sides: dict[tuple[str, int], Side] = {}
    for at, point in enumerate(history.checkpoints):
        repeats = 0
        while (point.phase, repeats) in sides:
            repeats += 1
        sides[point.phase, repeats] = Side(program, history, at)
    return sides
