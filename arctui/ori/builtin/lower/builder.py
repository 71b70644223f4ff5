"""Writes one function block by block, keeping mutable variables in block parameters."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct

from arctui.machine.plain import NO_TAG, Char, show
from arctui.ori.builtin.check.core import Expr, Local, assigned_locals
from arctui.ori.builtin.check.types import BOOL, INT, STR, VOID, Ty, TypeName, name_of
from arctui.ori.builtin.lower.instructions import (
    NO_VAR,
    Function,
    Instr,
    Param,
    SourceRange,
    make_function,
    make_instr,
    make_param,
)
from arctui.ori.builtin.lower.layout import Layout
from arctui.ori.builtin.lower.symbols import Symbols
from arctui.ori.builtin.syntax.operators import BinaryOperator, Comparison, UnaryOperator
from arctui.ori.builtin.syntax.tree import LiteralValue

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
        self.catches = catches
        """In a program that can catch a panic, everything that can panic has an unwind edge, or catching would leak."""
        self.variables: dict[Local, int] = {}
        self.handlers: list[Join] = []
        """The enclosing `catch` handlers."""
        self._types: list[str] = []
        """The type of each variable so far."""
        self._blocks: list[_OpenBlock] = []
        self.current = self.block()

    def _variable(self, type_text: str) -> int:
        self._types.append(type_text)
        return len(self._types) - 1

    def param(self, ty: Ty, mark: str = "") -> Param:
        text, _ = self.layout.of(ty)
        return make_param(self._variable(text), text, mark)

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

    def emit(
        self,
        op: str,
        ty: Ty | None,
        *args: int,
        name: str = "",
        nums: tuple[int, ...] = (),
        targets: Sequence[int] = (),
    ) -> int:
        """`ty` is that of the result, or None if there is none."""
        if ty is None:
            text = rep = ""
            dst = NO_VAR
        else:
            text, rep = self.layout.of(ty)
            dst = self._variable(text)
        self._blocks[self.current].instrs.append(make_instr(op, dst, args, targets, text, rep, name, nums, self.span))
        return dst

    def end(self, op: str, *args: int, nums: tuple[int, ...] = (), targets: Sequence[int] = ()) -> None:
        """Whatever is emitted next, until another block is entered, is unreachable and will be dropped."""
        self.emit(op, None, *args, nums=nums, targets=targets)
        self.current = self.block()

    def finish(self, name: str, params: list[Param], result: Ty, captures: int) -> Function:
        result_text, _ = self.layout.of(result)
        blocks = [(block.params, block.instrs) for block in self._blocks]
        return make_function(name, params, result_text, blocks, captures)

    # Values

    def constant(self, value: LiteralValue, ty: Ty) -> int:
        if isinstance(value, Char):
            return self.emit("Literal", ty, name=f"'{value}'")
        if isinstance(value, str):
            return self.emit("String", STR, name=value)
        return self.emit("Literal", ty, name=show(value, debug=True))

    def integer(self, value: int) -> int:
        return self.constant(value, INT)

    def unit(self) -> int:
        return self.constant(None, VOID)

    def unary(self, ty: Ty, operator: UnaryOperator, operand: int) -> int:
        return self.emit("Unary", ty, operand, name=operator.value)

    def binary(self, ty: Ty, left: int, operator: BinaryOperator, right: int) -> int:
        """Both operands are already computed, so here `&&` and `||` cut nothing short."""
        return self.emit("Binary", ty, left, right, name=operator.value)

    def compare(self, left: int, operator: Comparison, right: int) -> int:
        return self.binary(BOOL, left, operator, right)

    def record(self, ty: Ty, tag: int, *fields: int) -> int:
        name = name_of(ty)
        if name in (TypeName.TUPLE, TypeName.RANGE):
            constructor = "Tuple"
        elif tag == NO_TAG:
            constructor = f"Struct({name})"
        else:
            constructor = f"Variant({name}.{tag})"
        return self.emit("Construct", ty, *fields, name=constructor)

    def project(self, whole: int, field: int, ty: Ty) -> int:
        return self.emit("Project", ty, whole, nums=(field,))

    def tag_of(self, variant: int) -> int:
        return self.project(variant, TAG_FIELD, INT)

    def has_tag(self, variant: int, tag: int) -> int:
        return self.compare(self.tag_of(variant), Comparison.EQUAL, self.integer(tag))

    # Calls

    def builtin(self, name: str, ty: Ty, *args: int, unwinds: bool = False) -> int:
        self.symbols.builtin_calls.add((name, *(self._types[arg] for arg in args)))
        if unwinds:
            return self._invoke("Invoke", ty, args, name)
        return self.emit("Apply", ty, *args, name=name)

    def call(self, function: str, ty: Ty, *args: int) -> int:
        return self._invoke("Invoke", ty, args, self.symbols.of(function))

    def call_closure(self, closure: int, ty: Ty, *args: int) -> int:
        if self.catches:
            return self._invoke("InvokeIndirect", ty, (closure, *args))
        return self.emit("ApplyIndirect", ty, closure, *args)

    def _invoke(self, op: str, ty: Ty, args: Sequence[int], name: str = "") -> int:
        normal = self.block()
        unwind = self.block()
        result = self.emit(op, ty, *args, name=name, targets=(normal, unwind))
        self.current = unwind
        if self.handlers:
            self.jump(self.handlers[-1])
        else:
            self.end("Resume")
        self.current = normal
        return result

    def panic(self, message: str) -> None:
        self.builtin("ori_panic", VOID, self.constant(message, STR), unwinds=self.catches)
        self.end("Unreachable")

    # Control flow

    def branch(self, condition: int, otherwise: int | None = None) -> int:
        """Go on in a new block if the condition holds. Returns the block for when it does not."""
        then = self.block()
        if otherwise is None:
            otherwise = self.block()
        self.end("Branch", condition, targets=(then, otherwise))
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
        self.end("Jump", *values, *(self.variables[local] for local in join.variables), targets=(join.block,))

    def enter(self, join: Join) -> int:
        """Returns the join's first value, if it has one."""
        self.current = join.block
        self.variables.update(join.variables)
        return join.values[0] if join.values else NO_VAR

    def saved(self, join: Join) -> dict[Local, int]:
        """The variables that one path to a join may change, to be put back before the next path."""
        return {local: self.variables[local] for local in join.variables if local in self.variables}

    def start_path(self, block: int, saved: dict[Local, int]) -> None:
        self.current = block
        self.variables.update(saved)
