"""The typed core tree, which the evaluator and lowering both start from.

Everything here is compared by identity. Once a function is checked, each expression's type is settled and each
`Deferred` is resolved.
"""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import assert_never

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check.types import Ty
from arctui.ori.builtin.syntax.operators import Arithmetic, Prefix, Relation
from arctui.ori.builtin.syntax.tree import ConstantValue, FunctionDecl

# What expressions refer to


class Local(Struct, eq=False):
    name: str
    ty: Ty
    mutable: bool = False
    depth: int = 0
    """How many lambdas enclose its declaration."""


class LoopKind(Enum):
    LOOP = "loop"
    """`break` gives its value."""
    FOR = "for"
    """It has no value."""
    YIELD = "yield"
    """Each turn, and a `break` or `continue` with a value, adds an item to its list."""


class LoopTarget(Struct, eq=False):
    """A loop, as each `break` and `continue` inside it knows it."""

    kind: LoopKind
    label: str | None
    carries: Ty
    """The type of what `break` and `continue` may give."""
    broken: bool = False


class Callee(Struct, eq=False):
    """A function with its type arguments. `name` is set once those are known."""

    decl: FunctionDecl
    stem: str
    bindings: dict[str, Ty]
    name: str = ""


# Patterns


class TypedPattern(Struct, eq=False):
    ty: Ty


class Wildcard(TypedPattern, eq=False):
    """Matches anything."""


class BindPattern(TypedPattern, eq=False):
    """Matches what `inner` does, and gives the value to a local."""

    local: Local
    inner: "Pattern"


class ConstantPattern(TypedPattern, eq=False):
    value: ConstantValue


class RangePattern(TypedPattern, eq=False):
    low: ConstantValue
    high: ConstantValue
    inclusive: bool


class OrPattern(TypedPattern, eq=False):
    """Every option binds the same locals."""

    options: "Sequence[Pattern]"


class RecordPattern(TypedPattern, eq=False):
    """A variant or, with `NO_TAG`, a struct or a tuple. It has a pattern for every field."""

    tag: int
    fields: "Sequence[Pattern]"


class ListPattern(TypedPattern, eq=False):
    """`rest` matches the list of all that lies between `first` and `last`. With no `rest`, `last` is empty."""

    first: "Sequence[Pattern]"
    rest: "Pattern | None"
    last: "Sequence[Pattern]"

    @property
    def least_length(self) -> int:
        return len(self.first) + len(self.last)


Pattern = Wildcard | BindPattern | ConstantPattern | RangePattern | OrPattern | RecordPattern | ListPattern


def subpatterns(pattern: Pattern) -> Sequence[Pattern]:
    match pattern:
        case Wildcard() | ConstantPattern() | RangePattern():
            return ()
        case BindPattern():
            return (pattern.inner,)
        case RecordPattern():
            return pattern.fields
        case OrPattern():
            return pattern.options
        case ListPattern():
            if pattern.rest is None:
                return pattern.first
            return *pattern.first, pattern.rest, *pattern.last
        case _:
            assert_never(pattern)


def walk_pattern(pattern: Pattern) -> Iterator[Pattern]:
    yield pattern
    for part in subpatterns(pattern):
        yield from walk_pattern(part)


def bound_locals(pattern: Pattern) -> list[Local]:
    return list(dict.fromkeys(part.local for part in walk_pattern(pattern) if isinstance(part, BindPattern)))


def tests_length(pattern: Pattern) -> bool:
    """Upstream lets such a pattern stand in a `let`, and panics if it does not match."""
    return any(isinstance(part, ListPattern) for part in walk_pattern(pattern))


# Expressions


class TypedExpr(Struct, eq=False):
    ty: Ty
    span: SourceRange


class Deferred(TypedExpr, eq=False):
    """Stands for an expression that cannot be built until more types are known, and then means just that."""

    _resolution: "Expr | None" = None

    def resolve(self, expr: "Expr") -> None:
        assert self._resolution is None, "a deferred expression is resolved once"
        self._resolution = expr

    @property
    def resolved(self) -> "Expr":
        assert self._resolution is not None, "a deferred expression is read only once its function is checked"
        return self._resolution


class Constant(TypedExpr, eq=False):
    value: ConstantValue


class Read(TypedExpr, eq=False):
    local: Local


class Let(TypedExpr, eq=False):
    pattern: Pattern
    value: "Expr"


class Assign(TypedExpr, eq=False):
    local: Local
    value: "Expr"


class Block(TypedExpr, eq=False):
    statements: "Sequence[Expr]"
    result: "Expr"


class MakeRecord(TypedExpr, eq=False):
    """A variant or, with `NO_TAG`, a struct or a tuple."""

    tag: int
    fields: "Sequence[Expr]"


class MakeRange(TypedExpr, eq=False):
    start: "Expr"
    end: "Expr"
    step: "Expr"
    inclusive: bool


class MakeList(TypedExpr, eq=False):
    items: "Sequence[Expr]"


class MakeMap(TypedExpr, eq=False):
    entries: "Sequence[tuple[Expr, Expr]]"
    """Each is a key and its value."""


class Field(TypedExpr, eq=False):
    """Of a struct or a tuple."""

    whole: "Expr"
    position: int


class Unary(TypedExpr, eq=False):
    operator: Prefix
    operand: "Expr"


