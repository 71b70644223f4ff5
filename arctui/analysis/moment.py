"""The few things that an instruction can do to a state: make a cell, and read, retain or spend one.

Every rule in `transfer` and `calls` is made of these, and each fault other than a leak is worded here.
"""

from msgspec import Struct

from arctui.analysis.cells import NO_HOLE, UNSEEN_PAYLOAD, Cell, Duty, Payload
from arctui.analysis.families import Family
from arctui.analysis.findings import Finding, FindingKind, Severity, unless_bare
from arctui.analysis.ledger import ledger_at_fault
from arctui.analysis.scope import CountedFields, Scope
from arctui.analysis.state import State
from arctui.analysis.survey import Survey
from arctui.ir import ops
from arctui.ir.ops import NO_VAR
from arctui.ir.rules import Rules
from arctui.ir.types import UNTYPED, VarType


class Violation(Exception):
    """The instruction is a fault, so the path ends at it."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class Consequence(Struct, frozen=True):
    """What came of an instruction, apart from its change to the state."""

    goes_on: bool
    findings: tuple[Finding, ...] = ()
    write: "Write | None" = None


class Write(Struct, frozen=True):
    """A collection is changed in place, or copied if it is shared."""

    var: int
    is_copied: bool
    holders: frozenset[int] = frozenset()
    """The names through which the function still holds it."""


GOES_ON = Consequence(goes_on=True)


class Operand(Struct, frozen=True):
    position: int
    var: int
    cell: Cell


class Moment(Struct, frozen=True):
    """One family's state, as one path reaches one row."""

    survey: Survey
    family: Family
    state: State
    row: int

    @property
    def scope(self) -> Scope:
        return self.survey.scope

    @property
    def rules(self) -> Rules:
        return self.survey.rules

    def cell(self, var: int) -> Cell | None:
        """None for a variable that is not counted, or is another family's."""
        return self.state.names.get(self.survey.roots.get(var, NO_VAR))

    def name(self, var: int) -> str:
        return self.survey.function.var_name(var)

    def title(self, function: str) -> str:
        return self.survey.function.dialect.sigil + function

    def operands(self, variables: tuple[int, ...]) -> list[Operand]:
        """Those that have a cell."""
        operands = []
        for position, var in enumerate(variables):
            cell = self.cell(var)
            if cell:
                operands.append(Operand(position, var, cell))
        return operands

    def defines(self, instr: ops.Node) -> bool:
        """Whether an instruction's result belongs to this family."""
        return instr.dst in self.family.members

    def counted_fields(self, cell: Cell) -> CountedFields:
        return self.survey.scope.counted_fields(cell.ty, cell.tag)

    def new(self, var: int, own: int) -> Cell:
        ty = self.survey.function.type_of(var)
        cell = self.state.add(Cell(var, ty, self.row, self.row, own, self.survey.storage_of(ty)))
        self.state.names[var] = cell
        return cell

    def new_unconstrained(self, var: int) -> None:
        self.new(var, 0).duty = Duty.UNCONSTRAINED

    def field(self, parent: Cell, field: int, var: int, ty: VarType = UNTYPED) -> Cell:
        """A field gets its cell when it is first needed."""
        if field in parent.fields:
            return parent.fields[field]
        child = self.state.add(Cell(var, ty, self.row, self.row, 0, footprint=parent.footprint))
        if ty != UNTYPED:
            child.storage = self.survey.storage_of(ty)
        if parent.is_unconstrained:
            child.unconstrain()
        elif UNSEEN_PAYLOAD in parent.fields and parent.fields[UNSEEN_PAYLOAD].own < 0:
            child.own = -1
            self.state.moved.append(child)
        child.link(parent, field)
        return child

    def read(self, var: int, cell: Cell, verb: str) -> None:
        """The value, and all of its fields, must be alive."""
        if cell.own <= 0 and not cell.is_alive() and not self._is_held_by_its_fields(cell):
            message = f"{self.name(var)} is {verb} after {self._how_it_died(var, cell)}"
            raise self.violation(FindingKind.USE_AFTER_FREE, message, var, cell)
        for field in self.state.moved:
            if not field.is_alive() and cell in field.ancestors():
                message = f"{self.name(var)} is {verb} after its field {self.name(field.var)} was given up"
                raise self.violation(FindingKind.USE_AFTER_FREE, message, var, field)

    def retain(self, var: int, cell: Cell, count: int) -> None:
        if not cell.is_unconstrained:
            self.read(var, cell, "retained")
            cell.own += count
            cell.last = self.row

    def spend(self, var: int, cell: Cell, verb: str, *, is_stored: bool = False) -> None:
        """Give up one reference. `is_stored` says that it goes into another value, and stays within reach."""
        if cell.is_unconstrained:
            return
        if cell.own <= 0 and cell.held() <= 0:
            if not self._is_held_by_its_fields(cell):
                raise self._overspent(var, cell, verb)
            for field in cell.fields.values():
                self.spend(var, field, verb)
            return
        cell.own -= 1
        cell.last = self.row
        if self.family.mutates and not is_stored and cell.held() == 0:
            self._require_no_hole(var, cell, verb)
        moved = self.state.moved
        if cell.own < 0 and cell not in moved:
            moved.append(cell)
        for field in moved:
            if field.held() < 0:
                message = f"{self.name(var)} is {verb} whole after its field {self.name(field.var)} was given up"
                raise self.violation(FindingKind.DOUBLE_FREE, message, var, field)

    def _require_no_hole(self, var: int, whole: Cell, verb: str) -> None:
        for cell in self.state.cells:
            if cell.hole != NO_HOLE and (cell is whole or whole in cell.ancestors()):
                message = f"{self.name(var)} is {verb} while a field still holds a placeholder that has no reference"
                raise self.violation(FindingKind.USE_AFTER_FREE, message, var, whole)

    def violation(self, kind: FindingKind, message: str, var: int, cell: Cell) -> Violation:
        if cell.payload is Payload.MAYBE_BARE:
            return Violation(unless_bare(message, self.row))
        born = cell.born
        last: int | None = cell.last_touched()
        if last == born:
            last = None
        if cell.parents and cell.is_untouched and not last:
            # Nothing has happened to this view, so its story starts with the value that it is a view of.
            born = cell.ancestors()[-1].born
        finding = Finding(
            Severity.FAULT,
            kind,
            message,
            self.row,
            var,
            born,
            last,
            latent=cell.is_latent,
            ledger=ledger_at_fault(cell, kind, self.row),
            param=cell.lent_param(),
        )
        return Violation(finding)

    def _is_held_by_its_fields(self, cell: Cell) -> bool:
        """An inline value has no count of its own, so a reference to each field is a reference to it."""
        if not cell.is_inline or not cell.fields or any(field.own <= 0 for field in cell.fields.values()):
            return False
        return self.counted_fields(cell).are_exactly(cell.fields)

    def _overspent(self, var: int, cell: Cell, verb: str) -> Violation:
        if not cell.is_alive():
            message = f"{self.name(var)} is {verb} after {self._how_it_died(var, cell)}"
            return self.violation(FindingKind.DOUBLE_FREE, message, var, cell)
        whose = "only borrowed" if cell.param is None else "a borrowed parameter"
        message = f"{self.name(var)} is {verb}, but it is {whose} and no reference to it is held"
        return self.violation(FindingKind.DOUBLE_FREE, message, var, cell)

    def _how_it_died(self, var: int, cell: Cell) -> str:
        row = cell.last_touched()
        last = self.survey.function.instr_at(row)
        if not last or row == cell.born:
            return "its last reference was given up"
        if isinstance(last, ops.Release):
            via = "" if last.var == var else f" via {self.name(last.var)}"
            return f"its last reference was released{via}"
        if isinstance(last, ops.DirectCall):
            return f"its last reference was given to {self.title(last.callee.name)}"
        return "its last reference was given away"
