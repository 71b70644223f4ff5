"""Lower a program function by function. Each expression gives the variable that holds its value."""

from collections.abc import Callable, Iterable, Sequence
from typing import assert_never

from arctui.captures.source_names import VariableNames
from arctui.ir.model import Function, SourceRange
from arctui.ir.vocabulary import NO_TAG, Compound, Mark, Operator, UnaryOperator
from arctui.machine.plain import FAILURE_TAG, SUCCESS_TAG
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.program import CoreProgram
from arctui.ori.builtin.check.signatures import row_of
from arctui.ori.builtin.check.types import (
    BOOL,
    STR,
    VOID,
    Ty,
    TypeName,
    arguments_of,
    is_never,
    name_of,
)
from arctui.ori.builtin.lower.builder import PAYLOAD_FIELD, Builder
from arctui.ori.builtin.lower.layout import Layout
from arctui.ori.builtin.lower.loops import Loops
from arctui.ori.builtin.lower.patterns import destructure, lower_match
from arctui.ori.builtin.lower.symbols import Symbols
from arctui.ori.dialect.builtin_row import Builtin, Panics
from arctui.ori.dialect.builtins import checked_call
from arctui.support.config import CallResult


def lower_program(program: CoreProgram, variable_names: VariableNames) -> list[Function]:
    """Each function, followed by its lambdas. `variable_names` is filled in."""
    layout = Layout(program.catalogue)
    symbols = Symbols()
    catches = any(function.catches for function in program.functions.values())

    def lower_all() -> list[Function]:
        functions = []
        variable_names.clear()
        for source in program.functions.values():
            functions += _Family(source, layout, symbols, catches, variable_names).lower()
        return functions

    functions = lower_all()
    if symbols.rename_clashes(functions):
        return lower_all()
    return functions


class _Family:
    """A function and the lambdas inside it, each of which becomes a function too."""

    def __init__(
        self, source: core.CoreFunction, layout: Layout, symbols: Symbols, catches: bool, variable_names: VariableNames
    ) -> None:
        self._source = source
        self._variable_names = variable_names
        self._layout = layout
        self._symbols = symbols
        self._catches = catches
        self._lambdas: list[Function] = []
        self._lambdas_named = 0

    def lower(self) -> list[Function]:
        source = self._source
        function = self._function(
            self._symbols.of(source.name), source.span, [], source.params, source.result, source.body
        )
        return [function, *self._lambdas]

    def add_lambda(self, expr: core.Lambda, captures: Sequence[core.Local]) -> str:
        """Returns the name of the new function."""
        name = f"__lambda_{self._source.name}_{self._lambdas_named}"
        self._lambdas_named += 1
        result = arguments_of(expr.ty)[-1]
        self._lambdas.append(self._function(name, expr.span, captures, expr.params, result, expr.body.resolved))
        return name

    def _function(
        self,
        name: str,
        span: SourceRange,
        captures: Sequence[core.Local],
        params: Sequence[core.Local],
        result: Ty,
        body: core.Expr,
    ) -> Function:
        out = Builder(self._layout, self._symbols, span, catches=self._catches)
        out.move_to(body.span)
        header = []
        for local in (*captures, *params):
            param = out.param(local.ty, Mark.OWN)
            header.append(param)
            out.bind(local, param.var)
        out.return_value(_Lowering(self, out, result).value(body))
        self._variable_names[name] = out.names
        return out.finish(name, header, result, len(captures))


