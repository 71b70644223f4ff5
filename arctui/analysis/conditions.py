"""What each edge of a Branch or a Switch says about a counted value."""

from collections.abc import Container

from msgspec import Struct

from arctui.analysis.aliases import Aliases
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Operator

_EQUALITIES = (Operator.EQUAL, Operator.NOT_EQUAL)
_UNTAGGED = (TypeKind.INT, TypeKind.LIST)
"""Field 0 of these is no tag: it is an iterator's flag, or a length."""


class HasTag(Struct, frozen=True):
    tag: int


class LacksTags(Struct, frozen=True):
    tags: tuple[int, ...]


class SharingIs(Struct, frozen=True):
    shared: bool


EdgeFact = HasTag | LacksTags | SharingIs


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
            facts = reader.of_branch(terminator)
        elif type(terminator) is ops.Switch:
            facts = reader.of_switch(terminator)
        else:
            continue
        if facts and facts.var in counted:
            found[block.id] = facts
    return found


class _ConditionReader:
    def __init__(self, aliases: Aliases, scope: Scope, counted: Container[int]) -> None:
        self._aliases = aliases
        self._function = aliases.function
        self._scope = scope
        self._counted = counted

    def of_switch(self, switch: ops.Switch) -> EdgeFacts | None:
        var = self._whose_tag(switch.args[0])
        if var is None:
            return None
        return EdgeFacts(var, (*map(HasTag, switch.cases), LacksTags(switch.cases)))

    def of_branch(self, branch: ops.Branch) -> EdgeFacts | None:
        source = self._definition(branch.args[0])
        if type(source) is ops.Binary:
            return self._of_comparison(source)
        if type(source) is ops.IsShared:
            return EdgeFacts(source.source, (SharingIs(shared=True), SharingIs(shared=False)))
        if isinstance(source, ops.DirectCall) and source.args and source.callee.name not in self._scope.known:
            tag = source.callee.tested_tag
            if tag is not None:
                return _tag_test(source.args[0], tag, Operator.EQUAL)
        return None

    def _of_comparison(self, comparison: ops.Binary) -> EdgeFacts | None:
        operator = comparison.operator
        if not isinstance(operator, Operator) or operator not in _EQUALITIES:
            return None
        for left, right in (comparison.args, comparison.args[::-1]):
            var = self._whose_tag(left)
            number = self._definition(right)
            if var is not None and type(number) is ops.Literal and type(number.value) is int and number.value >= 0:
                return _tag_test(var, number.value, operator)
        return None

    def _definition(self, var: int) -> Instr | None:
        root = self._aliases.root(var)
        if root in self._aliases.redefined:
            return None
        return self._function.instr_at(self._function.definitions[root])

    def _whose_tag(self, var: int) -> int | None:
        """The counted value whose tag a variable holds."""
        instr = self._definition(var)
        if type(instr) is not ops.Project or instr.field != 0 or instr.whole not in self._counted:
            return None
        ty = self._function.type_of(instr.whole)
        if ty.kind in _UNTAGGED or self._scope.is_enum(ty) is False:
            return None
        return instr.whole


def _tag_test(var: int, tag: int, operator: Operator) -> EdgeFacts:
    if operator is Operator.EQUAL:
        return EdgeFacts(var, (HasTag(tag), LacksTags((tag,))))
    return EdgeFacts(var, (LacksTags((tag,)), HasTag(tag)))
