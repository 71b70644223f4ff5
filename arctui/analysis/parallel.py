"""Run checks on every core. A large program is divided by function, and many small ones by program."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeVar

from arctui.analysis.checker import Checker, Drafts, ProgramCheck
from arctui.support.crew import in_step
from arctui.support.forks import in_forks, usable_cores

TEXT_FOR_A_CORE = 150_000
"""With fewer characters each, another process costs more than it saves."""
_Item = TypeVar("_Item")


def run_checks(checkers: Sequence[Checker]) -> list[ProgramCheck]:
    cores = usable_cores()
    if cores == 1:
        return [checker.run() for checker in checkers]
    sizes = {checker: _size(checker) for checker in checkers}
    fair_share = max(2 * TEXT_FOR_A_CORE, sum(sizes.values()) // (2 * cores))
    small = [checker for checker in checkers if sizes[checker] < fair_share]
    shares = _divide(small, sizes.__getitem__, cores)
    drafts: dict[Checker, Drafts] = {}
    for share, done in zip(shares, in_forks(lambda share: [checker.draft() for checker in share], shares), strict=True):
        drafts.update(zip(share, done, strict=True))
    return [checker.run(drafts.get(checker) or _draft_in_step(checker, cores)) for checker in checkers]


def _size(checker: Checker) -> int:
    functions = checker.scope.functions
    return sum(map(functions.size, functions.names))


def _draft_in_step(checker: Checker, cores: int) -> Drafts:
    functions = checker.scope.functions
    parts = in_step(checker.draft, _divide(list(functions.names), functions.size, cores))
    if parts is None:
        return checker.draft()
    return Drafts({name: draft for part in parts for name, draft in part.functions.items()}, parts[0].funded)


def _divide(items: Sequence[_Item], size: Callable[[_Item], int], cores: int) -> list[list[_Item]]:
    """Into runs of about one size, since neighbours tend to call each other."""
    starts = [0, *accumulate(map(size, items))]
    total = starts.pop()
    count = max(1, min(cores, total // TEXT_FOR_A_CORE))
    shares: list[list[_Item]] = [[] for _ in range(count)]
    for item, start in zip(items, starts, strict=True):
        shares[start * count // (total + 1)].append(item)
    return [share for share in shares if share]
