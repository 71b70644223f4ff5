"""A source as a draft: its edits in the order in which to try them."""

from collections.abc import Callable, Iterator
from functools import partial

from arctui.engines.reducing import Draft, Move
from arctui.ori.reducing.brackets import count_pieces, read_pieces
from arctui.ori.reducing.dropping import Dropping
from arctui.ori.reducing.editing import Edit, Replacements, replaced, replaced_and_tidied
from arctui.ori.reducing.inlining import Inlining
from arctui.ori.reducing.modules import is_relative_import
from arctui.ori.reducing.naming import with_plain_names
from arctui.ori.reducing.printing import print_file
from arctui.ori.reducing.replacing import Replacing
from arctui.ori.reducing.survey import Survey
from arctui.ori.reducing.tree import Kind, Node
from arctui.ori.reducing.validity import Validity, validity_of
from arctui.ori.reducing.weights import Weights
from arctui.support.cached import cached

DEEPEST_TREE = 120
_LEAST_CHANCE = 0.02
_LIKELY_TO_COMPILE = 0.4
_SAFE = 0.9
_SMALL = 200
"""Making all safe edits at once takes time that grows with the square of the size."""
_STILL_FAILS = 0.5
_LAST = 0.2
_UNTIDIED = 0.1
"""How often an edit that failed with its clearing away holds without."""


class SourceDraft(Draft):
    def __init__(self, file: Node, *, stays_well_typed: bool) -> None:
        self._file = file
        self._stays_well_typed = stays_well_typed
        self.text = print_file(file)
        self.parts = frozenset([node.serial for node in file.walk()])

    @cached
    def _size(self) -> tuple[int, int, int]:
        """Every move makes this less, so none undoes another."""
        names = sum(1 for node in self._file.walk() if node.kind is Kind.NAME)
        return count_pieces(read_pieces(self.text)), names, len(self.text)

    @cached
    def _endless_loops(self) -> int:
        loops = (node for node in self._file.walk() if node.kind is Kind.HEADED and node.text.startswith("loop"))
        return sum(1 for loop in loops if not any(node.text.startswith(("break", "?")) for node in loop.walk()))

    @cached
    def _validity(self) -> Validity:
        """An import is not followed, since a draft is in no file."""
        return Validity.ILL_TYPED if any(map(is_relative_import, self._file.kids)) else validity_of(self.text)

    def is_worth_a_try_after(self, old: Draft) -> bool:
        assert isinstance(old, SourceDraft)
        if not self._stays_well_typed or old._validity is Validity.ILL_TYPED:
            return True
        return self._validity >= old._validity

    def moves(self) -> Iterator[Move]:
        edits = _edits_of(self._file)
        ranked: list[tuple[float, Move]] = []
        for edit in edits:
            promise = _promise(edit, self._file.size)
            only_removes = edit.odds >= _LIKELY_TO_COMPILE and not edit.keeps_meaning
            make = partial(self._after, edit, replaced_and_tidied)
            ranked.append((promise, Move(edit.changes, make, only_removes, edit.keeps_meaning)))
            untidied = frozenset([("untidied", edit.changes)])
            move = Move(untidied, partial(self._after, edit, replaced), keeps_meaning=edit.keeps_meaning)
            ranked.append((min(promise * _UNTIDIED, _LAST), move))
        if self._file.size <= _SMALL:
            promise = sum(_promise(edit, self._file.size) for edit in edits if _is_safe(edit))
            ranked.append((promise, Move(frozenset(["all"]), self._simplified, keeps_meaning=True)))
        ranked.sort(key=lambda pair: -pair[0])
        yield from (move for _, move in ranked)
        yield Move(frozenset(["names"]), lambda: self._if_smaller(with_plain_names(Survey(self._file))))

    def _after(self, edit: Edit, replace: Callable[[Node, Replacements], Node]) -> "SourceDraft | None":
        return self._if_smaller(replace(self._file, edit.replacements()))

    def _simplified(self) -> Draft | None:
        """With every safe edit made, for the price of one try."""
        draft = self
        seen = set()
        while True:
            for edit in _edits_of(draft._file):
                if _is_safe(edit) and edit.changes not in seen:
                    seen.add(edit.changes)
                    new = draft._after(edit, replaced_and_tidied)
                    if new and new.is_worth_a_try_after(draft):
                        draft = new
                        break
            else:
                return None if draft is self else draft

    def _if_smaller(self, file: Node) -> "SourceDraft | None":
        if not file.kids or file.depth > DEEPEST_TREE:
            return None
        new = SourceDraft(file, stays_well_typed=self._stays_well_typed)
        return new if new._size < self._size and new._endless_loops <= self._endless_loops else None


def _edits_of(file: Node) -> list[Edit]:
    survey = Survey(file)
    weights = Weights(survey)
    return [*Dropping(survey, weights).edits(), *Replacing(survey, weights).edits(), *Inlining(survey).edits()]


def _is_safe(edit: Edit) -> bool:
    return edit.keeps_meaning and edit.odds >= _SAFE


def _promise(edit: Edit, total: int) -> float:
    """The tokens that it can be expected to save. The more it takes, the likelier it is to take the failure too."""
    chance = 1 - edit.gain / max(total, 1)
    return edit.gain * edit.odds * (_STILL_FAILS if edit.keeps_meaning else max(chance, _LEAST_CHANCE))
