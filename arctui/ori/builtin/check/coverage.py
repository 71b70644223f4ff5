"""Whether a list of patterns leaves any value unmatched.

Each row holds the patterns that one arm has yet to match. The first column is split by every way to build its type.
"""

from collections.abc import Sequence
from typing import assert_never

from msgspec import Struct

from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.types import VOID, TypeName, is_never, name_of

_ANY = core.Wildcard(VOID)
_BUDGET = 200_000
_Head = core.Wildcard | core.ConstantPattern | core.RangePattern | core.RecordPattern | core.ListPattern
"""A pattern with its names and alternatives taken off."""
_Row = Sequence[core.Pattern]


class TooIntricate(Exception):
    pass


class _Case(Struct, frozen=True):
    """One way to build a value."""

    key: int
    """The tag of a record, the length of a list, or a boolean."""
    arity: int


def covers(patterns: list[core.Pattern], catalogue: Catalogue) -> bool:
    return _Search(catalogue).is_complete([[pattern] for pattern in patterns])


class _Search:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._budget = _BUDGET

    def is_complete(self, rows: Sequence[_Row]) -> bool:
        self._budget -= len(rows) + 1
        if self._budget < 0:
            raise TooIntricate
        if not rows:
            return False
        if any(all(map(_is_wildcard, row)) for row in rows):
            return True
        split = [(head, row[1:]) for row in rows for head in _heads(row[0])]
        cases = self._cases([head for head, _ in split if not _is_wildcard(head)])
        if cases is None:
            return self.is_complete([others for head, others in split if _is_wildcard(head)])
        return all(self.is_complete(_rows_for(case, split)) for case in cases)

    def _cases(self, heads: list[_Head]) -> list[_Case] | None:
        """Every way to build a value of the column's type; None if there are endlessly many, or none is tested."""
        if not heads:
            return None
        first = heads[0]
        if isinstance(first, core.ListPattern):
            longest = max(len(core.subpatterns(head)) for head in heads)
            return [_Case(length, length) for length in range(longest + 2)]
        if name_of(first.ty) == TypeName.BOOL:
            return [_Case(False, 0), _Case(True, 0)]
        if self._catalogue.is_sum(first.ty):
            payloads = self._catalogue.payloads(first.ty)
            # A variant that holds a Never cannot be built.
            return [_Case(tag, len(types)) for tag, types in enumerate(payloads) if not any(map(is_never, types))]
        if isinstance(first, core.RecordPattern):
            return [_Case(first.tag, len(first.fields))]
        return None


def _is_wildcard(pattern: core.Pattern) -> bool:
    return isinstance(pattern, core.Wildcard)


def _heads(pattern: core.Pattern) -> list[_Head]:
    match pattern:
        case core.BindPattern():
            return _heads(pattern.inner)
        case core.Wildcard() | core.RecordPattern() | core.ConstantPattern() | core.RangePattern() | core.ListPattern():
            return [pattern]
        case core.OrPattern():
            return [head for option in pattern.options for head in _heads(option)]
        case _:
            assert_never(pattern)


def _rows_for(case: _Case, split: list[tuple[_Head, _Row]]) -> list[_Row]:
    """The rows whose head matches a case, each with the patterns for the case's parts in place of its head."""
    rows: list[_Row] = []
    for head, others in split:
        parts = _open(head, case)
        if parts is not None:
            rows.append([*parts, *others])
    return rows


def _open(head: _Head, case: _Case) -> _Row | None:
    match head:
        case core.Wildcard():
            return [_ANY] * case.arity
        case core.RecordPattern():
            return head.fields if head.tag == case.key else None
        case core.ConstantPattern():
            return [] if head.value == case.key else None
        case core.RangePattern():
            return None
        case core.ListPattern():
            gap = case.arity - head.least_length
            if gap < 0 or (gap > 0 and head.rest is None):
                return None
            return [*head.first, *[_ANY] * gap, *head.last]
        case _:
            assert_never(head)
