"""The calls in all the functions that are made for one definition, and which come before which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.cfg import search_tree
from arctui.ir.model import Function
from arctui.lean.dialect.names import is_lambda, is_specialised, unwrapped


class Call(Struct, frozen=True, eq=False):
    """A closure counts as being called where it is made."""

    function: Function
    block: int
    row: int
    instr: ops.Apply | ops.PartialApply


def calls_in(function: Function) -> Iterator[Call]:
    for block in function.blocks:
        for row, instr in function.instrs_of(block):
            if isinstance(instr, ops.Apply | ops.PartialApply):
                yield Call(function, block.id, row, instr)


class CallOrder:
    def __init__(self, functions: Iterable[Function]) -> None:
        self.calls = [call for function in functions for call in calls_in(function)]
        self._entries: dict[str, list[Call]] = defaultdict(list)
        for call in self.calls:
            if not is_a_turn(call):
                self._entries[unwrapped(call.instr.callee.name)].append(call)
        self._reached: dict[tuple[str, int], set[int]] = {}

    def way_to(self, function: str) -> list[Call]:
        """The calls that lead to it, outermost first, as far back as there is only one."""
        way: list[Call] = []
        while len(entries := self._entries[unwrapped(function)]) == 1 and entries[0] not in way:
            if not is_lambda(function) and not is_specialised(function):
                break
            way.insert(0, entries[0])
            function = entries[0].function.name
        return way

    def is_before(self, first: Call, second: Call) -> bool:
        ways = [[*self.way_to(call.function.name), call] for call in (first, second)]
        for one, other in zip(*ways, strict=False):
            if one is not other:
                return one.function is other.function and self._leads_to(one, other)
        return len(ways[0]) < len(ways[1])

    def _leads_to(self, one: Call, other: Call) -> bool:
        return one.row < other.row if one.block == other.block else other.block in self._after(one.function, one.block)

    def _after(self, function: Function, block: int) -> set[int]:
        if (function.name, block) not in self._reached:
            targets = {each.id: each.terminator.targets for each in function.blocks}
            self._reached[function.name, block] = set(search_tree([block], targets))
        return self._reached[function.name, block]

    def arms_around(self, call: Call) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The constructor of each arm that alone leads to the call, with those of its whole `cases`."""
        for step in (*self.way_to(call.function.name), call):
            for block in step.function.blocks:
                switch = block.terminator
                if type(switch) is ops.Switch and switch.variants:
                    arms = zip(switch.variants, switch.targets, strict=True)
                    leading = [variant for variant, target in arms if step.block in self._after(step.function, target)]
                    if len(leading) == 1 and self._is_only_way(step, block.id):
                        yield leading[0], switch.variants

    def _is_only_way(self, call: Call, block: int) -> bool:
        targets = {each.id: each.terminator.targets for each in call.function.blocks if each.id != block}
        return call.block not in search_tree([call.function.entry], targets)


def is_a_turn(call: Call) -> bool:
    """Of a loop from the library, so that the source has no word for it."""
    name = call.function.name
    return is_specialised(name) and call.instr.callee.name == name
