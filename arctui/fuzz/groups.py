"""Group failures by cause, and reduce one of each group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

from arctui.census.buckets import BucketFamily, rank
from arctui.fuzz.model import Result
from arctui.fuzz.reducing import reduce_all
from arctui.fuzz.request import FuzzRequest
from arctui.reduce.signature import is_a_hang
from arctui.support.files import read_text
from arctui.support.job import Job

_SIZE_STEP = 800
_MOST_PARTS = 4
"""Of one cause. The last takes all that is left."""


class Group(Struct):
    members: list[Result]
    """The first is the example."""
    file: Path
    is_reduced: bool
    needs: list[str] = []
    """What the reduced example uses of the language, as every member does."""
    has_namesake: bool = False
    """Another group's example has the same signature."""
    not_reduced: str = ""
    """Why the file is the example as it was generated."""

    @property
    def lines(self) -> int:
        return len(read_text(self.file).splitlines())

    @property
    def symptoms(self) -> dict[str, int]:
        return dict(Counter(member.signature for member in self.members).most_common())

    @property
    def signature(self) -> str:
        signature = self.members[0].signature
        return f"{signature}; with {', '.join(self.needs)}" if self.has_namesake and self.needs else signature


def groups_of(request: FuzzRequest, results: Sequence[Result], job: Job) -> list[Group]:
    """The most dangerous first, and of those the commonest. Each reduction may split a group, and so call for more."""
    splitter = _Splitter(request)
    causes = _by_cause(results)
    problems: dict[int, str] = {}
    while True:
        groups = [group for members in causes for group in splitter.parts(members)]
        waiting = []
        for group in groups:
            example = group.members[0]
            if not group.is_reduced:
                group.not_reduced = problems.get(example.number) or _why_not_to_reduce(request, example)
                if not group.not_reduced:
                    waiting.append(example)
        if not waiting:
            break
        problems |= reduce_all(request, waiting, job)
    signatures = Counter(group.members[0].signature for group in groups)
    for group in groups:
        group.has_namesake = signatures[group.members[0].signature] > 1
    return sorted(groups, key=lambda group: (rank(group.members[0].bucket), -len(group.members), group.signature))


def _why_not_to_reduce(request: FuzzRequest, example: Result) -> str:
    if example.family is BucketFamily.GATE_FAULT:
        return "it is arctui that fails"
    return "" if request.reduces else "--no-reduce was given"


def _by_cause(results: Iterable[Result]) -> list[list[Result]]:
    causes = defaultdict(list)
    for result in sorted(results, key=_as_an_example):
        if result.signature:
            causes[result.cause].append(result)
    return list(causes.values())


def _as_an_example(result: Result) -> tuple[float, ...]:
    """The best is short, and no try at it waits for a time limit. It is early, so a longer run seldom changes it."""
    return rank(result.bucket), is_a_hang(result.signature), result.size // _SIZE_STEP, result.number


class _Splitter:
    def __init__(self, request: FuzzRequest) -> None:
        self._folder = request.folder
        support = request.support
        self._ingredients = cache(lambda path: support.ingredients(read_text(path)))

    def _used_by(self, result: Result) -> set[str]:
        return self._ingredients(self._folder.program(result.number))

    def parts(self, members: list[Result]) -> list[Group]:
        """Two bugs can look alike. So a program that lacks what a reduced one needs is of another group."""
        parts: list[Group] = []
        while members:
            is_last = len(parts) == _MOST_PARTS - 1
            if is_last:
                members = _commonest_first(members)
            example = members[0]
            file = self._folder.reduced(example)
            if not file.exists():
                return [*parts, Group(members, self._folder.program(example.number), is_reduced=False)]
            needs = self._ingredients(file) & self._used_by(example)
            alike = [each for each in members if needs <= self._used_by(each)]
            others = [each for each in members if not needs <= self._used_by(each)]
            if others and is_last:
                return [*_merged(parts), Group(members, file, is_reduced=True)]
            parts.append(Group(alike, file, is_reduced=True, needs=sorted(needs)))
            members = others
        return _merged(parts)


def _commonest_first(members: list[Result]) -> list[Result]:
    """The group that takes all the rest should show what most of them do."""
    counts = Counter(member.signature for member in members)
    return sorted(members, key=lambda member: -counts[member.signature])


def _merged(parts: list[Group]) -> list[Group]:
    """Where a later example fails in the same way with less, what the earlier one kept was most likely by chance."""
    kept: list[Group] = []
    for part in reversed(parts):
        for later in kept:
            if _fail_alike(later.members[0], part.members[0]) and set(later.needs) < set(part.needs):
                later.members += part.members
                break
        else:
            kept.append(part)
    return kept


def _fail_alike(one: Result, other: Result) -> bool:
    """Of one cause. How a pass's mistake shows depends on the value and the instruction that it falls on."""
    return bool(one.phase) or one.signature == other.signature
