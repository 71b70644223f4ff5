"""Sets that can be united."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class DisjointSets(Generic[_Item]):
    def __init__(self, items: Iterable[_Item]) -> None:
        self._above = {item: item for item in items}

    def leader(self, item: _Item) -> _Item:
        above = self._above
        while above[item] != item:
            above[item] = above[above[item]]
            item = above[item]
        return item

    def unite(self, items: Sequence[_Item]) -> None:
        leaders = [self.leader(item) for item in items]
        for leader in leaders[1:]:
            self._above[leader] = leaders[0]
