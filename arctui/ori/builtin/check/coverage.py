"""Whether a list of patterns leaves any value unmatched."""

from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.core import Pattern
from arctui.ori.builtin.check.types import VOID, name_of

_ANY = Pattern("any", VOID)
_BUDGET = 200_000
Rows = list[list[Pattern]]


class TooIntricate(Exception):
    pass


def covers(patterns: list[Pattern], catalogue: Catalogue) -> bool:
    budget = _BUDGET

    def complete(rows: Rows) -> bool:
        nonlocal budget
        if (budget := budget - len(rows) - 1) < 0:
            raise TooIntricate
        if not rows or any(all(pattern.kind == "any" for pattern in row) for row in rows):
            return bool(rows)
        rows = [[head, *row[1:]] for row in rows for head in _alternatives(row[0])]
        heads = [row[0] for row in rows if row[0].kind != "any"]
        cases = _cases(heads, catalogue) if heads else None
        if cases is None:
            return complete([row[1:] for row in rows if row[0].kind == "any"])
        for case, arity in cases:
            opened = ((_open(row[0], case, arity), row[1:]) for row in rows)
            if not complete([parts + rest for parts, rest in opened if parts is not None]):
                return False
        return True

    return complete([[pattern] for pattern in patterns])


def _alternatives(pattern: Pattern) -> list[Pattern]:
    if pattern.kind in ("bind", "or"):
        return [option for kid in pattern.kids for option in _alternatives(kid)]
    return [pattern]


def _cases(heads: list[Pattern], catalogue: Catalogue) -> list[tuple[int, int]] | None:
    """Every way to build a value of the column's type, with its number of parts; None if there are endlessly many."""
    ty = heads[0].ty
    if heads[0].kind == "list":
        return [(length, length) for length in range(max(len(head.kids) for head in heads) + 2)]
    if name_of(ty) == "bool":
        return [(0, 0), (1, 0)]
    if catalogue.is_sum(ty):
        payloads = (catalogue.fields(ty, tag).values() for tag in range(len(catalogue.types[name_of(ty)].variants)))
        # A variant that holds a Never cannot be built.
        return [(tag, len(payload)) for tag, payload in enumerate(payloads) if "Never" not in map(name_of, payload)]
    return [(heads[0].value, len(heads[0].kids))] if heads[0].kind == "record" else None


def _open(pattern: Pattern, case: int, arity: int) -> list[Pattern] | None:
    """The patterns for a case's parts, or None if this pattern does not match the case."""
    if pattern.kind == "any":
        return [_ANY] * arity
    if pattern.kind != "list":
        return pattern.kids if pattern.value == case else None
    if pattern.value is None:
        return pattern.kids if len(pattern.kids) == arity else None
    before, after = pattern.kids[: pattern.value], pattern.kids[pattern.value + 1 :]
    gap = arity - len(before) - len(after)
    return [*before, *[_ANY] * gap, *after] if gap >= 0 else None
