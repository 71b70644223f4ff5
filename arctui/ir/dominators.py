"""The dominator tree of a function's reachable blocks."""

from collections.abc import Mapping, Sequence

from arctui.ir.model import Block


class Dominators:
    """Blocks are laid out in preorder, so that each one is followed by all that it dominates."""

    def __init__(self, order: Sequence[Block], sources: Mapping[int, Sequence[int]]) -> None:
        """`order` is a reverse postorder."""
        ranks = {block.id: rank for rank, block in enumerate(order)}
        parents = _parents([sorted([ranks[source] for source in sources[block.id]], reverse=True) for block in order])
        sizes = [1] * len(order)
        children: list[list[int]] = [[] for _ in order]
        for rank in range(len(order) - 1, 0, -1):
            sizes[parents[rank]] += sizes[rank]
            children[parents[rank]].append(rank)
        self.preorder: list[Block] = []
        self.heirs: dict[int, int] = {}
        """Each block's child with the largest subtree, which is laid out last."""
        stack = [0] if order else []
        while stack:
            rank = stack.pop()
            self.preorder.append(order[rank])
            if below := sorted(children[rank], key=sizes.__getitem__, reverse=True):
                self.heirs[order[rank].id] = order[below[0]].id
                stack += below
        self.positions = {block.id: position for position, block in enumerate(self.preorder)}
        self._sizes = {block: sizes[rank] for block, rank in ranks.items()}

    def dominates(self, above: int, block: int) -> bool:
        return 0 <= self.positions[block] - self.positions[above] < self._sizes[above]


def _parents(sources: list[list[int]]) -> list[int]:
    """Blocks are their ranks. The deepest source comes first, so a handler that many calls share climbs only once."""
    parents = [0] + [-1] * (len(sources) - 1)
    changed = True
    while changed:
        changed = False
        for rank in range(1, len(sources)):
            parent, *others = [source for source in sources[rank] if parents[source] >= 0]
            for other in others:
                while parent != other:
                    if parent > other:
                        parent = parents[parent]
                    else:
                        other = parents[other]
            if parents[rank] != parent:
                parents[rank] = parent
                changed = True
    return parents
