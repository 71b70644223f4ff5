"""The syntax tree: types, patterns, expressions and declarations, as they are written."""

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.ori.builtin.syntax.operators import BinaryOperator, Prefix

ConstantValue = int | float | bool | str | None
"""A character is a `Char`, which is a `str`, and `()` is None."""
NEWTYPE_FIELD = "inner"
"""The one field of `type Name = OtherType`."""


class Node(Struct, frozen=True):
    span: SourceRange


# Types


class NamedType(Node, frozen=True):
    """`int`, `T` or `Result<T, E>`"""

    name: str
    args: "Sequence[TypeExpr]" = ()


class ListType(Node, frozen=True):
    """`[element]`"""

    element: "TypeExpr"


class MapType(Node, frozen=True):
    """`{key: value}`"""

    key: "TypeExpr"
    value: "TypeExpr"


class TupleType(Node, frozen=True):
    """`(a, b)`"""

    items: "Sequence[TypeExpr]"


class FunctionType(Node, frozen=True):
    """`(a, b) -> result`"""

    params: "Sequence[TypeExpr]"
    result: "TypeExpr"


TypeExpr = NamedType | ListType | MapType | TupleType | FunctionType


def type_arguments(written: TypeExpr) -> Sequence[TypeExpr]:
    match written:
        case NamedType():
            return written.args
        case ListType():
            return (written.element,)
        case MapType():
            return written.key, written.value
        case TupleType():
            return written.items
        case FunctionType():
            return *written.params, written.result
        case _:
            assert_never(written)


# Patterns


class Literal(Node, frozen=True):
    """`1`, `"a"` or `true`, as a pattern or as an expression."""

    value: ConstantValue


class Wildcard(Node, frozen=True):
    """`_`"""


class NamePattern(Node, frozen=True):
    """`name`, or `$name`, which is fixed: it cannot be assigned. A variant with no fields looks the same."""

    name: str
    fixed: bool = False


class AtPattern(Node, frozen=True):
    """`name @ pattern`"""

    name: str
    pattern: "Pattern"


class RangePattern(Node, frozen=True):
    """`low..high` or `low..=high`"""

    low: Literal
    high: Literal
    inclusive: bool


class OrPattern(Node, frozen=True):
    """`a | b`"""

    options: "Sequence[Pattern]"


class TuplePattern(Node, frozen=True):
    """`(a, b)`"""

    items: "Sequence[Pattern]"


class FieldPattern(Node, frozen=True):
    """`label: pattern`. With no label, its position says which field it matches."""

    label: str | None
    pattern: "Pattern"


class VariantPattern(Node, frozen=True):
    """`Name(fields)`"""

    name: str
    fields: Sequence[FieldPattern]


class StructPattern(Node, frozen=True):
    """`Name { fields }` or `{ fields }`"""

    name: str | None
    fields: Sequence[FieldPattern]


class Rest(Node, frozen=True):
    """`..` or `..name`, in a list pattern."""

    name: str | None


class ListPattern(Node, frozen=True):
    """`[a, ..rest, b]`"""

    items: "Sequence[Pattern | Rest]"


Pattern = (
    Literal
    | Wildcard
    | NamePattern
    | AtPattern
    | RangePattern
    | OrPattern
    | TuplePattern
    | VariantPattern
    | StructPattern
    | ListPattern
)


# Parts of expressions


class Argument(Node, frozen=True):
    """`value` or `label: value`, in a call or a struct literal."""

    label: str | None
    value: "Expr"


class Spread(Node, frozen=True):
    """`...value`, in a list, map or struct literal."""

    value: "Expr"


class MapEntry(Struct, frozen=True):
    key: "Expr"
    value: "Expr"


class Hole(Struct, frozen=True):
    """`{value}` or `{value:spec}`, in a template string."""

    value: "Expr"
    spec: str


class Arm(Struct, frozen=True):
    """`pattern if guard -> body`"""

    pattern: Pattern
    guard: "Expr | None"
    body: "Expr"


class LambdaParam(Struct, frozen=True):
    name: str
    type: TypeExpr | None = None


# Expressions


