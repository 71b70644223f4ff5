"""Choose features for a program that may lead to a construct which the reach ledger has not seen."""

from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct

from arctui.engines.fuzzing import FuzzSupport
from arctui.fuzz.model import Result, Setting

_LONGEST_ROUND = 8
_TRIES = 2
"""In each lane. Some constructs are in the dialect, and this compiler never emits them."""


class Aim(Struct, frozen=True):
    construct: str = ""
    features: Sequence[str] = ()


def round_from(turn: int) -> range:
    """The turns whose programs are written together. Each sees the results of the rounds before its own."""
    if turn >= _LONGEST_ROUND:
        start = turn - turn % _LONGEST_ROUND
        return range(start, start + _LONGEST_ROUND)
    start = 2 ** turn.bit_length() // 2
    return range(start, max(1, 2 * start))


class Steering:
    def __init__(self, support: FuzzSupport, constructs: Collection[str], setting: Setting) -> None:
        self._towards = setting.towards
        self._ways: dict[str, list[Sequence[str]]] = {}
        for construct in constructs:
            ways = support.leads_to.get(construct.rpartition(" ")[2], ())
            if allowed := [features for features in ways if set(features).isdisjoint(setting.left_out)]:
                self._ways[construct] = allowed

    def aims(self, lane: int, earlier: Sequence[Result], turns: range) -> list[Aim]:
        """For one round of a lane. `earlier` are the results of all its rounds before that."""
        reached = {construct for result in earlier for construct in result.reached}
        tries = Counter(result.aim for result in earlier)
        # With no IR to measure, as from some compilers, nothing is known to be unseen.
        unseen = [each for each in self._ways if each not in reached] if reached else []
        # What a corpus lacks stays wanted, for as long as this compiler has been seen to emit it.
        lacking = [each for each in self._ways if each in self._towards and (each in reached or tries[each] < _TRIES)]
        aims = []
        for turn in turns:
            wanted = [each for each in unseen if tries[each] < _TRIES]
            # A third of the programs go their own way.
            if not (wanted or lacking) or (lane + turn) % 3 == 2:
                aims.append(Aim())
                continue
            candidates = list(dict.fromkeys(lacking + wanted))
            fewest = min(tries[each] for each in candidates)
            candidates = [each for each in candidates if tries[each] == fewest]
            construct = candidates[(lane + turn) % len(candidates)]
            ways = self._ways[construct]
            aims.append(Aim(construct, ways[(lane + fewest) % len(ways)]))
            tries[construct] += 1
        return aims
