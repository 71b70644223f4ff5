"""Writes one function block by block, keeping mutable variables in block parameters."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.model import Block, Function, Param, SourceRange
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.types import VarType
from arctui.ir.vocabulary import (
    NO_TAG,
    Blank,
    Compound,
    Constructor,
    LiteralValue,
    Mark,
    Operator,
    Representation,
    StructOf,
    UnaryOperator,
    VariantOf,
)
from arctui.machine.plain import Char
from arctui.machine.printing import show
from arctui.ori.builtin.check.core import Expr, Local, assigned_locals
from arctui.ori.builtin.check.types import BOOL, INT, STR, VOID, Ty, TypeName, name_of
from arctui.ori.builtin.lower.layout import Layout
from arctui.ori.builtin.lower.symbols import Symbols
from arctui.ori.builtin.passes.editing import compact
from arctui.ori.builtin.syntax.tree import ConstantValue
from arctui.ori.dialect.builtins import read_callee
from arctui.ori.dialect.definition import ORI
from arctui.ori.dialect.printer import attributes_for

LowerExpr = Callable[[Expr], int]
"""Writes the code of an expression, and gives the variable that holds its value."""
TAG_FIELD = 0
PAYLOAD_FIELD = 1
"""Where the fields of a variant start, after its tag."""


class Join(Struct):
    """A block that several paths lead to. After any values of its own, it takes each variable that they may assign."""

    block: int
    values: list[int]
    variables: dict[Local, int]


class _OpenBlock(Struct):
    params: list[Param]
    instrs: list[Instr]


class Builder:
    def __init__(self, layout: Layout, symbols: Symbols, span: SourceRange, *, catches: bool) -> None:
        self.layout = layout
        self.symbols = symbols
        self.span = span
        self._file = layout.catalogue.program.sources.file_at(span)
        self.catches = catches
        """In a program that can catch a panic, everything that can panic has an unwind edge, or catching would leak."""
        self.variables: dict[Local, int] = {}
        self.names: dict[int, str] = {}
        """The local that each variable was first bound to."""
        self.handlers: list[Join] = []
        """The enclosing `catch` handlers."""
        self._types: list[VarType] = []
        """The type of each variable so far."""
        self._blocks: list[_OpenBlock] = []
        self.current = self.block()

    def move_to(self, span: SourceRange) -> None:
        """A constant or a default from another file is placed where it is used, as a function has one file."""
        if self._file.holds(span):
            self.span = span

    def bind(self, local: Local, var: int) -> None:
        self.variables[local] = var
        if local.name:
            self.names.setdefault(var, local.name)

    def _variable(self, ty: Ty) -> tuple[int, VarType, Representation]:
        var_type, rep = self.layout.of(ty)
        self._types.append(var_type)
        return len(self._types) - 1, var_type, rep

    def param(self, ty: Ty, mark: Mark = Mark.UNMARKED) -> Param:
        var, var_type, _ = self._variable(ty)
        return Param(var, var_type, mark)

    def block(self, *types: Ty) -> int:
        self._blocks.append(_OpenBlock([self.param(ty) for ty in types], []))
        return len(self._blocks) - 1

    @contextmanager
    def aside(self, block: int) -> Iterator[None]:
        """Write another block, and then come back to this one."""
        resumed = self.current
        self.current = block
        yield
        self.current = resumed

    def _emit(self, instr: Instr) -> int:
        self._blocks[self.current].instrs.append(instr)
        return instr.dst

    def _end(self, terminator: Instr) -> None:
        """Whatever is emitted next, until another block is entered, is unreachable and will be dropped."""
        self._emit(terminator)
        self.current = self.block()

    def finish(self, name: str, params: list[Param], result: Ty, captures: int) -> Function:
        returns, _ = self.layout.of(result)
        blocks = []
        for number, block in enumerate(self._blocks):
            instrs = tuple(block.instrs) if block.instrs else (ops.Unreachable(),)
            blocks.append(Block(number, tuple(block.params), instrs))
        attributes = attributes_for(captures)
        return compact(Function(name, tuple(params), returns, 0, tuple(blocks), ORI, attributes, captures))

    # Values

    def copy(self, ty: Ty, source: int) -> int:
        dst, var_type, rep = self._variable(ty)
        return self._emit(ops.Copy(dst=dst, ty=var_type, rep=rep, args=(source,), span=self.span))

    def constant(self, value: ConstantValue, ty: Ty) -> int:
        if isinstance(value, Char):
            return self._literal(ty, str(value), f"'{value}'")
        if isinstance(value, str):
            dst, var_type, rep = self._variable(STR)
            return self._emit(ops.String(dst=dst, ty=var_type, rep=rep, text=value, span=self.span))
        return self._literal(ty, Blank.UNIT if value is None else value, show(value, debug=True))

    def _literal(self, ty: Ty, value: LiteralValue, spelling: str) -> int:
        dst, var_type, rep = self._variable(ty)
        return self._emit(ops.Literal(dst=dst, ty=var_type, rep=rep, value=value, spelling=spelling, span=self.span))

    def integer(self, value: int) -> int:
        return self.constant(value, INT)

    def unit(self) -> int:
        return self.constant(None, VOID)

    def unary(self, ty: Ty, operator: UnaryOperator, operand: int) -> int:
        dst, var_type, rep = self._variable(ty)
        return self._emit(ops.Unary(dst=dst, ty=var_type, rep=rep, operator=operator, args=(operand,), span=self.span))

    def binary(self, ty: Ty, left: int, operator: Operator, right: int) -> int:
        """Both operands are already computed, so here `&&` and `||` cut nothing short."""
        dst, var_type, rep = self._variable(ty)
        args = left, right
        return self._emit(ops.Binary(dst=dst, ty=var_type, rep=rep, operator=operator, args=args, span=self.span))

    def compare(self, left: int, operator: Operator, right: int) -> int:
        return self.binary(BOOL, left, operator, right)

    def select(self, ty: Ty, condition: int, then: int, otherwise: int) -> int:
        dst, var_type, rep = self._variable(ty)
        return self._emit(ops.Select(dst=dst, ty=var_type, rep=rep, args=(condition, then, otherwise), span=self.span))

    def construct(self, ty: Ty, constructor: Constructor, *parts: int) -> int:
        dst, var_type, rep = self._variable(ty)
        return self._emit(
            ops.Construct(dst=dst, ty=var_type, rep=rep, constructor=constructor, args=parts, span=self.span)
        )

    def record(self, ty: Ty, tag: int, *fields: int) -> int:
        name = name_of(ty)
        if name in (TypeName.TUPLE, TypeName.RANGE):
            return self.construct(ty, Compound.TUPLE, *fields)
        return self.construct(ty, StructOf(name) if tag == NO_TAG else VariantOf(name, tag), *fields)

    def closure(self, ty: Ty, function: str, *captures: int) -> int:
        dst, var_type, rep = self._variable(ty)
        callee = read_callee(function)
        return self._emit(ops.PartialApply(dst=dst, ty=var_type, rep=rep, callee=callee, args=captures, span=self.span))

    def project(self, whole: int, field: int, ty: Ty) -> int:
        dst, var_type, rep = self._variable(ty)
        return self._emit(ops.Project(dst=dst, ty=var_type, rep=rep, args=(whole,), field=field, span=self.span))

    def tag_of(self, variant: int) -> int:
        return self.project(variant, TAG_FIELD, INT)

    def has_tag(self, variant: int, tag: int) -> int:
        return self.compare(self.tag_of(variant), Operator.EQUAL, self.integer(tag))

    # Calls

    def builtin(self, name: str, ty: Ty, *args: int, unwinds: bool = False) -> int:
        self.symbols.builtin_calls.add((name, tuple([self._types[arg] for arg in args])))
        return self._call_by_name(name, ty, args, unwinds=unwinds)

    def call(self, function: str, ty: Ty, *args: int) -> int:
        return self._call_by_name(self.symbols.of(function), ty, args, unwinds=True)

    def _call_by_name(self, name: str, ty: Ty, args: tuple[int, ...], *, unwinds: bool) -> int:
        dst, var_type, rep = self._variable(ty)
        callee = read_callee(name)
        marks = (Mark.OWN,) * len(args)
        span = self.span
        if not unwinds:
            return self._emit(
                ops.Apply(dst=dst, ty=var_type, rep=rep, callee=callee, args=args, marks=marks, span=span)
            )
        edges = self.block(), self.block()
        return self._invoke(
            ops.Invoke(dst=dst, ty=var_type, rep=rep, callee=callee, args=args, marks=marks, targets=edges, span=span)
        )

    def call_closure(self, closure: int, ty: Ty, *arguments: int) -> int:
        dst, var_type, rep = self._variable(ty)
        args = closure, *arguments
        marks = (Mark.UNMARKED,) * len(args)
        span = self.span
        if not self.catches:
            return self._emit(ops.ApplyIndirect(dst=dst, ty=var_type, rep=rep, args=args, marks=marks, span=span))
        edges = self.block(), self.block()
        return self._invoke(
            ops.InvokeIndirect(dst=dst, ty=var_type, rep=rep, args=args, marks=marks, targets=edges, span=span)
        )

    def _invoke(self, call: ops.Unwinding) -> int:
        """Writes the call and its unwind block, and goes on in its normal block."""
        self._emit(call)
        self.current = call.unwind
        if self.handlers:
            self.jump(self.handlers[-1])
        else:
            self._end(ops.Resume(span=self.span))
        self.current = call.normal
        return call.dst

    def panic(self, message: str) -> None:
        self.builtin("ori_panic", VOID, self.constant(message, STR), unwinds=self.catches)
        self.unreachable()

    # Control flow

    def return_value(self, value: int) -> None:
        self._end(ops.Return(args=(value,), span=self.span))

    def unreachable(self) -> None:
        self._end(ops.Unreachable(span=self.span))

    def switch(self, tested: int, cases: Sequence[int], targets: Sequence[int]) -> None:
        """The last target is the default."""
        self._end(ops.Switch(args=(tested,), cases=tuple(cases), targets=tuple(targets), span=self.span))

    def branch(self, condition: int, otherwise: int | None = None) -> int:
        """Go on in a new block if the condition holds. Returns the block for when it does not."""
        then = self.block()
        if otherwise is None:
            otherwise = self.block()
        self._end(ops.Branch(args=(condition,), targets=(then, otherwise), span=self.span))
        self.current = then
        return otherwise

    def jump_unless(self, condition: int, join: Join) -> None:
        leaving = self.branch(condition)
        with self.aside(leaving):
            self.jump(join)

    def changed_by(self, *exprs: Expr | None) -> list[Local]:
        """The variables that have a value here and that some expressions may assign."""
        return [local for local in assigned_locals(*exprs) if local in self.variables]

    def join(self, changing: Sequence[Local], *types: Ty) -> Join:
        """`types` are those of the join's own values."""
        block = self.block(*types, *(local.ty for local in changing))
        params = [param.var for param in self._blocks[block].params]
        return Join(block, params[: len(types)], dict(zip(changing, params[len(types) :], strict=True)))

    def jump(self, join: Join, *values: int) -> None:
        args = (*values, *[self.variables[local] for local in join.variables])
        self._end(ops.Jump(args=args, targets=(join.block,), span=self.span))

    def enter(self, join: Join) -> int:
        """Returns the join's first value, if it has one."""
        self.current = join.block
        for local, var in join.variables.items():
            self.bind(local, var)
        return join.values[0] if join.values else NO_VAR

    def saved(self, join: Join) -> dict[Local, int]:
        """The variables that one path to a join may change, to be put back before the next path."""
        return {local: self.variables[local] for local in join.variables if local in self.variables}

    def start_path(self, block: int, saved: dict[Local, int]) -> None:
        self.current = block
        self.variables.update(saved)
