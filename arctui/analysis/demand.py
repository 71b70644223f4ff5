"""How much a function demands of each parameter, by the latest compiler's rule, which ignores RC ops."""

from arctui.ir.cfg import predecessors, reverse_postorder
from arctui.ir.contract import CONSUMPTION
from arctui.ir.model import RC_OPS, SCALAR, Block, Function

_DEAD, _LINEAR, _AFFINE, _UNRESTRICTED = range(4)
Demands = dict[int, int]


def consumption_by_demand(function: Function) -> list[str]:
    order = reverse_postorder(function)
    sources = predecessors(order)
    entries: dict[int, Demands] = {block.id: {} for block in order}
    pending = dict.fromkeys(entries)
    while pending:
        block, _ = pending.popitem()
        if (demands := _on_entry(function.by_id[block], function, entries)) != entries[block]:
            entries[block] = demands
            pending.update(dict.fromkeys(sources[block]))
    return [CONSUMPTION[entries[function.entry].get(param.var, _DEAD)] for param in function.params]


def _then(demands: Demands, var: int, level: int) -> None:
    """Two demands on one path add up to more than either."""
    if level:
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
        if instr.op == "Copy":
            _then(demands, instr.args[0], result)
        elif instr.op == "Project":
            _then(demands, instr.args[0], result and (_AFFINE if instr.rep == SCALAR else _LINEAR))
        elif instr.op == "Select":
            for arg, level in zip(instr.args, (_LINEAR, result, result), strict=True):
                _then(demands, arg, level)
        elif instr.op not in RC_OPS and instr.op != "Jump":
            for arg in instr.args:
                _then(demands, arg, _LINEAR)
    return demands
