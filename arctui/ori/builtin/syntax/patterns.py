"""Patterns, as they are written."""

from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.literals import at_literal, parse_literal
from arctui.ori.builtin.syntax.tokens import Tokens


def parse_pattern(tokens: Tokens) -> tree.Pattern:
    start = tokens.token.start
    with tokens.nested():
        options = [_single(tokens)]
        while tokens.accept("|"):
            options.append(_single(tokens))
    if len(options) == 1:
        return options[0]
    return tree.OrPattern(tokens.span(start), options)


def _single(tokens: Tokens) -> tree.Pattern:
    start = tokens.token.start
    if at_literal(tokens) or tokens.at("-"):
        return _literal_or_range(tokens, start)
    if tokens.accept("("):
        return _parenthesised(tokens, start)
    if tokens.accept("["):
        items = tokens.listed(lambda: _list_item(tokens), "]")
        return tree.ListPattern(tokens.span(start), items)
    if tokens.accept("{"):
        return _struct(tokens, start, None)
    if tokens.accept("$"):
        name = tokens.name()
        return tree.NamePattern(tokens.span(start), name, fixed=True)
    return _named(tokens, start)


def _literal_or_range(tokens: Tokens, start: int) -> tree.Pattern:
    low = parse_literal(tokens)
    if not tokens.at("..", "..="):
        return low
    inclusive = tokens.take().text == "..="
    high = parse_literal(tokens)
    return tree.RangePattern(tokens.span(start), low, high, inclusive)


def _parenthesised(tokens: Tokens, start: int) -> tree.Pattern:
    items = tokens.listed(lambda: parse_pattern(tokens), ")")
    if not items:
        return tree.Wildcard(tokens.span(start))
    if len(items) == 1 and not tokens.closed_after_comma(start):
        return items[0]
    return tree.TuplePattern(tokens.span(start), items)


def _named(tokens: Tokens, start: int) -> tree.Pattern:
    name = tokens.name("a pattern")
    if tokens.at(".") and tokens.following.text == "match":
        raise tokens.refuse("guards written with `.match`")
    if not name[0].isupper() and tokens.at_capitalised_member:
        return _through_alias(tokens, start, name)
    if name[0].isupper() and tokens.accept("."):
        name = tokens.name()
    if name[0].isupper() and tokens.accept("{"):
        return _struct(tokens, start, name)
    if tokens.accept("("):
        fields = tokens.listed(lambda: _variant_field(tokens), ")")
        return tree.VariantPattern(tokens.span(start), name, fields)
    if tokens.accept("@"):
        pattern = parse_pattern(tokens)
        return tree.AtPattern(tokens.span(start), name, pattern)
    if name == "_":
        return tree.Wildcard(tokens.span(start))
    return tree.NamePattern(tokens.span(start), name)


def _struct(tokens: Tokens, start: int, name: str | None) -> tree.StructPattern:
    def field() -> tree.FieldPattern | None:
        # Any field may be left out, so `..` adds nothing.
        return None if tokens.accept("..") else _labelled_field(tokens)

    fields = [found for found in tokens.listed(field, "}") if found]
    return tree.StructPattern(tokens.span(start), name, fields)


def _list_item(tokens: Tokens) -> tree.Pattern | tree.Rest:
    if not tokens.at("..", "..."):
        return parse_pattern(tokens)
    start = tokens.take().start
    tokens.accept("$")
    name = tokens.name() if tokens.token.is_name else None
    return tree.Rest(tokens.span(start), name)


def _through_alias(tokens: Tokens, start: int, alias: str) -> tree.Pattern:
    """`alias.Variant`, `alias.Type.Variant` or `alias.Struct { }`"""
    while tokens.accept("."):
        name = tree.qualified(alias, tokens.name())
    if tokens.accept("{"):
        return _struct(tokens, start, name)
    fields = tokens.listed(lambda: _variant_field(tokens), ")") if tokens.accept("(") else []
    return tree.VariantPattern(tokens.span(start), name, fields)


def _variant_field(tokens: Tokens) -> tree.FieldPattern:
    if tokens.token.is_name and tokens.following.text == ":":
        return _labelled_field(tokens)
    pattern = parse_pattern(tokens)
    return tree.FieldPattern(pattern.span, None, pattern)


def _labelled_field(tokens: Tokens) -> tree.FieldPattern:
    start = tokens.token.start
    fixed = tokens.accept("$")
    label = tokens.name()
    span = tokens.span(start)
    if tokens.accept_label_colon():
        return tree.FieldPattern(span, label, parse_pattern(tokens))
    return tree.FieldPattern(span, label, tree.NamePattern(span, label, fixed))
