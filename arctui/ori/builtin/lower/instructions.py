"""The IR values that lowering makes, from the text in which it describes them."""

from collections.abc import Sequence

from arctui.ir import ops
from arctui.ir.model import Block, Function, Param, SourceRange
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.types import VarType
from arctui.ir.vocabulary import Mark, Representation, UnaryOperator
from arctui.ori.builtin.passes.editing import compact
from arctui.ori.dialect.builtins import read_callee
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.instructions import MARKS
from arctui.ori.dialect.printer import attributes_for
from arctui.ori.dialect.spelling import read_constructor, read_literal, read_operator
from arctui.ori.dialect.types import read_type

__all__ = ["NO_VAR", "OWN", "Function", "Instr", "Param", "SourceRange"]

OWN = Mark.OWN.value
_REPRESENTATIONS = {rep.value: rep for rep in Representation}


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
    if dst == NO_VAR:
        return _terminator(op, args, targets, nums, span)
    return _definition(op, dst, args, targets, read_type(ty), _REPRESENTATIONS[rep], name, nums, span)


def _terminator(
    op: str, args: tuple[int, ...], targets: Sequence[int], nums: tuple[int, ...], span: SourceRange
) -> Instr:
    match op:
        case "Jump":
            return ops.Jump(args=args, targets=(targets[0],), span=span)
        case "Branch":
            return ops.Branch(args=(args[0],), targets=(targets[0], targets[1]), span=span)
        case "Switch":
            return ops.Switch(args=(args[0],), cases=nums, targets=tuple(targets), span=span)
        case "Return":
            return ops.Return(args=(args[0],), span=span)
        case "Resume":
            return ops.Resume(span=span)
        case "Unreachable":
            return ops.Unreachable(span=span)
    raise AssertionError(f"lowering ends no block with {op}")


def _definition(  # noqa: C901
    op: str,
    dst: int,
    args: tuple[int, ...],
    targets: Sequence[int],
    ty: VarType,
    rep: Representation,
    name: str,
    nums: tuple[int, ...],
    span: SourceRange,
) -> Instr:
    match op:
        case "Copy":
            return ops.Copy(dst=dst, ty=ty, rep=rep, args=(args[0],), span=span)
        case "Literal":
            return ops.Literal(dst=dst, ty=ty, rep=rep, value=read_literal(name, ty), spelling=name, span=span)
        case "String":
            return ops.String(dst=dst, ty=ty, rep=rep, text=name, span=span)
        case "Binary":
            return ops.Binary(dst=dst, ty=ty, rep=rep, operator=read_operator(name), args=(args[0], args[1]), span=span)
        case "Unary":
            return ops.Unary(dst=dst, ty=ty, rep=rep, operator=UnaryOperator(name), args=(args[0],), span=span)
        case "Project":
            return ops.Project(dst=dst, ty=ty, rep=rep, args=(args[0],), field=nums[0], span=span)
        case "Construct":
            return ops.Construct(dst=dst, ty=ty, rep=rep, constructor=read_constructor(name), args=args, span=span)
        case "PartialApply":
            return ops.PartialApply(dst=dst, ty=ty, rep=rep, callee=read_callee(name), args=args, span=span)
        case "Select":
            return ops.Select(dst=dst, ty=ty, rep=rep, args=(args[0], args[1], args[2]), span=span)
        case "Apply":
            marks = (Mark.OWN,) * len(args)
            return ops.Apply(dst=dst, ty=ty, rep=rep, callee=read_callee(name), args=args, marks=marks, span=span)
        case "ApplyIndirect":
            marks = (Mark.UNMARKED,) * len(args)
            return ops.ApplyIndirect(dst=dst, ty=ty, rep=rep, args=args, marks=marks, span=span)
        case "Invoke":
            marks = (Mark.OWN,) * len(args)
            edges = targets[0], targets[1]
            callee = read_callee(name)
            return ops.Invoke(dst=dst, ty=ty, rep=rep, callee=callee, args=args, marks=marks, targets=edges, span=span)
        case "InvokeIndirect":
            marks = (Mark.UNMARKED,) * len(args)
            edges = targets[0], targets[1]
            return ops.InvokeIndirect(dst=dst, ty=ty, rep=rep, args=args, marks=marks, targets=edges, span=span)
    raise AssertionError(f"lowering defines nothing with {op}")


def make_param(var: int, ty: str, mark: str) -> Param:
    return Param(var, read_type(ty), MARKS[mark])


def make_function(
    name: str, params: list[Param], result: str, parts: list[tuple[list[Param], list[Instr]]], captures: int
) -> Function:
    unreachable = (ops.Unreachable(),)
    blocks = [Block(at, tuple(own), tuple(instrs) or unreachable) for at, (own, instrs) in enumerate(parts)]
    attributes = attributes_for(captures)
    return compact(Function(name, tuple(params), read_type(result), 0, tuple(blocks), ORI, attributes, captures))
