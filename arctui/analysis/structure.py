"""Checks that hold at every checkpoint. Unreachable blocks are left alone: real IR has broken ones."""

from collections import defaultdict
from collections.abc import Iterator

from arctui.analysis.findings import STRUCTURE, Finding, doubt
from arctui.analysis.scope import Scope
from arctui.ir.cfg import live_in, predecessors
from arctui.ir.dominators import Dominators
from arctui.ir.model import DIRECT_CALLS, INVOKES, MARKERS, SCALAR, Block, Function, Instr
from arctui.ir.types import IMMEDIATES, representations
from arctui.support.text import plural

_SPECIAL = DIRECT_CALLS | {"RcInc", "RcDec", "PartialApply", "Unknown"}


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
                if arg not in defined and instr.op not in MARKERS:
                    exposed[arg].setdefault(block.id, row)
            defined.add(instr.dst)
            if instr.op in _SPECIAL and (finding := _check_instr(instr, row, function, reps, scope)):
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
        normal = end.targets[0] if end.dst == var and end.op in INVOKES else function.entry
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


def _check_instr(instr: Instr, row: int, function: Function, reps: dict[str, str], scope: Scope) -> Finding | None:
    if instr.op == "Unknown":
        return doubt(f"unknown instruction `{instr.name}`", row)
    if instr.op in ("RcInc", "RcDec"):
        ty = function.types.get(instr.args[0], "")
        scalar = reps[ty] == SCALAR if ty in reps else ty in IMMEDIATES
        if scalar and instr.name not in ("UserDrop", "Iterator"):
            return _fault(f"{instr.op} on %{instr.args[0]}, which is a scalar `{ty}`", row, instr.args[0])
        return None
    callee = scope.functions.get(instr.name)
    if callee and instr.op in DIRECT_CALLS and scope.linker.resolve(instr, function) is not callee:
        return None
    given = len(instr.args)
    if callee and (given != len(callee.params) if instr.op in DIRECT_CALLS else given > len(callee.params)):
        return _fault(f"@{instr.name} takes {plural(len(callee.params), 'argument')} and is given {given}", row)
    return None


def _check_edges(terminator: Instr, row: int, function: Function) -> Iterator[Finding]:
    passed = len(terminator.args) if terminator.op == "Jump" else 0
    for target in terminator.targets if terminator.op != "Unknown" else ():
        if not (block := function.by_id.get(target)):
            yield _fault(f"bb{target} does not exist", row)
        elif len(block.params) != passed:
            yield _fault(f"bb{target} takes {plural(len(block.params), 'argument')} and is given {passed}", row)
