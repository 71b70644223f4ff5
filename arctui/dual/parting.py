"""Where a wrong run first parts from a right one, across the pass that is blamed.

Each instruction that both versions have is compared with itself, turn for turn, so it does not matter what else the
pass added or reordered.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from arctui.blame.execution import Execution
from arctui.diff.survivors import Survivors
from arctui.dual.model import Parting, PartingKind
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.machine.objects import BoxObj, StrObj
from arctui.machine.preview import preview
from arctui.machine.timeline import Timeline
from arctui.support.job import Job

_MAX_STEPS = 500_000


class _Seen(Struct, frozen=True, gc=False):
    """What one turn of an instruction did."""

    function: str
    row: int
    shown: str = ""
    whole: str = ""
    """A string's text, which `shown` may cut."""
    block: int | None = None
    """Where a branch went."""


def find_parting(
    good: Execution, bad: Execution, suspects: Collection[str], arguments: Sequence[str], job: Job
) -> Parting | None:
    """`suspects` are the functions to compare, which both must have."""
    survivors = {name: Survivors(good.functions[name], bad.functions[name]) for name in suspects}
    expected: dict[tuple[str, int | None], list[_Seen]] = defaultdict(list)
    for seen in _observe(good, suspects, arguments, job):
        expected[seen.function, survivors[seen.function].rows.get(seen.row)].append(seen)
    turns: Counter[tuple[str, int]] = Counter()
    for seen in _observe(bad, suspects, arguments, job):
        site = seen.function, seen.row
        turns[site] += 1
        earlier = expected.get(site, ())
        blocks = survivors[seen.function].blocks
        if turns[site] <= len(earlier) and _differ(earlier[turns[site] - 1], seen, blocks):
            return _parting(earlier[turns[site] - 1], seen, turns[site], bad.functions[seen.function], blocks)
    return None


def _parting(before: _Seen, after: _Seen, turn: int, function: Function, became: dict[int, int]) -> Parting:
    text = function.row_text(after.row)
    if before.block is None or after.block is None:
        return Parting(PartingKind.VALUE, function.name, after.row, text, turn, before.shown, after.shown)
    # The pass may have renumbered the blocks, and the user is looking at its result.
    old, new = function.block_name(became[before.block]), function.block_name(after.block)
    earlier_name = "" if before.shown == old else before.shown
    return Parting(PartingKind.BRANCH, function.name, after.row, text, turn, old, new, earlier_name)


def _differ(before: _Seen, after: _Seen, became: dict[int, int]) -> bool:
    if before.block is None or after.block is None:
        return before.block == after.block and (before.shown, before.whole) != (after.shown, after.whole)
    if became.get(before.block, after.block) == after.block:
        return False
    # A block that only one version has, such as a split edge, may lead to the same place.
    return after.block in became.values()


def _observe(execution: Execution, suspects: Collection[str], arguments: Sequence[str], job: Job) -> Iterator[_Seen]:
    timeline = Timeline(*execution.run(arguments, job, max_steps=_MAX_STEPS, recording=True))
    results = timeline.results()
    members = execution.program.names.variant if execution.program.names else None
    for time in range(timeline.end):
        name, row = timeline.site(time)
        if name not in suspects:
            continue
        function = execution.functions[name]
        instr = function.instr_at(row)
        if isinstance(instr, ops.Branch | ops.Switch) and time + 1 < timeline.end:
            _, following = timeline.site(time + 1)
            block = function.block_at(following)
            assert block
            yield _Seen(name, row, function.block_name(block.id), block=block.id)
        elif time in results and not isinstance(instr, ops.IsShared | ops.Reset):
            value = results[time]
            if type(value) is BoxObj:
                # It may be built with a hole, and filled in later.
                continue
            shown = preview(value, time + 1, ids=False, members=members)
            yield _Seen(name, row, shown, value.text if type(value) is StrObj else "")
