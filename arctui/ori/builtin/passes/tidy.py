"""Tidying placed counts: pairs that cancel are removed, and repeated retains become one."""

from msgspec.structs import replace

from arctui.analysis.aliases import Aliases
from arctui.analysis.redundancy import redundant_pairs
from arctui.ir.model import Function, Instr
from arctui.ori.builtin.passes.editing import with_blocks


def tidy_counts(function: Function) -> Function:
    if not any(instr.op == "RcInc" for block in function.blocks for instr in block.instrs):
        return function
    elided = {row for pair in redundant_pairs(Aliases(function)) for row in pair}
    blocks = []
    for block in function.blocks:
        instrs: list[Instr] = []
        for row, instr in enumerate(block.instrs, function.label_rows[block.id] + 1):
            if row in elided:
                continue
            if instr.op == "RcInc" and instrs and (instrs[-1].op, instrs[-1].args) == ("RcInc", instr.args):
                instrs[-1] = replace(instr, nums=(instrs[-1].nums[0] + instr.nums[0],))
            else:
                instrs.append(instr)
        blocks.append(replace(block, instrs=tuple(instrs)))
    return with_blocks(function, blocks)
