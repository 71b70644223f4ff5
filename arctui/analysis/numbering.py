"""Which scalar results are sure to equal an earlier one, because they are computed alike from the same values."""

from collections import defaultdict
from collections.abc import Hashable

from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.dominators import Dominators
from arctui.ir.types import IMMEDIATES, TypeKind
from arctui.ir.vocabulary import Operator
from arctui.support.config import BuiltinEffect
from arctui.support.courtesy import give_way

_OPPOSITES: dict[object, Operator] = {
    Operator.NOT_EQUAL: Operator.EQUAL,
    Operator.GREATER_OR_EQUAL: Operator.LESS,
    Operator.LESS_OR_EQUAL: Operator.GREATER,
}
_CHANGEABLE = (TypeKind.FUNCTION, TypeKind.ITERATOR, TypeKind.CHANNEL)
"""A builtin may answer differently each time that it is given one of these."""
_RECENT = 8
"""How many earlier results are tried, which keeps this linear."""


class Repeats:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._function = survey.function
        self._tree = Dominators(survey.order, survey.sources)
        self._numbers: dict[Hashable, int] = {}
        self._of_var: dict[int, int] = {}
        self._earlier: dict[int, list[tuple[int, int, bool]]] = defaultdict(list)
        """For each number: a variable, the block from which it is known, and whether it is negated."""
        self.of: dict[int, tuple[int, bool]] = {}
        """For each repeat: the earlier variable, and whether it is that one's negation."""
        for block in survey.order:
            give_way()
            for row, instr in self._function.instrs_of(block):
                if instr.dst != ops.NO_VAR and instr.dst not in survey.aliases.redefined:
                    self._read(block.id, row, instr)

    def _read(self, block: int, row: int, instr: ops.Instr) -> None:
        formula, is_negated = self._formula(row, instr)
        if formula is None:
            return
        number = self._number(formula)
        self._of_var[instr.dst] = self._number((number, is_negated))
        for var, known_from, was_negated in self._earlier[number][-_RECENT:]:
            if self._tree.dominates(known_from, block):
                self.of[instr.dst] = var, is_negated != was_negated
                return
        if not instr.targets:
            self._earlier[number].append((instr.dst, block, is_negated))
        elif self._survey.sources[instr.targets[0]] == [block]:
            self._earlier[number].append((instr.dst, instr.targets[0], is_negated))

    def _number(self, formula: Hashable) -> int:
        return self._numbers.setdefault(formula, len(self._numbers))

    def _formula(self, row: int, instr: ops.Instr) -> tuple[Hashable, bool]:
        """None if the result may differ from one time to the next."""
        if type(instr) is ops.Literal:
            return (instr.ty, instr.spelling), False
        if type(instr) is ops.String:
            return None if instr.cut else (instr.ty, instr.text), False
        aliases = self._survey.aliases
        roots = [aliases.root(arg) for arg in instr.args]
        if not aliases.redefined.isdisjoint(roots) or any(map(self._may_change, roots)):
            return None, False
        operands = tuple([self._of_var[root] if root in self._of_var else self._number(root) for root in roots])
        if type(instr) is ops.Project:
            return ("field", instr.field, operands), False
        if type(instr) is ops.Binary:
            is_total = instr.operator is Operator.NOT_EQUAL or self._function.type_of(roots[0]).kind is TypeKind.INT
            if is_total and instr.operator in _OPPOSITES:
                return (_OPPOSITES[instr.operator], operands), True
            return (instr.operator, operands), False
        if isinstance(instr, ops.DirectCall) and self._only_asks(row, instr):
            return (instr.callee, operands), False
        return None, False

    def _may_change(self, var: int) -> bool:
        ty = self._function.type_of(var)
        return ty.kind in _CHANGEABLE or ty in self._survey.written_types or var in self._survey.handles

    def _only_asks(self, row: int, call: ops.DirectCall) -> bool:
        builtin = self._survey.callees[row]
        is_query = isinstance(builtin, BuiltinEffect) and not builtin.consumes and call.callee.handle_use is None
        return is_query and bool(call.args) and call.ty.kind in IMMEDIATES
