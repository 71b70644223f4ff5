"""A source as a draft: its edits in the order in which to try them."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from arctui.engines.reducing import Draft, Move
from arctui.ori.reducing.brackets import count_pieces, read_pieces
from arctui.ori.reducing.dropping import Dropping
from arctui.ori.reducing.editing import Edit, replaced, replaced_and_tidied
from arctui.ori.reducing.inlining import Inlining
from arctui.ori.reducing.naming import with_plain_names
from arctui.ori.reducing.printing import print_file
from arctui.ori.reducing.replacing import Replacing
from arctui.ori.reducing.survey import Survey
from arctui.ori.reducing.tree import Kind, Node
from arctui.ori.reducing.weights import Weights
from arctui.support.cached import cached

DEEPEST_TREE = 120
_LEAST_CHANCE = 0.02
_LIKELY_TO_COMPILE = 0.4
_UNTIDIED = 0.1
"""How often an edit that failed with its clearing away holds without."""


class SourceDraft(Draft):
    def __init__(self, file: Node) -> None:
        self._file = file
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

    def moves(self) -> Iterator[Move]:
        survey = Survey(self._file)
        weights = Weights(survey)
        edits = chain(Dropping(survey, weights).edits(), Replacing(survey, weights).edits(), Inlining(survey).edits())
        ranked: list[tuple[float, Move]] = []
        for edit in edits:
            promise = _promise(edit, weights.total)
            only_removes = edit.odds >= _LIKELY_TO_COMPILE and not edit.keeps_meaning
            make = partial(self._after, edit, replaced_and_tidied)
            ranked.append((promise, Move(edit.changes, make, only_removes, edit.keeps_meaning)))
            untidied = frozenset([("untidied", edit.changes)])
            ranked.append(
                (
                    min(promise * _UNTIDIED, 0.2),
                    Move(untidied, partial(self._after, edit, replaced), keeps_meaning=edit.keeps_meaning),
                )
            )
        ranked.sort(key=lambda pair: -pair[0])
        yield from (move for _, move in ranked)
        yield Move(frozenset(["names"]), lambda: self._if_smaller(with_plain_names(survey)))

    def _after(self, edit: Edit, replace: Callable[[Node, dict[Node, Node | None]], Node]) -> Draft | None:
        return self._if_smaller(replace(self._file, dict(edit.replacements())))

    def _if_smaller(self, file: Node) -> Draft | None:
        if not file.kids or file.depth > DEEPEST_TREE:
            return None
        new = SourceDraft(file)
        return new if new._size < self._size and new._endless_loops <= self._endless_loops else None


def _promise(edit: Edit, total: int) -> float:
    """The tokens that it can be expected to save. The more it takes, the likelier it is to take the failure too."""
    chance = 1 - edit.gain / max(total, 1)
    return edit.gain * edit.odds * (0.5 if edit.keeps_meaning else max(chance, _LEAST_CHANCE))
