"""Stretches of a function that are entered at one block and left for one other.

A value that a stretch does not touch crosses it in one step. Without that, many long-lived values
in a long function would cost their number times its length.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from arctui.ir.dominators import Dominators
from arctui.ir.model import Block
from arctui.ir.ops import Instr


class Stretches:
    """A chain lists, by position, blocks that follow each other on every path that goes on at all."""

    def __init__(self, order: Sequence[Block], sources: Mapping[int, Sequence[int]], dead_ends: Container[int]) -> None:
        tree = Dominators(order, sources)
        self._blocks = tree.preorder
        self._positions = tree.positions
        self._sources = sources
        self._dead_ends = dead_ends
        self._leaving: dict[int, list[int]] = {}
        self._arriving: dict[int, list[int]] = {}
        """The chain of the stretch that starts at each block, and of the one that ends there."""
        self._exits: dict[type[Instr] | None, list[int]] = defaultdict(list)
        """By the terminator, or None for a panic before it."""
        for position, block in enumerate(self._blocks):
            if not block.terminator.targets:
                way = None if block.id in dead_ends else type(block.terminator)
                self._exits[way].append(position)
            elif block.id in tree.heirs:
                self._add_if_closed(block.id, tree.heirs[block.id])

    def _add_if_closed(self, first: int, heir: int) -> None:
        start = self._positions[first]
        end = self._positions[heir]
        if not self._is_closed(start, end):
            return
        chain = self._arriving.get(first)
        if not chain or not self._within(self._sources[first], chain[-2], end):
            chain = [start]
        chain.append(end)
        self._leaving[first] = chain
        self._arriving[heir] = chain

    def _within(self, blocks: Iterable[int], start: int, end: int) -> bool:
        return all(start <= self._positions[block] < end for block in blocks)

    def _is_closed(self, start: int, end: int) -> bool:
        for position in range(start, end):
            block = self._blocks[position]
            targets = block.terminator.targets
            if (targets and block.id in self._dead_ends) or not self._within(targets, start, end + 1):
                return False
            if position > start and not self._within(self._sources[block.id], start, end):
                return False
        return True

    def stops(self, blocks: Iterable[int]) -> list[int]:
        """Blocks that must not be skipped, in the form that `ahead` and `sources` take."""
        return sorted(map(self._positions.__getitem__, blocks))

    def ahead(self, block: int, stops: list[int]) -> int:
        """The furthest block to which control goes from the top of this one without passing a stop."""
        chain = self._leaving.get(block)
        if not chain:
            return block
        next_stop = bisect_left(stops, self._positions[block])
        if next_stop == len(stops):
            return self._blocks[chain[-1]].id
        furthest = bisect_right(chain, stops[next_stop]) - 1
        return self._blocks[chain[furthest]].id

    def sources(self, block: int, stops: list[int]) -> Sequence[int]:
        """A block's predecessors, with the start of a skipped stretch standing for those inside it."""
        sources = self._sources[block]
        chain = self._arriving.get(block)
        if not chain:
            return sources
        end = self._positions[block]
        stops_before = bisect_left(stops, end)
        earliest = bisect_right(chain, stops[stops_before - 1]) if stops_before else 0
        start = chain[earliest]
        if start == end:
            return sources
        return [self._blocks[start].id, *(source for source in sources if not start <= self._positions[source] < end)]

    def exits(self, start: int, end: int) -> Iterator[int]:
        """One block for each way in which the function can end inside a stretch."""
        for positions in self._exits.values():
            index = bisect_left(positions, self._positions[start])
            if index < len(positions) and positions[index] < self._positions[end]:
                yield self._blocks[positions[index]].id
