"""Show that an RC op does nothing, by running every path through it on a heap. It shares no code with the checker."""

from dataclasses import dataclass, field

from arctui.ir import ops
from arctui.ir.cfg import predecessors, search_tree
from arctui.ir.types import UNTYPED
from arctui.ir.vocabulary import Mark
from arctui.support.config import CallResult

PERSISTENT = "its value is a constant or a part of one, whose count never changes"
SCALAR = "its value is a tagged scalar, which has no count"
NO_RETURN = "every path through it ends in ⊥"
UNREACHED = "no path gets to it: a test would have to go both ways, or a shared value be found unshared"
_MAX_PATHS = 200_000


@dataclass(eq=False)
class Value:
    count: int = 1
    """At least this."""
    is_exact: bool = False
    uncounted: str = ""
    """Why it has no count."""
    truth: bool | None = None
    asked: "Value | None" = None
    """For the result of `isShared`."""
    fields: dict = field(default_factory=dict)

    def release(self):
        self.count -= 1
        if not self.count and not self.uncounted:
            for part in self.fields.values():
                part.is_exact = False
                part.release()

    def part(self, key):
        return self.fields.setdefault(key, Value(uncounted=PERSISTENT if self.uncounted == PERSISTENT else ""))


def why_harmless(function, row):
    """None if on some path the op may change a count."""
    leading = search_tree([function.block_at(row).id], predecessors(function.blocks))
    reasons = set()
    pending = [[]]
    for _ in range(_MAX_PATHS):
        if not pending:
            return " or ".join(sorted(reasons)) or UNREACHED
        reason = _Run(function, row, leading, pending).finish()
        if reason is None:
            return None
        reasons.update([reason] if reason else [])
    return None


class _Run:
    """It follows the choices that it is given. Where they run out it takes one arm, and leaves the others pending."""

    def __init__(self, function, row, leading, pending):
        self.function, self.row, self.leading, self.pending = function, row, leading, pending
        self.given = pending.pop()
        self.made = []
        self.values = {param.var: Value() for param in function.params}
        self.operand = None

    def finish(self):
        """Empty if the path does not get to the op."""
        block = self.function.by_id[self.function.entry]
        while self.operand or block.id in self.leading:
            for row, instr in self.function.instrs_of(block):
                if row == self.row:
                    self.operand = self.values[instr.var]
                self.step(instr, [self.values[arg] for arg in instr.args])
            if self.operand and self.operand.uncounted:
                return self.operand.uncounted
            if not instr.targets:
                return NO_RETURN if type(instr) is ops.Unreachable else None
            block = self.function.by_id[self.leave(instr)]
        return ""

    def step(self, instr, args):
        result = Value()
        if type(instr) is ops.Literal:
            is_constant = not instr.spelling.startswith("ctor_") and not instr.spelling.isdigit()
            result = Value(uncounted=PERSISTENT if is_constant else SCALAR)
            result.truth = bool(instr.value) if instr.spelling.isdigit() else None
        elif type(instr) is ops.Project and instr.field != ops.SCALAR_AREA:
            result = args[0].part(instr.field)
        elif type(instr) is ops.IsShared:
            result.asked = args[0]
            result.truth = True if args[0].uncounted or args[0].count > 1 else False if args[0].is_exact else None
        elif isinstance(instr, ops.Construct | ops.PartialApply):
            result = Value(is_exact=True, fields=dict(enumerate(args)))
        elif isinstance(instr, ops.Calling):
            result = self.call(instr, args)
        else:
            self.change(instr, args)
        if instr.dst != ops.NO_VAR:
            self.values[instr.dst] = result
            if instr.ty.text == "tagged":
                result.uncounted = SCALAR

    def change(self, instr, args):
        if type(instr) is ops.RcInc:
            args[0].count += instr.count
        elif type(instr) is ops.RcDec:
            args[0].release()
        elif type(instr) is ops.Set and instr.field != ops.SCALAR_AREA:
            args[0].fields[instr.field] = args[1]

    def call(self, instr, args):
        taken = [at for at, mark in enumerate(instr.marks) if mark is Mark.OWN]
        result = Value()
        if type(instr) is ops.Apply:
            effect = self.function.dialect.builtin_effect(instr.callee.name, UNTYPED)
            taken = effect.consumes
            if effect.result is CallResult.VIEW:
                result = args[self.function.dialect.call_habits(instr.callee.name, UNTYPED).subject].part(instr)
        exposed = list(args)
        for value in exposed:
            if value.is_exact:
                value.is_exact = False
                exposed += value.fields.values()
        for at in taken:
            args[at].release()
        return result

    def leave(self, instr):
        if type(instr) is ops.Jump:
            for param, arg in zip(self.function.by_id[instr.target].params, instr.args, strict=True):
                self.values[param.var] = self.values[arg]
                if param.ty.text == "tagged":
                    self.values[arg].uncounted = SCALAR
            return instr.target
        tested = self.values[instr.args[0]]
        if instr.variants:
            arm = self.choose(len(instr.targets))
            if self.function.dialect.is_bare(instr.variants[arm]):
                tested.uncounted = SCALAR
            return instr.targets[arm]
        if tested.truth is None:
            tested.truth = bool(self.choose(2))
            if tested.asked and not tested.truth:
                tested.asked.is_exact = True
        return instr.targets[0 if tested.truth == instr.cases[0] else 1]

    def choose(self, arms):
        if len(self.made) >= len(self.given):
            self.pending += [[*self.made, other] for other in range(1, arms)]
        self.made.append(self.given[len(self.made)] if len(self.made) < len(self.given) else 0)
        return self.made[-1]
