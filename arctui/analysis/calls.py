"""What a call does to a state. Operators and Return count too: each reads its operands, and spends some."""

from collections.abc import Container
from typing import assert_never

from msgspec.structs import replace

from arctui.analysis.cells import VIEW, Cell
from arctui.analysis.findings import DoubtReason, Finding, ViewOf, doubt
from arctui.analysis.funding import habits_of
from arctui.analysis.leaks import abandoned
from arctui.analysis.moment import GOES_ON, Consequence, Moment, Operand, Violation, Write
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.rules import Adapters, Party
from arctui.ir.types import UNTYPED, TypeKind
from arctui.ir.vocabulary import HandleUse, Mark
from arctui.support.config import BuiltinEffect, CallResult

_DirectCall = ops.Apply | ops.Invoke


def operate(now: Moment, instr: ops.Instr) -> Consequence:
    operands = now.operands(instr.args)
    spent = now.survey.takings.by_operator(instr)
    _read(now, operands, "used")
    write = _write_to(now, operands) if spent[:1] == (0,) else None
    _spend(now, operands, spent, "used")
    if now.defines(instr):
        now.new(instr.dst, 1)
    return Consequence(goes_on=True, write=write) if write else GOES_ON


def give_back(now: Moment, instr: ops.Return) -> Consequence:
    var = instr.result
    cell = now.cell(var)
    if not cell or cell.is_unconstrained:
        return GOES_ON
    now.read(var, cell, "returned")
    view = _as_view(cell) if cell.own <= 0 else None
    promised = now.survey.summary.view
    if promised and view == promised:
        return GOES_ON
    if promised:
        message = f"{now.name(var)} is returned with a reference, where another path returns a view"
        mixed = doubt(DoubtReason.MARKS_DISAGREE, message, now.row)
        return Consequence(goes_on=False, findings=(replace(mixed, param=promised.position),))
    try:
        now.spend(var, cell, "returned")
    except Violation as violation:
        raise Violation(replace(violation.finding, returned_view=view)) from None
    return GOES_ON


def _as_view(cell: Cell) -> ViewOf | None:
    """Where it lies in a parameter that the caller keeps alive."""
    fields: list[int] = []
    for part in (cell, *cell.ancestors()):
        if part.param is not None and part.is_kept_outside:
            return ViewOf(part.param, tuple(reversed(fields)))
        if len(part.parents) != 1:
            break
        _, field = part.parents[0]
        fields.append(field)
    return None


def call_closure(now: Moment, call: ops.ApplyIndirect | ops.InvokeIndirect, *, unwinding: bool) -> Consequence:
    spent = now.survey.takings.by_closure(call)
    if spent is None:
        message = "an argument is marked as owned, and the closures of this type differ on whether they take it"
        return _call_unknown(now, call, "used", unwinding, doubt(DoubtReason.MARKS_DISAGREE, message, now.row))
    return _call_plainly(now, call, spent, "used", unwinding)


def call_directly(now: Moment, call: _DirectCall, *, unwinding: bool = False) -> Consequence:
    callee = now.survey.callees[now.row]
    name = call.callee.name
    verb = f"passed to {now.title(name)}"
    match callee:
        case BuiltinEffect():
            return _call_builtin(now, call, callee, verb, unwinding)
        case Function():
            return _call_function(now, call, callee, verb, unwinding)
        case None if now.scope.linker.has_namesakes(name, now.survey.function.dialect):
            message = f"several functions are named {now.title(name)}, and the arguments do not tell which is meant"
            return _call_unknown(now, call, verb, unwinding, doubt(DoubtReason.UNKNOWN_CALLEE, message, now.row))
        case None if name in now.scope.known and now.rules.uniform_objects:
            message = f"the IR of {now.title(name)} is not at hand, and only its header says what it borrows"
            return _call_unknown(now, call, verb, unwinding, doubt(DoubtReason.UNKNOWN_CALLEE, message, now.row))
        case None if name in now.scope.known:
            marked = {at for at, mark in enumerate(call.marks) if mark is not Mark.BORROW}
            return _call_plainly(now, call, marked | now.survey.convention.summary(name).funded, verb, unwinding)
        case None:
            message = f"nothing is known of {now.title(name)}; describe it under [builtins] in arctui.toml"
            return _call_unknown(now, call, verb, unwinding, doubt(DoubtReason.UNKNOWN_CALLEE, message, now.row))
        case _:
            assert_never(callee)


