"""The paths that findings show: how control gets to a block, and how it leaves the function from there."""

from functools import cached_property

from arctui.analysis.families import Families
from arctui.ir import ops
from arctui.ir.cfg import path_to_root, search_tree

Trail = tuple[int, "Trail | None"]
"""A block, and how the walk came to it. Where it skipped a stretch, the trail does too."""
Ending = type[ops.Return] | type[ops.Resume]
_ENDINGS: tuple[Ending, ...] = (ops.Return, ops.Resume)


class Witnesses:
    def __init__(self, families: Families) -> None:
        self._families, self._function = families, families.function

    def ending(self, block: int, op: Ending) -> int | None:
        """The nearest block that ends in `op`."""
        return self._endings[op].get(block)

    def path(self, trail: Trail | None, onward: tuple[int, Ending] | None = None) -> tuple[int, ...]:
        """From the entry along the trail and, given `onward`, through that block to its nearest ending."""
        rest = path_to_root(self._ways_out[onward[1]], onward[0]) if onward else []
        if rest and trail and rest[0] == trail[0] and rest[0] not in self._function.by_id[rest[0]].terminator.targets:
            del rest[0]
        blocks = rest[::-1]
        while trail:
            # The start of a stretch dominates all of it, so it lies on the shortest way in.
            while blocks and blocks[-1] not in self._function.by_id[trail[0]].terminator.targets:
                above = self._ways_in[blocks[-1]]
                if above is None:
                    break
                blocks.append(above)
            blocks.append(trail[0])
            trail = trail[1]
        return tuple([*blocks[:-1], *path_to_root(self._ways_in, blocks[-1])][::-1])

    @cached_property
    def _ways_in(self) -> dict[int, int | None]:
        return search_tree([self._function.entry], {b.id: b.terminator.targets for b in self._families.order})

    @cached_property
    def _ways_out(self) -> dict[Ending, dict[int, int | None]]:
        """For Return and for Resume: the next block on the shortest way there."""
        families, dead = self._families, self._families.dead_ends
        live = [block for block in families.order if block.id not in dead]
        sources = {block: [s for s in above if s not in dead] for block, above in families.sources.items()}
        return {op: search_tree([b.id for b in live if type(b.terminator) is op], sources) for op in _ENDINGS}

    @cached_property
    def _endings(self) -> dict[Ending, dict[int, int]]:
        endings: dict[Ending, dict[int, int]] = {op: {} for op in _ENDINGS}
        for op, found in endings.items():
            for block, following in self._ways_out[op].items():
                found[block] = block if following is None else found[following]
        return endings
