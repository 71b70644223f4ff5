"""The tally: one pass that clears most correct values, several times quicker than exploring them.

It keeps one count for each value, and asks that every way into a block brings the same counts. That is a stricter
discipline than the explorer's, so whatever passes is right. It reports nothing: a value that surprises it in any way is
a suspect, whose family is left to the explorer.
"""

from collections.abc import Iterable, Sequence

from arctui.analysis.aliases import Aliases
from arctui.analysis.conduct import Takings
from arctui.analysis.convention import Convention
from arctui.analysis.funding import habits_of
from arctui.ir import ops
from arctui.ir.effects import is_list_add
from arctui.ir.model import Block, Function
from arctui.ir.rules import Adapters, Party
from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import UNCOUNTED_STRATEGIES, HandleUse, Mark, Representation, VariantOf
from arctui.support.config import BuiltinEffect, CallResult
from arctui.support.courtesy import give_way

# What keeps a value alive when the function holds no reference to it, if that is not another value.
_NO_ONE = -1
_THE_CALLER = -2
_NO_NEED = -3
"""It needs no RC ops, or it is a suspect, so nothing is asked of it."""

_COUNTS_PER_INSTRUCTION = 5000
"""The counts are copied for each block. Past this many for each instruction, exploring costs less."""
_Counts = dict[int, int]
"""The references held, by the first name of each value that has any."""


def suspects_of(aliases: Aliases, convention: Convention) -> set[int] | None:
    """A family with none of these has no finding. None if any may have. The function's structure must be sound."""
    if any(aliases.function.type_of(var).counted is not False for var in aliases.redefined):
        return None
    if convention.rules.uniform_objects:
        from arctui.analysis.object_tally import ObjectTally  # noqa: PLC0415 - only these rules need it

        suspects = ObjectTally(aliases.function, aliases.order, convention.conduct.scope).run()
        return None if suspects is None else set(map(aliases.root, suspects))
    return _Tally(aliases, convention).run()