class Binary(TypedExpr, eq=False):
    operator: Arithmetic | Relation
    left: "Expr"
    right: "Expr"


class And(TypedExpr, eq=False):
    left: "Expr"
    right: "Expr"


class Or(TypedExpr, eq=False):
    left: "Expr"
    right: "Expr"


class Coalesce(TypedExpr, eq=False):
    """`wrapper ?? fallback`"""

    wrapper: "Expr"
    fallback: "Expr"
    stays_wrapped: bool
    """Whether a `Some` or an `Ok` gives itself, and not its payload."""


class If(TypedExpr, eq=False):
    condition: "Expr"
    then: "Expr"
    otherwise: "Expr"


class Arm(Struct, eq=False):
    pattern: Pattern
    guard: "Expr | None"
    body: "Expr"


class Match(TypedExpr, eq=False):
    """Some arm always fits."""

    subject: "Expr"
    arms: Sequence[Arm]


class Loop(TypedExpr, eq=False):
    target: LoopTarget
    body: "Expr"


class For(TypedExpr, eq=False):
    """The pattern always matches."""

    target: LoopTarget
    pattern: Pattern
    source: "Expr"
    guard: "Expr | None"
    body: "Expr"

    @property
    def yields(self) -> bool:
        return self.target.kind is LoopKind.YIELD


class Break(TypedExpr, eq=False):
    target: LoopTarget
    value: "Expr | None"


class Continue(TypedExpr, eq=False):
    target: LoopTarget
    value: "Expr | None"


class Try(TypedExpr, eq=False):
    """The payload of a `Some` or an `Ok`. A `None` or an `Err` is returned from the function or lambda."""

    wrapper: "Expr"


class Catch(TypedExpr, eq=False):
    """`Ok` of the body's value, or `Err` of the message with which it panics."""

    body: "Expr"


class FunctionCall(TypedExpr, eq=False):
    callee: Callee
    args: "Sequence[Expr]"


class BuiltinCall(TypedExpr, eq=False):
    name: str
    args: "Sequence[Expr]"
    """A method's receiver comes first."""


class ClosureCall(TypedExpr, eq=False):
    closure: "Expr"
    args: "Sequence[Expr]"


class FunctionValue(TypedExpr, eq=False):
    """A declared function, as a closure."""

    callee: Callee


class Lambda(TypedExpr, eq=False):
    params: Sequence[Local]
    depth: int
    """That of its own locals."""
    body: Deferred
    """It waits for the types of the parameters."""


Expr = (
    Deferred
    | Constant
    | Read
    | Let
    | Assign
    | Block
    | MakeRecord
    | MakeRange
    | MakeList
    | MakeMap
    | Field
    | Unary
    | Binary
    | And
    | Or
    | Coalesce
    | If
    | Match
    | Loop
    | For
    | Break
    | Continue
    | Try
    | Catch
    | FunctionCall
    | BuiltinCall
    | ClosureCall
    | FunctionValue
    | Lambda
)


def children(expr: Expr) -> Sequence[Expr | None]:  # noqa: C901
    """The expressions directly inside one, in the order of evaluation, with None for a part that is left out."""
    match expr:
        case Read() | Constant():
            return ()
        case BuiltinCall() | FunctionCall():
            return expr.args
        case Let() | Assign():
            return (expr.value,)
        case Block():
            return *expr.statements, expr.result
        case Binary():
            return expr.left, expr.right
        case If():
            return expr.condition, expr.then, expr.otherwise
        case MakeRecord():
            return expr.fields
        case Field():
            return (expr.whole,)
        case For():
            return expr.source, expr.guard, expr.body
        case Deferred():
            return (expr.resolved,)
        case MakeList():
            return expr.items
        case Match():
            return expr.subject, *(part for arm in expr.arms for part in (arm.guard, arm.body))
        case Lambda() | Loop() | Catch():
            return (expr.body,)
        case ClosureCall():
            return expr.closure, *expr.args
        case And() | Or():
            return expr.left, expr.right
        case Unary():
            return (expr.operand,)
        case Break() | Continue():
            return (expr.value,)
        case MakeRange():
            return expr.start, expr.end, expr.step
        case MakeMap():
            return [part for entry in expr.entries for part in entry]
        case Coalesce():
            return expr.wrapper, expr.fallback
        case Try():
            return (expr.wrapper,)
        case FunctionValue():
            return ()
        case _:
            assert_never(expr)


def walk(*roots: Expr | None) -> Iterator[Expr]:
    """Each expression, followed by all those inside it."""
    pending = list(reversed(roots))
    while pending:
        expr = pending.pop()
        if expr is not None:
            yield expr
            pending += reversed(children(expr))


def captures(closure: Lambda) -> list[Local]:
    """The locals from outside that it reads, in the order of first use."""
    read = (part.local for part in walk(closure.body) if isinstance(part, Read))
    return list(dict.fromkeys(local for local in read if local.depth < closure.depth))


def assigned_locals(*roots: Expr | None) -> list[Local]:
    """In the order of first assignment."""
    return list(dict.fromkeys(part.local for part in walk(*roots) if isinstance(part, Assign)))


class CoreFunction(Struct, eq=False):
    name: str
    span: SourceRange
    params: list[Local]
    result: Ty
    body: Expr
    callees: list[Callee]
    """One for each call of a declared function, or use of one as a value."""
    catches: bool
    """Whether it has a `Catch`."""
