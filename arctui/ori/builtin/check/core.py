"""The typed core tree, which the evaluator and lowering both start from.

Expressions, as kind(value; kids):
    const(plain value)  local(Local)  assign(Local; e)  let(Pattern; e)  block(; statements, result)
    if(; condition, then, else)  and or coalesce(; left, right)  try(; e)  catch(; e)
    match(patterns; subject, then a guard and a body for each pattern)
    loop(Loop; body)  for yield(Loop; source, filter, body)  break continue(Loop; value or nothing)
    call(Callee; args)  function(Callee)  builtin(name; args)  apply(; closure, args)  lambda(Lambda; body)
    record(tag; fields)  field(index; e)  list(; items)  map(; key, value, ...)  unary binary(operator; operands)
Patterns:
    any  bind(Local; pattern)  const(plain value)  between((low, high, inclusive))  or(; patterns)
    record(tag; patterns)  list(the index of the rest, or None; patterns)
"""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check.types import Ty
from arctui.ori.builtin.syntax.tree import FunctionDecl


class Local(Struct, eq=False):
    name: str
    ty: Ty
    mutable: bool = False
    depth: int = 0
    """How many lambdas enclose its declaration."""


class Expr(Struct, eq=False):
    kind: str
    ty: Ty
    span: SourceRange
    value: Any = None
    kids: "list[Expr]" = []

    def walk(self) -> "Iterator[Expr]":
        pending = [self]
        while pending:
            yield (expr := pending.pop())
            pending += reversed(expr.kids)


class Pattern(Struct, eq=False):
    kind: str
    ty: Ty
    value: Any = None
    kids: "list[Pattern]" = []

    def walk(self) -> "Iterator[Pattern]":
        yield self
        for kid in self.kids:
            yield from kid.walk()

    @property
    def locals(self) -> list[Local]:
        return list(dict.fromkeys(part.value for part in self.walk() if part.kind == "bind"))


class Loop(Struct, eq=False):
    kind: str
    label: str | None
    carries: Ty
    """The type of what `break` and `continue` may give."""
    pattern: Pattern | None = None
    broken: bool = False


class Lambda(Struct, eq=False):
    params: list[Local]
    depth: int
    captures: list[Local] = []


class Callee(Struct, eq=False):
    """A function with its type arguments. `name` is set once those are known."""

    decl: FunctionDecl
    stem: str
    bindings: dict[str, Ty]
    name: str = ""


class CoreFunction(Struct):
    name: str
    span: SourceRange
    params: list[Local]
    result: Ty
    body: Expr
