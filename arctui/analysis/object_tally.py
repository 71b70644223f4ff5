"""The tally of a function with no loop, in which every counted value is a uniform object.

Like `tally`, it keeps one count for each value, asks that every way into a block brings the same counts, and only
clears values. It knows two things more. A bare value has no cell, so any count will do for it. And an object that
`IsShared` has found to be alone becomes a shell: the references in its fields are the function's, and it is whole again
once each field has been written or given its old value back. That lets both answers meet at a join, where exploring
would double its states.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.model import Block, Function, Param
from arctui.ir.types import is_always_bare
from arctui.ir.vocabulary import Mark
from arctui.support.config import CallResult

# What keeps a value alive when the function holds no reference to it, if that is not another value.
NO_ONE = -1
THE_CALLER = -2
_UNWRITTEN = 1
"""A shell has this under `~value` among the counts, with a higher bit for each field that has been written."""


class _Edge(Struct):
    """What holds on the way into a block. Only `held` is ever changed in place."""

    held: dict[int, int]
    bare: frozenset[int]
    answers: dict[int, bool]
    """What each `IsShared` is known to have said, by its result."""
    passed: int
    """A bit for each block that every way here has gone through."""


class _Shell(Struct, frozen=True):
    flag: int
    """The result of its `IsShared`. Where that is true, a parameter that would be the shell is bare."""
    fields: dict[int, int]
    """The value that each field held."""


class _CannotTell(Exception):
    """The function has a loop, or an instruction that is not followed here."""


class ObjectTally:
    def __init__(self, function: Function, order: Sequence[Block], scope: Scope) -> None:
        """`order` is a reverse postorder. The function's structure must be sound."""
        self.function = function
        self.scope = scope
        self.suspects: set[int] = set()
        self.keepers: dict[int, int] = {}
        """For each value that has been met, needs RC ops, and is no suspect."""
        self.first_names: dict[int, int] = {}
        """For each projection of a field that another has read."""
        self.held: dict[int, int] = {}
        self._order = order
        self._bare: frozenset[int] = frozenset()
        self._answers: dict[int, bool] = {}
        self._passed = 0
        self._bit = 1
        self._entering: dict[int, _Edge] = {}
        self._done: set[int] = set()
        self._fields: dict[int, dict[int, int]] = {}
        """For each object, the value of each field that is read."""
        self._read_in: dict[int, int] = {}
        """For each of those values, the bits of the blocks that read it."""
        self._flags: dict[int, int] = {}
        """The result of an `IsShared`, under each of its names."""
        self._tests: dict[int, int] = {}
        """The result of the latest `IsShared` of each object."""
        self._shells: dict[int, _Shell] = {}

    def run(self) -> set[int] | None:
        """The suspects. A family with none has no finding. None if any may have."""
        for param in self.function.params:
            if param.ty.counted and param.mark is Mark.BORROW:
                self.keepers[param.var] = THE_CALLER
            elif param.ty.counted:
                self._own(param.var)
        self._entering[self.function.entry] = _Edge(self.held, self._bare, {}, 0)
        try:
            for block in self._order:
                self._done.add(block.id)
                edge = self._entering.pop(block.id, None)
                if edge:
                    self._run_block(block, edge)
        except _CannotTell:
            return None
        return self.suspects

    # Counts

    def _suspect(self, values: Iterable[int]) -> None:
        for value in values:
            value = ~value if value < 0 else self.first_names.get(value, value)
            self.suspects.add(value)
            self.keepers.pop(value, None)
            self.held.pop(value, None)
            self.held.pop(~value, None)

    def _own(self, var: int) -> None:
        self.keepers[var] = NO_ONE
        self.held[var] = 1

    def _needs_counting(self, value: int) -> bool:
        return value in self.keepers and value not in self._bare

    def _read(self, variables: Iterable[int]) -> None:
        held = self.held
        keepers = self.keepers
        for var in variables:
            if var in held:
                continue
            value = keeper = self.first_names.get(var, var)
            while keeper in keepers and keeper not in held:
                keeper = keepers[keeper]
            if keeper == NO_ONE and value not in self._bare:
                self._suspect([value])

    def _spend(self, var: int) -> None:
        value = self.first_names.get(var, var)
        count = self.held.pop(value, 0)
        if count > 1:
            self.held[value] = count - 1
        elif not count and self._needs_counting(value):
            self._spend_shell(value)

    def _retain(self, instr: ops.RcInc) -> None:
        self._read(instr.args)
        value = self.first_names.get(instr.args[0], instr.args[0])
        if not instr.count:
            self._suspect([value])
        elif self._needs_counting(value):
            self.held[value] = self.held.get(value, 0) + instr.count

    # Instructions

    def _run_block(self, block: Block, edge: _Edge) -> None:  # noqa: C901
        self.held = edge.held
        self._bare = edge.bare
        self._answers = edge.answers
        self._bit <<= 1
        self._passed = edge.passed | self._bit
        for instr in block.instrs:
            if type(instr) is ops.RcDec:
                self._spend(instr.args[0])
            elif type(instr) is ops.Literal:
                continue
            elif type(instr) is ops.RcInc:
                self._retain(instr)
            elif type(instr) is ops.Jump:
                self._jump(instr)
            elif type(instr) is ops.Apply:
                self.call(instr)
            elif type(instr) is ops.Project:
                self._project(instr)
            elif type(instr) is ops.Return:
                self._spend(instr.args[0])
                if self.held:
                    self._suspect(list(self.held))
            elif type(instr) is ops.Switch:
                self._switch(instr, block)
            else:
                self._step(instr)

    def _step(self, instr: ops.Instr) -> None:
        if isinstance(instr, ops.Building | ops.PartialApply | ops.ApplyIndirect | ops.Reset | ops.String):
            self.build(instr)
        elif isinstance(instr, ops.IsShared | ops.Primitive):
            self._read(instr.args)
            if instr.ty.counted:
                self._own(instr.dst)
        elif isinstance(instr, ops.Set | ops.SetTag):
            self._write(instr)
        elif type(instr) is ops.Free:
            if self.held.pop(~instr.var, None) != _UNWRITTEN and self._needs_counting(instr.var):
                self._suspect(instr.args)
        elif type(instr) is not ops.Unreachable:
            raise _CannotTell

    def build(self, instr: ops.Instr) -> None:
        """It takes all its operands."""
        for arg in instr.args:
            self._spend(arg)
        if instr.ty.counted:
            self._own(instr.dst)

    def call(self, call: ops.Apply) -> None:
        args = call.args
        effect = self.scope.effect_of(call, self.function)
        if effect is None or effect.result is CallResult.NEVER or effect.may_consume:
            self._suspect([*args, call.dst])
            return
        lent = []
        for position, arg in enumerate(args):
            if position in effect.consumes:
                self._spend(arg)
            else:
                lent.append(arg)
        self._read(lent)
        if effect.result is CallResult.VIEW:
            self._give_view(call)
        elif call.ty.counted:
            self._own(call.dst)

    def _give_view(self, call: ops.Apply) -> None:
        subject = self.function.dialect.call_habits(call.callee.name, call.ty).subject
        for var in call.args[subject : subject + 1]:
            whole = self.first_names.get(var, var)
            if call.ty.counted and self._needs_counting(whole):
                self.keepers[call.dst] = whole

    def _project(self, instr: ops.Project) -> None:
        whole = self.first_names.get(instr.args[0], instr.args[0])
        is_shell = ~whole in self.held
        if not is_shell:
            self._read(instr.args)
        if instr.field == ops.SCALAR_AREA or whole not in self.keepers:
            return
        value = self._fields.setdefault(whole, {}).setdefault(instr.field, instr.dst)
        if value == instr.dst:
            self.keepers[value] = whole
        else:
            self.first_names[instr.dst] = value
        read_in = self._read_in.get(value, 0)
        self._read_in[value] = read_in | self._bit
        if not instr.ty.counted:
            self._make_bare(value)
        elif is_shell and not read_in & self._passed:
            self._take_field(value)

    def _make_bare(self, value: int) -> None:
        self.held.pop(value, None)
        self._bare = self._bare | {value}

    # Shells

    def _fields_read(self, whole: int) -> dict[int, int]:
        """On every way here."""
        fields = self._fields.get(whole, {})
        return {field: value for field, value in fields.items() if self._read_in[value] & self._passed}

    def _take_field(self, value: int) -> None:
        if self._needs_counting(value):
            self.held[value] = self.held.get(value, 0) + 1

    def _open(self, whole: int) -> None:
        if not self._needs_counting(whole) or whole not in self.held:
            self._suspect([whole])
            return
        self._spend(whole)
        self.held[~whole] = _UNWRITTEN
        for value in self._fields_read(whole).values():
            self._take_field(value)

    def _sure_shell(self, value: int) -> _Shell | None:
        """None unless it is a parameter that is a shell on every way here."""
        shell = self._shells.get(value)
        return shell if shell and ~value in self.held and self._answers.get(shell.flag) is False else None

    def _spend_shell(self, value: int) -> None:
        shell = self._sure_shell(value)
        if not shell:
            self._suspect([value])
            return
        written = self.held.pop(~value)
        for field, old in shell.fields.items():
            if not written & _bit_of(field):
                self._spend(old)

    def _write(self, instr: ops.Set | ops.SetTag) -> None:
        whole = instr.whole
        shell = self._sure_shell(whole)
        if type(instr) is ops.SetTag or instr.field == ops.SCALAR_AREA:
            if not shell and (self.held.get(whole) != 1 or self.keepers.get(whole) != NO_ONE):
                self._suspect([whole])
        elif shell and instr.field in shell.fields and not self.held[~whole] & _bit_of(instr.field):
            self._spend(instr.stored)
            self.held[~whole] = self.held.get(~whole, 0) | _bit_of(instr.field)
        else:
            self._suspect(instr.args)

    # Edges

    def _switch(self, switch: ops.Switch, block: Block) -> None:
        self._read(switch.args)
        value = self.first_names.get(switch.args[0], switch.args[0])
        test = block.instrs[-2] if len(block.instrs) > 1 else None
        asked = None
        if type(test) is ops.IsShared and test.dst == value:
            asked = self.first_names.get(test.source, test.source)
            self._flags[value] = self._tests[asked] = value
        flag = ops.NO_VAR if switch.variants or len(switch.cases) != 1 else self._flags.get(value, ops.NO_VAR)
        may_be_bare = bool(switch.variants) and value in self.keepers
        held, bare, answers = self.held, self._bare, self._answers
        for edge, target in enumerate(switch.targets):
            self.held, self._bare, self._answers = held.copy(), bare, answers
            if flag != ops.NO_VAR:
                self._learn(flag, asked, is_shared=(edge == 0) == bool(switch.cases[0]))
            elif may_be_bare and self.function.dialect.is_bare(switch.variants[edge]):
                self._make_bare(value)
            self._enter(target)

    def _learn(self, flag: int, asked: int | None, *, is_shared: bool) -> None:
        self._answers = {**self._answers, flag: is_shared}
        if asked is not None:
            if not is_shared:
                self._open(asked)
        elif is_shared:
            for key in [key for key, count in self.held.items() if key < 0 and count == _UNWRITTEN]:
                if ~key in self._shells and self._shells[~key].flag == flag:
                    del self.held[key]
                    self._make_bare(~key)

    def _jump(self, jump: ops.Jump) -> None:
        target = jump.targets[0]
        if jump.args:
            for param, arg in zip(self.function.by_id[target].params, jump.args, strict=True):
                self._pass(param, self.first_names.get(arg, arg))
        self._enter(target)

    def _pass(self, param: Param, value: int) -> None:
        var = param.var
        if not param.ty.counted:
            flag = self._flags.get(value, ops.NO_VAR)
            if self._flags.setdefault(var, flag) != flag:
                self._flags[var] = ops.NO_VAR
            if self._needs_counting(value) and is_always_bare(param.ty):
                self._make_bare(value)
            elif self._needs_counting(value):
                self._suspect([value])
        elif var in self.suspects or value in self.suspects:
            self._suspect([var, value])
        elif param.mark is Mark.BORROW:
            self._lend(var, value)
        elif var in self._shells or (~value in self.held and value not in self._shells):
            self._pass_shell(var, value)
        else:
            self._spend(value)
            self._own(var)

    def _lend(self, var: int, value: int) -> None:
        """Only what outlives the call is sure to outlive the block."""
        keeper = value
        while keeper in self.keepers:
            keeper = self.keepers[keeper]
        self.keepers[var] = THE_CALLER
        if keeper == NO_ONE and value not in self._bare:
            self._suspect([var, value])

    def _pass_shell(self, var: int, value: int) -> None:
        """The way on which the object is alone has to come first."""
        shell = self._shells.get(var)
        if not shell and var not in self.keepers and self.held.pop(~value) == _UNWRITTEN:
            flag = self._tests[value]
            self._shells[var] = _Shell(flag, self._fields_read(value))
            is_right = self._answers.get(flag) is False
        else:
            is_right = shell is not None and self._answers.get(shell.flag) is True and not self._needs_counting(value)
        self.keepers[var] = NO_ONE
        self.held[~var] = _UNWRITTEN
        if not is_right:
            self._suspect([var, value])

    def _enter(self, target: int) -> None:
        known = self._entering.get(target)
        if known is None:
            if target in self._done:
                raise _CannotTell
            self._entering[target] = _Edge(self.held, self._bare, self._answers, self._passed)
            return
        if known.held != self.held:
            self._reconcile(known)
        known.passed &= self._passed
        if known.bare is not self._bare:
            known.bare &= self._bare
        if known.answers is not self._answers:
            known.answers = dict(known.answers.items() & self._answers.items())

    def _reconcile(self, known: _Edge) -> None:
        for value in {value for value, _ in known.held.items() ^ self.held.items()}:
            if value in known.bare and value in self.held:
                known.held[value] = self.held[value]
            elif value not in self._bare:
                self._suspect([value])
                known.held.pop(value, None)


def _bit_of(field: int) -> int:
    return _UNWRITTEN << (field + 1)
