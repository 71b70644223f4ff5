"""What a program's calls show beyond each function: which arguments end up changed in place, and which calls repeat."""

from collections import defaultdict
from collections.abc import Iterator

from arctui.analysis.funding import habits_of
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.cfg import predecessors, search_tree
from arctui.ir.model import Function
from arctui.ir.vocabulary import Mark
from arctui.support.cached import cached

_Slot = tuple[str, int]
"""A function's parameter, by position."""
_Site = tuple[int, ops.Apply]
"""A block, and a call in it."""


class Updates:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def changed_by(self, call: ops.Apply, caller: Function) -> dict[int, str]:
        """The operands that a call may change in place, whole or in part, each with the builtin that does it."""
        name = call.callee.name
        habits = habits_of(call, caller)
        if habits.copies_on_write:
            return {habits.subject: name} if habits.subject < len(call.args) else {}
        outside = dict(habits.passes_on)
        builtins = {at: self.changers.get((name, at)) or outside.get(at) for at in range(len(call.args))}
        return {at: builtin for at, builtin in builtins.items() if builtin}

    def is_in_loop(self, function: Function, block: int) -> bool:
        """A loop is a function that calls itself, or one that such a function calls on each turn."""
        return function.name in self._repeated or block in self._turning_blocks(function.name)

    # Arguments

    @cached
    def changers(self) -> dict[_Slot, str]:
        """The builtin that may change each parameter, or a part of it, of those that any may."""
        found: dict[_Slot, str] = {}
        passers: dict[_Slot, list[_Slot]] = defaultdict(list)
        for name in self._sites:
            for position, call, at in self._handed_on(name):
                habits = habits_of(call, self._scope.functions[name])
                if builtin := dict(habits.passes_on).get(at):
                    found.setdefault((name, position), builtin)
                elif not habits.copies_on_write:
                    passers[call.callee.name, at].append((name, position))
                elif at == habits.subject:
                    found.setdefault((name, position), call.callee.name)
        for slot, source in search_tree(list(found), passers).items():
            if source:
                found[slot] = found[source]
        return found

    def _handed_on(self, name: str) -> Iterator[tuple[int, ops.Apply, int]]:
        """Each owned parameter, with each call and operand that is sure to be it or a part of it."""
        aliases = self._scope.aliases(name)
        function = aliases.function
        origins = {param.var: at for at, param in enumerate(function.params) if param.mark is not Mark.BORROW}
        for block in aliases.order:
            for param in block.params:
                sources = {origins.get(source) for source in aliases.inputs.get(param.var, ())}
                if len(sources) == 1 and (origin := sources.pop()) is not None:
                    origins[param.var] = origin
            for instr in block.instrs:
                if type(instr) is ops.Apply:
                    yield from ((origins[arg], instr, at) for at, arg in enumerate(instr.args) if arg in origins)
                whole = whole_behind(instr, function)
                if whole in origins:
                    origins[instr.dst] = origins[whole]

    # Loops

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


def whole_behind(instr: ops.Instr, function: Function) -> int:
    """The operand that an instruction's result is, or is a part of. `NO_VAR` if there is none."""
    if type(instr) is ops.Project:
        return instr.whole
    if type(instr) is ops.Apply and (habits := habits_of(instr, function)).gives_part:
        return instr.args[habits.subject] if habits.subject < len(instr.args) else ops.NO_VAR
    return ops.NO_VAR
