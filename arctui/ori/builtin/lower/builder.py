"""Writes one function block by block, keeping mutable variables in block parameters."""

from collections.abc import Sequence

from arctui.machine.plain import Value, show
from arctui.ori.builtin.check.core import Expr, Local
from arctui.ori.builtin.check.types import BOOL, INT, STR, VOID, Ty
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


class Join:
    """A block that several paths lead to. After any values of its own, it takes each variable that they may assign."""

    def __init__(self, block: int, values: list[int], variables: dict[Local, int]) -> None:
        self.block, self.values, self.variables = block, values, variables


class Builder:
    def __init__(self, layout: Layout, symbols: Symbols, span: SourceRange) -> None:
        self.layout, self.symbols, self.span = layout, symbols, span
        self.variables: dict[Local, int] = {}
        self.handlers: list[Join] = []
        """The enclosing `catch` handlers."""
        self._types: list[str] = []
        """The type of each variable so far."""
        self._blocks: list[tuple[list[Param], list[Instr]]] = []
        self.current = self.block()

    def param(self, ty: Ty, mark: str = "") -> Param:
        self._types.append(self.layout.of(ty)[0])
        return make_param(len(self._types) - 1, self._types[-1], mark)

    def block(self, *types: Ty) -> int:
        self._blocks.append(([self.param(ty) for ty in types], []))
        return len(self._blocks) - 1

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
        text, rep = self.layout.of(ty) if ty else ("", "")
        dst = NO_VAR
        if ty:
            dst = len(self._types)
            self._types.append(text)
        self._blocks[self.current][1].append(make_instr(op, dst, args, targets, text, rep, name, nums, self.span))
        return dst

    def end(self, op: str, *args: int, nums: tuple[int, ...] = (), targets: Sequence[int] = ()) -> None:
        """Whatever is emitted next, until another block is entered, is unreachable and will be dropped."""
        self.emit(op, None, *args, nums=nums, targets=targets)
        self.current = self.block()

    def constant(self, value: Value, ty: Ty) -> int:
        if type(value) is str:
            return self.emit("String", STR, name=value)
        return self.emit("Literal", ty, name=f"'{value}'" if isinstance(value, str) else show(value, debug=True))

    def unit(self) -> int:
        return self.constant(None, VOID)

    def compare(self, left: int, symbol: str, right: int) -> int:
        return self.emit("Binary", BOOL, left, right, name=symbol)

    def project(self, whole: int, field: int, ty: Ty = INT) -> int:
        return self.emit("Project", ty, whole, nums=(field,))

    def has_tag(self, whole: int, tag: int) -> int:
        return self.compare(self.project(whole, 0), "==", self.constant(tag, INT))

    def branch(self, condition: int, otherwise: int | None = None) -> int:
        """Go on in a new block if the condition holds. Returns the block for when it does not."""
        then = self.block()
        otherwise = self.block() if otherwise is None else otherwise
        self.end("Branch", condition, targets=(then, otherwise))
        self.current = then
        return otherwise

    def builtin(self, name: str, ty: Ty, *args: int, unwinds: bool = False) -> int:
        self.symbols.builtin_calls.add((name, *(self._types[arg] for arg in args)))
        return self.call(name, ty, *args, unwinds=unwinds)

    def call(self, name: str, ty: Ty, *args: int, unwinds: bool = False) -> int:
        """With no name, the first argument is a closure to call."""
        suffix = "" if name else "Indirect"
        if not unwinds:
            return self.emit("Apply" + suffix, ty, *args, name=name)
        normal, unwind = self.block(), self.block()
        result = self.emit("Invoke" + suffix, ty, *args, name=name, targets=(normal, unwind))
        self.current = unwind
        if self.handlers:
            self.jump(self.handlers[-1])
        else:
            self.end("Resume")
        self.current = normal
        return result

    def join(self, within: Sequence[Expr], *types: Ty, extra: Sequence[Local] = ()) -> Join:
        assigned = (part.value for expr in within for part in expr.walk() if part.kind == "assign")
        changing = [local for local in dict.fromkeys([*assigned, *extra]) if local in self.variables or local in extra]
        block = self.block(*types, *(local.ty for local in changing))
        params = [param.var for param in self._blocks[block][0]]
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

    def finish(self, name: str, params: list[Param], result: Ty, captures: int = 0) -> Function:
        return make_function(name, params, self.layout.of(result)[0], self._blocks, captures)
