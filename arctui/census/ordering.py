"""The orders in which a bucket's cases are listed."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from operator import attrgetter

from arctui.census.model import Case


class Order(StrEnum):
    """Each but the first is the title of the column that it sorts by."""

    CAUSE = "cause"
    NAME = "case"
    SIZE = "lines"
    PASS = "pass"
    FUNCTION = "function"
    REASON = "reason"


_FIELDS = {Order.NAME: "id", Order.SIZE: "lines", Order.PASS: "phase", Order.FUNCTION: "function", Order.REASON: "why"}


def by_cause(cases: Iterable[Case]) -> dict[str, list[Case]]:
    """Smallest first, both within a cause and among causes. Cases with no known cause are under the empty one."""
    causes: dict[str, list[Case]] = defaultdict(list)
    for case in sorted(cases, key=lambda case: (case.lines, case.id)):
        causes[case.signature].append(case)
    return dict(causes)


def in_order(cases: Iterable[Case], column: Order) -> list[Case]:
    return sorted(cases, key=attrgetter(_FIELDS[column]))
