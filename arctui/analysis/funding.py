"""The funding rule: which borrowed parameters the compiler has their callers pay for.

A parameter is funded if its last use is at a consuming position, or if a loop iterates over it, in its own function or
in a callee that is funded in the same way. The compiler decides this before it places RC ops, so those do not count.
"""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto

from arctui.analysis.aliases import Aliases
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.cfg import predecessors, search_tree
from arctui.ir.dialect import CallHabits
from arctui.ir.model import Function
from arctui.ir.types import UNTYPED
from arctui.ir.vocabulary import Mark
from arctui.support.crew import Gather, alone


class _Way(Enum):
    CONSUMED = auto()
    ITERATED = auto()


_Claim = tuple[str, int, _Way]
"""A function's parameter, by position, is funded in this way."""


def habits_of(call: ops.DirectCall, function: Function) -> CallHabits:
    receiver = function.type_of(call.args[0]) if call.args else UNTYPED
    return function.dialect.call_habits(call.callee.name, receiver)


def funded_by_rule(
    scope: Scope, share: Iterable[str] | None = None, gather: Gather = alone
) -> dict[str, frozenset[int]]:
    """The positions, for each function that has any. With a `share`, other processes read the rest."""
    proven: list[_Claim] = []
    follows: dict[_Claim, list[_Claim]] = defaultdict(list)
    for name, contract in scope.contracts.items():
        if name not in scope.functions.names:
            proven += [(name, at, _Way.ITERATED) for at, param in enumerate(contract.params) if param.iter_consumes]
    for proven_there, follows_there in gather(_claims(scope, scope.functions.names if share is None else share)):
        proven += proven_there
        for premise, claims in follows_there.items():
            follows[premise] += claims
    funded: dict[str, set[int]] = defaultdict(set)
    for name, position, _ in search_tree(proven, follows):
        funded[name].add(position)
    return {name: frozenset(positions) for name, positions in funded.items()}


def _claims(scope: Scope, names: Iterable[str]) -> tuple[list[_Claim], dict[_Claim, list[_Claim]]]:
    proven: list[_Claim] = []
    follows: dict[_Claim, list[_Claim]] = defaultdict(list)
    for function in filter(None, map(scope.functions.find, names)):
        for position, param in enumerate(function.params):
            if _may_be_funded(function, position) and scope.is_counted(param.ty) is not False:
                _ParamUses(scope, function.name, position).claim(proven, follows)
    return proven, follows


def _may_be_funded(function: Function, position: int) -> bool:
    """No caller can pay for what a closure captured."""
    return position >= function.captures and function.params[position].mark is Mark.BORROW


class _ParamUses:
    def __init__(self, scope: Scope, name: str, position: int) -> None:
        self._scope = scope
        self._aliases: Aliases = scope.aliases(name)
        self._function = self._aliases.function
        self._position = position
        self._names = self._aliases.reached(self._function.params[position].var)
        self._uses: list[tuple[int, int, ops.Instr]] = []
        """A block, a row and its instruction."""
        for block in self._aliases.order:
            for row, instr in self._function.instrs_of(block):
                if not self._names.isdisjoint(instr.args) and not isinstance(instr, ops.RcOp):
                    self._uses.append((block.id, row, instr))

    def claim(self, proven: list[_Claim], follows: dict[_Claim, list[_Claim]]) -> None:
        """Adds what the body proves by itself, and what would follow from each claim about a callee."""
        consumed = self._function.name, self._position, _Way.CONSUMED
        iterated = self._function.name, self._position, _Way.ITERATED
        if self._logged_as_iterated():
            proven.append(iterated)
        last_rows: set[int] | None = None
        for _, row, call in self._uses:
            if not isinstance(call, ops.DirectCall):
                continue
            habits = habits_of(call, self._function)
            callee = self._scope.linker.resolve(call, self._function)
            if not habits.funding and callee and not isinstance(callee, Function):
                continue
            if last_rows is None:
                last_rows = self._last_rows()
            name = callee.name if isinstance(callee, Function) else call.callee.name
            for at in [at for at, arg in enumerate(call.args) if arg in self._names]:
                follows[name, at, _Way.ITERATED].append(iterated)
                if at == 0 and habits.starts_iterating and self._is_looped_over(call):
                    proven.append(iterated)
                if row in last_rows and at in habits.funding:
                    proven.append(consumed)
                elif row in last_rows and not habits.funding:
                    follows[name, at, _Way.CONSUMED].append(consumed)

    def _last_rows(self) -> set[int]:
        """The uses that no other can follow."""
        last_in_block = {block: row for block, row, _ in self._uses}
        sources = predecessors(self._aliases.order)
        before_a_use = search_tree([source for block in last_in_block for source in sources[block]], sources)
        return {row for block, row in last_in_block.items() if block not in before_a_use}

    def _logged_as_iterated(self) -> bool | None:
        contract = self._scope.contracts.get(self._function.name)
        if contract and self._position < len(contract.params):
            return contract.params[self._position].iter_consumes
        return None

    def _is_looped_over(self, call: ops.DirectCall) -> bool:
        if type(call) is not ops.Apply or self._logged_as_iterated() is False:
            return False
        return any(
            type(instr) is ops.Apply
            and instr.args[:1] == (call.dst,)
            and habits_of(instr, self._function).stops_iterating
            for _, instr in self._function.instrs
        )
