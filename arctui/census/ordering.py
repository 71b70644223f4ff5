"""The orders in which a bucket's cases are listed."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import assert_never

from arctui.census.model import Case


class Order(StrEnum):
    """Each but the first is the title of the column that it sorts by."""

    CAUSE = "cause"
    NAME = "case"
    SIZE = "lines"
    PASS = "pass"
    FUNCTION = "function"
    REASON = "reason"


def by_cause(cases: Iterable[Case]) -> dict[str, list[Case]]:
    """Smallest first, both within a cause and among causes. Cases with no known cause are under the empty one."""
    causes: dict[str, list[Case]] = defaultdict(list)
    for case in sorted(cases, key=lambda case: (case.lines, case.id)):
        causes[case.signature].append(case)
    return dict(causes)


def in_order(cases: Iterable[Case], order: Order) -> list[Case]:
    match order:
        case Order.CAUSE:
            return sorted(cases, key=lambda case: case.signature)
        case Order.NAME:
            return sorted(cases, key=lambda case: case.id)
        case Order.SIZE:
            return sorted(cases, key=lambda case: case.lines)
        case Order.PASS:
            return sorted(cases, key=lambda case: case.phase)
        case Order.FUNCTION:
            return sorted(cases, key=lambda case: case.function)
        case Order.REASON:
            return sorted(cases, key=lambda case: case.why)
        case _:
            assert_never(order)
