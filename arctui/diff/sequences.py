"""What two sequences have in common."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import compress, count
from operator import ne

Pairs = list[tuple[int, int]]
_PIECE = 2000
_MATRIX_CELLS = 10**8
_FEW_CELLS = 64
"""Such as the RC ops between two instructions. Hundreds of these take less time than loading rapidfuzz."""


def common(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """Index pairs of a longest common subsequence. Long inputs are first cut at items that cannot be mistaken."""
    if min(len(old), len(new)) <= _PIECE or old == new:
        return _longest(old, new)
    pairs: Pairs = []
    left = right = 0
    for old_end, new_end in [*landmarks(old, new), (len(old), len(new))]:
        if old_end - left >= _PIECE or old_end == len(old):
            pairs += ((left + a, right + b) for a, b in _longest(old[left:old_end], new[right:new_end]))
            left = old_end
            right = new_end
    return pairs


def unique_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """Where each item is that occurs once on both sides."""
    old_counts = Counter(old)
    new_counts = Counter(new)
    places = {key: at for at, key in enumerate(new) if new_counts[key] == 1}
    return [(at, places[key]) for at, key in enumerate(old) if key in places and old_counts[key] == 1]


def landmarks(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """As many unique pairs as are in the same order on both sides."""
    tails: list[int] = []
    earlier: dict[int, int] = {}
    origins = {right: left for left, right in unique_pairs(old, new)}
    for right in origins:
        length = bisect_left(tails, right)
        earlier[right] = tails[length - 1] if length else -1
        if length == len(tails):
            tails.append(right)
        else:
            tails[length] = right
    pairs = []
    right = tails[-1] if tails else -1
    while right >= 0:
        pairs.append((origins[right], right))
        right = earlier[right]
    return pairs[::-1]


def _longest(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    if old == new:
        return list(zip(range(len(old)), range(len(old)), strict=True))
    if set(old).isdisjoint(new):
        return []
    if (pairs := _around_one_run(old, new)) is not None:
        return pairs
    if len(old) * len(new) <= _FEW_CELLS:
        return _by_table(old, new)
    from rapidfuzz.distance import Indel, Levenshtein  # noqa: PLC0415 - slow to load, and often not needed

    codes: dict[Hashable, int] = {}
    left = [codes.setdefault(key, len(codes)) for key in old]
    right = [codes.setdefault(key, len(codes)) for key in new]
    # Indel keeps its whole matrix. Levenshtein splits the problem, and stays small on a huge function.
    small = len(left) * len(right) < _MATRIX_CELLS
    edits = Indel.editops(left, right) if small else Levenshtein.editops(left, right, score_hint=256)
    return [(run.a + at, run.b + at) for run in edits.as_matching_blocks() for at in range(run.size)]


def _by_table(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """Equal ends are paired with each other. Between them, each cell has the best pairs for a start of each side."""
    start = _equal_start(old, new)
    end = _equal_start(old[start:][::-1], new[start:][::-1])
    columns = range(start, len(new) - end)
    first = [(at, at) for at in range(start)]
    above = [first] * (len(columns) + 1)
    for left in range(start, len(old) - end):
        row = [first]
        for at, right in enumerate(columns):
            paired = [*above[at], (left, right)] if old[left] == new[right] else []
            row.append(max(above[at + 1], row[at], paired, key=len))
        above = row
    return above[-1] + [(len(old) - back, len(new) - back) for back in range(end, 0, -1)]


def _equal_start(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _around_one_run(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs | None:
    """The pairs, if all that happened is that one run of items was added or removed."""
    shorter = min(len(old), len(new))
    start = _equal_start(old, new)
    old_resumes = len(old) - shorter + start
    new_resumes = len(new) - shorter + start
    if old[old_resumes:] != new[new_resumes:]:
        return None
    old_kept = [*range(start), *range(old_resumes, len(old))]
    new_kept = [*range(start), *range(new_resumes, len(new))]
    return list(zip(old_kept, new_kept, strict=True))
