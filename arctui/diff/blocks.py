"""Pair the blocks of two functions whose control flow differs, to put them in a comparable order."""

from collections import Counter, deque
from collections.abc import Hashable

from arctui.diff.sequences import landmarks, unique_pairs
from arctui.diff.shapes import shape
from arctui.ir import ops
from arctui.ir.cfg import predecessors
from arctui.ir.dialect import Dialect
from arctui.ir.model import Block
from arctui.ir.ops import RC_OPS

_INCIDENTAL = RC_OPS | {ops.Copy}


def pair_blocks(old: list[Block], new: list[Block], dialect: Dialect) -> dict[int, int]:
    """Blocks with one-of-a-kind contents anchor the match, which then spreads along edges."""
    pairing = _Pairing(_Graph(old, dialect), _Graph(new, dialect))
    # An edit can make a block look like a distant one, so anchors that are out of order go last.
    for anchors in (landmarks, unique_pairs):
        for left, right in anchors(list(pairing.old.contents.values()), list(pairing.new.contents.values())):
            pairing.pair(old[left].id, new[right].id)
        pairing.spread_forwards()
    pairing.spread_backwards()
    if old and new:
        pairing.pair(old[0].id, new[0].id)
        pairing.spread_forwards()
        pairing.spread_backwards()
    return pairing.pairs


class _Graph:
    """The blocks of one side."""

    def __init__(self, blocks: list[Block], dialect: Dialect) -> None:
        self._dialect = dialect
        self.blocks = {block.id: block for block in blocks}
        self.first = blocks[0].id if blocks else None
        self.sources = predecessors(blocks)
        self.contents: dict[int, Hashable] = {
            block.id: hash(tuple([shape(instr, dialect) for instr in block.instrs if type(instr) not in RC_OPS]))
            for block in blocks
        }
        self.paired: set[int] = set()

    def is_free(self, block: int) -> bool:
        return block in self.blocks and block not in self.paired

    def chain_head(self, block: int) -> int:
        """The first of the blocks that a merge would fuse with this one."""
        for _ in self.blocks:
            above = self.sources[block]
            if len(above) != 1 or above[0] in self.paired or type(self.blocks[above[0]].terminator) is not ops.Jump:
                break
            block = above[0]
        return block

    def fused_shapes(self, block: int) -> Counter[Hashable]:
        """What a block would do once a merge had fused it with those after it. A merge adds copies."""
        shapes: Counter[Hashable] = Counter()
        for _ in self.blocks:
            *body, end = self.blocks[block].instrs
            shapes.update(shape(instr, self._dialect) for instr in body if type(instr) not in _INCIDENTAL)
            if type(end) is not ops.Jump or end.target not in self.blocks or len(self.sources[end.target]) != 1:
                break
            block = end.target
        return shapes

    def start_above(self, block: int) -> int:
        """The first block, if it is unpaired and only jumps and returning calls lead from it to this one."""
        head = block
        for _ in self.blocks:
            above = self.sources[head]
            if len(above) != 1 or above[0] in self.paired:
                break
            end = self.blocks[above[0]].terminator
            if not isinstance(end, ops.Jump | ops.Invoke | ops.InvokeIndirect) or end.targets[0] != head:
                break
            head = above[0]
        return head if head == self.first else block


class _Pairing:
    def __init__(self, old: _Graph, new: _Graph) -> None:
        self.old = old
        self.new = new
        self.pairs: dict[int, int] = {}
        self._forward: deque[tuple[int, int]] = deque()
        self._backward: deque[tuple[int, int]] = deque()

    def pair(self, left: int, right: int) -> None:
        if self.old.is_free(left) and self.new.is_free(right):
            self.pairs[left] = right
            self.old.paired.add(left)
            self.new.paired.add(right)
            self._forward.append((left, right))
            self._backward.append((left, right))

    def spread_forwards(self) -> None:
        while self._forward:
            left, right = self._forward.popleft()
            old_end = self.old.blocks[left].terminator
            new_end = self.new.blocks[right].terminator
            if type(old_end) is not type(new_end) or len(old_end.targets) != len(new_end.targets):
                continue
            arms = list(zip(old_end.targets, new_end.targets, strict=True))
            swapped = list(zip(old_end.targets, reversed(new_end.targets), strict=True))
            for old_arm, new_arm in (*arms, *swapped):
                if self.old.contents.get(old_arm) == self.new.contents.get(new_arm):
                    self.pair(old_arm, new_arm)
            if type(old_end) is ops.Branch and self._resemblance(swapped) > self._resemblance(arms):
                arms = swapped
            for old_arm, new_arm in arms:
                self.pair(old_arm, new_arm)

    def _resemblance(self, arms: list[tuple[int, int]]) -> int:
        free = [(left, right) for left, right in arms if self.old.is_free(left) and self.new.is_free(right)]
        return sum((self.old.fused_shapes(left) & self.new.fused_shapes(right)).total() for left, right in free)

    def spread_backwards(self) -> None:
        while self._backward:
            left, right = self._backward.popleft()
            old_sources = self.old.sources[left]
            new_sources = self.new.sources[right]
            if len(old_sources) == len(new_sources) == 1:
                self._pair_heads(self.old.chain_head(old_sources[0]), self.new.chain_head(new_sources[0]))
                self.spread_forwards()

    def _pair_heads(self, left: int, right: int) -> None:
        """A call that loses its unwind edge fuses two blocks too, and a function still starts where it did."""
        old_start = self.old.start_above(left) if right == self.new.first else left
        new_start = self.new.start_above(right) if left == self.old.first else right
        if (old_start, new_start) != (left, right):
            # These two still end alike, so their arms are partners.
            self._forward.append((left, right))
        self.pair(old_start, new_start)


def order_like(old: list[Block], new: list[Block], pairs: dict[int, int]) -> list[Block]:
    """The old blocks in their partners' order. One with no partner stays behind the block before it."""
    positions = {block.id: position for position, block in enumerate(new)}
    keys = {}
    position = -1
    for block in old:
        if block.id in pairs:
            position = positions[pairs[block.id]]
        keys[block.id] = position
    return sorted(old, key=lambda block: keys[block.id])
