"""How much a function demands of each parameter, by the latest compiler's rule, which ignores RC ops."""

from typing import assert_never

from arctui.ir import ops
from arctui.ir.cfg import predecessors, reverse_postorder
from arctui.ir.contract import Consumption
from arctui.ir.model import Block, Function
from arctui.ir.ops import Instr
from arctui.ir.vocabulary import Representation

_LEVELS = tuple(Consumption)
_DEAD = _LEVELS.index(Consumption.DEAD)
_LINEAR = _LEVELS.index(Consumption.LINEAR)
_AFFINE = _LEVELS.index(Consumption.AFFINE)
_UNRESTRICTED = _LEVELS.index(Consumption.UNRESTRICTED)
Demands = dict[int, int]
"""The level of each variable that is not dead, as its place in `_LEVELS`, so that levels can be compared."""


def consumption_by_demand(function: Function) -> list[Consumption]:
    order = reverse_postorder(function)
    sources = predecessors(order)
    entries: dict[int, Demands] = {block.id: {} for block in order}
    pending = dict.fromkeys(entries)
    while pending:
        block, _ = pending.popitem()
        demands = _on_entry(function.by_id[block], function, entries)
        if demands != entries[block]:
            entries[block] = demands
            pending.update(dict.fromkeys(sources[block]))
    return [_LEVELS[entries[function.entry].get(param.var, _DEAD)] for param in function.params]


def _then(demands: Demands, var: int, level: int) -> None:
    """Two demands on one path add up to more than either."""
    if level != _DEAD:
        demands[var] = _UNRESTRICTED if var in demands else level


def _on_entry(block: Block, function: Function, entries: dict[int, Demands]) -> Demands:
    demands: Demands = {}
    for target in block.terminator.targets:
        edge = dict(entries[target])
        levels = [edge.pop(param.var, _DEAD) for param in function.by_id[target].params]
        for arg, level in zip(block.terminator.args, levels, strict=False):
            _then(edge, arg, level)
        for var, level in edge.items():
            demands[var] = max(level, demands.get(var, _DEAD))
    for instr in reversed(block.instrs):
        result = demands.pop(instr.dst, _DEAD)
        if instr.args:
            _add_demands(demands, instr, result)
    return demands


def _add_demands(demands: Demands, instr: Instr, result: int) -> None:
    """`result` is how much is demanded of what the instruction defines."""
    match instr:
        case ops.Copy():
            _then(demands, instr.source, result)
        case ops.Jump():
            pass
        case ops.Calling() | ops.Binary() | ops.Branch() | ops.Return() | ops.Building() | ops.PartialApply():
            _use_each(demands, instr.args)
        case ops.Project():
            if result != _DEAD:
                _then(demands, instr.whole, _AFFINE if instr.rep is Representation.SCALAR else _LINEAR)
        case ops.RcOp() | ops.Literal() | ops.String():
            pass
        case ops.Select():
            condition, if_true, if_false = instr.args
            _then(demands, condition, _LINEAR)
            _then(demands, if_true, result)
            _then(demands, if_false, result)
        case ops.Resume() | ops.Unreachable() | ops.Switch() | ops.Unary() | ops.Primitive() | ops.Unknown():
            _use_each(demands, instr.args)
        case ops.Reset() | ops.IsShared() | ops.Set() | ops.SetTag():
            _use_each(demands, instr.args)
        case _:
            assert_never(instr)


def _use_each(demands: Demands, variables: tuple[int, ...]) -> None:
    for var in variables:
        _then(demands, var, _LINEAR)
