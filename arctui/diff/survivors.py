"""Which instruction became which, for following a run across a pass.

A diff pairs by shape and position, so it may read a branch whose arms were swapped as two changed arms. Where a pass
keeps its variables' numbers, an instruction with the very same text is the better partner.
"""

from collections import Counter

from arctui.diff.align import Alignment
from arctui.ir.model import Function


class Survivors:
    def __init__(self, before: Function, after: Function) -> None:
        alignment = Alignment(before, after)
        kept = sum(1 for old, new in alignment.vars.items() if old == new)
        same = _same_text(before, after) if 2 * kept > len(alignment.vars) else {}
        taken = set(same.values())
        aligned = alignment.rows | alignment.moves
        self.rows = {old: new for old, new in aligned.items() if new not in taken} | same
        self.blocks = dict(alignment.blocks)
        for block in before.blocks:
            first = before.label_rows[block.id] + 1
            became = after.block_at(same[first]) if first in same else None
            if became:
                self.blocks[block.id] = became.id


def _same_text(before: Function, after: Function) -> dict[int, int]:
    """Terminators are left out, since blocks are renumbered."""
    old, new = _unique_rows(before), _unique_rows(after)
    return {row: new[text] for text, row in old.items() if text in new}


def _unique_rows(function: Function) -> dict[str, int]:
    texts = {row: function.row_text(row) for row, instr in function.instrs if not instr.targets}
    counts = Counter(texts.values())
    return {text: row for row, text in texts.items() if counts[text] == 1}
