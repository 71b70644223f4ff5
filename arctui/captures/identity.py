"""One number for each value, on both sides of a diff and in every pass. Its letter and colour come from that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from arctui.analysis.aliases import Aliases
from arctui.captures.comparison import Track, steps_along
from arctui.captures.model import Program
from arctui.diff.changes import FunctionDiff
from arctui.ir.cfg import search_tree
from arctui.ir.model import Function
from arctui.ir.representations import counted_vars

_Class = tuple[int, int]
"""A version of the function, by its `id`, and the root of one of its alias classes."""


class Identities:
    """Alias classes that a pass renames, merges or splits are one value. Counted values get the lowest numbers."""

    def __init__(self, diffs: Iterable[FunctionDiff]) -> None:
        self._versions: dict[int, Aliases] = {}
        links: dict[_Class, list[_Class]] = defaultdict(list)
        for diff in diffs:
            old = self._version(diff.before, diff, old=True)
            new = self._version(diff.after, diff, old=False)
            if old and new and old is not new:
                for was, became in diff.renames.items():
                    earlier = id(old.function), old.root(was)
                    later = id(new.function), new.root(became)
                    links[earlier].append(later)
                    links[later].append(earlier)
        self._numbers: dict[_Class, int] = {}
        self._total = 0
        self._number(self._counted_classes(), links)
        self.counted = self._total
        """The numbers below this are of values that carry a reference."""
        self._links = links

    def _version(self, function: Function | None, diff: FunctionDiff, *, old: bool) -> Aliases | None:
        if function and id(function) not in self._versions:
            aliases = diff.old_aliases if old else diff.new_aliases
            assert aliases
            self._versions[id(function)] = aliases
        return self._versions.get(id(function))

    def _counted_classes(self) -> Iterator[_Class]:
        for version, aliases in self._versions.items():
            counted = counted_vars(aliases.function)
            yield from ((version, root) for root in aliases.classes if root in counted)

    def _number(self, classes: Iterable[_Class], links: dict[_Class, list[_Class]]) -> None:
        for first in classes:
            if first not in self._numbers:
                self._numbers.update(dict.fromkeys(search_tree([first], links), self._total))
                self._total += 1

    def of(self, function: Function, var: int) -> int:
        key = id(function), self._versions[id(function)].root(var)
        self._number([key], self._links)
        return self._numbers[key]

    def of_counted(self, function: Function, var: int) -> int | None:
        number = self.of(function, var)
        return number if number < self.counted else None


def diffs_along(track: Track) -> list[FunctionDiff]:
    """Each step's diff, and those that join one step's IR to the next where its own does not."""
    shown = [(step, function) for step in track.steps if (function := step.side.checkpoint.function)]
    own = [step.diff if step.has_ir else FunctionDiff(function, function) for step, function in shown]
    return list(dict.fromkeys([*own, *track.diffs_between(0, len(track.steps) - 1)]))


def identities_for(program: Program, function: Function) -> Identities:
    """For a view of one checkpoint: those that the stepper has, which come from all of them."""
    namesakes = (history for history in program.functions if history.name == function.name)
    history = next(each for each in namesakes if any(point.function is function for point in each.checkpoints))
    return Identities(diffs_along(Track(history.name, program.name, steps_along(program, history))))
