"""What compiled code really does at each call and operator under one set of rules. The checker and the machine ask."""

from collections import defaultdict
from collections.abc import Mapping

from arctui.analysis.aliases import Aliases
from arctui.analysis.funding import funded_by_rule, habits_of
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.cfg import search_tree
from arctui.ir.dialect import HiddenEdges
from arctui.ir.effects import spent_operands
from arctui.ir.model import Function
from arctui.ir.rules import Rules
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import ClosureOf, Mark
from arctui.support.cached import cached
from arctui.support.config import BuiltinEffect


class Conduct:
    def __init__(self, scope: Scope, rules: Rules, by_rule: Mapping[str, frozenset[int]] | None = None) -> None:
        """`by_rule` is what `funded_by_rule` gives, if that is known already."""
        self.scope = scope
        self.rules = rules
        self.funded: Mapping[str, frozenset[int]] = {}
        """The borrowed parameters that the compiler means callers to pay for."""
        if rules.callers_may_fund:
            self.funded = funded_by_rule(scope) if by_rule is None else by_rule

    def expects_reference(self, function: Function, position: int) -> bool:
        """A closure's wrapper makes one for such a parameter, unless the call hands one over."""
        return function.params[position].mark is not Mark.BORROW or position in self.funded.get(function.name, ())

    def hidden_edges(self, aliases: Aliases) -> HiddenEdges | None:
        function = aliases.function
        if len(aliases.order) == len(function.blocks):
            return None
        edges = function.dialect.hidden_edges(function, {block.id for block in aliases.order})
        if edges and (self.rules.unwinds_from_arithmetic or edges.has_landing_blocks):
            return edges
        return None


class Takings:
    """The operands that each builtin, operator and closure call of one function takes a reference to."""

    def __init__(self, aliases: Aliases, conduct: Conduct) -> None:
        self._aliases = aliases
        self._function = aliases.function
        self._conduct = conduct
        self._rules = conduct.rules

    def by_builtin(self, call: ops.Apply | ops.Invoke, builtin: BuiltinEffect) -> tuple[int, ...]:
        spent = spent_operands(call, builtin, self._rules)
        if spent and self._iterates_in_place(call):
            return ()
        if len(call.args) > 1 and habits_of(call, self._function).takes_closures_by_mark:
            return self._with_closures_as_marked(call, spent)
        return spent

    def spares_marked_receiver(self, call: ops.DirectCall) -> bool:
        """Whether the funding rule is all that keeps a call from taking the receiver that it marks as owned."""
        return call.marks[:1] == (Mark.OWN,) and self._iterates_in_place(call)

    def _iterates_in_place(self, call: ops.DirectCall) -> bool:
        """An iterator over a borrowed parameter that no caller pays for does not own it."""
        if not self._rules.callers_may_fund or not call.args:
            return False
        return habits_of(call, self._function).starts_iterating and call.args[0] in self._only_borrowed

    def _with_closures_as_marked(self, call: ops.DirectCall, spent: tuple[int, ...]) -> tuple[int, ...]:
        taken = []
        for at, arg in enumerate(call.args):
            is_closure = self._function.type_of(arg).kind is TypeKind.FUNCTION
            is_taken = call.marks[at] is not Mark.BORROW if is_closure else at in spent
            if is_taken:
                taken.append(at)
        return tuple(taken)

    def by_operator(self, instr: ops.Instr) -> tuple[int, ...]:
        spent = spent_operands(instr)
        if spent and type(instr) is ops.Binary and self._rules.list_add_spares_borrowed:
            return tuple(at for at in spent if instr.args[at] not in self._only_borrowed)
        return spent

    def by_closure(self, call: ops.ApplyIndirect | ops.InvokeIndirect) -> tuple[int, ...] | None:
        """A wrapper releases nothing, so an argument that the body only borrows stays the caller's.

        None if the closures that it could be disagree.
        """
        marked = spent_operands(call)
        bodies = self._bodies(call) if marked else []
        taken = []
        for at in marked:
            answers = {self._conduct.expects_reference(body, captures + at - 1) for body, captures in bodies}
            if len(answers) > 1:
                return None
            if False not in answers:
                taken.append(at)
        return tuple(taken)

    def _bodies(self, call: ops.IndirectCall) -> list[tuple[Function, int]]:
        """The functions in view that a closure call may enter, each with how many values it captures."""
        scope = self._conduct.scope
        root = self._aliases.root(call.args[0])
        maker = self._function.instr_at(self._function.definitions.get(root, 0))
        if type(maker) is ops.PartialApply:
            made = {(maker.callee.name, len(maker.args))}
        elif type(maker) is ops.Construct and isinstance(maker.constructor, ClosureOf):
            made = {(maker.constructor.function, len(maker.args))}
        else:
            made = scope.closures_of(self._function.type_of(root))
        bodies = [(scope.functions[name], captures) for name, captures in made if name in scope.functions]
        return [(body, captures) for body, captures in bodies if len(body.params) == captures + len(call.args) - 1]

    @cached
    def _only_borrowed(self) -> set[int]:
        """The parameters that bring no reference, and whatever a copy or a jump may give their value to."""
        function = self._function
        params = [
            param.var for at, param in enumerate(function.params) if not self._conduct.expects_reference(function, at)
        ]
        if not params:
            return set()
        outputs = defaultdict(list)
        for var, inputs in self._aliases.inputs.items():
            for source in inputs:
                outputs[source].append(var)
        return set(search_tree(params, outputs))
