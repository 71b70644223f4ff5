"""References in frames that a panic left through a call with no unwind edge. They are a note, not a leak."""

from collections import Counter

from arctui.analysis.aliases import Aliases
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.vocabulary import Mark
from arctui.machine.frames import Frame
from arctui.machine.heap import Heap
from arctui.machine.objects import objects_in


class Abandoned:
    def __init__(self) -> None:
        self._references: Counter[int] = Counter()
        self._shares: dict[str, Counter[int]] = {}

    def add(self, frame: Frame) -> None:
        if frame.function.name not in self._shares:
            self._shares[frame.function.name] = _most_held(frame.function)
        for var, share in self._shares[frame.function.name].items():
            for obj in objects_in([frame.registers.get(var)]):
                self._references[obj.id] += share

    def explains(self, heap: Heap) -> set[int]:
        """The live objects that would have been freed if those frames had released what they held."""
        given = Counter(self._references)
        explained: set[int] = set()
        pending = list(given)
        while pending:
            obj = heap.live.get(pending.pop())
            if obj and obj.id not in explained and given[obj.id] >= obj.count:
                explained.add(obj.id)
                children = [child.id for child in objects_in(obj.children())]
                given.update(children)
                pending += children
        return explained


def _most_held(function: Function) -> Counter[int]:
    """At most how many references a frame holds through each variable: one if it owns it, and its retains."""
    aliases = Aliases(function)
    borrowed = {param.var for param in function.params if param.mark is Mark.BORROW}
    held = Counter(aliases.classes.keys() - borrowed - aliases.parents.keys())
    for _, instr in function.instrs:
        if type(instr) is ops.RcInc:
            held[aliases.root(instr.var)] += instr.count
    return held
