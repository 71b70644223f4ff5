"""Which functions need no second check, because nothing in them depends on the rules."""

from collections.abc import Container

from arctui.analysis.funding import habits_of
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.effects import is_list_add
from arctui.ir.model import Function
from arctui.ir.vocabulary import Mark
from arctui.support.config import BuiltinEffect


def depends_on_rules(name: str, scope: Scope, funded: Container[str]) -> bool:
    """`funded` names the functions that the funding rule applies to."""
    if name in funded:
        return True
    function = scope.functions[name]
    if len(scope.aliases(name).order) < len(function.blocks):
        return True
    for _, instr in function.instrs:
        if is_list_add(instr) or (isinstance(instr, ops.Calling) and _call_depends(instr, function, scope, funded)):
            return True
    return False


def _call_depends(call: ops.Calling, function: Function, scope: Scope, funded: Container[str]) -> bool:
    counted = [at for at, arg in enumerate(call.args) if function.type_of(arg).counted is not False]
    gives = any(call.marks[at] is not Mark.BORROW for at in counted if at or isinstance(call, ops.DirectCall))
    if not isinstance(call, ops.DirectCall):
        return gives
    callee = scope.linker.resolve(call, function)
    if call.callee.name in funded or (isinstance(callee, Function) and callee.name in funded):
        return True
    if isinstance(callee, BuiltinEffect):
        habits = habits_of(call, function)
        if callee.may_consume or habits.starts_iterating or habits.is_lazy:
            return True
        gives = gives or bool(callee.consumes)
    elif callee:
        gives = gives or any(callee.params[at].mark is not Mark.BORROW for at in counted)
    return gives and bool(call.targets)