def run_lent_closures(now: Moment, closures: tuple[int, ...]) -> Finding | None:
    """Returns a doubt, where the rules do not say whether the iterator has a reference of its own."""
    for operand in now.operands(closures):
        try:
            now.read(operand.var, operand.cell, "called by an iterator that only borrows it")
        except Violation as violation:
            if now.rules.adapters is Adapters.BORROW:
                raise
            message = f"{violation.finding.message}, unless the runtime retains it, as only some versions do"
            return doubt(DoubtReason.LENT_TO_ADAPTER, message, now.row)
    return None


def _read(now: Moment, operands: list[Operand], verb: str) -> None:
    for operand in operands:
        now.read(operand.var, operand.cell, verb)
        operand.cell.expose()


def _read_lent(now: Moment, call: _DirectCall, lent: list[Operand]) -> None:
    """The callee may release what it owns first, so what it borrows must not depend on that."""
    _read(now, lent, f"lent to {now.title(call.callee.name)}")


def _spend(now: Moment, operands: list[Operand], spent: Container[int], verb: str) -> None:
    for operand in operands:
        if operand.position in spent:
            now.spend(operand.var, operand.cell, verb)


def _caller_keeps(now: Moment, unwinding: bool) -> bool:
    """Whether arguments that the callee takes are still the caller's on this edge."""
    return unwinding and now.rules.unwinding_spends is Party.CALLER


def _gives_result(now: Moment, instr: ops.Instr, unwinding: bool) -> bool:
    return not unwinding and now.defines(instr)


def _call_plainly(now: Moment, call: ops.AnyCall, spent: Container[int], verb: str, unwinding: bool) -> Consequence:
    operands = now.operands(call.args)
    _read(now, operands, verb)
    if not _caller_keeps(now, unwinding):
        _spend(now, operands, spent, verb)
    if _gives_result(now, call, unwinding):
        now.new(call.dst, 1)
    return GOES_ON


def _call_builtin(now: Moment, call: _DirectCall, builtin: BuiltinEffect, verb: str, unwinding: bool) -> Consequence:
    operands = now.operands(call.args)
    if call.callee.handle_use is not HandleUse.DROPS:
        _read(now, operands, verb)
    write = None
    spent = now.survey.takings.by_builtin(call, builtin) if operands else ()
    if spent and not _caller_keeps(now, unwinding):
        if spent[0] == 0 and habits_of(call, now.survey.function).copies_on_write:
            write = _write_to(now, operands)
        _spend(now, operands, spent, verb)
        if now.rules.uniform_objects:
            _read_lent(now, call, [operand for operand in operands if operand.position not in spent])
    if builtin.result is CallResult.NEVER and not unwinding:
        return _panic(now, call)
    if _gives_result(now, call, unwinding):
        if builtin.result is CallResult.VIEW or call.callee.handle_use is HandleUse.ADVANCES:
            _give_view(now, call, operands, ViewOf(habits_of(call, now.survey.function).subject, (VIEW,)))
        else:
            now.new(call.dst, 1)
    return Consequence(goes_on=True, write=write) if write else GOES_ON


