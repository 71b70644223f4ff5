"""Jump arrows for the gutter."""

from collections.abc import Mapping

from arctui.ir.model import Function

LANES = 3
_LONGEST = 200
_UP = 1
_DOWN = 2
_LEFT = 4
_RIGHT = 8
_GLYPHS = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"


class Arrows:
    """Short jumps get the lanes. One that finds no lane, or falls through, keeps only its direction."""

    def __init__(self, function: Function, positions: Mapping[int, int], height: int) -> None:
        """`positions` says on which screen row each row of the function is."""
        self._cells = [bytearray(height) for _ in range(LANES)]
        self._heads: dict[int, str] = {}
        owners: list[dict[int, int]] = [{} for _ in range(LANES)]
        unwritten = function.unwritten_rows
        edges = [
            (positions[end], positions[function.label_rows[target]])
            for block in function.blocks
            if (end := function.label_rows[block.id] + len(block.instrs)) not in unwritten
            for target in block.terminator.targets
            if target in function.label_rows
        ]
        for source, target in sorted(edges, key=lambda edge: abs(edge[0] - edge[1])):
            top, bottom = sorted((source, target))
            self._heads.setdefault(source, "↓" if target > source else "↑")
            if target == source + 1:
                continue
            self._heads[target] = "▸"
            if bottom - top > _LONGEST:
                continue
            for lane, owner in enumerate(owners):
                # Jumps to one label share a lane.
                if all(owner.get(row, target) == target for row in range(top, bottom + 1)):
                    owner.update(dict.fromkeys(range(top, bottom + 1), target))
                    self._draw(lane, top, bottom)
                    self._heads[source] = "─"
                    break

    def _draw(self, lane: int, top: int, bottom: int) -> None:
        cells = self._cells[lane]
        for row in range(top + 1, bottom):
            cells[row] |= _UP | _DOWN
        for row, stem in ((top, _DOWN), (bottom, _UP)):
            cells[row] |= stem | _RIGHT
            for inner in self._cells[:lane]:
                inner[row] |= _LEFT | _RIGHT

    def at(self, row: int) -> str:
        return "".join([_GLYPHS[cells[row]] for cells in reversed(self._cells)]) + self._heads.get(row, " ")