class Name(Node, frozen=True):
    """A variable, constant, function, variant or type."""

    name: str


class Length(Node, frozen=True):
    """`#`, inside the brackets of an index."""


class TemplateString(Node, frozen=True):
    """Text and holes, between backticks."""

    parts: Sequence[Literal | Hole]


class TupleLiteral(Node, frozen=True):
    """`(a, b)`"""

    items: "Sequence[Expr]"


class ListLiteral(Node, frozen=True):
    """`[a, ...b]`"""

    items: "Sequence[Expr | Spread]"


class MapLiteral(Node, frozen=True):
    """`{key: value, ...other}`"""

    entries: Sequence[MapEntry | Spread]


class StructLiteral(Node, frozen=True):
    """`Name { label: value, ...other }`"""

    name: str
    fields: Sequence[Argument | Spread]


class RangeLiteral(Node, frozen=True):
    """`start..end by step` or `start..=end by step`"""

    start: "Expr"
    end: "Expr | None"
    step: "Expr | None"
    inclusive: bool


class Call(Node, frozen=True):
    """`function(args)`"""

    function: "Expr"
    args: Sequence[Argument]


class MethodCall(Node, frozen=True):
    """`receiver.name(args)`"""

    receiver: "Expr"
    name: str
    args: Sequence[Argument]


class FieldAccess(Node, frozen=True):
    """`whole.name`"""

    whole: "Expr"
    name: str


class Index(Node, frozen=True):
    """`whole[index]`"""

    whole: "Expr"
    index: "Expr"


class Unary(Node, frozen=True):
    operator: Prefix
    operand: "Expr"


class Binary(Node, frozen=True):
    operator: BinaryOperator
    left: "Expr"
    right: "Expr"


class Cast(Node, frozen=True):
    """`value as type`"""

    value: "Expr"
    type: TypeExpr


class Try(Node, frozen=True):
    """`value?`"""

    value: "Expr"


class Block(Node, frozen=True):
    """`{ statements; result }`"""

    statements: "Sequence[Expr]"
    result: "Expr | None"


class TryBlock(Node, frozen=True):
    """`try { ... }`"""

    body: Block


class Let(Node, frozen=True):
    """`let pattern: type = value`"""

    pattern: Pattern
    type: TypeExpr | None
    value: "Expr"


class Assign(Node, frozen=True):
    """`target = value` or, with an operator, `target += value`"""

    target: "Expr"
    operator: BinaryOperator | None
    value: "Expr"


class If(Node, frozen=True):
    condition: "Expr"
    then: "Expr"
    otherwise: "Expr | None"


class Match(Node, frozen=True):
    subject: "Expr"
    arms: Sequence[Arm]


class Lambda(Node, frozen=True):
    """`(params) -> body` or `(params) -> result = body`"""

    params: Sequence[LambdaParam]
    result: TypeExpr | None
    body: "Expr"


class Loop(Node, frozen=True):
    """`loop:label body`. The parser writes `while` as one of these."""

    label: str | None
    body: "Expr"


class For(Node, frozen=True):
    """`for:label pattern in source if guard do body`, or `yield body`"""

    label: str | None
    pattern: Pattern
    source: "Expr"
    guard: "Expr | None"
    body: "Expr"
    yields: bool


class Break(Node, frozen=True):
    label: str | None
    value: "Expr | None"


class Continue(Node, frozen=True):
    label: str | None
    value: "Expr | None"


Expr = (
    Literal
    | Name
    | Length
    | TemplateString
    | TupleLiteral
    | ListLiteral
    | MapLiteral
    | StructLiteral
    | RangeLiteral
    | Call
    | MethodCall
    | FieldAccess
    | Index
    | Unary
    | Binary
    | Cast
    | Try
    | Block
    | TryBlock
    | Let
    | Assign
    | If
    | Match
    | Lambda
    | Loop
    | For
    | Break
    | Continue
)


