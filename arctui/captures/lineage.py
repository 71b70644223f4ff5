"""Carrying a row or a value from one step of a function's track to another."""

from collections.abc import Callable, Iterator

from arctui.analysis.values import FollowedValue
from arctui.captures.comparison import Step, Track
from arctui.diff.changes import Change, FunctionDiff
from arctui.ir.model import Function


def _hops(
    track: Track, start: int, end: int, mapping: Callable[[FunctionDiff], dict[int, int]]
) -> Iterator[dict[int, int]]:
    """The renamings that lead from the newer side of one step to the newer side of another."""
    direction = 1 if end > start else -1
    current = track.steps[start].side.checkpoint.function
    for index in range(start + direction, end + direction, direction):
        following = track.steps[index].side.checkpoint.function
        if current and following and current is not following:
            known = track.steps[index if direction > 0 else index + 1].diff
            old, new = (current, following)[::direction]
            forward = mapping(known if known.before is old and known.after is new else _diff(track, old, new))
            yield forward if direction > 0 else {right: left for left, right in forward.items()}
        current = following or current


def _diff(track: Track, old: Function, new: Function) -> FunctionDiff:
    known = (step.diff for step in track.steps if step.side.checkpoint.function is new)
    return next((diff for diff in known if diff.before is old), None) or FunctionDiff(old, new)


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
        name = carry_value(track, start, index, var) if step.diff.changes else None
        if name is not None and (changes := _touching(step, name)):
            history[index] = changes
    return history


def both_sides(diff: FunctionDiff, var: int) -> tuple[FollowedValue | None, FollowedValue | None]:
    """A value of the newer side, as each side knows it."""
    if not diff.new_aliases:
        return None, None
    new = FollowedValue(diff.new_aliases, var)
    old_names = [old for old, name in diff.renames.items() if name in new.names]
    return FollowedValue(diff.old_aliases, old_names[0]) if diff.old_aliases and old_names else None, new


def _touching(step: Step, var: int) -> list[Change]:
    old, new = (set(value.rows) if value else set() for value in both_sides(step.diff, var))
    return [change for change in step.diff.changes if change.before in old or change.after in new]
