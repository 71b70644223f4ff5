"""Which code repeats, in a program whose only loops are functions that call themselves."""

from collections import defaultdict

from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.cfg import predecessors, search_tree
from arctui.support.cached import cached

_Site = tuple[int, ops.Apply]
"""A block, and a call in it."""


class Loops:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def repeats(self, function: str, block: int) -> bool:
        """Whether the block is on a turn of a loop, or its function is one that a loop calls on a turn."""
        return function in self._repeated or block in self._turning_blocks(function)

    @cached
    def _sites(self) -> dict[str, list[_Site]]:
        return {
            name: [(block.id, call) for block in function.blocks for call in block.instrs if type(call) is ops.Apply]
            for name, function in self._scope.functions.items()
        }

    @cached
    def _callees(self) -> dict[str, list[str]]:
        return {name: [call.callee.name for _, call in sites] for name, sites in self._sites.items()}

    @cached
    def _callers(self) -> dict[str, list[str]]:
        callers = defaultdict(list)
        for name, callees in self._callees.items():
            for callee in callees:
                callers[callee].append(name)
        return callers

    def _turning_blocks(self, name: str) -> set[int]:
        """Those on a path through a call that leads back to their function."""
        leading_back = search_tree(self._callers.get(name, ()), self._callers)
        if name not in leading_back:
            return set()
        order = self._scope.aliases(name).order
        turns = [block for block, call in self._sites[name] if call.callee.name in leading_back]
        targets = {block.id: block.terminator.targets for block in order}
        return {*search_tree(turns, predecessors(order)), *search_tree(turns, targets)}

    @cached
    def _repeated(self) -> set[str]:
        """The functions that some loop calls on each turn, apart from the loop's own."""
        called = []
        for name, sites in self._sites.items():
            if turning := self._turning_blocks(name):
                own = search_tree([name], self._callers)
                called += [
                    call.callee.name for block, call in sites if block in turning and call.callee.name not in own
                ]
        return set(search_tree(called, self._callees))
