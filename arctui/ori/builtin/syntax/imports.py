"""`use` declarations."""

from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.tokens import TokenKind, Tokens


def parse_import(tokens: Tokens, *, is_public: bool) -> tree.Import:
    tokens.take()
    start = tokens.token.start
    is_relative = tokens.token.kind is TokenKind.STRING
    path = tokens.take().text[1:-1] if is_relative else _library_path(tokens)
    span = tokens.span(start)
    if tokens.accept("as"):
        return tree.Import(span, path, is_relative, (), tokens.name(), is_public)
    tokens.expect("{", "`{` and the names to import, or `as`")
    items = tokens.listed(lambda: _item(tokens), "}")
    return tree.Import(span, path, is_relative, items, None, is_public)


def _library_path(tokens: Tokens) -> str:
    names = [tokens.name("a path in quotes, or a module such as `std.testing`")]
    while tokens.accept("."):
        names.append(tokens.name())
    return ".".join(names)


def _item(tokens: Tokens) -> tree.ImportItem:
    start = tokens.token.start
    private_access = tokens.accept("::")
    tokens.accept("$")
    name = tokens.name()
    span = tokens.span(start)
    if tokens.at("without"):
        raise tokens.refuse("capabilities (`without def`)")
    local_name = tokens.name() if tokens.accept("as") else name
    return tree.ImportItem(span, name, local_name, private_access)
