"""Seeded choices."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

_Item = TypeVar("_Item")


class Dice:
    """Uses only `random()`, which is all that Python promises to keep the same from version to version."""

    def __init__(self, seed: str) -> None:
        self._next = Random(seed).random

    def chance(self, probability: float) -> bool:
        return self._next() < probability

    def between(self, low: int, high: int) -> int:
        """Both ends are possible."""
        return low + int(self._next() * (high - low + 1))

    def pick(self, items: Sequence[_Item]) -> _Item:
        return items[self.between(0, len(items) - 1)]

    def some(self, items: Sequence[_Item], count: int) -> list[_Item]:
        """Up to `count` of them, in any order."""
        return sorted(items, key=lambda _: self._next())[:count]
