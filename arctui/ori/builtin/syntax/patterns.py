"""Literals, types and patterns."""

import re

from arctui.machine.plain import Char
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.tokens import Tokens
from arctui.ori.builtin.syntax.tree import Node

LITERAL_KINDS = ("number", "string", "char", "true", "false")


def parse_literal(tokens: Tokens) -> Node:
    """A minus sign is part of the number, or the smallest integer could not be written."""
    start = tokens.token.start
    sign = -1 if tokens.accept("-") else 1
    if tokens.token.kind not in (("number",) if sign < 0 else LITERAL_KINDS):
        raise tokens.unexpected("a literal")
    token = tokens.take()
    span, text = tokens.span(start), token.text
    if token.kind in ("true", "false"):
        return Node("literal", span, token.kind == "true")
    if token.kind != "number":
        value = tokens.unescape(text[1:-1], start)
        if token.kind == "char" and len(value) != 1:
            raise CompileError("a character literal holds one character", span)
        return Node("literal", span, Char(value) if token.kind == "char" else value)
    digits, base = text.replace("_", ""), {"0x": 16, "0b": 2}.get(text[:2], 10)
    if re.search(r"(?:[nmu]?s|m|h|[kmgt]?b)$", text) and base == 10:
        raise refuse("durations and sizes", span)
    try:
        number = sign * (int(digits, base) if base != 10 or digits.isdecimal() else float(digits))
    except ValueError:
        raise CompileError("this is not a number", span) from None
    if isinstance(number, int) and not -(2**63) <= number < 2**63:
        raise CompileError("this number does not fit in 64 bits", span)
    return Node("literal", span, number)


def parse_type(tokens: Tokens) -> Node:
    start = tokens.token.start

    def inner() -> Node:
        return parse_type(tokens)

    with tokens.nested():
        if tokens.accept("["):
            name, arguments = "list", [inner()]
            if tokens.token.kind == ",":
                raise tokens.refuse("fixed-capacity lists")
            tokens.expect("]")
        elif tokens.accept("{"):
            key = inner()
            tokens.expect(":")
            name, arguments = "map", [key, inner()]
            tokens.expect("}")
        elif tokens.accept("("):
            arguments = tokens.listed(inner, ")")
            if tokens.accept("->"):
                name, arguments = "fn", [*arguments, inner()]
            elif len(arguments) == 1 and not tokens.closed_after_comma(start):
                return arguments[0]
            else:
                name = "tuple" if arguments else "void"
        elif tokens.token.kind in ("impl", "..."):
            raise tokens.refuse("`impl Trait` types" if tokens.token.kind == "impl" else "variadic parameters")
        else:
            name = tokens.expect("name", "a type").text
            if tokens.token.kind == "." and name[0].isupper():
                raise tokens.refuse("associated types")
            arguments = tokens.listed(inner, ">") if name[0].isupper() and tokens.accept("<") else []
    return Node("type", tokens.span(start), name, arguments)


def parse_pattern(tokens: Tokens) -> Node:
    start = tokens.token.start
    with tokens.nested():
        options = [_single(tokens)]
        while tokens.accept("|"):
            options.append(_single(tokens))
    return options[0] if len(options) == 1 else Node("or", tokens.span(start), None, options)


def _single(tokens: Tokens) -> Node:
    start, kind = tokens.token.start, tokens.token.kind

    def node(kind: str, value: object = None, kids: list[Node] | None = None) -> Node:
        return Node(kind, tokens.span(start), value, kids or [])

    if kind in (*LITERAL_KINDS, "-"):
        low = parse_literal(tokens)
        if tokens.token.kind in ("..", "..="):
            return node("between", tokens.take().kind == "..=", [low, parse_literal(tokens)])
        return low
    if tokens.accept("("):
        parts = tokens.listed(lambda: parse_pattern(tokens), ")")
        if len(parts) == 1 and not tokens.closed_after_comma(start):
            return parts[0]
        return node("tuple", None, parts) if parts else node("wildcard")
    if tokens.accept("["):
        return node("list", None, tokens.listed(lambda: _element(tokens), "]"))
    if tokens.accept("$"):
        return node("fixed", tokens.name())
    name = None if kind == "{" else tokens.expect("name", "a pattern").text
    if tokens.token.kind == "." and tokens.following.kind == "match":
        raise tokens.refuse("guards written with `.match`")
    if name and name[0].isupper() and tokens.accept("."):
        name = tokens.name()
    if (name is None or name[0].isupper()) and tokens.accept("{"):
        fields = tokens.listed(lambda: None if tokens.accept("..") else _field(tokens, named=True), "}")
        return node("struct", name, [field for field in fields if field])
    if tokens.accept("("):
        return node("variant", name, tokens.listed(lambda: _field(tokens, named=False), ")"))
    if tokens.accept("@"):
        return node("at", name, [parse_pattern(tokens)])
    return node("wildcard") if name == "_" else node("bind", name)


def _element(tokens: Tokens) -> Node:
    start = tokens.token.start
    if not (tokens.accept("..") or tokens.accept("...")):
        return parse_pattern(tokens)
    tokens.accept("$")
    name = tokens.name() if tokens.token.kind == "name" else None
    return Node("rest", tokens.span(start), name)


def _field(tokens: Tokens, *, named: bool) -> Node:
    """`name: pattern`; `name` or `name:` for a variable of that name; or, in a variant, any pattern."""
    start = tokens.token.start
    if not named and not (tokens.token.kind == "name" and tokens.following.kind == ":"):
        pattern = parse_pattern(tokens)
        return Node("arg", pattern.span, None, [pattern])
    fixed, name = tokens.accept("$"), tokens.name()
    own = Node("fixed" if fixed else "bind", tokens.span(start), name)
    explicit = tokens.accept(":") and tokens.token.kind not in (",", ")", "}")
    return Node("arg", own.span, name, [parse_pattern(tokens) if explicit else own])
