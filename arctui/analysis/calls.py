"""What a call does to a state. Operators and Return count too: each reads its operands, and spends some."""

from typing import assert_never

from arctui.analysis.findings import DoubtReason, Finding, doubt
from arctui.analysis.leaks import abandoned
from arctui.analysis.moment import GOES_ON, Consequence, Moment, Operand
from arctui.ir import ops
from arctui.ir.effects import spent_operands
from arctui.ir.model import Function
from arctui.ir.rules import Party
from arctui.ir.vocabulary import HandleUse, Mark
from arctui.support.config import BuiltinEffect, CallResult

_DirectCall = ops.Apply | ops.Invoke


def operate(now: Moment, instr: ops.Instr, verb: str, *, unwinding: bool = False) -> Consequence:
    """For an instruction that does just what its text says."""
    operands = now.operands(instr.args)
    _read(now, operands, verb)
    if not _caller_keeps(now, unwinding):
        spent = spent_operands(instr, None, now.rules)
        for operand in operands:
            if operand.position in spent:
                now.spend(operand.var, operand.cell, verb)
    if _gives_result(now, instr, unwinding):
        now.new(instr.dst, 1)
    return GOES_ON


def call_directly(now: Moment, call: _DirectCall, *, unwinding: bool = False) -> Consequence:
    callee = now.survey.callees[now.row]
    verb = f"passed to @{call.callee.name}"
    match callee:
        case BuiltinEffect():
            return _call_builtin(now, call, callee, verb, unwinding)
        case Function():
            return _call_function(now, call, callee, verb, unwinding)
        case None if call.callee.name in now.scope.known:
            return operate(now, call, verb, unwinding=unwinding)
        case None:
            return _call_unknown(now, call, verb, unwinding)
        case _:
            assert_never(callee)


def _read(now: Moment, operands: list[Operand], verb: str) -> None:
    for operand in operands:
        now.read(operand.var, operand.cell, verb)


def _caller_keeps(now: Moment, unwinding: bool) -> bool:
    """Whether arguments that the callee takes are still the caller's on this edge."""
    return unwinding and now.rules.unwinding_spends is Party.CALLER


def _gives_result(now: Moment, instr: ops.Instr, unwinding: bool) -> bool:
    return not unwinding and now.defines(instr)


def _call_builtin(now: Moment, call: _DirectCall, builtin: BuiltinEffect, verb: str, unwinding: bool) -> Consequence:
    operands = now.operands(call.args)
    if call.callee.handle_use is not HandleUse.DROPS:
        _read(now, operands, verb)
    if not _caller_keeps(now, unwinding):
        spent = spent_operands(call, builtin, now.rules)
        for operand in operands:
            if operand.position in spent:
                now.spend(operand.var, operand.cell, verb, fundable=_is_fundable(now, call, builtin, operand))
    if builtin.result is CallResult.NEVER and not unwinding:
        return _panic(now, call)
    if _gives_result(now, call, unwinding):
        if builtin.result is CallResult.VIEW or call.callee.handle_use is HandleUse.ADVANCES:
            _give_view_of_receiver(now, call, operands)
        else:
            now.new(call.dst, 1)
    return GOES_ON


def _is_fundable(now: Moment, call: _DirectCall, builtin: BuiltinEffect, operand: Operand) -> bool:
    """A caller may pay for a collection that is used up, or joined to another, but not for an element stored."""
    types = now.survey.function.types
    return operand.position in builtin.consumes and types.get(operand.var) == types.get(call.args[0])


def _panic(now: Moment, call: _DirectCall) -> Consequence:
    if isinstance(call, ops.Invoke):
        # What is held goes along the unwind edge.
        return Consequence(goes_on=False)
    notes = [abandoned(cell, now.row) for cell in now.state.cells if cell.own > 0]
    return Consequence(goes_on=False, findings=tuple(notes))


def _give_view_of_receiver(now: Moment, call: _DirectCall, operands: list[Operand]) -> None:
    if operands and operands[0].position == 0:
        now.new(call.dst, 0).link(operands[0].cell)
    else:
        now.new_unconstrained(call.dst)


def _call_function(now: Moment, call: _DirectCall, callee: Function, verb: str, unwinding: bool) -> Consequence:
    operands = now.operands(call.args)
    _read(now, operands, verb)
    lent = []
    doubts = []
    for operand in operands:
        is_funded = now.convention.is_funded(callee.name, operand.position)
        call_gives = call.marks[operand.position] is not Mark.BORROW
        # The callee's header says what really happens to an argument, whatever the call believes.
        is_taken = is_funded or callee.params[operand.position].mark is not Mark.BORROW
        if is_taken != call_gives and not is_funded and not now.rules.exact_calls:
            # But here the two may come from different builds, so neither outranks the other.
            doubts.append(_disagreement(now, callee, operand))
            is_taken = call_gives
        if not is_taken:
            lent.append(operand)
        elif not _caller_keeps(now, unwinding):
            now.spend(operand.var, operand.cell, verb, fundable=is_funded)
    if len(lent) < len(operands):
        # The callee may release what it owns first, so what it borrows must not depend on that.
        _read(now, lent, f"lent to @{call.callee}")
    if _gives_result(now, call, unwinding):
        now.new(call.dst, 1)
    return Consequence(goes_on=True, findings=tuple(doubts))


def _disagreement(now: Moment, callee: Function, operand: Operand) -> Finding:
    message = f"this call and the header of @{callee.name} disagree on argument {operand.position}"
    return doubt(DoubtReason.MARKS_DISAGREE, message, now.row)


def _call_unknown(now: Moment, call: _DirectCall, verb: str, unwinding: bool) -> Consequence:
    operands = now.operands(call.args)
    _read(now, operands, verb)
    for operand in operands:
        mark = call.marks[operand.position]
        match mark:
            case Mark.OWN:
                if not _caller_keeps(now, unwinding):
                    now.spend(operand.var, operand.cell, verb)
            case Mark.BORROW:
                operand.cell.excuse()
            case Mark.UNMARKED:
                operand.cell.excuse()
                operand.cell.unconstrain()
            case _:
                assert_never(mark)
    if _gives_result(now, call, unwinding):
        now.new(call.dst, 1).unconstrain()
    message = f"nothing is known of @{call.callee}; describe it under [builtins] in arctui.toml"
    return Consequence(goes_on=True, findings=(doubt(DoubtReason.UNKNOWN_CALLEE, message, now.row),))