def _write_to(now: Moment, operands: list[Operand]) -> Write | None:
    """What a change to the first operand comes to, if that is this family's."""
    if not operands or operands[0].position != 0:
        return None
    var = operands[0].var
    cell = operands[0].cell
    is_an_element = cell.own > 0 and any(field == VIEW and parent.is_alive() for parent, field in cell.parents)
    is_collection = now.survey.function.type_of(var).kind in (TypeKind.LIST, TypeKind.MAP, TypeKind.SET)
    if cell.is_unconstrained or not is_collection or not (is_an_element or cell.is_surely_shared()):
        return Write(var, is_copied=False)
    holders = [holder for holder in (cell, *cell.ancestors()) if holder.held() > 0]
    if cell.held() == 1 and not cell.is_kept_outside:
        holders.remove(cell)
    names = frozenset(name for name, named in now.state.names.items() if named in holders)
    return Write(var, is_copied=True, holders=names)


def _panic(now: Moment, call: _DirectCall) -> Consequence:
    if isinstance(call, ops.Invoke):
        # What is held goes along the unwind edge.
        return Consequence(goes_on=False)
    notes = [abandoned(cell, now.row, now.survey.function) for cell in now.state.cells if cell.own > 0]
    return Consequence(goes_on=False, findings=tuple(notes))


def _give_view(now: Moment, call: _DirectCall, operands: list[Operand], view: ViewOf) -> None:
    cell = next((operand.cell for operand in operands if operand.position == view.position), None)
    if cell is None:
        now.new_unconstrained(call.dst)
        return
    for depth, field in enumerate(view.fields, 1):
        if field == VIEW:
            now.new(call.dst, 0).link(cell)
            return
        cell = now.field(cell, field, call.dst, call.ty if depth == len(view.fields) else UNTYPED)
    now.state.names[call.dst] = cell


def _call_function(now: Moment, call: _DirectCall, callee: Function, verb: str, unwinding: bool) -> Consequence:
    operands = now.operands(call.args)
    _read(now, operands, verb)
    summary = now.survey.convention.summary(callee.name)
    lent = []
    doubts = []
    for operand in operands:
        is_funded = operand.position in summary.funded
        call_gives = call.marks[operand.position] is not Mark.BORROW
        # The callee's header says what really happens to an argument, whatever the call believes.
        is_taken = is_funded or callee.params[operand.position].mark is not Mark.BORROW
        if is_taken != call_gives and not is_funded and not now.scope.rules.exact_calls:
            # But here the two may come from different builds, so neither outranks the other.
            doubts.append(_disagreement(now, callee, operand))
            is_taken = call_gives
        if not is_taken:
            lent.append(operand)
        elif not _caller_keeps(now, unwinding):
            now.spend(operand.var, operand.cell, verb)
    if len(lent) < len(operands):
        _read_lent(now, call, lent)
    if _gives_result(now, call, unwinding):
        if summary.view:
            _give_view(now, call, operands, summary.view)
        else:
            now.new(call.dst, 1)
    return Consequence(goes_on=True, findings=tuple(doubts)) if doubts else GOES_ON


def _disagreement(now: Moment, callee: Function, operand: Operand) -> Finding:
    message = f"this call and the header of {now.title(callee.name)} disagree on argument {operand.position}"
    return doubt(DoubtReason.MARKS_DISAGREE, message, now.row)


def _call_unknown(now: Moment, call: ops.AnyCall, verb: str, unwinding: bool, why: Finding) -> Consequence:
    operands = now.operands(call.args)
    _read(now, operands, verb)
    for operand in operands:
        mark = call.marks[operand.position]
        match mark:
            case Mark.OWN if isinstance(call, ops.DirectCall):
                if not _caller_keeps(now, unwinding):
                    now.spend(operand.var, operand.cell, verb)
            case Mark.BORROW:
                operand.cell.excuse()
            case Mark.OWN | Mark.UNMARKED:
                operand.cell.excuse()
                operand.cell.unconstrain()
            case _:
                assert_never(mark)
    if _gives_result(now, call, unwinding):
        now.new(call.dst, 1).unconstrain()
    return Consequence(goes_on=True, findings=(why,))
