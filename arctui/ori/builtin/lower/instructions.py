"""The IR values that lowering makes."""

from collections.abc import Sequence

from arctui.ir.model import CALLS, DIRECT_CALLS, NO_VAR, OWN, Block, Function, Instr, Param, SourceRange
from arctui.ori.builtin.passes.editing import compact

__all__ = ["NO_VAR", "OWN", "Function", "Instr", "Param", "SourceRange"]


def make_instr(
    op: str,
    dst: int,
    args: tuple[int, ...],
    targets: Sequence[int],
    ty: str,
    rep: str,
    name: str,
    nums: tuple[int, ...],
    span: SourceRange,
) -> Instr:
    marks = (OWN if op in DIRECT_CALLS else "",) * len(args) if op in CALLS else ()
    return Instr(op, dst, args, tuple(targets), ty, rep, name, marks, nums, "", span)


def make_param(var: int, ty: str, mark: str) -> Param:
    return Param(var, ty, mark)


def make_function(
    name: str, params: list[Param], result: str, parts: list[tuple[list[Param], list[Instr]]], captures: int
) -> Function:
    unreachable = (Instr("Unreachable"),)
    blocks = [Block(at, tuple(own), tuple(instrs) or unreachable) for at, (own, instrs) in enumerate(parts)]
    attributes = (f"captures: {captures}",) if captures else ()
    return compact(Function(name, tuple(params), result, 0, tuple(blocks), attributes))
