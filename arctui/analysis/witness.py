"""The paths that findings show: how control gets to a block, and how it leaves the function from there."""

from functools import cached_property

from msgspec import Struct

from arctui.analysis.findings import Finding
from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.cfg import path_to_root, search_tree
from arctui.support.courtesy import give_way

ExitOp = type[ops.Return] | type[ops.Resume]
_EXIT_OPS: tuple[ExitOp, ...] = (ops.Return, ops.Resume)


class Trail(Struct, frozen=True, eq=False):
    """A block, and how the explorer came to it. Where it skipped a stretch, the trail does too."""

    block: int
    previous: "Trail | None" = None


class WayOut(Struct, frozen=True):
    """The shortest way from the block `start` to one that ends in `op`."""

    op: ExitOp
    start: int
    end: int


class Sighting(Struct, frozen=True):
    """A finding, and where it was made. Its path is worked out only if it is reported."""

    finding: Finding
    trail: Trail | None = None
    way_out: WayOut | None = None
    """For a leak, from where the value lost its last name."""


class Witnesses:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._function = survey.function

    def way_out(self, block: int, op: ExitOp) -> WayOut | None:
        end = self._nearest_exits[op].get(block)
        return None if end is None else WayOut(op, block, end)

    def path(self, trail: Trail, way_out: WayOut | None) -> tuple[int, ...]:
        """From the entry along the trail, and then along the way out."""
        give_way()
        backwards = self._onward(trail.block, way_out)[::-1] if way_out else []
        step: Trail | None = trail
        while step:
            if backwards:
                backwards += self._skipped_between(step.block, backwards[-1])
            backwards.append(step.block)
            step = step.previous
        # A trail starts where its family is born, which need not be the entry.
        backwards += path_to_root(self._ways_in, backwards[-1])[1:]
        return tuple(reversed(backwards))

    def _onward(self, block: int, way_out: WayOut) -> list[int]:
        """The blocks of a way out that come after `block`."""
        blocks = path_to_root(self._ways_out[way_out.op], way_out.start)
        is_same_visit = way_out.start == block and block not in self._targets(block)
        return blocks[1:] if is_same_visit else blocks

    def _skipped_between(self, start: int, end: int) -> list[int]:
        """Last first. The start of a stretch dominates all of it, so it lies on the shortest way in."""
        skipped = []
        block = end
        while block not in self._targets(start):
            above = self._ways_in[block]
            if above is None:
                break
            skipped.append(above)
            block = above
        return skipped

    def _targets(self, block: int) -> tuple[int, ...]:
        return self._function.by_id[block].terminator.targets

    @cached_property
    def _ways_in(self) -> dict[int, int | None]:
        """The block before each, on the shortest way from the entry."""
        targets = {block.id: block.terminator.targets for block in self._survey.order}
        return search_tree([self._function.entry], targets)

    @cached_property
    def _ways_out(self) -> dict[ExitOp, dict[int, int | None]]:
        """For Return and for Resume: the block after each, on the shortest way there."""
        dead_ends = self._survey.dead_ends
        sources = {}
        for block, above in self._survey.sources.items():
            sources[block] = [source for source in above if source not in dead_ends]
        ways = {}
        for op in _EXIT_OPS:
            exits = [block.id for block in self._survey.order if type(block.terminator) is op]
            ways[op] = search_tree([block for block in exits if block not in dead_ends], sources)
        return ways

    @cached_property
    def _nearest_exits(self) -> dict[ExitOp, dict[int, int]]:
        exits: dict[ExitOp, dict[int, int]] = {op: {} for op in _EXIT_OPS}
        for op, nearest in exits.items():
            for block, following in self._ways_out[op].items():
                nearest[block] = block if following is None else nearest[following]
        return exits
