"""Carrying a row or a value from one step of a function's track to another."""

from collections.abc import Callable, Iterator

from arctui.analysis.values import FollowedValue
from arctui.captures.comparison import Step, Track
from arctui.diff.changes import Change, FunctionDiff


def _hops(
    track: Track, start: int, end: int, mapping: Callable[[FunctionDiff], dict[int, int]]
) -> Iterator[dict[int, int]]:
    """The renamings that lead from the newer side of one step to the newer side of another."""
    if end > start:
        yield from map(mapping, track.diffs_between(start, end))
        return
    for diff in reversed(list(track.diffs_between(end, start))):
        yield {new: old for old, new in mapping(diff).items()}


def nearest_partner(partners: dict[int, int], row: int) -> int:
    return next((partners[above] for above in range(row, 0, -1) if above in partners), 0)


def carry_row(track: Track, start: int, end: int, row: int) -> int:
    """The same instruction at another step or, if it is gone, the nearest one above it."""
    for partners in _hops(track, start, end, lambda diff: diff.partners):
        row = nearest_partner(partners, row)
    return row


def carry_value(track: Track, start: int, end: int, var: int) -> int | None:
    aliases = track.steps[start].diff.new_aliases
    names = [var, *aliases.same(var)] if aliases else [var]
    for renames in _hops(track, start, end, lambda diff: diff.renames):
        names = [renames[name] for name in names if name in renames]
    return names[0] if names else None


def value_history(track: Track, start: int, var: int) -> dict[int, list[Change]]:
    """For each step that touches a value, the changes that do."""
    history = {}
    for index, step in enumerate(track.steps):
        if not step.diff.changes:
            continue
        name = carry_value(track, start, index, var)
        if name is None:
            continue
        if changes := _touching(step, name):
            history[index] = changes
    return history


def both_sides(diff: FunctionDiff, var: int) -> tuple[FollowedValue | None, FollowedValue | None]:
    """A value of the newer side, as each side knows it."""
    if not diff.new_aliases:
        return None, None
    new = FollowedValue(diff.new_aliases, var)
    old_names = [old for old, name in diff.renames.items() if name in new.names]
    old = FollowedValue(diff.old_aliases, old_names[0]) if diff.old_aliases and old_names else None
    return old, new


def _touching(step: Step, var: int) -> list[Change]:
    old, new = both_sides(step.diff, var)
    old_rows = set(old.rows) if old else set()
    new_rows = set(new.rows) if new else set()
    return [change for change in step.diff.changes if change.before in old_rows or change.after in new_rows]
