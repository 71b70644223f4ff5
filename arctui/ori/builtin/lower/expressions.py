"""Lower a program function by function. Each expression gives the variable that holds its value."""

from collections.abc import Callable
from itertools import count

from arctui.machine.arithmetic import CHECKED_CALLS
from arctui.machine.plain import NO_TAG
from arctui.ori.builtin.check.core import CoreFunction, Expr, Local, Loop
from arctui.ori.builtin.check.program import CoreProgram
from arctui.ori.builtin.check.types import BOOL, STR, VOID, Ty, arguments_of, name_of
from arctui.ori.builtin.lower.builder import Builder
from arctui.ori.builtin.lower.instructions import OWN, Function
from arctui.ori.builtin.lower.layout import Layout
from arctui.ori.builtin.lower.loops import Exits, lower_for, lower_leave, lower_loop
from arctui.ori.builtin.lower.patterns import destructure, lower_match
from arctui.ori.builtin.lower.symbols import Symbols

_NEVER_PANIC = frozenset(
    """len length is_empty is_some is_none is_ok is_err push prepend concat clone first pop get contains contains_key
    keys values to_str debug reverse unwrap_or merge union intersection difference ori_print starts_with ends_with
    trim to_uppercase to_lowercase split chars""".split()  # noqa: SIM905
)


def lower_program(program: CoreProgram) -> list[Function]:
    """Each function, followed by its lambdas."""
    layout, symbols = Layout(program.catalogue), Symbols()
    sources = program.functions.values()
    catches = any(expr.kind == "catch" for function in sources for expr in function.body.walk())

    def lower_all() -> list[Function]:
        return [lowered for function in sources for lowered in _Family(function, layout, symbols, catches).functions]

    functions = lower_all()
    return lower_all() if symbols.rename_clashes(functions) else functions


class _Family:
    def __init__(self, function: CoreFunction, layout: Layout, symbols: Symbols, catches: bool) -> None:
        self.layout, self.symbols, self.catches = layout, symbols, catches
        self.functions: list[Function] = []
        self.lambda_names = (f"__lambda_{function.name}_{number}" for number in count())
        lowering = Lowering(self, function.body, function.result)
        self.functions.insert(0, lowering.function(symbols.of(function.name), function.params))


