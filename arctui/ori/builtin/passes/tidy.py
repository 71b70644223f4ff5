"""Tidying placed counts: pairs that cancel are removed, and repeated retains become one."""

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.redundancy import redundant_pairs
from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ori.builtin.passes.editing import with_blocks


def tidy_counts(function: Function) -> Function:
    if not any(type(instr) is ops.RcInc for block in function.blocks for instr in block.instrs):
        return function
    elided = {row for pair in redundant_pairs(Aliases(function)) for row in pair}
    blocks = []
    for block in function.blocks:
        instrs: list[Instr] = []
        for row, instr in function.instrs_of(block):
            if row in elided:
                continue
            previous = instrs[-1] if instrs else None
            if type(instr) is ops.RcInc and type(previous) is ops.RcInc and previous.var == instr.var:
                instrs[-1] = replace(instr, count=previous.count + instr.count)
            else:
                instrs.append(instr)
        blocks.append(replace(block, instrs=tuple(instrs)))
    return with_blocks(function, blocks)
