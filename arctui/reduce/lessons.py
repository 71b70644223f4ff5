"""What the failed tries of a search say about those not yet made."""

from collections.abc import Hashable

from arctui.engines.reducing import Draft, Move


class Lessons:
    """A move that is likely to fail is put off. Once no other is left, all get their chance."""

    def __init__(self) -> None:
        self._failed: dict[Hashable, list[frozenset[Hashable]]] = {}
        """On earlier drafts, by one of their changes."""
        self._just_failed: list[frozenset[Hashable]] = []
        self._needed: set[frozenset[int]] = set()
        """The failure needs some part from each."""
        self._is_trying_all = False

    def learn(self, move: Move, removed: frozenset[int]) -> None:
        self._just_failed.append(move.changes)
        if move.only_removes and removed:
            self._needed.add(removed)

    def go_on_from(self, draft: Draft) -> None:
        for changes in self._just_failed:
            self._failed.setdefault(next(iter(changes)), []).append(changes)
        self._just_failed = []
        self._needed = {left for parts in self._needed if (left := parts & draft.parts)}
        self._is_trying_all = False

    def try_all_again(self) -> bool:
        """False if that has been done for this draft."""
        was_trying_all, self._is_trying_all = self._is_trying_all, True
        self._failed = {}
        return not was_trying_all

    def has_failed(self, move: Move) -> bool:
        return any(failed <= move.changes for member in move.changes for failed in self._failed.get(member, ()))

    def loses_the_failure(self, move: Move, removed: frozenset[int]) -> bool:
        return not self._is_trying_all and not move.keeps_meaning and any(parts < removed for parts in self._needed)
