"""Run the typed core tree directly."""

import time
from collections.abc import Callable, Sequence

from msgspec import Struct

from arctui.machine.arithmetic import COMPARISONS, FLOAT_OPS, INT_OPS, UNARY_OPS
from arctui.machine.plain import MAX_OUTPUT, Halt, Map, Panic, Record, Value, as_key, order_key
from arctui.ori.builtin.check.core import CoreFunction, Expr, Local, Loop, Pattern
from arctui.ori.builtin.check.program import CoreProgram
from arctui.ori.builtin.check.types import name_of
from arctui.ori.builtin.evaluator.library import Library, join_lists
from arctui.ori.builtin.stack import with_deep_stack
from arctui.support.job import Job
from arctui.support.memory import DEFAULT_MIB, MemoryLimit, over_limit

MAX_DEPTH = 100_000
Variables = dict[Local, Value]


class Evaluation(Struct):
    outcome: str
    """returned, panicked, timeout, limit or unsupported."""
    exit_code: int | None
    stdout: str
    message: str = ""


def evaluate(
    program: CoreProgram, arguments: Sequence[str], seconds: float, job: Job, memory_mib: int = DEFAULT_MIB
) -> Evaluation:
    evaluator = _Evaluator(program, time.monotonic() + seconds, MemoryLimit(memory_mib), job)
    main = program.functions["main"]

    def run() -> Evaluation:
        try:
            result = evaluator.call(main, [tuple(arguments)] * len(main.params))
            return Evaluation("returned", (result or 0) & 0xFF, "")
        except Panic as panic:
            return Evaluation("panicked", 1, "", str(panic))
        except Halt as halt:
            return Evaluation(halt.outcome, None, "", str(halt))
        except RecursionError:
            return Evaluation("limit", None, "", "the program nests too deeply for the evaluator")

    evaluation = with_deep_stack(run)
    evaluation.stdout = "".join(evaluator.output)
    return evaluation


class _Leave(Exception):
    """A `break` or `continue` on its way to its loop, or, with no loop, a `?` on its way out of the function."""

    def __init__(self, loop: Loop | None, values: list[Value], ends: bool = True) -> None:
        self.loop, self.values, self.ends = loop, values, ends


class _TailCall(Struct):
    args: list[Value]


def _matches(pattern: Pattern, value: Value, variables: Variables) -> bool:
    match pattern.kind:
        case "bind":
            variables[pattern.value] = value
            return _matches(pattern.kids[0], value, variables)
        case "const":
            return bool(value == pattern.value)
        case "between":
            low, high, inclusive = pattern.value
            return bool(low <= value < high or (inclusive and low <= value == high))
        case "or":
            return any(_matches(kid, value, variables) for kid in pattern.kids)
        case "record":
            parts = value.fields if value.tag == pattern.value else None
        case "list" if (rest := pattern.value) is not None:
            end = len(value) - (len(pattern.kids) - rest - 1)
            parts = (*value[:rest], value[rest:end], *value[end:]) if end >= rest else None
        case "list":
            parts = value if len(value) == len(pattern.kids) else None
        case _:
            return True
    return parts is not None and all(
        _matches(kid, part, variables) for kid, part in zip(pattern.kids, parts, strict=True)
    )


def _tail_calls(expr: Expr, name: str) -> list[Expr]:
    if expr.kind == "call":
        return [expr] if expr.value.name == name else []
    tails = {"block": expr.kids[-1:], "if": expr.kids[1:], "match": expr.kids[2::2]}.get(expr.kind, [])
    return [call for tail in tails for call in _tail_calls(tail, name)]