class _Lowering:
    """Of the body of one function or lambda."""

    def __init__(self, family: _Family, out: Builder, result: Ty) -> None:
        self._family = family
        self._out = out
        self._result = result
        self._loops = Loops(out, self.value)

    def value(self, expr: core.Expr) -> int:
        out = self._out
        outer = out.span
        out.move_to(expr.span)
        var = self._lower(expr)
        if is_never(expr.ty):
            out.unreachable()
        out.span = outer
        return var

    def _values(self, exprs: Iterable[core.Expr]) -> list[int]:
        return [self.value(expr) for expr in exprs]

    def _lower(self, expr: core.Expr) -> int:  # noqa: C901
        out = self._out
        # The cases are tried in turn, so the commonest come first.
        match expr:
            case core.Read():
                return out.copy(expr.ty, out.variables[expr.local])
            case core.Constant():
                return out.constant(expr.value, expr.ty)
            case core.BuiltinCall():
                return self._builtin(expr)
            case core.Binary():
                return self._binary(expr)
            case core.Block():
                return self._block(expr)
            case core.FunctionCall():
                return out.call(expr.callee.name, expr.ty, *self._values(expr.args))
            case core.If():
                return self._if(expr)
            case core.MakeRecord():
                return out.record(expr.ty, expr.tag, *self._values(expr.fields))
            case core.Field():
                return out.project(self.value(expr.whole), expr.position, expr.ty)
            case core.For():
                return self._loops.lower_for(expr)
            case core.Assign() | core.Let():
                self._statement(expr)
                return out.unit()
            case core.Deferred():
                return self.value(expr.resolved)
            case core.MakeList():
                return out.construct(expr.ty, Compound.LIST, *self._values(expr.items))
            case core.Match():
                return lower_match(out, self.value, expr)
            case core.Lambda():
                return self._lambda(expr)
            case core.ClosureCall():
                return out.call_closure(self.value(expr.closure), expr.ty, *self._values(expr.args))
            case core.Unary():
                return self._unary(expr)
            case core.And():
                return self._and(expr)
            case core.Or():
                return self._or(expr)
            case core.Coalesce():
                return self._coalesce(expr)
            case core.MakeRange():
                return self._range(expr)
            case core.MakeMap():
                return self._map(expr)
            case core.Loop():
                return self._loops.lower_loop(expr)
            case core.Break():
                return self._loops.lower_break(expr)
            case core.Continue():
                return self._loops.lower_continue(expr)
            case core.Try():
                return self._try(expr)
            case core.Catch():
                return self._catch(expr)
            case core.FunctionValue():
                return out.closure(expr.ty, out.symbols.of(expr.callee.name))
            case _:
                assert_never(expr)

    # Statements

    def _block(self, expr: core.Block) -> int:
        for statement in expr.statements:
            self._statement(statement)
        return self.value(expr.result)

    def _statement(self, expr: core.Expr) -> None:
        """Like `value`, for an expression whose value is not wanted."""
        if isinstance(expr, core.Let):
            self._let(expr)
        elif isinstance(expr, core.Assign):
            self._out.bind(expr.local, self.value(expr.value))
        else:
            self.value(expr)

    def _let(self, expr: core.Let) -> None:
        out = self._out
        value = self.value(expr.value)
        outer = out.span
        out.move_to(expr.span)
        if core.tests_length(expr.pattern):
            mismatch = out.block()
            destructure(out, expr.pattern, value, mismatch)
            with out.aside(mismatch):
                out.panic("the pattern does not match")
        else:
            destructure(out, expr.pattern, value, None)
        out.span = outer

    # Operations

    def _builtin(self, expr: core.BuiltinCall) -> int:
        out = self._out
        args = self._values(expr.args)
        row = row_of(expr)
        if row is None:
            return out.builtin(expr.name, expr.ty, *args)
        if row.effect.result is CallResult.NEVER:
            return out.builtin(row.name, VOID, *args, unwinds=out.catches)
        return out.builtin(row.name, expr.ty, *args, unwinds=row.panics is not Panics.NEVER)

    def _as_call(self, operator: Operator | UnaryOperator, ty: Ty) -> Builtin | None:
        """Integer arithmetic can panic, and only a call can have an unwind edge."""
        if self._out.catches and name_of(ty) == TypeName.INT:
            return checked_call(operator)
        return None

    def _unary(self, expr: core.Unary) -> int:
        operator = expr.operator.value
        operand = self.value(expr.operand)
        if row := self._as_call(operator, expr.ty):
            return self._out.builtin(row.name, expr.ty, operand, unwinds=True)
        return self._out.unary(expr.ty, operator, operand)

    def _binary(self, expr: core.Binary) -> int:
        operator = expr.operator.value
        left = self.value(expr.left)
        right = self.value(expr.right)
        if row := self._as_call(operator, expr.ty):
            return self._out.builtin(row.name, expr.ty, left, right, unwinds=True)
        return self._out.binary(expr.ty, left, operator, right)

    def _range(self, expr: core.MakeRange) -> int:
        bounds = self._values([expr.start, expr.end, expr.step])
        inclusive = self._out.integer(1 if expr.inclusive else 0)
        return self._out.record(expr.ty, NO_TAG, *bounds, inclusive)

    def _map(self, expr: core.MakeMap) -> int:
        keys_and_values = self._values(part for entry in expr.entries for part in entry)
        return self._out.construct(expr.ty, Compound.MAP, *keys_and_values)

    def _lambda(self, expr: core.Lambda) -> int:
        captures = core.captures(expr)
        name = self._family.add_lambda(expr, captures)
        captured = [self._out.variables[local] for local in captures]
        return self._out.closure(expr.ty, name, *captured)

    # Branches

    def _choose(
        self,
        ty: Ty,
        condition: int,
        changing: list[core.Local],
        then: Callable[[], int],
        otherwise: Callable[[], int],
    ) -> int:
        out = self._out
        other_block = out.branch(condition)
        done = out.join(changing, ty)
        before = out.saved(done)
        out.jump(done, then())
        out.start_path(other_block, before)
        out.jump(done, otherwise())
        return out.enter(done)

    def _if(self, expr: core.If) -> int:
        condition = self.value(expr.condition)
        changing = self._out.changed_by(expr.then, expr.otherwise)
        return self._choose(
            expr.ty, condition, changing, lambda: self.value(expr.then), lambda: self.value(expr.otherwise)
        )

    def _and(self, expr: core.And) -> int:
        out = self._out
        left = self.value(expr.left)
        changing = out.changed_by(expr.right)
        return self._choose(BOOL, left, changing, lambda: self.value(expr.right), lambda: out.constant(False, BOOL))

    def _or(self, expr: core.Or) -> int:
        out = self._out
        left = self.value(expr.left)
        changing = out.changed_by(expr.right)
        return self._choose(BOOL, left, changing, lambda: out.constant(True, BOOL), lambda: self.value(expr.right))

    def _coalesce(self, expr: core.Coalesce) -> int:
        out = self._out
        wrapper = self.value(expr.wrapper)

        def kept() -> int:
            return wrapper if expr.stays_wrapped else out.project(wrapper, PAYLOAD_FIELD, expr.ty)

        succeeded = out.has_tag(wrapper, SUCCESS_TAG)
        changing = out.changed_by(expr.fallback)
        return self._choose(expr.ty, succeeded, changing, kept, lambda: self.value(expr.fallback))

    def _try(self, expr: core.Try) -> int:
        out = self._out
        wrapper = self.value(expr.wrapper)
        # An Option has no error, and a Result has one.
        _, *error_types = arguments_of(expr.wrapper.ty)
        failed = out.branch(out.has_tag(wrapper, SUCCESS_TAG))
        with out.aside(failed):
            errors = [out.project(wrapper, PAYLOAD_FIELD, ty) for ty in error_types]
            out.return_value(out.record(self._result, FAILURE_TAG, *errors))
        return out.project(wrapper, PAYLOAD_FIELD, expr.ty)

    def _catch(self, expr: core.Catch) -> int:
        out = self._out
        changing = out.changed_by(expr.body)
        handler = out.join(changing)
        done = out.join(changing, expr.ty)
        out.handlers.append(handler)
        value = self.value(expr.body)
        out.handlers.pop()
        out.jump(done, out.record(expr.ty, SUCCESS_TAG, value))
        out.enter(handler)
        message = out.builtin("ori_catch_recover", STR)
        out.jump(done, out.record(expr.ty, FAILURE_TAG, message))
        return out.enter(done)
