"""Divide the edits that clear a family into one repair for each independent fault."""

from collections.abc import Callable
from itertools import pairwise

from arctui.analysis.findings import Finding
from arctui.repair.edits import Edit
from arctui.repair.model import Repair
from arctui.repair.search import Attempt, identity


def repairs_of(last: Attempt, lies_on_path: Callable[[Edit, Finding], bool]) -> list[Repair]:
    """The first of the attempts that led to `last` has no edits, and the faults as the checker reported them."""
    attempts = [last]
    while attempts[-1].previous:
        attempts.append(attempts[-1].previous)
    attempts.reverse()
    unclaimed = {identity(fault): fault for fault in attempts[0].outcome.faults}
    cleared: list[list[Finding]] = []
    owners: list[int] = []
    """For each edit, the repair that it is part of."""
    for before, after in pairwise(attempts):
        aim = before.outcome.faults[0]
        owner = _owner(before, after, owners)
        if owner is None:
            causes = [at for at, edit in enumerate(before.edits) if lies_on_path(edit, aim)]
            if causes and identity(aim) not in unclaimed:
                owner = owners[causes[-1]]
            else:
                # With no edit on its path, a fault that went unlisted was there all along.
                owner = len(cleared)
                cleared.append([unclaimed.pop(identity(aim), aim)])
            owners += [owner for _ in after.edits[len(owners) :]]
        left = set(map(identity, after.outcome.faults))
        cleared[owner] += [unclaimed.pop(key) for key in list(unclaimed) if key not in left]
    cleared[0] += attempts[0].outcome.unlisted
    return [
        Repair(tuple(edit for edit, owner in zip(last.edits, owners, strict=True) if owner == at), tuple(faults))
        for at, faults in enumerate(cleared)
    ]


def _owner(before: Attempt, after: Attempt, owners: list[int]) -> int | None:
    """Where a step changed an earlier edit and made no new one, that edit's repair."""
    changed = (at for at, edit in enumerate(before.edits) if after.edits[at] != edit)
    return next((owners[at] for at in changed), None)