class Lowering:
    def __init__(self, family: _Family, body: Expr, result: Ty) -> None:
        self._family, self._body, self._result = family, body, result
        self.out = Builder(family.layout, family.symbols, body.span)
        self.catches = family.catches
        """In a program that can catch a panic, everything that can panic has an unwind edge, or catching would leak."""
        self.loops: dict[Loop, Exits] = {}
        out = self.out
        self._rules: dict[str, Callable[[Expr], int]] = {
            "const": lambda expr: out.constant(expr.value, expr.ty),
            "local": lambda expr: out.emit("Copy", expr.ty, out.variables[expr.value]),
            "field": lambda expr: out.project(self.value(expr.kids[0]), expr.value, expr.ty),
            "list": lambda expr: out.emit("Construct", expr.ty, *self._values(expr), name="List"),
            "map": lambda expr: out.emit("Construct", expr.ty, *self._values(expr), name="Map"),
            "record": lambda expr: self._record(expr.ty, expr.value, *self._values(expr)),
            "function": lambda expr: out.emit("PartialApply", expr.ty, name=out.symbols.of(expr.value.name)),
            "call": lambda expr: out.call(out.symbols.of(expr.value.name), expr.ty, *self._values(expr), unwinds=True),
            "apply": lambda expr: out.call("", expr.ty, *self._values(expr), unwinds=self.catches),
            "match": lambda expr: lower_match(self, expr),
            "loop": lambda expr: lower_loop(self, expr),
            **dict.fromkeys(("for", "yield"), lambda expr: lower_for(self, expr)),
            **dict.fromkeys(("break", "continue"), lambda expr: lower_leave(self, expr)),
            **dict.fromkeys(("unary", "binary"), self._operator),
            **dict.fromkeys(("if", "and", "or", "coalesce"), self._choice),
            **dict.fromkeys(("let", "assign", "block"), self._statement),
            "builtin": self._builtin,
            "lambda": self._lambda,
            "try": self._try,
            "catch": self._catch,
        }

    def function(self, name: str, params: list[Local], captures: int = 0) -> Function:
        header = [self.out.param(local.ty, OWN) for local in params]
        self.out.variables = {local: param.var for local, param in zip(params, header, strict=True)}
        self.out.end("Return", self.value(self._body))
        return self.out.finish(name, header, self._result, captures)

    def value(self, expr: Expr) -> int:
        outer, self.out.span = self.out.span, expr.span
        var = self._rules[expr.kind](expr)
        if name_of(expr.ty) == "Never":
            self.out.end("Unreachable")
        self.out.span = outer
        return var

    def _values(self, expr: Expr) -> list[int]:
        return [self.value(kid) for kid in expr.kids]

    def _record(self, ty: Ty, tag: int, *fields: int) -> int:
        name = name_of(ty)
        constructor = (
            "Tuple" if name in ("tuple", "range") else f"Struct({name})" if tag == NO_TAG else f"Variant({name}.{tag})"
        )
        return self.out.emit("Construct", ty, *fields, name=constructor)

    def panic(self, message: str) -> None:
        self.out.builtin("ori_panic", VOID, self.out.constant(message, STR), unwinds=self.catches)
        self.out.end("Unreachable")

    def _builtin(self, expr: Expr) -> int:
        name = expr.value
        # A range's length can overflow, and its step can be zero.
        can_panic = name not in _NEVER_PANIC or (name != "clone" and name_of(expr.kids[0].ty) == "range")
        unwinds = self.catches if name == "ori_panic" else can_panic
        return self.out.builtin(name, VOID if name == "ori_panic" else expr.ty, *self._values(expr), unwinds=unwinds)

    def _operator(self, expr: Expr) -> int:
        operands = self._values(expr)
        checked = CHECKED_CALLS.get(expr.value) if expr.kind == "binary" else "__neg" if expr.value == "-" else None
        if checked and self.catches and name_of(expr.ty) == "int":
            return self.out.builtin(checked, expr.ty, *operands, unwinds=True)
        return self.out.emit(expr.kind.title(), expr.ty, *operands, name=expr.value)

    def _statement(self, expr: Expr) -> int:
        out = self.out
        if expr.kind == "block":
            for statement in expr.kids[:-1]:
                self._effect(statement)
            return self.value(expr.kids[-1])
        self._effect(expr)
        return out.unit()

    def _effect(self, expr: Expr) -> None:
        """Like `value`, for an expression whose value is not wanted."""
        out = self.out
        if expr.kind == "assign":
            out.variables[expr.value] = self.value(expr.kids[0])
        elif expr.kind != "let":
            self.value(expr)
        else:
            value, outer, out.span = self.value(expr.kids[0]), out.span, expr.span
            mismatch = out.block() if any(part.kind == "list" for part in expr.value.walk()) else None
            destructure(out, expr.value, value, mismatch)
            if mismatch is not None:
                matched, out.current = out.current, mismatch
                self.panic("the pattern does not match")
                out.current = matched
            out.span = outer

    def _choice(self, expr: Expr) -> int:
        out, first = self.out, self.value(expr.kids[0])
        arms: dict[str, list[Callable[[], int]]] = {
            "if": [lambda: self.value(expr.kids[1]), lambda: self.value(expr.kids[-1])],
            "and": [lambda: self.value(expr.kids[1]), lambda: out.constant(False, BOOL)],
            "or": [lambda: out.constant(True, BOOL), lambda: self.value(expr.kids[1])],
            "coalesce": [
                lambda: first if expr.value else out.project(first, 1, expr.ty),
                lambda: self.value(expr.kids[1]),
            ],
        }
        otherwise = out.branch(out.has_tag(first, 0) if expr.kind == "coalesce" else first)
        done = out.join(expr.kids[1:], expr.ty)
        before = out.saved(done)
        for arm, block in zip(arms[expr.kind], (out.current, otherwise), strict=True):
            out.current = block
            out.variables.update(before)
            out.jump(done, arm())
        return out.enter(done)

    def _lambda(self, expr: Expr) -> int:
        info, name = expr.value, next(self._family.lambda_names)
        inner = Lowering(self._family, expr.kids[0], arguments_of(expr.ty)[-1])
        self._family.functions.append(inner.function(name, info.captures + info.params, len(info.captures)))
        return self.out.emit(
            "PartialApply", expr.ty, *(self.out.variables[local] for local in info.captures), name=name
        )

    def _try(self, expr: Expr) -> int:
        out, wrapper = self.out, self.value(expr.kids[0])
        failed = out.branch(out.has_tag(wrapper, 0))
        succeeded, out.current = out.current, failed
        errors = [out.project(wrapper, 1, error) for error in arguments_of(expr.kids[0].ty)[1:]]
        out.end("Return", self._record(self._result, 1, *errors))
        out.current = succeeded
        return out.project(wrapper, 1, expr.ty)

    def _catch(self, expr: Expr) -> int:
        out = self.out
        handler, done = out.join(expr.kids), out.join(expr.kids, expr.ty)
        out.handlers.append(handler)
        value = self.value(expr.kids[0])
        out.handlers.pop()
        out.jump(done, self._record(expr.ty, 0, value))
        out.enter(handler)
        out.jump(done, self._record(expr.ty, 1, out.builtin("ori_catch_recover", STR)))
        return out.enter(done)
