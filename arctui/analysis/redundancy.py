"""Retain and release pairs that do nothing."""

from collections.abc import Callable, Iterator

from arctui.analysis.aliases import Aliases
from arctui.analysis.convention import Convention
from arctui.analysis.findings import Finding, FindingKind, Severity
from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import Mark
from arctui.support.config import BuiltinEffect

_HARMLESS = (ops.Copy, ops.Literal, ops.Project, ops.String, ops.Unary, ops.Marker)
_NUMBERS = (TypeKind.INT, TypeKind.BOOL, TypeKind.FLOAT)
_CallTest = Callable[[ops.DirectCall], bool]


def redundancy_hints(aliases: Aliases, convention: Convention) -> list[Finding]:
    hints = []
    for retain, release in redundant_pairs(aliases, lambda call: _takes_unmarked(call, aliases, convention)):
        var = aliases.function.vars_at(retain)[0]
        name = aliases.function.var_name(var)
        message = f"this retain of {name} and its release cancel out: nothing between them gives up a reference"
        hints.append(Finding(Severity.HINT, FindingKind.REDUNDANT_PAIR, message, retain, var, last=release))
    return hints


def _takes_unmarked(call: ops.DirectCall, aliases: Aliases, convention: Convention) -> bool:
    callee = convention.conduct.scope.linker.resolve(call, aliases.function)
    if isinstance(callee, BuiltinEffect):
        return bool(callee.consumes or callee.may_consume)
    return bool(convention.summary(callee.name if callee else call.callee.name).funded)


def redundant_pairs(aliases: Aliases, ignores_marks: _CallTest = lambda _: False) -> Iterator[tuple[int, int]]:
    """The rows of a retain and a later release of one value, with no reference given up in between.

    The value was alive at the retain, and nothing between could have freed it or asked whether it is shared.
    `ignores_marks` tells the calls that may use up an argument that is marked as borrowed.
    """
    for block in aliases.order:
        open_retains: dict[int, list[int]] = {}
        for row, instr in aliases.function.instrs_of(block):
            if type(instr) is ops.RcInc:
                open_retains.setdefault(aliases.root(instr.var), []).append(row)
            elif not open_retains:
                continue
            elif type(instr) is ops.RcDec and open_retains.get(aliases.root(instr.var)):
                yield open_retains[aliases.root(instr.var)].pop(), row
            elif _may_give_up(instr, aliases, ignores_marks):
                open_retains.clear()


def _may_give_up(instr: Instr, aliases: Aliases, ignores_marks: _CallTest) -> bool:
    """Any instruction that is not known to be harmless may."""
    if isinstance(instr, _HARMLESS):
        return instr.dst in aliases.redefined
    if isinstance(instr, ops.Binary):
        return instr.ty.kind is TypeKind.LIST
    if not isinstance(instr, ops.Calling):
        return True
    if isinstance(instr, ops.DirectCall) and (instr.callee.may_ignore_marks or ignores_marks(instr)):
        return True
    return not all(
        mark is Mark.BORROW or aliases.function.type_of(arg).kind in _NUMBERS
        for mark, arg in zip(instr.marks, instr.args, strict=True)
    )
