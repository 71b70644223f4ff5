"""What one instruction does to the checker's state."""

from collections.abc import Callable
from typing import assert_never

from arctui.analysis.cells import VIEW, Cell, State
from arctui.analysis.families import Families, Family
from arctui.analysis.findings import CONTRACT, DOUBLE_FREE, USE_AFTER_FREE, Finding, doubt
from arctui.ir import ops
from arctui.ir.effects import spent_operands
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.rules import Party
from arctui.ir.types import INLINE_KINDS, SELF_COUNTED_KINDS, UNTYPED, WRAPPERS, VarType
from arctui.ir.vocabulary import NO_TAG, ClosureOf, HandleUse, Mark, Representation, Strategy, is_record, tag_of
from arctui.support.config import BuiltinEffect


class Stop(Exception):
    """This path ends here: at a fault, or at a call that never returns."""

    def __init__(self, finding: Finding | None = None) -> None:
        self.finding = finding


class Transfer:
    """Applies instructions to the cells of one family. Operands of other families are not its concern."""

    def __init__(self, families: Families, report: Callable[[Finding], object]) -> None:
        self.families, self.scope, self.function, self.report = families, families.scope, families.function, report
        self.roots = families.roots
        self.family, self.state, self.row = Family(), State(), 0

    def apply(self, instr: Instr) -> None:  # noqa: C901
        match instr:
            case ops.RcDec():
                self._release(instr)
            case ops.Calling():
                self.call(instr)
            case ops.String():
                self._string(instr)
            case ops.RcInc():
                self._retain(instr)
            case ops.Project():
                self._project(instr)
            case ops.Building():
                self._build(instr)
            case ops.Return() | ops.Binary() | ops.Unary() | ops.Primitive() | ops.Select():
                self.call(instr)
            case ops.Copy() | ops.Reset():
                self._alias(instr)
            case ops.Literal():
                self.new(instr.dst, 0).free = True
            case ops.PartialApply():
                self._capture(instr)
            case ops.PartialRelease():
                self._release_partly(instr)
            case ops.FieldRelease():
                self._release_field(instr)
            case ops.PayloadRelease():
                self._release_payload(instr)
            case ops.IsShared():
                self._test_sharing(instr)
            case ops.Set():
                self._set(instr)
            case ops.SetTag():
                self._set_tag(instr)
            case ops.Marker() | ops.Resume() | ops.Unreachable():
                pass
            case ops.Jump() | ops.Branch() | ops.Switch() | ops.Unknown():
                raise AssertionError("the walk follows edges itself, and never starts on unknown instructions")
            case _:
                assert_never(instr)

    def cell(self, var: int) -> Cell | None:
        return self.state.names.get(self.roots.get(var, -1))

    def new(self, var: int, own: int) -> Cell:
        ty = self.function.types.get(var, UNTYPED)
        cell = self.state.names[var] = self.state.add(Cell(var, ty, self.row, own, self._is_inline(ty)))
        return cell

    def _is_inline(self, ty: VarType) -> bool:
        if rep := self.families.reps.get(ty):
            return rep is Representation.AGGREGATE
        if ty.kind in SELF_COUNTED_KINDS or ty.kind in INLINE_KINDS:
            return ty.kind in INLINE_KINDS
        return self.scope.representation(ty) is not Representation.POINTER

    def _defines(self, instr: ops.Node) -> bool:
        return instr.dst in self.family.members

    def _fail(self, kind: str, message: str, var: int, cell: Cell, unfunded: int | None = None) -> Stop:
        last = cell.last_touched()
        last_row = None if last == cell.born else last
        born = cell.ancestors()[-1].born if cell.parents and cell.born == cell.last and not last_row else cell.born
        return Stop(Finding("fault", kind, message, self.row, var, born, last_row, (), cell.latent, unfunded))

    def _via(self, var: int, cell: Cell) -> str:
        last = self.function.instr_at(cell.last_touched())
        if not last or cell.last_touched() == cell.born:
            return "its last reference was given up"
        if isinstance(last, ops.Release):
            via = "" if last.var == var else f" via %{last.var}"
            return f"its last reference was released{via}"
        if isinstance(last, ops.DirectCall):
            return f"its last reference was given to @{last.callee}"
        return "its last reference was given away"

    def read(self, var: int, cell: Cell, verb: str) -> None:
        if cell.own <= 0 and not cell.alive() and not self._held_by_its_fields(cell):
            raise self._fail(USE_AFTER_FREE, f"%{var} is {verb} after {self._via(var, cell)}", var, cell)
        for field in self.state.moved:
            if not field.alive() and cell in field.ancestors():
                raise self._fail(
                    USE_AFTER_FREE, f"%{var} is {verb} after its field %{field.var} was given up", var, field
                )

    def spend(self, var: int, cell: Cell, verb: str, *, fundable: bool = False) -> None:
        if cell.free:
            return
        if cell.own <= 0 and cell.spendable() <= 0:
            if self._held_by_its_fields(cell):
                for field in cell.fields.values():
                    self.spend(var, field, verb)
                return
            if not cell.alive():
                raise self._fail(DOUBLE_FREE, f"%{var} is {verb} after {self._via(var, cell)}", var, cell)
            whose = "a borrowed parameter" if cell.param is not None else "only borrowed"
            message = f"%{var} is {verb}, but it is {whose} and no reference to it is held"
            raise self._fail(DOUBLE_FREE, message, var, cell, cell.param if fundable else None)
        cell.own -= 1
        cell.last = self.row
        if cell.own < 0 and cell not in self.state.moved:
            self.state.moved.append(cell)
        for field in self.state.moved:
            if field.spendable() < 0:
                raise self._fail(
                    DOUBLE_FREE, f"%{var} is {verb} whole after its field %{field.var} was given up", var, field
                )

    def _held_by_its_fields(self, cell: Cell) -> bool:
        """An inline value has no count of its own, so a reference to each field is a reference to it."""
        if not cell.inline or not cell.fields or any(field.own <= 0 for field in cell.fields.values()):
            return False
        return self.scope.counted_fields(cell.ty, cell.tag) == (set(cell.fields), True)

    def _alias(self, instr: ops.Copy | ops.Reset) -> None:
        if source := self.cell(instr.source):
            if isinstance(instr, ops.Reset):
                self.read(instr.source, source, "reset")
            self.state.names[instr.dst] = source
        elif self._defines(instr):
            self.new(instr.dst, 0).free = True

    def _string(self, instr: ops.String) -> None:
        if instr.text:
            self.new(instr.dst, 1).latent = len(instr.text.encode()) <= self.scope.rules.inline_string_bytes
        else:
            self.new(instr.dst, 0).free = True

    def _retain(self, instr: ops.RcInc) -> None:
        # An iterator has one owner and no count, so codegen emits nothing for this.
        if instr.strategy is not Strategy.ITERATOR and (cell := self.cell(instr.var)) and not cell.free:
            self.read(instr.var, cell, "retained")
            cell.own += instr.count
            cell.last = self.row

    def _release(self, instr: ops.RcDec) -> None:
        var = instr.var
        if cell := self.cell(var):
            self.spend(var, cell, "released")

    def _field(self, parent: Cell, field: int, var: int, ty: VarType = UNTYPED) -> Cell:
        if not (child := parent.fields.get(field)):
            child = self.state.add(Cell(var, ty, self.row, 0, ty != UNTYPED and self._is_inline(ty)))
            child.free, child.latent = parent.free, parent.latent
            child.link(parent, field)
        return child

    def _project(self, instr: ops.Project) -> None:
        var, parent = instr.whole, self.cell(instr.whole)
        # An inline value is in registers, so reading a field of it touches no memory.
        if (
            parent
            and not parent.inline
            and not parent.alive()
            and self.families.reps.get(parent.ty) is not Representation.SCALAR
        ):
            self.read(var, parent, "read")
        if not self._defines(instr):
            return
        if not parent:
            self.new(instr.dst, 0).free = True
            return
        # Project counts an enum's tag as field 0; constructors and Set do not.
        is_enum = parent.tag != NO_TAG or self.scope.is_enum(parent.ty)
        parent.unsure = False
        if parent.tag != NO_TAG and not self.scope.counted_fields(parent.ty, parent.tag)[1]:
            parent.loaded |= instr.dst not in self.families.uncertain and not self.scope.is_enum(instr.ty)
        field = max(0, instr.field - 1) if is_enum else instr.field
        self.state.names[instr.dst] = self._field(parent, field, instr.dst, instr.ty)

    def _move_in(self, variables: tuple[int, ...], verb: str) -> list[tuple[int, int, Cell]]:
        """Spend the operands that go into a new value. Returns the position, variable and cell of each."""
        parts = [(at, var, cell) for at, var in enumerate(variables) if (cell := self.cell(var))]
        for _, var, cell in parts:
            self.read(var, cell, "stored")
        for _, var, cell in parts:
            self.spend(var, cell, verb)
        return parts

    def _capture(self, instr: ops.PartialApply) -> None:
        parts = self._move_in(instr.args, "captured")
        if self._defines(instr):
            closure = self.new(instr.dst, 1)
            closure.latent = not instr.args
            for _, _, cell in parts:
                cell.link(closure)

    def _build(self, instr: ops.Construct | ops.Reusing) -> None:
        parts = self._move_in(instr.parts, "stored")
        if isinstance(instr, ops.Reusing) and (old := self.cell(instr.old)):
            self.spend(instr.old, old, "reused")
        if not self._defines(instr):
            return
        whole = self.new(instr.dst, 1)
        record = is_record(instr.constructor)
        whole.tag = tag_of(instr.constructor)
        for at, _, cell in parts:
            cell.link(whole, at if record else VIEW)
        if not record:
            whole.latent = not instr.args and isinstance(instr.constructor, ClosureOf)
        elif not instr.parts or (whole.inline and not self.family.mutates):
            # A type that looks counted with no counted field in sight may be boxed by a rule the text hides.
            whole.free = all(cell.free for _, _, cell in parts) and (bool(parts) or whole.tag != NO_TAG)
            whole.latent = bool(parts) and all(cell.free or cell.latent for _, _, cell in parts)

    def _release_partly(self, instr: ops.PartialRelease) -> None:
        var, whole = instr.var, self.cell(instr.var)
        if not whole or whole.free:
            return
        skipped = set(instr.skipped)
        counted, complete = self.scope.counted_fields(whole.ty, whole.tag)
        if whole.tag != NO_TAG or self.scope.is_enum(whole.ty):
            # For an enum the list names variants, whose whole payload is skipped.
            wrapper = whole.ty.kind in WRAPPERS
            active = whole.tag in skipped or (bool(skipped) and (wrapper or whole.tag == NO_TAG))
            skipped = counted | whole.fields.keys() if active else set()
            if active and not skipped and not complete:
                self.report(doubt(f"the IR does not show what %{var} holds when its payload is skipped", self.row))
        elif not complete and skipped - counted - whole.fields.keys():
            self.report(doubt(f"the IR does not show whether the skipped fields of %{var} are counted", self.row))
        if whole.inline or whole.spendable() == 1:
            for field in skipped & (counted | whole.fields.keys()):
                self._field(whole, field, var).own += 1
        self.spend(var, whole, "released")

    def _release_field(self, instr: ops.FieldRelease) -> None:
        if whole := self.cell(instr.var):
            self.spend(instr.var, self._field(whole, instr.field, instr.var), f"released in field {instr.field}")

    def _release_payload(self, instr: ops.PayloadRelease) -> None:
        var, whole = instr.var, self.cell(instr.var)
        if whole and (self.family.mutates or not whole.inline):
            for field in self.scope.counted_fields(whole.ty, whole.tag)[0] | whole.fields.keys():
                self.spend(var, self._field(whole, field, var), "released in its payload")
        elif whole:
            self.spend(var, whole, "released")

    def _test_sharing(self, instr: ops.IsShared) -> None:
        if cell := self.cell(instr.source):
            self.read(instr.source, cell, "used")
            cell.shared = cell.free or cell.inline or cell.spendable() + cell.anchored > 1

    def _mutable(self, var: int) -> Cell | None:
        whole = self.cell(var)
        if whole and not whole.free and not whole.inline:
            if not whole.alive():
                self.read(var, whole, "written to")
            if whole.spendable() > 1 or (whole.anchored and whole.param is not None):
                raise self._fail(CONTRACT, f"%{var} is mutated in place while another reference can see it", var, whole)
        return whole

    def _set(self, instr: ops.Set) -> None:
        var, value = instr.args
        field = instr.field
        whole, new = self._mutable(var), self.cell(value)
        if new:
            self.read(value, new, "stored")
            self.spend(value, new, "stored")
        if not whole:
            return
        known = field in whole.fields or field in self.scope.counted_fields(whole.ty, whole.tag)[0]
        if known or (new and not self.scope.is_enum(whole.ty)):
            # Set releases nothing, so the old value is now this function's to release.
            old = self._field(whole, field, var)
            old.unlink(whole, field)
            old.own += 1
        if new and new is not whole and new not in whole.ancestors():
            new.link(whole, field)

    def _set_tag(self, instr: ops.SetTag) -> None:
        if whole := self._mutable(instr.whole):
            whole.tag, whole.loaded = instr.tag, False

    def call(self, instr: Instr, *, unwinding: bool = False) -> None:
        """Any instruction that reads its operands, spends some of them, and may give a new value."""
        callee = self.families.callees.get(self.row)
        builtin = callee if isinstance(callee, BuiltinEffect) else None
        operands = [(at, var, cell) for at, var in enumerate(instr.args) if (cell := self.cell(var))]
        marks: tuple[Mark, ...] = ()
        use = None
        unknown = False
        if isinstance(instr, ops.DirectCall):
            marks = instr.marks
            use = instr.callee.handle_use
            verb = f"passed to @{instr.callee.name}"
            unknown = callee is None and instr.callee.name not in self.scope.known
            if unknown:
                advice = "describe it under [builtins] in arctui.toml"
                self.report(doubt(f"nothing is known of @{instr.callee}; {advice}", self.row))
        else:
            verb = "returned" if isinstance(instr, ops.Return) else "used"
        spent = spent_operands(instr, builtin, self.scope.rules)
        if not (builtin and use is HandleUse.DROPS):
            for _, var, cell in operands:
                self.read(var, cell, verb)
        keeps = unwinding and self.scope.rules.unwinding_spends is Party.CALLER
        lent = []
        for at, var, cell in operands:
            funded = isinstance(callee, Function) and (callee.name, at) in self.scope.funded
            takes = self._takes(marks[at], at, callee) if isinstance(callee, Function) else at in spent
            if unknown and marks[at] is not Mark.OWN:
                cell.excused = True
                cell.free |= marks[at] is Mark.UNMARKED
            elif (takes or funded) and not keeps:
                self.spend(var, cell, verb, fundable=funded or self._consumes_receiver(instr, at, builtin))
            elif not (takes or funded):
                lent.append((var, cell))
        # The callee may release what it owns first, so what it borrows must not depend on that.
        if isinstance(callee, Function) and isinstance(instr, ops.DirectCall) and len(lent) < len(operands):
            for var, cell in lent:
                self.read(var, cell, f"lent to @{instr.callee}")
        if builtin and builtin.result == "never" and not unwinding:
            raise Stop
        if self._defines(instr) and not unwinding:
            is_view = builtin and (builtin.result == "view" or use is HandleUse.ADVANCES)
            result = self.new(instr.dst, 0 if is_view else 1)
            result.free = unknown or bool(is_view and not (operands and operands[0][0] == 0))
            if is_view and not result.free:
                result.link(operands[0][2])

    def _consumes_receiver(self, call: Instr, at: int, builtin: BuiltinEffect | None) -> bool:
        """A caller may pay for a collection that is used up, or joined to another, but not for an element stored."""
        types = self.function.types
        return bool(builtin and at in builtin.consumes) and types.get(call.args[at]) == types.get(call.args[0])

    def _takes(self, mark: Mark, at: int, callee: Function) -> bool:
        """The callee's header says what really happens to an argument, whatever the call site believes."""
        site_owns, callee_owns = mark is not Mark.BORROW, callee.params[at].mark is not Mark.BORROW
        if site_owns != callee_owns and not self.scope.rules.exact_calls and (callee.name, at) not in self.scope.funded:
            self.report(doubt(f"this call and the header of @{callee.name} disagree on argument {at}", self.row))
            return site_owns
        return callee_owns
