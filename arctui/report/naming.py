"""A function's variables and rows in the user's own names."""

from arctui.captures.model import Program
from arctui.captures.source_names import SourceNames
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.vocabulary import NO_TAG, VariantOf


class Naming:
    def __init__(self, program: Program, function: Function) -> None:
        self._function = function
        self._names = program.names or SourceNames()
        self.variables = _surviving(program, function, self._names.variables.get(function.name, {}))
        """Each local, each copy of one, and each field that is read from one."""
        for _, instr in function.instrs:
            if instr.dst not in self.variables and (name := self._derived(instr)):
                self.variables[instr.dst] = name

    def _derived(self, instr: ops.Instr) -> str | None:
        if type(instr) is ops.Copy:
            return self.variables.get(instr.source)
        if type(instr) is ops.Project and (field := self._field(instr.whole, instr.field)):
            return f"{self.variables.get(instr.whole, '')}.{field}"
        return None

    def _field(self, whole: int, position: int) -> str | None:
        """Only of a struct: the IR does not say which variant a sum's field is read from."""
        struct = self._names.variant(self._function.type_of(whole).name, NO_TAG)
        return struct.fields[position] if struct and position < len(struct.fields) else None

    def comments(self) -> dict[int, str]:
        """By row, for the rows that have anything to name."""
        told = {row: self._comment(row) for row in range(len(self._function.rows))}
        return {row: text for row, text in told.items() if text}

    def _comment(self, row: int) -> str:
        function = self._function
        instr = function.instr_at(row)
        if instr is None or isinstance(instr, ops.RcOp | ops.Return):
            return ", ".join(self.variables[var] for var in function.vars_at(row) if var in self.variables)
        words = [self.variables.get(instr.dst)]
        if isinstance(instr, ops.Building) and isinstance(instr.constructor, VariantOf):
            variant = self._names.variant(instr.constructor.enum, instr.constructor.tag)
            words.append(variant.name if variant else None)
        return " = ".join(filter(None, words))


def _surviving(program: Program, function: Function, names: dict[int, str]) -> dict[int, str]:
    """Once a pass has removed a variable, a later pass may give its number to another."""
    history = next((history for history in program.functions if history.name == function.name), None)
    if not history or not names:
        return {}
    for checkpoint in history.checkpoints:
        if version := checkpoint.function:
            names = {var: name for var, name in names.items() if var in version.definitions}
            if version is function:
                return names
    return {}