class _Evaluator:
    def __init__(self, program: CoreProgram, deadline: float, memory: MemoryLimit, job: Job) -> None:
        self._memory = memory
        self._functions, self._deadline, self._job = program.functions, deadline, job
        self._library = Library(self._tick, self._write)
        self._tails = {
            call for function in program.functions.values() for call in _tail_calls(function.body, function.name)
        }
        self._ticks = self._depth = self._printed = 0
        self.output: list[str] = []
        self._rules: dict[str, Callable[[Expr, Variables], Value]] = {
            "const": lambda expr, _: expr.value,
            "local": lambda expr, variables: variables[expr.value],
            "field": lambda expr, variables: self.value(expr.kids[0], variables).fields[expr.value],
            "record": lambda expr, variables: Record(
                name_of(expr.ty), expr.value, tuple(self._values(expr, variables))
            ),
            "list": lambda expr, variables: tuple(self._values(expr, variables)),
            "unary": lambda expr, variables: UNARY_OPS[expr.value](self.value(expr.kids[0], variables)),
            "and": lambda expr, variables: self.value(expr.kids[0], variables) and self.value(expr.kids[1], variables),
            "or": lambda expr, variables: self.value(expr.kids[0], variables) or self.value(expr.kids[1], variables),
            "if": lambda expr, variables: self.value(
                expr.kids[1 if self.value(expr.kids[0], variables) else 2], variables
            ),
            "builtin": lambda expr, variables: self._library.call(expr.value, self._values(expr, variables)),
            "function": lambda expr, _: lambda *args: self.call(self._functions[expr.value.name], list(args)),
            "map": self._map,
            "binary": self._binary,
            "block": self._block,
            "let": self._let,
            "assign": self._assign,
            "match": self._match,
            "coalesce": self._coalesce,
            "try": self._try,
            "catch": self._catch,
            "call": self._call,
            "apply": self._apply,
            "lambda": self._lambda,
            **dict.fromkeys(("loop", "for", "yield"), self._loop),
            **dict.fromkeys(("break", "continue"), self._leave),
        }

    def _tick(self) -> None:
        self._ticks += 1
        self._check_memory()
        if not self._ticks % 64:
            self._job.check()
            if time.monotonic() > self._deadline:
                raise Halt("timeout", "the program ran past the time limit; raise --timeout if it needs more")

    def _check_memory(self) -> None:
        if self._memory.is_exceeded():
            raise Halt("limit", over_limit(self._memory.mib))

    def _write(self, text: str) -> None:
        self._printed += len(text)
        if self._printed > MAX_OUTPUT:
            raise Halt("limit", "the program printed more than 16 MiB")
        self.output.append(text)

    def value(self, expr: Expr, variables: Variables) -> Value:
        return self._rules[expr.kind](expr, variables)

    def _values(self, expr: Expr, variables: Variables) -> list[Value]:
        return [self.value(kid, variables) for kid in expr.kids]

    def _enter(self, body: Expr, variables: Variables) -> Value:
        self._tick()
        if self._depth >= MAX_DEPTH:
            raise Halt("limit", f"calls nested past the evaluator's limit of {MAX_DEPTH:,}")
        self._depth += 1
        try:
            return self.value(body, variables)
        except _Leave as leave:
            return leave.values[0]
        except (Panic, Halt) as error:
            # A traceback through a hundred thousand frames would cost more than the run.
            raise error.with_traceback(None) from None
        finally:
            self._depth -= 1

    def call(self, function: CoreFunction, args: list[Value]) -> Value:
        while True:
            result = self._enter(function.body, dict(zip(function.params, args, strict=True)))
            if not isinstance(result, _TailCall):
                return result
            args = result.args

    def _call(self, expr: Expr, variables: Variables) -> Value:
        args = self._values(expr, variables)
        return _TailCall(args) if expr in self._tails else self.call(self._functions[expr.value.name], args)

    def _apply(self, expr: Expr, variables: Variables) -> Value:
        closure, *args = self._values(expr, variables)
        return closure(*args)

    def _lambda(self, expr: Expr, variables: Variables) -> Value:
        captured = {local: variables[local] for local in expr.value.captures}
        return lambda *args: self._enter(expr.kids[0], captured | dict(zip(expr.value.params, args, strict=True)))

    def _map(self, expr: Expr, variables: Variables) -> Value:
        parts = self._values(expr, variables)
        return Map(zip(map(as_key, parts[::2]), parts[1::2], strict=True))

    def _binary(self, expr: Expr, variables: Variables) -> Value:
        left, right, symbol = self.value(expr.kids[0], variables), self.value(expr.kids[1], variables), expr.value
        if symbol in COMPARISONS:
            return COMPARISONS[symbol](
                *((left, right) if symbol in ("==", "!=") else (order_key(left), order_key(right)))
            )
        if isinstance(left, str | tuple):
            return join_lists(left, right)
        return (FLOAT_OPS if isinstance(left, float) else INT_OPS)[symbol](left, right)

    def _block(self, expr: Expr, variables: Variables) -> Value:
        for statement in expr.kids:
            result = self.value(statement, variables)
            self._check_memory()
        return result

    def _let(self, expr: Expr, variables: Variables) -> None:
        if not _matches(expr.value, self.value(expr.kids[0], variables), variables):
            raise Panic("the pattern does not match")

    def _assign(self, expr: Expr, variables: Variables) -> None:
        variables[expr.value] = self.value(expr.kids[0], variables)

    def _match(self, expr: Expr, variables: Variables) -> Value:
        subject = self.value(expr.kids[0], variables)
        for pattern, guard, body in zip(expr.value, expr.kids[1::2], expr.kids[2::2], strict=True):
            if _matches(pattern, subject, variables) and self.value(guard, variables):
                return self.value(body, variables)
        raise Halt("unsupported", "no arm of a match fits")

    def _coalesce(self, expr: Expr, variables: Variables) -> Value:
        wrapper = self.value(expr.kids[0], variables)
        if wrapper.tag:
            return self.value(expr.kids[1], variables)
        return wrapper if expr.value else wrapper.fields[0]

    def _try(self, expr: Expr, variables: Variables) -> Value:
        if (wrapper := self.value(expr.kids[0], variables)).tag:
            raise _Leave(None, [wrapper])
        return wrapper.fields[0]

    def _catch(self, expr: Expr, variables: Variables) -> Value:
        try:
            return Record("Result", 0, (self.value(expr.kids[0], variables),))
        except Panic as panic:
            return Record("Result", 1, (str(panic),))

    def _leave(self, expr: Expr, variables: Variables) -> None:
        raise _Leave(expr.value, self._values(expr, variables), expr.kind == "break")

    def _loop(self, expr: Expr, variables: Variables) -> Value:
        loop, body, given = expr.value, expr.kids[-1], []
        turns = (
            self._library.streams.items(self.value(expr.kids[0], variables)) if loop.pattern else iter(self._tick, True)
        )
        for item in turns:
            try:
                if not loop.pattern or (
                    _matches(loop.pattern, item, variables) and self.value(expr.kids[1], variables)
                ):
                    result = self.value(body, variables)
                    if expr.kind == "yield":
                        given.append(result)
            except _Leave as leave:
                if leave.loop is not loop:
                    raise
                given += leave.values
                if leave.ends:
                    break
        return tuple(given) if expr.kind == "yield" else given[0] if given else None
