"""The control-flow graph of a function. Edges to missing blocks are left out."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence

from arctui.ir.model import Block, Function


def reverse_postorder(
    function: Function, successors: Callable[[Block], Sequence[int]] = lambda block: block.instrs[-1].targets
) -> list[Block]:
    """The reachable blocks, each before its successors (back edges aside), first successor first."""
    blocks = function.by_id
    order: list[Block] = []
    seen = set()
    stack: list[int | Block] = [function.entry]
    while stack:
        item = stack.pop()
        if isinstance(item, Block):
            order.append(item)
        elif item not in seen and item in blocks:
            seen.add(item)
            stack.append(blocks[item])
            stack += successors(blocks[item])
    order.reverse()
    return order


def predecessors(blocks: Iterable[Block]) -> dict[int, list[int]]:
    """One entry for each edge among `blocks`."""
    blocks = list(blocks)
    sources: dict[int, list[int]] = {block.id: [] for block in blocks}
    for block in blocks:
        for target in block.instrs[-1].targets:
            if target in sources:
                sources[target].append(block.id)
    return sources


def search_tree(starts: Iterable[int], edges: Mapping[int, Sequence[int]]) -> dict[int, int | None]:
    """For each node that `starts` reach, the node before it on a shortest path."""
    tree: dict[int, int | None] = dict.fromkeys(starts)
    queue = deque(tree)
    while queue:
        node = queue.popleft()
        for neighbour in edges.get(node, ()):
            if neighbour not in tree:
                tree[neighbour] = node
                queue.append(neighbour)
    return tree


def path_to_root(tree: Mapping[int, int | None], node: int) -> list[int]:
    path = [node]
    while (previous := tree[path[-1]]) is not None:
        path.append(previous)
    return path


def solve_liveness(order: Sequence[Block], uses: Mapping[int, int], kills: Mapping[int, int]) -> dict[int, int]:
    """What is live on entry to each block of `order` (reverse postorder). Sets are bit masks."""
    live = {block.id: uses.get(block.id, 0) for block in order}
    sources = predecessors(order)
    pending = [block.id for block in order]
    queued = set(pending)
    targets = {block.id: block.instrs[-1].targets for block in order}
    while pending:
        block = pending.pop()
        queued.discard(block)
        out = 0
        for target in targets[block]:
            out |= live.get(target, 0)
        if (entry := live[block] | out & ~kills.get(block, 0)) != live[block]:
            live[block] = entry
            for source in sources[block]:
                if source not in queued:
                    queued.add(source)
                    pending.append(source)
    return live


def members(mask: int) -> list[int]:
    """The positions of a mask's set bits, in order."""
    positions = []
    while mask:
        lowest = mask & -mask
        positions.append(lowest.bit_length() - 1)
        mask ^= lowest
    return positions