def children(expr: Expr) -> Sequence[Expr | None]:  # noqa: C901
    """The expressions directly inside one, as written, with None for a part that is left out."""
    match expr:
        case Name() | Literal():
            return ()
        case Let():
            return (expr.value,)
        case MethodCall():
            return expr.receiver, *_values(expr.args)
        case Call():
            return expr.function, *_values(expr.args)
        case Binary():
            return expr.left, expr.right
        case Block():
            return *expr.statements, expr.result
        case Assign():
            return expr.target, expr.value
        case If():
            return expr.condition, expr.then, expr.otherwise
        case FieldAccess():
            return (expr.whole,)
        case Index():
            return expr.whole, expr.index
        case For():
            return expr.source, expr.guard, expr.body
        case Match():
            return expr.subject, *(part for arm in expr.arms for part in (arm.guard, arm.body))
        case Lambda() | Loop() | TryBlock():
            return (expr.body,)
        case ListLiteral() | TupleLiteral():
            return _values(expr.items)
        case TemplateString():
            return _values(expr.parts)
        case StructLiteral():
            return _values(expr.fields)
        case MapLiteral():
            return _values(expr.entries)
        case RangeLiteral():
            return expr.start, expr.end, expr.step
        case Unary():
            return (expr.operand,)
        case Cast() | Try() | Break() | Continue():
            return (expr.value,)
        case Length():
            return ()
        case _:
            assert_never(expr)


def _values(items: Iterable[Expr | Argument | Spread | Hole | MapEntry]) -> list[Expr]:
    values = []
    for item in items:
        match item:
            case Argument() | Spread() | Hole():
                values.append(item.value)
            case MapEntry():
                values += [item.key, item.value]
            case _:
                values.append(item)
    return values


def walk(root: Expr | None) -> Iterator[Expr]:
    """An expression and all those inside it, in no particular order."""
    pending = [root]
    while pending:
        expr = pending.pop()
        if expr is not None:
            yield expr
            pending += children(expr)


# Declarations


class ParamDecl(Struct, frozen=True):
    name: str
    type: TypeExpr
    default: Expr | None = None


class FunctionDecl(Node, frozen=True):
    name: str
    generics: Sequence[str]
    params: Sequence[ParamDecl]
    result: TypeExpr
    body: Expr | None
    """Only a trait's method may have none."""

    @property
    def takes_self(self) -> bool:
        return bool(self.params) and self.params[0].name == "self"


class VariantDecl(Struct, frozen=True):
    name: str
    fields: dict[str, TypeExpr]


class TypeDecl(Node, frozen=True):
    """A struct has one variant, named after it."""

    name: str
    generics: Sequence[str]
    variants: Sequence[VariantDecl]
    is_sum: bool
    derives: Sequence[str]


class ImplDecl(Node, frozen=True):
    generics: Sequence[str]
    target: TypeExpr
    trait: TypeExpr | None
    methods: Sequence[FunctionDecl]
    is_extension: bool


class TraitDecl(Node, frozen=True):
    name: str
    methods: Sequence[FunctionDecl]


class ExpectedError(Struct, frozen=True):
    """`#compile_fail("text")`, or with labels."""

    text: str
    details: Sequence[str] = ()
    """The labels of what else it asks of the error, such as its `code`."""


class TestDecl(Struct, frozen=True):
    """`@name tests @target () -> void`, with its attributes."""

    __test__ = False

    function: FunctionDecl
    skip: str | None
    fail: str | None
    compile_fail: Sequence[ExpectedError]


class ImportItem(Node, frozen=True):
    """`name`, `::name` or `name as local_name`"""

    name: str
    local_name: str
    private_access: bool


class Import(Node, frozen=True):
    """`use path { items }` or `use path as alias`"""

    path: str
    is_relative: bool
    """Whether the path is a file's, in quotes, and not a library's."""
    items: Sequence[ImportItem]
    alias: str | None
    is_public: bool


class Module(Struct):
    imports: list[Import] = []
    functions: list[FunctionDecl] = []
    """Those of the tests too."""
    tests: list[TestDecl] = []
    types: list[TypeDecl] = []
    traits: dict[str, TraitDecl] = {}
    impls: list[ImplDecl] = []
    constants: dict[str, Let] = {}
    public: set[SourceRange] = set()
    """The spans of the declarations that are marked `pub`."""


def qualified(module: str, name: str) -> str:
    return f"{module}.{name}"
