"""Pair the blocks of two functions whose control flow differs, to put them in a comparable order."""

from collections import deque
from collections.abc import Callable, Hashable

from arctui.diff.sequences import landmarks, unique_pairs
from arctui.ir.cfg import predecessors
from arctui.ir.model import Block

Signature = Callable[[Block], Hashable]


def pair_blocks(old: list[Block], new: list[Block], signature: Signature) -> dict[int, int]:
    """Blocks with one-of-a-kind contents anchor the match, which then spreads along edges."""
    blocks = {block.id: block for block in old}, {block.id: block for block in new}
    contents = [{block.id: signature(block) for block in side} for side in (old, new)]
    sources = predecessors(old), predecessors(new)
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    forward: deque[tuple[int, int]] = deque()
    backward: deque[tuple[int, int]] = deque()

    def pair(left: int, right: int) -> None:
        if left in blocks[0] and right in blocks[1] and left not in pairs and right not in taken:
            pairs[left] = right
            taken.add(right)
            forward.append((left, right))
            backward.append((left, right))

    def spread() -> None:
        while forward:
            left, right = forward.popleft()
            ends = blocks[0][left].terminator, blocks[1][right].terminator
            if ends[0].op == ends[1].op and len(ends[0].targets) == len(ends[1].targets):
                arms = list(zip(ends[0].targets, ends[1].targets, strict=True))
                swapped = zip(ends[0].targets, reversed(ends[1].targets), strict=True)
                alike = [arm for arm in (*arms, *swapped) if contents[0].get(arm[0]) == contents[1].get(arm[1])]
                for arm in alike + arms:
                    pair(*arm)

    def chain_head(side: int, block: int) -> int:
        """The first of the blocks that a merge would fuse with this one."""
        for _ in blocks[side]:
            above = sources[side][block]
            if (
                len(above) != 1
                or blocks[side][above[0]].terminator.op != "Jump"
                or above[0] in (taken if side else pairs)
            ):
                break
            block = above[0]
        return block

    # An edit can make a block look like a distant one, so anchors that are out of order go last.
    for anchors in (landmarks, unique_pairs):
        for left, right in anchors(list(contents[0].values()), list(contents[1].values())):
            pair(old[left].id, new[right].id)
        spread()
    entries = [(old[0].id, new[0].id)] if old and new else []
    while backward or entries:
        if not backward:
            pair(*entries.pop())
            spread()
            continue
        left, right = backward.popleft()
        if len(sources[0][left]) == len(sources[1][right]) == 1:
            pair(chain_head(0, sources[0][left][0]), chain_head(1, sources[1][right][0]))
            spread()
    return pairs


def order_like(old: list[Block], new: list[Block], pairs: dict[int, int]) -> list[Block]:
    """The old blocks in their partners' order. One with no partner stays behind the block before it."""
    positions = {block.id: position for position, block in enumerate(new)}
    position = -1
    keys = {block.id: (position := positions[pairs[block.id]] if block.id in pairs else position) for block in old}
    return sorted(old, key=lambda block: keys[block.id])
