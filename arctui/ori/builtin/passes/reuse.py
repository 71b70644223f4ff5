"""Reset and Reuse: a cell that dies just before another of its type is built lends it its memory."""

from collections.abc import Iterator
from typing import TypeGuard

from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.cfg import predecessors, reverse_postorder
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ir.vocabulary import Representation, StructOf, VariantOf
from arctui.ori.builtin.passes.editing import fresh_vars, with_blocks


def reuse_cells(function: Function) -> Function:
    built = {instr.ty for _, instr in function.instrs if _is_cell(instr)}
    if not built:
        return function
    rewrite = _CellRewrite(function)
    for block in rewrite.order:
        for index, instr in enumerate(block.instrs):
            if type(instr) is ops.RcDec and function.type_of(instr.var) in built:
                rewrite.lend(instr, block.id, index)
    return rewrite.result()


def _is_cell(instr: Instr) -> TypeGuard[ops.Construct]:
    return (
        type(instr) is ops.Construct
        and instr.rep is Representation.POINTER
        and bool(instr.args)
        and isinstance(instr.constructor, VariantOf | StructOf)
    )


class _CellRewrite:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.order = reverse_postorder(function)
        self._sources = predecessors(self.order)
        self._tokens = fresh_vars(function)
        self._bodies = {block.id: list(block.instrs) for block in function.blocks}
        self._cleanups: dict[int, list[Instr]] = {block.id: [] for block in function.blocks}

    def lend(self, release: ops.RcDec, block: int, index: int) -> None:
        """Turn a release into a Reset, if a cell of the same type is sure to be built after it."""
        ty = self.function.type_of(release.var)
        unwinds: list[int] = []
        for host, at in self._ahead(block, index + 1):
            instr = self._bodies[host][at]
            unwinds += instr.targets[1:]
            if _is_cell(instr) and instr.ty == ty:
                token = next(self._tokens)
                self._bodies[block][index] = ops.Reset(dst=token, args=release.args, span=release.span)
                self._bodies[host][at] = _reusing(instr, token)
                for unwind in unwinds:
                    self._cleanups[unwind].append(replace(release, args=(token,)))
                return

    def _ahead(self, block: int, index: int) -> Iterator[tuple[int, int]]:
        """The instructions that surely follow, unless a call unwinds."""
        while True:
            yield from ((block, at) for at in range(index, len(self._bodies[block])))
            last = self._bodies[block][-1]
            if not isinstance(last, ops.Jump | ops.Unwinding):
                return
            if any(len(self._sources[target]) > 1 for target in last.targets):
                return
            block = last.targets[0]
            index = 0

    def result(self) -> Function:
        blocks = [
            replace(block, instrs=(*self._cleanups[block.id], *self._bodies[block.id]))
            for block in self.function.blocks
        ]
        return with_blocks(self.function, blocks)


def _reusing(cell: ops.Construct, token: int) -> ops.Reuse:
    args = token, *cell.args
    return ops.Reuse(dst=cell.dst, ty=cell.ty, rep=cell.rep, constructor=cell.constructor, args=args, span=cell.span)
