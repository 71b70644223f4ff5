"""Changes to a function that keep its meaning, and take away what an edit has left with no purpose."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.ir import ops
from arctui.ir.cfg import predecessors, reverse_postorder
from arctui.ir.model import Block, Function
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.representations import counted_vars

_ONLY_COMPUTE = (ops.Copy, ops.Project, ops.Literal, ops.Select, ops.IsShared)


def changed(instr: Instr, **fields: Any) -> Instr:
    return replace(instr, **fields)


def with_instrs(function: Function, rewrite: Callable[[Instr], Iterable[Instr]]) -> Function:
    blocks = [
        replace(block, instrs=tuple([new for old in block.instrs for new in rewrite(old)])) for block in function.blocks
    ]
    return replace(function, blocks=tuple(blocks))


def with_block(function: Function, new: Block) -> Function:
    return replace(function, blocks=tuple([new if block.id == new.id else block for block in function.blocks]))


def used_vars(function: Function) -> set[int]:
    return {arg for _, instr in function.instrs for arg in instr.args}


def without_block_params(function: Function, variables: Collection[int]) -> Function:
    """And without what is passed to them."""

    def passing_fewer(instr: Instr) -> list[Instr]:
        target = function.by_id.get(instr.target) if type(instr) is ops.Jump else None
        if not target or len(target.params) != len(instr.args):
            return [instr]
        kept = [arg for arg, param in zip(instr.args, target.params, strict=True) if param.var not in variables]
        return [changed(instr, args=tuple(kept))]

    blocks = [
        replace(block, params=tuple([param for param in block.params if param.var not in variables]))
        for block in with_instrs(function, passing_fewer).blocks
    ]
    return replace(function, blocks=tuple(blocks))


def reachable_only(function: Function) -> Function:
    reached = {block.id for block in reverse_postorder(function)}
    return replace(function, blocks=tuple([block for block in function.blocks if block.id in reached]))


def without_aliases(function: Function) -> Function:
    roots = Aliases(function).roots

    def by_its_first_name(instr: Instr) -> list[Instr]:
        if type(instr) is ops.Copy and instr.dst in roots:
            return []
        return [changed(instr, args=tuple([roots.get(arg, arg) for arg in instr.args]))]

    return without_block_params(with_instrs(function, by_its_first_name), roots)


def merged(function: Function) -> Function:
    """A block that only one jump leads to joins the block before it, and an edge to a lone jump goes past it."""
    lone = {
        block.id: block.terminator.targets[0]
        for block in function.blocks
        if type(block.instrs[0]) is ops.Jump and not block.params and not block.terminator.args
    }
    passing = with_instrs(
        function, lambda instr: [changed(instr, targets=tuple([lone.get(each, each) for each in instr.targets]))]
    )
    blocks = {block.id: block for block in reachable_only(passing).blocks}
    sources = predecessors(blocks.values())
    for first in list(blocks):
        while first in blocks and type(end := blocks[first].terminator) is ops.Jump:
            following = blocks.get(end.target)
            is_entered_otherwise = end.target in (first, function.entry) or len(sources.get(end.target, ())) > 1
            if not following or following.params or is_entered_otherwise:
                break
            blocks[first] = replace(blocks[first], instrs=blocks[first].instrs[:-1] + blocks.pop(end.target).instrs)
    return replace(function, blocks=tuple(blocks.values()))


def without_dead_values(function: Function) -> Function:
    """Those that nothing reads, and that hold no reference."""
    counted = counted_vars(function)
    while True:
        used = used_vars(function)
        dead = {
            instr.dst
            for _, instr in function.instrs
            if instr.dst not in used and not instr.note and _is_pure(instr, counted)
        }
        dead.update(
            param.var for block in function.blocks for param in block.params if not {param.var} & (used | counted)
        )
        if not dead:
            return function
        function = without_block_params(_without_definitions(function, dead), dead)


def _without_definitions(function: Function, variables: Collection[int]) -> Function:
    return with_instrs(function, lambda instr: [] if instr.dst in variables else [instr])


def _is_pure(instr: Instr, counted: set[int]) -> bool:
    computes_a_scalar = isinstance(instr, ops.Binary | ops.Unary | ops.Construct) and instr.dst not in counted
    return isinstance(instr, _ONLY_COMPUTE) or computes_a_scalar


def without_idle_params(function: Function) -> Function:
    """For a function that nothing calls."""
    used = used_vars(function)
    captures = sum(1 for param in function.params[: function.captures] if param.var in used)
    return replace(function, params=tuple([param for param in function.params if param.var in used]), captures=captures)


def renumbered(function: Function) -> Function:
    """Variables and blocks count from 0, in the order in which they are read."""
    ordered = {block.id: block for block in (*reverse_postorder(function), *function.blocks)}
    function = replace(function, blocks=tuple(ordered.values()))
    variables = _numbers(var for row in range(len(function.rows)) for var in function.vars_at(row)) | {NO_VAR: NO_VAR}
    labels = _numbers([*ordered, function.entry, *(each for _, instr in function.instrs for each in instr.targets)])

    def renamed(instr: Instr) -> list[Instr]:
        args = tuple([variables[arg] for arg in instr.args])
        return [changed(instr, dst=variables[instr.dst], args=args, targets=tuple(map(labels.get, instr.targets)))]

    blocks = [
        Block(labels[block.id], tuple([replace(each, var=variables[each.var]) for each in block.params]), block.instrs)
        for block in with_instrs(function, renamed).blocks
    ]
    params = tuple([replace(param, var=variables[param.var]) for param in function.params])
    return replace(function, params=params, entry=labels[function.entry], blocks=tuple(blocks))


def _numbers(old: Iterable[int]) -> dict[int, int]:
    return {number: new for new, number in enumerate(dict.fromkeys(old))}


TIDYING = (reachable_only, without_aliases, merged, without_dead_values)
