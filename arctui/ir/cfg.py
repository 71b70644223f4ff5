"""The control-flow graph of a function. Edges to missing blocks are left out."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import TypeVar

from arctui.ir import ops
from arctui.ir.model import Block, Function

_Node = TypeVar("_Node")


def reverse_postorder(function: Function, successors: Callable[[Block], Sequence[int]] | None = None) -> list[Block]:
    """The reachable blocks, each before its successors (back edges aside), first successor first."""
    unseen = function.by_id.copy()
    order: list[Block] = []
    stack: list[int | Block] = [function.entry]
    while stack:
        item = stack.pop()
        if type(item) is Block:
            order.append(item)
        elif item in unseen:
            block = unseen.pop(item)
            targets = successors(block) if successors else block.instrs[-1].targets
            if targets:
                stack.append(block)
                stack += targets
            else:
                order.append(block)
    order.reverse()
    return order


def missing_blocks(function: Function) -> set[int]:
    named = {target for block in function.blocks for target in block.terminator.targets}
    return {function.entry, *named} - function.by_id.keys()


def predecessors(blocks: Iterable[Block]) -> dict[int, list[int]]:
    """One entry for each edge among `blocks`."""
    blocks = list(blocks)
    sources: dict[int, list[int]] = {block.id: [] for block in blocks}
    for block in blocks:
        for target in block.instrs[-1].targets:
            if target in sources:
                sources[target].append(block.id)
    return sources


def search_tree(starts: Iterable[_Node], edges: Mapping[_Node, Sequence[_Node]]) -> dict[_Node, _Node | None]:
    """For each node that `starts` reach, the node before it on a shortest path."""
    tree: dict[_Node, _Node | None] = dict.fromkeys(starts)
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


def live_in(
    var: int,
    users: Iterable[int],
    definers: Container[int],
    sources: Mapping[int, Sequence[int]] | Callable[[int], Sequence[int]],
    blocks: Mapping[int, Block],
) -> set[int]:
    """The blocks on whose entry a variable is live, given those that use it before any definition.

    The walk costs only as much as the variable's range, so a long function with short ranges stays linear.
    """
    live = set(users)
    pending = list(live)
    above = sources if callable(sources) else sources.__getitem__
    while pending:
        block = pending.pop()
        for source in above(block):
            if source not in live and (source not in definers or _only_on_normal_edge(blocks[source], var, block)):
                live.add(source)
                pending.append(source)
    return live


def _only_on_normal_edge(source: Block, var: int, target: int) -> bool:
    """An Invoke's result does not exist on its unwind edge."""
    terminator = source.instrs[-1]
    return terminator.dst == var and isinstance(terminator, ops.Unwinding) and terminator.unwind == target
