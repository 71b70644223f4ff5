"""Checks that hold at every checkpoint. Unreachable blocks are left alone: real IR has broken ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from arctui.analysis.findings import DoubtReason, Finding, FindingKind, Severity, doubt
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.cfg import live_in, predecessors
from arctui.ir.dominators import Dominators
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr
from arctui.ir.types import IMMEDIATES, UNTYPED
from arctui.ir.vocabulary import Representation, Strategy
from arctui.support.courtesy import give_way
from arctui.support.text import plural

_SPECIAL = frozenset({ops.Apply, ops.Invoke, ops.RcInc, ops.RcDec, ops.PartialApply, ops.Unknown})
_SCALAR = Representation.SCALAR
_MOST_BITS = 2000
"""With more blocks than this, sets of bits cost more than a dominator tree."""


def _fault(message: str, row: int, var: int | None = None) -> Finding:
    return Finding(Severity.FAULT, FindingKind.STRUCTURE, message, row, var)


def check_structure(function: Function, order: list[Block], scope: Scope) -> list[Finding]:
    """`order` holds the reachable blocks."""
    if function.entry not in function.by_id:
        return [_fault(f"the entry block {function.block_name(function.entry)} does not exist", 0)]
    if gap := function.dialect.gap_in(function):
        return [doubt(DoubtReason.UNCLEAR_TEXT, gap)]
    findings: list[Finding] = []
    labels = function.label_rows
    for block in order:
        give_way()
        row = labels[block.id]
        for instr in block.instrs:
            row += 1
            if type(instr) in _SPECIAL and (finding := _check_instr(instr, row, function, scope)):
                findings.append(finding)
        if instr.targets:
            findings += _check_edges(instr, row, function)
    if findings and any(finding.reason is DoubtReason.UNKNOWN_INSTRUCTION for finding in findings):
        # An unknown instruction may define anything.
        return findings
    if len(order) > _MOST_BITS or not _plainly_defined(function, order):
        findings += _undefined(function, order)
    findings.sort(key=lambda finding: finding.row)
    return findings


def _plainly_defined(function: Function, order: list[Block]) -> bool:
    """One pass that clears nearly every function. False says nothing.

    Each place that defines variables has a bit, and each block has those of the places that every way to it passes.
    """
    places = {param.var: 0 for param in function.params}
    entering = {function.entry: 0}
    entered = set()
    bit = 1
    for block in order:
        entered.add(block.id)
        passed = entering[block.id] | bit
        missed = ~passed
        for param in block.params:
            places[param.var] = bit
        for instr in block.instrs:
            for arg in instr.args:
                if places.get(arg, -1) & missed and not isinstance(instr, ops.Marker):
                    return False
            places[instr.dst] = bit
        # An Invoke defines its result only on its first edge, which is a place of its own.
        places[instr.dst] = bit << 1
        leaving = passed | bit << 1
        for target in instr.targets:
            if target in entered and entering[target] & ~leaving:
                return False
            entering[target] = entering.get(target, -1) & leaving
            leaving = passed
        bit <<= 2
    return True


def _undefined(function: Function, order: list[Block]) -> Iterator[Finding]:
    definers: dict[int, list[int]] = defaultdict(list)
    # For each variable, the blocks that use it before any definition of their own, and the rows.
    exposed: dict[int, dict[int, int]] = defaultdict(dict)
    for block in order:
        defined = {param.var for param in block.params}
        for row, instr in function.instrs_of(block):
            for arg in instr.args:
                if arg not in defined and not isinstance(instr, ops.Marker):
                    exposed[arg].setdefault(block.id, row)
            defined.add(instr.dst)
        for var in defined:
            definers[var].append(block.id)
    params = {param.var for param in function.params}
    definitions = _Definitions(function, order, definers)
    for var, uses in exposed.items():
        if var in params:
            continue
        use = definitions.first_use_without(var, uses)
        if use is not None:
            reason = "is used before it is defined" if var in function.definitions else "is never defined"
            yield _fault(f"{function.var_name(var)} {reason}", use, var)


class _Definitions:
    """Whether every way to a use passes a definition. Dominance answers quickly; liveness answers the rest."""

    def __init__(self, function: Function, order: list[Block], definers: dict[int, list[int]]) -> None:
        self._function = function
        self._definers = definers
        self._sources = predecessors(order)
        self._tree = Dominators(order, self._sources)

    def first_use_without(self, var: int, uses: dict[int, int]) -> int | None:
        if len(self._definers[var]) > 1 and not self._is_live_at_entry(var, uses):
            return None
        for block, row in uses.items():
            if not self._is_defined(var, block):
                return row
        return None

    def _is_defined(self, var: int, block: int) -> bool:
        places = self._definers[var]
        if not places:
            return False
        definer = places[0]
        end = self._function.by_id[definer].terminator
        if len(places) == 1 and end.dst != var:
            return definer != block and self._tree.dominates(definer, block)
        if end.dst == var and isinstance(end, ops.Unwinding):
            # An Invoke defines its result on one edge, for which the block at its end can usually stand.
            is_only_way_in = end.normal != self._function.entry and self._sources.get(end.normal) == [definer]
            if is_only_way_in and self._tree.dominates(end.normal, block):
                return True
        return not self._is_live_at_entry(var, [block])

    def _is_live_at_entry(self, var: int, users: Iterable[int]) -> bool:
        return self._function.entry in live_in(var, users, self._definers[var], self._sources, self._function.by_id)


def _check_instr(instr: Instr, row: int, function: Function, scope: Scope) -> Finding | None:
    if type(instr) is ops.RcDec or type(instr) is ops.RcInc:
        ty = function.types.get(instr.args[0], UNTYPED)
        rep = function.representations.get(ty)
        scalar = ty.kind in IMMEDIATES if rep is None else rep is _SCALAR
        if scalar and instr.strategy not in (Strategy.USER_DROP, Strategy.ITERATOR):
            what = f"{function.dialect.op_name(function, instr)} on {function.var_name(instr.var)}"
            return _fault(f"{what}, which is a scalar `{ty}`", row, instr.var)
        return None
    if type(instr) is ops.Apply or type(instr) is ops.Invoke or type(instr) is ops.PartialApply:
        return _check_arity(instr, row, function, scope)
    if type(instr) is ops.Unknown:
        return doubt(DoubtReason.UNKNOWN_INSTRUCTION, f"unknown instruction `{instr.text}`", row)
    return None


def _check_arity(call: ops.DirectCall | ops.PartialApply, row: int, function: Function, scope: Scope) -> Finding | None:
    callee = scope.functions.find(call.callee.name)
    if not callee:
        return None
    given = len(call.args)
    if isinstance(call, ops.PartialApply):
        fits = given <= len(callee.params)
    else:
        fits = given == len(callee.params) or scope.linker.resolve(call, function) is not callee
    if fits:
        return None
    return _fault(
        f"{function.dialect.sigil}{call.callee} takes {plural(len(callee.params), 'argument')} and is given {given}",
        row,
    )


def _check_edges(terminator: Instr, row: int, function: Function) -> Iterator[Finding]:
    if type(terminator) is ops.Unknown:
        return
    passed = len(terminator.args) if type(terminator) is ops.Jump else 0
    for target in terminator.targets:
        block = function.by_id.get(target)
        if not block:
            yield _fault(f"{function.block_name(target)} does not exist", row)
        elif len(block.params) != passed:
            yield _fault(
                f"{function.block_name(target)} takes {plural(len(block.params), 'argument')} and is given {passed}",
                row,
            )
