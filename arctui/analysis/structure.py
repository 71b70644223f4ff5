"""Checks that hold at every checkpoint. Unreachable blocks are left alone: real IR has broken ones."""

from collections import defaultdict
from collections.abc import Iterator

from arctui.analysis.findings import STRUCTURE, Finding, doubt
from arctui.analysis.scope import Scope
from arctui.ir import ops
from arctui.ir.cfg import live_in, predecessors
from arctui.ir.dominators import Dominators
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr
from arctui.ir.representations import representations
from arctui.ir.types import IMMEDIATES, VarType
from arctui.ir.vocabulary import Representation, Strategy
from arctui.support.text import plural

_SPECIAL = frozenset({ops.Apply, ops.Invoke, ops.RcInc, ops.RcDec, ops.PartialApply, ops.Unknown})


def _fault(message: str, row: int, var: int | None = None) -> Finding:
    return Finding("fault", STRUCTURE, message, row, var)


def check_structure(function: Function, order: list[Block], scope: Scope) -> list[Finding]:
    """`order` holds the reachable blocks."""
    if function.entry not in function.by_id:
        return [_fault(f"the entry block bb{function.entry} does not exist", 0)]
    findings = []
    reps = representations(function)
    definers: dict[int, list[int]] = defaultdict(list)
    exposed: dict[int, dict[int, int]] = defaultdict(dict)
    for block in order:
        defined = {param.var for param in block.params}
        row = function.label_rows[block.id]
        for instr in block.instrs:
            row += 1
            for arg in instr.args:
                if arg not in defined and not isinstance(instr, ops.Marker):
                    exposed[arg].setdefault(block.id, row)
            defined.add(instr.dst)
            if type(instr) in _SPECIAL and (finding := _check_instr(instr, row, function, reps, scope)):
                findings.append(finding)
        for var in defined:
            definers[var].append(block.id)
        findings += _check_edges(block.terminator, row, function)
    if any(finding.severity == "doubt" for finding in findings):
        # An unknown instruction may define anything.
        return findings
    findings += _undefined(function, order, exposed, definers)
    return sorted(findings, key=lambda finding: finding.row)


def _undefined(
    function: Function, order: list[Block], exposed: dict[int, dict[int, int]], definers: dict[int, list[int]]
) -> Iterator[Finding]:
    """`exposed` has, for each variable, the blocks that use it before any definition of their own, and the rows."""
    params = {param.var for param in function.params}
    if exposed.keys() <= params:
        return
    sources = predecessors(order)
    tree = Dominators(order, sources)

    def is_defined(var: int, block: int) -> bool:
        if not (places := definers[var]):
            return False
        end = function.by_id[places[0]].terminator
        if len(places) == 1 and end.dst != var:
            return places[0] != block and tree.dominates(places[0], block)
        # An Invoke defines its result on one edge, for which the block at its end can usually stand.
        normal = end.targets[0] if end.dst == var and isinstance(end, ops.Unwinding) else function.entry
        if normal != function.entry and sources.get(normal) == [places[0]] and tree.dominates(normal, block):
            return True
        return function.entry not in live_in(var, [block], places, sources, function.by_id)

    for var, uses in exposed.items():
        if var in params:
            continue
        if len(definers[var]) > 1 and function.entry not in live_in(var, uses, definers[var], sources, function.by_id):
            continue
        if row := next((row for block, row in uses.items() if not is_defined(var, block)), None):
            reason = "is used before it is defined" if var in function.definitions else "is never defined"
            yield _fault(f"%{var} {reason}", row, var)


def _check_instr(
    instr: Instr, row: int, function: Function, reps: dict[VarType, Representation], scope: Scope
) -> Finding | None:
    if type(instr) is ops.RcDec or type(instr) is ops.RcInc:
        ty = function.type_of(instr.var)
        scalar = reps[ty] is Representation.SCALAR if ty in reps else ty.kind in IMMEDIATES
        if scalar and instr.strategy not in (Strategy.USER_DROP, Strategy.ITERATOR):
            return _fault(f"{instr.mnemonic} on %{instr.var}, which is a scalar `{ty}`", row, instr.var)
        return None
    if isinstance(instr, (ops.DirectCall, ops.PartialApply)):
        return _check_arity(instr, row, function, scope)
    if isinstance(instr, ops.Unknown):
        return doubt(f"unknown instruction `{instr.text}`", row)
    return None


def _check_arity(call: ops.DirectCall | ops.PartialApply, row: int, function: Function, scope: Scope) -> Finding | None:
    callee = scope.functions.get(call.callee.name)
    if not callee:
        return None
    given = len(call.args)
    if isinstance(call, ops.PartialApply):
        fits = given <= len(callee.params)
    else:
        fits = given == len(callee.params) or scope.linker.resolve(call, function) is not callee
    if fits:
        return None
    return _fault(f"@{call.callee} takes {plural(len(callee.params), 'argument')} and is given {given}", row)


def _check_edges(terminator: Instr, row: int, function: Function) -> Iterator[Finding]:
    if type(terminator) is ops.Unknown:
        return
    passed = len(terminator.args) if type(terminator) is ops.Jump else 0
    for target in terminator.targets:
        if not (block := function.by_id.get(target)):
            yield _fault(f"bb{target} does not exist", row)
        elif len(block.params) != passed:
            yield _fault(f"bb{target} takes {plural(len(block.params), 'argument')} and is given {passed}", row)
