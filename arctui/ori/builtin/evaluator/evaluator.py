"""Run the typed core tree, with no IR in between.

At a function's first call, each of its expressions becomes a closure. A loop then pays only once to tell them apart.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import assert_never

from msgspec import Struct

from arctui.ir.vocabulary import NO_TAG
from arctui.machine.arithmetic import on_one_operand
from arctui.machine.comparing import as_key
from arctui.machine.endings import Ending
from arctui.machine.errors import Halt, Panic
from arctui.machine.plain import (
    FAILURE_TAG,
    SUCCESS_TAG,
    DeclaredType,
    Opaque,
    Plain,
    PlainMap,
    Record,
    RecordKind,
    kind_of_enum,
    well_formed,
)
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.program import CoreProgram
from arctui.ori.builtin.check.signatures import row_of
from arctui.ori.builtin.check.types import Ty, TypeName, name_of
from arctui.ori.builtin.evaluator.limits import Allowance
from arctui.ori.builtin.evaluator.operations import binary_operation, builtin_operation
from arctui.ori.builtin.evaluator.patterns import Locals, matcher
from arctui.ori.builtin.evaluator.streams import items_of
from arctui.ori.builtin.evaluator.values import Closure, as_record
from arctui.ori.builtin.stack import with_deep_stack
from arctui.support.job import Job
from arctui.support.memory import DEFAULT_MIB

_Code = Callable[[Locals], Plain]


class Evaluation(Struct):
    outcome: Ending
    exit_code: int | None
    stdout: str
    message: str = ""


def evaluate(
    program: CoreProgram,
    arguments: Sequence[str],
    seconds: float,
    job: Job,
    memory_mib: int = DEFAULT_MIB,
    entry: str = "main",
) -> Evaluation:
    allowance = Allowance(seconds, memory_mib, job)
    main = program.functions[entry]
    args = [tuple(map(well_formed, arguments))] if main.params else []

    def ended(outcome: Ending, exit_code: int | None, message: str = "") -> Evaluation:
        return Evaluation(outcome, exit_code, "".join(allowance.output), message)

    def run() -> Evaluation:
        try:
            result = _Evaluator(program, allowance).call(main, args)
        except Panic as panic:
            return ended(Ending.PANICKED, 1, str(panic))
        except Halt as halt:
            return ended(halt.ending, None, str(halt))
        except RecursionError:
            return ended(Ending.LIMIT, None, "the program nests too deeply for the evaluator")
        return ended(Ending.RETURNED, result & 0xFF if isinstance(result, int) else 0)

    return with_deep_stack(run)


class _Return(Exception):
    """A `?` on its way out of the function."""

    def __init__(self, value: Plain) -> None:
        self.value = value


class _Leave(Exception):
    """A `break` or a `continue` on its way to its loop."""

    def __init__(self, target: core.LoopTarget, values: list[Plain], ends_loop: bool) -> None:
        self.target = target
        self.values = values
        """One or none; None itself is the value `()`."""
        self.ends_loop = ends_loop


class _TailCall(Opaque):
    """What a function gives in place of calling itself last."""

    __slots__ = ("args",)

    def __init__(self, args: list[Plain]) -> None:
        self.args = args


def _run_all(codes: Sequence[_Code], variables: Locals) -> list[Plain]:
    return [code(variables) for code in codes]


class _Evaluator:
    def __init__(self, program: CoreProgram, allowance: Allowance) -> None:
        self._functions = program.functions
        self._allowance = allowance
        self._bodies: dict[core.CoreFunction, _Code] = {}

    def call(self, function: core.CoreFunction, args: Sequence[Plain]) -> Plain:
        body = self._bodies.get(function)
        if body is None:
            body = self._code(function.body, tail_of=function)
            self._bodies[function] = body
        while True:
            result = self._enter(body, dict(zip(function.params, args, strict=True)))
            if not isinstance(result, _TailCall):
                return result
            args = result.args

    def _enter(self, body: _Code, variables: Locals) -> Plain:
        self._allowance.enter_call()
        try:
            return body(variables)
        except _Return as early:
            return early.value
        except (Panic, Halt) as error:
            # A traceback through a hundred thousand frames would cost more than the run.
            raise error.with_traceback(None) from None
        finally:
            self._allowance.leave_call()

    def _code(self, expr: core.Expr, tail_of: core.CoreFunction | None = None) -> _Code:  # noqa: C901
        """`tail_of` is the function whose result this expression is, if there is one."""
        match expr:
            case core.Read():
                return _read(expr.local)
            case core.Constant():
                return _constant(expr.value)
            case core.BuiltinCall():
                return self._builtin_call(expr)
            case core.Let():
                return self._let(expr)
            case core.Binary():
                return self._binary(expr)
            case core.Block():
                return self._block(expr, tail_of)
            case core.Assign():
                return self._assign(expr)
            case core.FunctionCall():
                return self._function_call(expr, tail_of)
            case core.If():
                return self._if(expr, tail_of)
            case core.MakeRecord():
                return self._record(expr)
            case core.Field():
                return self._field(expr)
            case core.For():
                return self._for(expr)
            case core.Deferred():
                return self._code(expr.resolved, tail_of)
            case core.MakeList():
                return self._list(expr)
            case core.Match():
                return self._match(expr, tail_of)
            case core.Lambda():
                return self._lambda(expr)
            case core.ClosureCall():
                return self._closure_call(expr)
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
                return self._loop(expr)
            case core.Break():
                return self._leave(expr, ends_loop=True)
            case core.Continue():
                return self._leave(expr, ends_loop=False)
            case core.Try():
                return self._try(expr)
            case core.Catch():
                return self._catch(expr)
            case core.FunctionValue():
                return self._function_value(expr)
            case _:
                assert_never(expr)

    def _codes(self, exprs: Iterable[core.Expr]) -> list[_Code]:
        return [self._code(expr) for expr in exprs]

    def _guard(self, guard: core.Expr | None) -> _Code:
        return _constant(True) if guard is None else self._code(guard)

    # Statements

    def _block(self, expr: core.Block, tail_of: core.CoreFunction | None) -> _Code:
        statements = self._codes(expr.statements)
        result = self._code(expr.result, tail_of)
        check_memory = self._allowance.check_memory

        def run(variables: Locals) -> Plain:
            for statement in statements:
                statement(variables)
                check_memory()
            value = result(variables)
            check_memory()
            return value

        return run

    def _let(self, expr: core.Let) -> _Code:
        matches = matcher(expr.pattern)
        value = self._code(expr.value)

        def run(variables: Locals) -> None:
            if not matches(value(variables), variables):
                raise Panic("the pattern does not match")

        return run

    def _assign(self, expr: core.Assign) -> _Code:
        value = self._code(expr.value)

        def run(variables: Locals) -> None:
            variables[expr.local] = value(variables)

        return run

    # Data

    def _record(self, expr: core.MakeRecord) -> _Code:
        kind = _record_kind(expr.ty)
        fields = self._codes(expr.fields)
        return lambda variables: Record(kind, expr.tag, tuple(_run_all(fields, variables)))

    def _range(self, expr: core.MakeRange) -> _Code:
        bounds = self._codes([expr.start, expr.end, expr.step])
        inclusive = 1 if expr.inclusive else 0
        return lambda variables: Record(RecordKind.RANGE, NO_TAG, (*_run_all(bounds, variables), inclusive))

    def _list(self, expr: core.MakeList) -> _Code:
        items = self._codes(expr.items)
        return lambda variables: tuple(_run_all(items, variables))

    def _map(self, expr: core.MakeMap) -> _Code:
        entries = [(self._code(key), self._code(value)) for key, value in expr.entries]
        return lambda variables: PlainMap({as_key(key(variables)): value(variables) for key, value in entries})

    def _field(self, expr: core.Field) -> _Code:
        whole = self._code(expr.whole)
        return lambda variables: as_record(whole(variables)).fields[expr.position]

    # Operators

    def _unary(self, expr: core.Unary) -> _Code:
        operation = on_one_operand(expr.operator.value)
        assert operation
        operand = self._code(expr.operand)
        return lambda variables: operation(operand(variables))

    def _binary(self, expr: core.Binary) -> _Code:
        operation = binary_operation(expr.operator)
        left = self._code(expr.left)
        right = self._code(expr.right)
        return lambda variables: operation(left(variables), right(variables))

    def _and(self, expr: core.And) -> _Code:
        left = self._code(expr.left)
        right = self._code(expr.right)
        return lambda variables: right(variables) if left(variables) else False

    def _or(self, expr: core.Or) -> _Code:
        left = self._code(expr.left)
        right = self._code(expr.right)
        return lambda variables: True if left(variables) else right(variables)

    def _coalesce(self, expr: core.Coalesce) -> _Code:
        wrapper = self._code(expr.wrapper)
        fallback = self._code(expr.fallback)

        def run(variables: Locals) -> Plain:
            wrapped = as_record(wrapper(variables))
            if wrapped.tag == FAILURE_TAG:
                return fallback(variables)
            return wrapped if expr.stays_wrapped else wrapped.fields[0]

        return run

    # Calls

    def _builtin_call(self, expr: core.BuiltinCall) -> _Code:
        args = self._codes(expr.args)
        row = row_of(expr)
        if row is None:
            return args[0]
        operation = builtin_operation(row, self._allowance)
        return lambda variables: operation(*_run_all(args, variables))

    def _function_call(self, expr: core.FunctionCall, tail_of: core.CoreFunction | None) -> _Code:
        function = self._functions[expr.callee.name]
        args = self._codes(expr.args)
        if function is tail_of:
            return lambda variables: _TailCall(_run_all(args, variables))
        return lambda variables: self.call(function, _run_all(args, variables))

    def _closure_call(self, expr: core.ClosureCall) -> _Code:
        closure = self._code(expr.closure)
        args = self._codes(expr.args)

        def run(variables: Locals) -> Plain:
            callee = closure(variables)
            assert isinstance(callee, Closure)
            return callee.call(*_run_all(args, variables))

        return run

    def _function_value(self, expr: core.FunctionValue) -> _Code:
        function = self._functions[expr.callee.name]
        return _constant(Closure(lambda *args: self.call(function, args)))

    def _lambda(self, expr: core.Lambda) -> _Code:
        captures = core.captures(expr)
        body = self._code(expr.body)

        def run(variables: Locals) -> Plain:
            captured = {local: variables[local] for local in captures}
            return Closure(lambda *args: self._enter(body, captured | dict(zip(expr.params, args, strict=True))))

        return run

    # Branches

    def _if(self, expr: core.If, tail_of: core.CoreFunction | None) -> _Code:
        condition = self._code(expr.condition)
        then = self._code(expr.then, tail_of)
        otherwise = self._code(expr.otherwise, tail_of)
        return lambda variables: then(variables) if condition(variables) else otherwise(variables)

    def _match(self, expr: core.Match, tail_of: core.CoreFunction | None) -> _Code:
        subject = self._code(expr.subject)
        arms = [(matcher(arm.pattern), self._guard(arm.guard), self._code(arm.body, tail_of)) for arm in expr.arms]

        def run(variables: Locals) -> Plain:
            value = subject(variables)
            for matches, guard, body in arms:
                if matches(value, variables) and guard(variables):
                    return body(variables)
            raise AssertionError("the coverage check passed a match that no arm fits")

        return run

    def _try(self, expr: core.Try) -> _Code:
        wrapper = self._code(expr.wrapper)

        def run(variables: Locals) -> Plain:
            wrapped = as_record(wrapper(variables))
            if wrapped.tag == FAILURE_TAG:
                raise _Return(wrapped)
            return wrapped.fields[0]

        return run

    def _catch(self, expr: core.Catch) -> _Code:
        body = self._code(expr.body)

        def run(variables: Locals) -> Plain:
            try:
                return Record(RecordKind.RESULT, SUCCESS_TAG, (body(variables),))
            except Panic as panic:
                return Record(RecordKind.RESULT, FAILURE_TAG, (str(panic),))

        return run

    # Loops

    def _leave(self, expr: core.Break | core.Continue, *, ends_loop: bool) -> _Code:
        values = [] if expr.value is None else [self._code(expr.value)]

        def run(variables: Locals) -> None:
            raise _Leave(expr.target, _run_all(values, variables), ends_loop)

        return run

    def _loop(self, expr: core.Loop) -> _Code:
        body = self._code(expr.body)

        def run(variables: Locals) -> Plain:
            while True:
                self._allowance.tick()
                try:
                    body(variables)
                except _Leave as leave:
                    if leave.target is not expr.target:
                        raise
                    if leave.ends_loop:
                        return leave.values[0]

        return run

    def _for(self, expr: core.For) -> _Code:
        source = self._code(expr.source)
        matches = matcher(expr.pattern)
        guard = self._guard(expr.guard)
        body = self._code(expr.body)
        yields = expr.yields

        def run(variables: Locals) -> Plain:
            gathered = []
            for item in items_of(self._allowance, source(variables)):
                try:
                    if matches(item, variables) and guard(variables):
                        value = body(variables)
                        if yields:
                            gathered.append(value)
                except _Leave as leave:
                    if leave.target is not expr.target:
                        raise
                    gathered += leave.values
                    if leave.ends_loop:
                        break
            return tuple(gathered) if yields else None

        return run


def _record_kind(ty: Ty) -> RecordKind | DeclaredType:
    name = name_of(ty)
    return RecordKind.TUPLE if name == TypeName.TUPLE else kind_of_enum(name)


def _read(local: core.Local) -> _Code:
    return lambda variables: variables[local]


def _constant(value: Plain) -> _Code:
    return lambda _: value