class _Tally:
    def __init__(self, aliases: Aliases, convention: Convention) -> None:
        self._aliases = aliases
        self._function = aliases.function
        self._roots = aliases.roots
        self._convention = convention
        self._scope = convention.conduct.scope
        self._rules = convention.conduct.rules
        self._takings = Takings(aliases, convention.conduct)
        self._suspects: set[int] = set()
        self._keepers: dict[int, int] = {}
        """For each counted value that has been met."""
        self._held: _Counts = {}
        self._entering: dict[int, _Counts] = {}
        self._done: set[int] = set()
        self._retained: set[VarType] = set()
        self._written: list[int] = []
        """The collections that are changed. One may be copied, which deserves a hint, if its type is ever retained."""

    def run(self) -> set[int] | None:
        if self._convention.summary(self._function.name).view:
            return None
        self._receive_params()
        self._entering[self._function.entry] = self._held
        allowance = 0
        for block in self._aliases.order:
            give_way()
            self._done.add(block.id)
            if block.id in self._entering:
                self._held = self._entering[block.id].copy()
                allowance += _COUNTS_PER_INSTRUCTION * len(block.instrs) - len(self._held)
                if allowance < 0:
                    return None
                self._run_block(block)
        for value in self._written:
            if self._function.type_of(value) in self._retained:
                self._suspects.add(value)
        return self._suspects

    def _receive_params(self) -> None:
        funded = self._convention.summary(self._function.name).funded
        for position, param in enumerate(self._function.params):
            if not self._is_counted(param.var, param.ty):
                continue
            if param.mark is Mark.BORROW and position not in funded:
                self._keepers[param.var] = _THE_CALLER
            else:
                self._own(param.var)

    def _is_counted(self, var: int, ty: VarType) -> bool:
        """A type that may be is taken to be."""
        if ty.counted is False:
            return False
        rep = self._function.representations.get(ty)
        if rep is None:
            return self._scope.is_counted(ty) is not False
        if rep is Representation.SCALAR and (ty.counted or self._scope.has_user_drop(ty)):
            self._suspect([var])
        return rep is not Representation.SCALAR

    # Counts

    def _suspect(self, variables: Iterable[int]) -> None:
        for var in variables:
            value = self._roots.get(var, var)
            self._suspects.add(value)
            self._keepers[value] = _NO_NEED
            self._held.pop(value, None)

    def _own(self, var: int) -> None:
        if var in self._held:
            self._suspect([var])
        elif var not in self._suspects:
            self._keepers[var] = _NO_ONE
            self._held[var] = 1

    def _operands(self, args: tuple[int, ...]) -> list[int]:
        """The first name of each operand. Those that are counted must be alive."""
        roots = self._roots
        operands = []
        for arg in args:
            value = roots.get(arg, arg)
            if value in self._keepers and value not in self._held:
                self._require_kept(value)
            operands.append(value)
        return operands

    def _require_kept(self, value: int) -> None:
        keeper = value
        while keeper >= 0 and keeper not in self._held:
            keeper = self._keepers[keeper]
        if keeper == _NO_ONE:
            self._suspect([value])

    def _spend(self, value: int) -> None:
        count = self._held.pop(value, 0)
        if count > 1:
            self._held[value] = count - 1
        elif not count and self._keepers.get(value, _NO_NEED) != _NO_NEED:
            self._suspect([value])

    # Instructions

    def _run_block(self, block: Block) -> None:
        for instr in block.instrs:
            kind = type(instr)
            if kind is ops.Copy or (kind is ops.Literal and instr.ty.counted is False):
                continue
            if not self._step(instr):
                return

    def _step(self, instr: ops.Instr) -> bool:  # noqa: C901
        """Returns whether the block goes on."""
        if type(instr) is ops.RcDec:
            var = instr.args[0]
            self._spend(self._roots.get(var, var))
        elif type(instr) is ops.Apply or type(instr) is ops.Invoke:
            return self._call(instr)
        elif type(instr) is ops.Jump:
            self._jump(instr)
        elif type(instr) is ops.Binary or type(instr) is ops.Unary:
            self._operate(instr)
        elif type(instr) is ops.Project:
            self._project(instr)
        elif type(instr) is ops.Branch or type(instr) is ops.Switch:
            for target in instr.targets:
                self._enter(target, self._held)
        elif type(instr) is ops.String and instr.text:
            self._own(instr.dst)
        elif type(instr) is ops.Return or type(instr) is ops.Resume:
            self._leave(instr)
        elif type(instr) is ops.RcInc:
            self._retain(instr)
        elif isinstance(instr, ops.Building | ops.PartialApply | ops.Reset):
            self._build(instr)
        elif isinstance(instr, ops.Literal | ops.String):
            self._keepers[instr.dst] = _NO_NEED
        elif isinstance(instr, ops.IndirectCall):
            self._call_closure(instr)
        elif not isinstance(instr, ops.Marker | ops.Unreachable):
            self._give_up_on(instr)
        return True

    def _give_up_on(self, instr: ops.Instr) -> None:
        self._suspect([value for value in self._operands(instr.args) if value in self._keepers])
        if instr.dst != ops.NO_VAR and type(instr) is not ops.IsShared and instr.ty.counted is not False:
            self._suspect([instr.dst])

    def _retain(self, instr: ops.RcInc) -> None:
        (value,) = self._operands(instr.args)
        self._retained.add(self._function.type_of(value))
        if instr.strategy in UNCOUNTED_STRATEGIES or not instr.count:
            self._suspect([value])
        elif self._keepers.get(value, _NO_NEED) != _NO_NEED:
            self._held[value] = self._held.get(value, 0) + instr.count

    def _project(self, instr: ops.Project) -> None:
        (whole,) = self._operands(instr.args)
        if self._is_counted(instr.dst, instr.ty) and instr.dst not in self._suspects:
            self._keepers[instr.dst] = whole if whole in self._keepers else _NO_NEED

    def _operate(self, instr: ops.Binary | ops.Unary) -> None:
        operands = self._operands(instr.args)
        if instr.ty.counted is False:
            return
        if is_list_add(instr):
            self._written.append(operands[0])
            for position in self._takings.by_operator(instr):
                self._spend(operands[position])
        if self._is_counted(instr.dst, instr.ty):
            self._own(instr.dst)

    def _build(self, instr: ops.Building | ops.PartialApply | ops.Reset) -> None:
        operands = self._operands(instr.args)
        for operand in operands:
            self._spend(operand)
        if type(instr) is ops.Reset:
            self._keepers[instr.dst] = _NO_NEED
            if self._keepers.get(operands[0], _NO_NEED) != _NO_NEED:
                self._own(instr.dst)
        elif not operands and type(instr) is ops.Construct and isinstance(instr.constructor, VariantOf):
            self._keepers[instr.dst] = _NO_NEED
        elif self._is_counted(instr.dst, instr.ty):
            self._own(instr.dst)

    # Calls

    def _call(self, call: ops.Apply | ops.Invoke) -> bool:
        operands = self._operands(call.args)
        callee = self._scope.linker.resolve(call, self._function)
        if isinstance(callee, BuiltinEffect):
            return self._call_builtin(call, callee, operands)
        spent = self._taken_by(callee, call, operands) if callee else None
        if spent is None:
            self._give_up_on(call)
        self._pass(call, operands, spent or ())
        self._give_result(call)
        return True

    def _taken_by(self, callee: Function, call: ops.DirectCall, operands: list[int]) -> list[int] | None:
        """None if the call is not plain."""
        summary = self._convention.summary(callee.name)
        if summary.view:
            return None
        spent = []
        for position, param in enumerate(callee.params):
            is_owned = param.mark is not Mark.BORROW
            if operands[position] in self._keepers and is_owned != (call.marks[position] is not Mark.BORROW):
                return None
            if is_owned or position in summary.funded:
                spent.append(position)
        return spent

    def _call_builtin(self, call: ops.Apply | ops.Invoke, builtin: BuiltinEffect, operands: list[int]) -> bool:
        spent = self._takings.by_builtin(call, builtin)
        if spent and habits_of(call, self._function).copies_on_write:
            self._written.append(operands[0])
        may_lend_closure = len(operands) > len(spent) and call.ty.kind is TypeKind.ITERATOR
        if may_lend_closure and self._rules.adapters is not Adapters.RETAIN and habits_of(call, self._function).is_lazy:
            self._suspect(operands[1:])
        self._pass(call, operands, spent, lends_throughout=False)
        if builtin.result is CallResult.NEVER:
            if not call.targets:
                # What is left behind deserves a note.
                self._suspect(list(self._held))
            return False
        if builtin.result is CallResult.VIEW or call.callee.handle_use is HandleUse.ADVANCES:
            if call.dst not in self._suspects:
                self._keepers[call.dst] = operands[0] if operands and operands[0] in self._keepers else _NO_NEED
            self._go_on(call)
        elif call.callee.handle_use is HandleUse.MAKES:
            self._own(call.dst)
            self._go_on(call)
        else:
            self._give_result(call)
        return True

    def _call_closure(self, call: ops.ApplyIndirect | ops.InvokeIndirect) -> None:
        operands = self._operands(call.args)
        spent = self._takings.by_closure(call) if self._gives_counted(call, operands) else ()
        if spent is None:
            self._give_up_on(call)
        self._pass(call, operands, spent or ())
        self._give_result(call)

    def _gives_counted(self, call: ops.IndirectCall, operands: list[int]) -> bool:
        return any(
            mark is Mark.OWN and value in self._keepers for mark, value in zip(call.marks, operands, strict=True)
        )

    def _pass(
        self, call: ops.AnyCall, operands: list[int], spent: Sequence[int], *, lends_throughout: bool = True
    ) -> None:
        """Give up the operands that a call takes, and follow its unwind edge."""
        caller_keeps = self._rules.unwinding_spends is Party.CALLER
        if call.targets and caller_keeps:
            self._enter(call.targets[1], self._held.copy())
        for position in spent:
            self._spend(operands[position])
        if spent and lends_throughout and len(spent) < len(operands):
            # A function may release what it owns first, so what it borrows must not depend on that.
            self._operands(tuple([value for at, value in enumerate(operands) if at not in spent]))
        if call.targets and not caller_keeps:
            self._enter(call.targets[1], self._held.copy())

    def _give_result(self, call: ops.AnyCall) -> None:
        if self._is_counted(call.dst, call.ty):
            self._own(call.dst)
        self._go_on(call)

    # Edges

    def _go_on(self, call: ops.AnyCall) -> None:
        if call.targets:
            self._enter(call.targets[0], self._held)

    def _jump(self, jump: ops.Jump) -> None:
        target = jump.targets[0]
        if jump.args:
            self._pass_to_params(jump, self._function.by_id[target])
        self._enter(target, self._held)

    def _pass_to_params(self, jump: ops.Jump, target: Block) -> None:
        """A parameter that is a value of its own takes one reference, as an owned parameter of a function does."""
        roots = self._roots
        given = []
        for param, arg in zip(target.params, jump.args, strict=True):
            value = roots.get(arg, arg)
            if param.var not in roots and (value in self._keepers or self._is_counted(param.var, param.ty)):
                self._spend(value)
                given.append(param.var)
        for var in given:
            self._own(var)

    def _enter(self, target: int, held: _Counts) -> None:
        known = self._entering.get(target)
        if known is None and target not in self._done:
            self._entering[target] = held
        elif known is None:
            # The block was passed over, as one that only a panic leads to.
            self._suspect(self._function.types)
        elif known != held:
            differing = {value for value, _ in known.items() ^ held.items()}
            self._suspect(differing)
            self._entering[target] = {value: count for value, count in known.items() if value not in differing}

    def _leave(self, instr: ops.Return | ops.Resume) -> None:
        for value in self._operands(instr.args):
            self._spend(value)
        if self._held:
            self._suspect(list(self._held))
