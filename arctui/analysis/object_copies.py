"""The copies in a function of uniform objects: calls that change a value which is still held once they have taken it.

The tally's counts are the same on every path, so whatever it shows to be held is sure to be.
"""

from collections import defaultdict

from arctui.analysis.aliases import Aliases
from arctui.analysis.copies import later_use, most_telling
from arctui.analysis.findings import Finding, FindingKind, Severity
from arctui.analysis.funding import habits_of
from arctui.analysis.object_tally import THE_CALLER, ObjectTally
from arctui.analysis.scope import Scope
from arctui.analysis.updates import Updates, whole_behind
from arctui.ir import ops
from arctui.ir.model import Block
from arctui.ir.types import TypeKind


def object_copy_hints(aliases: Aliases, scope: Scope, updates: Updates) -> list[Finding]:
    """The function's structure must be sound."""
    watch = _Watch(aliases, scope, updates)
    return [] if watch.run() is None else most_telling(watch.hints)


class _Watch(ObjectTally):
    def __init__(self, aliases: Aliases, scope: Scope, updates: Updates) -> None:
        super().__init__(aliases.function, aliases.order, scope)
        self.hints: list[Finding] = []
        self._aliases = aliases
        self._updates = updates
        self._containers: dict[int, list[int]] = defaultdict(list)
        """For each value, others that have a reference to it for as long as they live."""
        self._cells: dict[int, int] = {}
        """For each value that was read from a mutable cell which still holds it, that cell."""
        self._cells_entering: dict[int, dict[int, int]] = {}

    def begin(self, block: Block) -> None:
        for target in self.block.terminator.targets if block is not self.block else ():
            known = self._cells_entering.get(target, self._cells)
            self._cells_entering[target] = dict(known.items() & self._cells.items())
        self._cells = self._cells_entering.pop(block.id, {})
        super().begin(block)

    def build(self, instr: ops.Instr) -> None:
        super().build(instr)
        if type(instr) is ops.ApplyIndirect:
            self._cells = {}
        elif type(instr) is not ops.Reset:
            for part in instr.parts if isinstance(instr, ops.Reusing) else instr.args:
                self._containers[self._value(part)].append(instr.dst)

    def call(self, call: ops.Apply) -> None:
        super().call(call)
        habits = habits_of(call, self.function)
        if habits.reads_cell and habits.subject < len(call.args):
            self._cells[call.dst] = self._value(call.args[habits.subject])
        elif not self._is_pure(call):
            self._cells = {}
        for position, builtin in self._updates.changed_by(call, self.function).items():
            self._look_at(call, call.args[position], builtin)
        if (whole := whole_behind(call, self.function)) != ops.NO_VAR:
            self._containers[call.dst].append(self._value(whole))

    def _value(self, var: int) -> int:
        return self.first_names.get(var, var)

    def _is_pure(self, call: ops.Apply) -> bool:
        callee = self.scope.functions.find(call.callee.name)
        if callee:
            return all(param.ty.kind is not TypeKind.WORLD for param in callee.params)
        return habits_of(call, self.function).is_pure

    def _look_at(self, call: ops.Apply, var: int, builtin: str) -> None:
        value = self._value(var)
        holding = self._holder(value) if value in self.keepers else None
        if holding is None:
            return
        row = next(row for row, instr in self.function.instrs_of(self.block) if instr is call)
        in_loop = self._updates.is_in_loop(self.function, self.block.id)
        why, use = self._reason(value, holding, row)
        is_only_released = use is not None and isinstance(self.function.instr_at(use), ops.Release)
        if is_only_released and list(map(self._value, call.args)).count(value) > 1:
            why, use = "the same call is given it twice", None
        name = self.function.var_name(var)
        how_often = ", each time round a loop," if in_loop else ""
        callee, primitive = map(self.function.dialect.made_from, (call.callee.name, builtin))
        if builtin == call.callee.name:
            what = f"{name} is copied{how_often} by {primitive}"
        else:
            what = f"{name} or a part of it is copied{how_often} when {callee} gets to {primitive}"
        hint = Finding(Severity.HINT, FindingKind.COPY, f"{what}, because {why}", row, var, last=use, in_loop=in_loop)
        self.hints.append(hint)

    def _holder(self, value: int) -> int | None:
        """The value itself, or the nearest that contains it, of those that are held here or outside."""
        found = [value]
        for each in found:
            if each in self.held or self.keepers.get(each) == THE_CALLER or self._is_in_a_cell(each):
                return each
            nearby = [self.keepers.get(each, each), *self._containers.get(each, ()), *self._aliases.same(each)]
            found += [other for other in map(self._value, nearby) if other in self.keepers and other not in found]
        return None

    def _is_in_a_cell(self, value: int) -> bool:
        """A cell that needs no RC ops is a global one."""
        cell = self._cells.get(value)
        if cell is None or cell in self.suspects:
            return False
        return cell not in self.keepers or self._holder(cell) is not None

    def _reason(self, value: int, holder: int, row: int) -> tuple[str, int | None]:
        """With the row of the use that it names."""
        function = self.function
        name = function.var_name(holder)
        if holder not in self.held:
            if holder in self._cells:
                born = function.definitions[holder]
                return f"the reference that `{function.row_text(born)}` read still holds it", born
            return f"{name} is only borrowed, so the caller still holds it", None
        names = self._aliases.reached(holder) | {var for var, first in self.first_names.items() if first == holder}
        use = later_use(function, self.block, row, names)
        subject = "it" if holder == value else name if holder in self._aliases.same(value) else f"{name}, which has it,"
        return f"{subject} is still held" + ("" if use is None else f" for `{function.row_text(use)}`"), use
