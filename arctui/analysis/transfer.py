"""What one instruction does to the checker's state."""

from collections.abc import Callable

from arctui.analysis.cells import VIEW, Cell, State
from arctui.analysis.families import Families, Family
from arctui.analysis.findings import CONTRACT, DOUBLE_FREE, USE_AFTER_FREE, Finding, doubt
from arctui.analysis.scope import NO_TAG, variant_tag
from arctui.ir.effects import INLINE_STRING_BYTES, ITER_NEXT, spent_operands
from arctui.ir.model import (
    AGGREGATE,
    BORROW,
    DIRECT_CALLS,
    FIELD_RELEASES,
    OWN,
    PARTIAL_RELEASES,
    POINTER,
    SCALAR,
    VARIANT_RELEASES,
    Function,
    Instr,
)
from arctui.ir.types import dissect
from arctui.support.config import BuiltinEffect

_FLAT_KINDS = ("str", "list", "map", "set", "function", "Iterator")
_INLINE_KINDS = ("tuple", "Option", "Result")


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
        self._handlers: dict[str, Callable[[Instr], object]] = {
            **dict.fromkeys(("Copy", "Reset"), self._alias),
            **dict.fromkeys(("String", "Literal"), self._literal),
            **dict.fromkeys(("Construct", "PartialApply", "Reuse", "CollectionReuse"), self._construct),
            **dict.fromkeys(PARTIAL_RELEASES, self._release_partly),
            **dict.fromkeys(FIELD_RELEASES, self._release_field),
            **dict.fromkeys(VARIANT_RELEASES, self._release_payload),
            "Project": self._project,
            "RcInc": self._retain,
            "RcDec": self._release,
            "IsShared": self._test_sharing,
            "Set": self._set,
            "SetTag": self._set_tag,
        }

    def apply(self, instr: Instr) -> None:
        self._handlers.get(instr.op, self.call)(instr)

    def cell(self, var: int) -> Cell | None:
        return self.state.names.get(self.roots.get(var, -1))

    def new(self, var: int, own: int) -> Cell:
        ty = self.function.types.get(var, "")
        cell = self.state.names[var] = self.state.add(Cell(var, ty, self.row, own, self._is_inline(ty)))
        return cell

    def _is_inline(self, ty: str) -> bool:
        if rep := self.families.reps.get(ty):
            return rep == AGGREGATE
        kind = dissect(ty)[0]
        if kind in _FLAT_KINDS or kind in _INLINE_KINDS:
            return kind in _INLINE_KINDS
        return self.scope.representation(ty) != POINTER

    def _defines(self, instr: Instr) -> bool:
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
        if last.op.startswith(("RcDec", "BurdenDec")):
            return "its last reference was released" + f" via %{last.args[0]}" * (last.args[0] != var)
        return (
            f"its last reference was given to @{last.name}"
            if last.op in DIRECT_CALLS
            else "its last reference was given away"
        )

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

    def _alias(self, instr: Instr) -> None:
        if source := self.cell(instr.args[0]):
            if instr.op == "Reset":
                self.read(instr.args[0], source, "reset")
            self.state.names[instr.dst] = source
        elif self._defines(instr):
            self.new(instr.dst, 0).free = True

    def _literal(self, instr: Instr) -> None:
        counted = instr.op == "String" and bool(instr.name)
        cell = self.new(instr.dst, int(counted))
        cell.free = not counted
        cell.latent = counted and len(instr.name.encode()) <= INLINE_STRING_BYTES

    def _retain(self, instr: Instr) -> None:
        # An iterator has one owner and no count, so codegen emits nothing for this.
        if instr.name != "Iterator" and (cell := self.cell(instr.args[0])) and not cell.free:
            self.read(instr.args[0], cell, "retained")
            cell.own += instr.nums[0]
            cell.last = self.row

    def _release(self, instr: Instr) -> None:
        if cell := self.cell(instr.args[0]):
            self.spend(instr.args[0], cell, "released")

    def _field(self, parent: Cell, field: int, var: int, ty: str = "") -> Cell:
        if not (child := parent.fields.get(field)):
            child = self.state.add(Cell(var, ty, self.row, 0, bool(ty) and self._is_inline(ty)))
            child.free, child.latent = parent.free, parent.latent
            child.link(parent, field)
        return child

    def _project(self, instr: Instr) -> None:
        var, parent = instr.args[0], self.cell(instr.args[0])
        # An inline value is in registers, so reading a field of it touches no memory.
        if parent and not parent.inline and not parent.alive() and self.families.reps.get(parent.ty) != SCALAR:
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
        self.state.names[instr.dst] = self._field(parent, max(0, instr.nums[0] - bool(is_enum)), instr.dst, instr.ty)

    def _construct(self, instr: Instr) -> None:
        reused = instr.op in ("Reuse", "CollectionReuse")
        parts = [(at, var, cell) for at, var in enumerate(instr.args[reused:]) if (cell := self.cell(var))]
        for _, var, cell in parts:
            self.read(var, cell, "stored")
        for _, var, cell in parts:
            self.spend(var, cell, "captured" if instr.op == "PartialApply" else "stored")
        if reused and (old := self.cell(instr.args[0])):
            self.spend(instr.args[0], old, "reused")
        if not self._defines(instr):
            return
        whole = self.new(instr.dst, 1)
        record = instr.name.startswith(("Struct(", "Variant(", "Tuple")) and instr.op != "PartialApply"
        whole.tag = variant_tag(instr.name) if record else NO_TAG
        for at, _, cell in parts:
            cell.link(whole, at if record else VIEW)
        if not record:
            whole.latent = not instr.args and (instr.op == "PartialApply" or instr.name.startswith("Closure("))
        elif not instr.args[reused:] or (whole.inline and not self.family.mutates):
            # A type that looks counted with no counted field in sight may be boxed by a rule the text hides.
            whole.free = all(cell.free for _, _, cell in parts) and (bool(parts) or whole.tag != NO_TAG)
            whole.latent = bool(parts) and all(cell.free or cell.latent for _, _, cell in parts)

    def _release_partly(self, instr: Instr) -> None:
        var, whole = instr.args[0], self.cell(instr.args[0])
        if not whole or whole.free:
            return
        skipped = set(instr.nums)
        counted, complete = self.scope.counted_fields(whole.ty, whole.tag)
        if whole.tag != NO_TAG or self.scope.is_enum(whole.ty):
            # For an enum the list names variants, whose whole payload is skipped.
            wrapper = dissect(whole.ty)[0] in ("Option", "Result")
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

    def _release_field(self, instr: Instr) -> None:
        if whole := self.cell(instr.args[0]):
            self.spend(
                instr.args[0], self._field(whole, instr.nums[0], instr.args[0]), f"released in field {instr.nums[0]}"
            )

    def _release_payload(self, instr: Instr) -> None:
        var, whole = instr.args[0], self.cell(instr.args[0])
        if whole and (self.family.mutates or not whole.inline):
            for field in self.scope.counted_fields(whole.ty, whole.tag)[0] | whole.fields.keys():
                self.spend(var, self._field(whole, field, var), "released in its payload")
        elif whole:
            self.spend(var, whole, "released")

    def _test_sharing(self, instr: Instr) -> None:
        if cell := self.cell(instr.args[0]):
            self.read(instr.args[0], cell, "used")
            cell.shared = cell.free or cell.inline or cell.spendable() + cell.anchored > 1

    def _mutable(self, var: int) -> Cell | None:
        whole = self.cell(var)
        if whole and not whole.free and not whole.inline:
            if not whole.alive():
                self.read(var, whole, "written to")
            if whole.spendable() > 1 or (whole.anchored and whole.param is not None):
                raise self._fail(CONTRACT, f"%{var} is mutated in place while another reference can see it", var, whole)
        return whole

    def _set(self, instr: Instr) -> None:
        (var, value), field = instr.args, instr.nums[0]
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

    def _set_tag(self, instr: Instr) -> None:
        if whole := self._mutable(instr.args[0]):
            whole.tag, whole.loaded = instr.nums[0], False

    def call(self, instr: Instr, *, unwinding: bool = False) -> None:
        """Any instruction that reads its operands, spends some of them, and may give a new value."""
        callee = self.families.callees.get(self.row)
        builtin = callee if isinstance(callee, BuiltinEffect) else None
        operands = [(at, var, cell) for at, var in enumerate(instr.args) if (cell := self.cell(var))]
        unknown = instr.op in DIRECT_CALLS and callee is None and instr.name not in self.scope.known
        verb = (
            f"passed to @{instr.name}" if instr.op in DIRECT_CALLS else "returned" if instr.op == "Return" else "used"
        )
        if unknown:
            self.report(
                doubt(f"nothing is known of @{instr.name}; describe it under [builtins] in arctui.toml", self.row)
            )
        spent = spent_operands(instr, builtin, self.scope.convention)
        if not (builtin and instr.name.startswith(("ori_iter_drop", "ori_list_free"))):
            for _, var, cell in operands:
                self.read(var, cell, verb)
        keeps = unwinding and self.scope.convention.unwinding_spends == "caller"
        lent = []
        for at, var, cell in operands:
            funded = isinstance(callee, Function) and (callee.name, at) in self.scope.funded
            takes = self._takes(instr, at, callee) if isinstance(callee, Function) else at in spent
            if unknown and instr.marks[at] != OWN:
                cell.excused, cell.free = True, cell.free or not instr.marks[at]
            elif (takes or funded) and not keeps:
                self.spend(var, cell, verb, fundable=funded or self._consumes_receiver(instr, at, builtin))
            elif not (takes or funded):
                lent.append((var, cell))
        # The callee may release what it owns first, so what it borrows must not depend on that.
        for var, cell in lent if isinstance(callee, Function) and len(lent) < len(operands) else ():
            self.read(var, cell, f"lent to @{instr.name}")
        if builtin and builtin.result == "never" and not unwinding:
            raise Stop
        if self._defines(instr) and not unwinding:
            is_view = builtin and (builtin.result == "view" or instr.name == ITER_NEXT)
            result = self.new(instr.dst, 0 if is_view else 1)
            result.free = unknown or bool(is_view and not (operands and operands[0][0] == 0))
            if is_view and not result.free:
                result.link(operands[0][2])

    def _consumes_receiver(self, call: Instr, at: int, builtin: BuiltinEffect | None) -> bool:
        """A caller may pay for a collection that is used up, or joined to another, but not for an element stored."""
        types = self.function.types
        return bool(builtin and at in builtin.consumes) and types.get(call.args[at]) == types.get(call.args[0])

    def _takes(self, call: Instr, at: int, callee: Function) -> bool:
        """The callee's header says what really happens to an argument, whatever the call site believes."""
        site_owns, callee_owns = call.marks[at] != BORROW, callee.params[at].mark != BORROW
        if site_owns != callee_owns and not self.scope.exact_calls and (callee.name, at) not in self.scope.funded:
            self.report(doubt(f"this call and the header of @{callee.name} disagree on argument {at}", self.row))
            return site_owns
        return callee_owns
