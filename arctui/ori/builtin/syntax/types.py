"""Types, as they are written."""

from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.tokens import Tokens


def parse_type(tokens: Tokens) -> tree.TypeExpr:
    start = tokens.token.start
    with tokens.nested():
        if tokens.accept("["):
            return _list(tokens, start)
        if tokens.accept("{"):
            return _map(tokens, start)
        if tokens.accept("("):
            return _parenthesised(tokens, start)
        return _named(tokens, start)


def parse_types(tokens: Tokens, closer: str) -> list[tree.TypeExpr]:
    return tokens.listed(lambda: parse_type(tokens), closer)


def _list(tokens: Tokens, start: int) -> tree.ListType:
    element = parse_type(tokens)
    if tokens.at(","):
        raise tokens.refuse("fixed-capacity lists")
    tokens.expect("]")
    return tree.ListType(tokens.span(start), element)


def _map(tokens: Tokens, start: int) -> tree.MapType:
    key = parse_type(tokens)
    tokens.expect(":")
    value = parse_type(tokens)
    tokens.expect("}")
    return tree.MapType(tokens.span(start), key, value)


def _parenthesised(tokens: Tokens, start: int) -> tree.TypeExpr:
    items = parse_types(tokens, ")")
    if tokens.accept("->"):
        result = parse_type(tokens)
        return tree.FunctionType(tokens.span(start), items, result)
    if not items:
        return tree.NamedType(tokens.span(start), "void")
    if len(items) == 1 and not tokens.closed_after_comma(start):
        return items[0]
    return tree.TupleType(tokens.span(start), items)


def _named(tokens: Tokens, start: int) -> tree.NamedType:
    if tokens.at("impl"):
        raise tokens.refuse("`impl Trait` types")
    if tokens.at("..."):
        raise tokens.refuse("variadic parameters")
    name = tokens.name("a type")
    args = []
    may_take_arguments = name[0].isupper()
    if not may_take_arguments and tokens.at_capitalised_member:
        tokens.take()
        name = tree.qualified(name, tokens.name())
        may_take_arguments = True
    if may_take_arguments:
        if tokens.at("."):
            raise tokens.refuse("associated types")
        if tokens.accept("<"):
            args = parse_types(tokens, ">")
    return tree.NamedType(tokens.span(start), name, args)
