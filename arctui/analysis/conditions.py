"""What each edge of a Branch or a Switch says about a counted value."""

from collections.abc import Container
from functools import cached_property

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.model import Block
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import Operator

_EQUALITIES = (Operator.EQUAL, Operator.NOT_EQUAL)
_UNTAGGED = (TypeKind.INT, TypeKind.LIST, TypeKind.OBJECT)
"""Field 0 of these is no tag: it is an iterator's flag, a length, or a field like any other."""
_KEEP_SHARING = (ops.Copy, ops.Literal, ops.Project, ops.Unary, ops.Marker)
"""These cannot change whether a value is shared."""


class HasTag(Struct, frozen=True):
    tag: int


class LacksTags(Struct, frozen=True):
    tags: tuple[int, ...]


class SharingIs(Struct, frozen=True):
    shared: bool


class IsBare(Struct, frozen=True):
    """Whether an object is a scalar in a pointer's place. None if its constructor is unknown."""

    answer: bool | None


EdgeFact = HasTag | LacksTags | SharingIs | IsBare


class EdgeFacts(Struct, frozen=True):
    var: int
    by_edge: tuple[EdgeFact, ...]
    """In the order of the terminator's targets."""


def edge_facts(aliases: Aliases, scope: Scope, counted: Container[int]) -> dict[int, EdgeFacts]:
    """For each block whose terminator tests one of the `counted` variables."""
    reader = _ConditionReader(aliases, scope, counted)
    found = {}
    for block in aliases.order:
        terminator = block.instrs[-1]
        if type(terminator) is ops.Branch:
            facts = reader.of_branch(terminator, block)
        elif type(terminator) is ops.Switch:
            facts = reader.of_switch(terminator, block)
        else:
            continue
        if facts and facts.var in counted:
            found[block.id] = facts
    return found


def holds_tag(instr: ops.Project, ty: VarType, scope: Scope) -> bool:
    """`ty` is that of the whole."""
    return instr.field == 0 and ty.kind not in _UNTAGGED and scope.is_enum(ty) is not False


def tag_tested(call: ops.DirectCall, scope: Scope) -> int | None:
    """The variant that a call asks its receiver about."""
    return call.callee.tested_tag if call.args and call.callee.name not in scope.known else None


class _ConditionReader:
    """Reads only the tests that still hold at the branch. `flags` follows the rest, when a fault calls for it."""

    def __init__(self, aliases: Aliases, scope: Scope, counted: Container[int]) -> None:
        self._aliases = aliases
        self._function = aliases.function
        self._scope = scope
        self._counted = counted

    def of_switch(self, switch: ops.Switch, block: Block) -> EdgeFacts | None:
        if switch.variants:
            is_bare = self._function.dialect.is_bare
            return EdgeFacts(
                switch.args[0], tuple([IsBare(is_bare(name) if name else False) for name in switch.variants])
            )
        var = self._whose_tag(switch.args[0], block)
        if var is None:
            return None
        return EdgeFacts(var, (*map(HasTag, switch.cases), LacksTags(switch.cases)))

    def of_branch(self, branch: ops.Branch, block: Block) -> EdgeFacts | None:
        source = self._definition(branch.args[0])
        if type(source) is ops.Binary:
            return self._of_comparison(source, block)
        if type(source) is ops.IsShared:
            between = _after(source, block)
            if between is not None and all(isinstance(instr, _KEEP_SHARING) for instr in between):
                return EdgeFacts(source.source, (SharingIs(shared=True), SharingIs(shared=False)))
        elif isinstance(source, ops.DirectCall):
            tag = tag_tested(source, self._scope)
            if tag is not None and self._tag_still_holds(source, block):
                return _tag_test(source.args[0], tag, Operator.EQUAL)
        return None

    def _of_comparison(self, comparison: ops.Binary, block: Block) -> EdgeFacts | None:
        operator = comparison.operator
        if not isinstance(operator, Operator) or operator not in _EQUALITIES:
            return None
        for left, right in (comparison.args, comparison.args[::-1]):
            var = self._whose_tag(left, block)
            number = self._definition(right)
            if var is not None and type(number) is ops.Literal and type(number.value) is int and number.value >= 0:
                return _tag_test(var, number.value, operator)
        return None

    def _definition(self, var: int) -> Instr | None:
        root = self._aliases.root(var)
        if root in self._aliases.redefined:
            return None
        return self._function.instr_at(self._function.definitions[root])

    def _whose_tag(self, var: int, block: Block) -> int | None:
        """The counted value whose tag a variable holds."""
        instr = self._definition(var)
        if type(instr) is not ops.Project or instr.whole not in self._counted:
            return None
        if holds_tag(instr, self._function.type_of(instr.whole), self._scope) and self._tag_still_holds(instr, block):
            return instr.whole
        return None

    def _tag_still_holds(self, reading: Instr, block: Block) -> bool:
        if self._function.type_of(reading.args[0]) not in self._retagged:
            return True
        between = _after(reading, block)
        return between is not None and not any(type(instr) is ops.SetTag for instr in between)

    @cached_property
    def _retagged(self) -> set[VarType]:
        function = self._function
        return {function.type_of(instr.whole) for _, instr in function.instrs if type(instr) is ops.SetTag}


def _after(instr: Instr, block: Block) -> tuple[Instr, ...] | None:
    """What lies between an instruction and a block's terminator. None if it is in another block."""
    for at in reversed(range(len(block.instrs))):
        if block.instrs[at] is instr:
            return block.instrs[at + 1 : -1]
    return None


def _tag_test(var: int, tag: int, operator: Operator) -> EdgeFacts:
    if operator is Operator.EQUAL:
        return EdgeFacts(var, (HasTag(tag), LacksTags((tag,))))
    return EdgeFacts(var, (LacksTags((tag,)), HasTag(tag)))
