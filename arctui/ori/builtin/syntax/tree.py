"""The syntax tree. One node shape serves expressions, patterns and types; `kind` says which.

Expressions, as kind(value; kids), where an optional kid is ABSENT:
    literal(constant)  template(; parts)  format(spec; e)  name(text)  length
    tuple list map(; items)  entry(; key, value)  spread(; e)  struct(type name; args)  arg(label; e)
    call(; callee, args)  method(name; receiver, args)  field(name; e)  index(; e, index)
    unary binary(operator; operands)  range(inclusive; start, end, step)  try(; e)  attempt(; block)  cast(; e, type)
    if(; condition, then, else)  match(; e, arms)  arm(; pattern, guard, body)  block(has result; statements)
    let(; pattern, type, e)  assign(operator; target, e)  lambda(; result type, body, params)
    for yield(label; pattern, source, filter, body)  loop(label; body)  break continue(label; e)
Patterns:
    wildcard  bind(name)  fixed(name)  literal  between(inclusive; low, high)  at(name; pattern)  or(; patterns)
    tuple(; patterns)  variant(name; args)  struct(name; args)  list(; patterns)  rest(name)
Types:
    type(name; arguments), where the names list, map, tuple and fn stand for the bracketed forms.
"""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from arctui.ir.model import SourceRange


class Node(Struct):
    kind: str
    span: SourceRange
    value: Any = None
    kids: "list[Node]" = []

    def __bool__(self) -> bool:
        return self.kind != "absent"

    def walk(self) -> "Iterator[Node]":
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.kids


ABSENT = Node("absent", (1, 1, 1))


class ParamDecl(Struct):
    name: str
    type: Node
    default: Node


class FunctionDecl(Struct):
    name: str
    span: SourceRange
    generics: list[str]
    params: list[ParamDecl]
    result: Node
    body: Node


class VariantDecl(Struct):
    name: str
    fields: dict[str, Node]


class TypeDecl(Struct):
    """A struct has one variant, named after it."""

    name: str
    span: SourceRange
    generics: list[str]
    variants: list[VariantDecl]
    is_sum: bool
    derives: list[str] = []


class ImplDecl(Struct):
    span: SourceRange
    generics: list[str]
    target: Node
    trait: str | None
    methods: list[FunctionDecl]
    is_extension: bool = False


class Module(Struct):
    functions: list[FunctionDecl] = []
    types: list[TypeDecl] = []
    traits: dict[str, list[FunctionDecl]] = {}
    impls: list[ImplDecl] = []
    constants: dict[str, Node] = {}
