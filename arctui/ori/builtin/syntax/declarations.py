"""A source file: its functions, types, traits, impls and constants."""

from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.expressions import ExpressionParser
from arctui.ori.builtin.syntax.patterns import parse_type
from arctui.ori.builtin.syntax.tokens import KEYWORDS, Tokens
from arctui.ori.builtin.syntax.tree import (
    ABSENT,
    FunctionDecl,
    ImplDecl,
    Module,
    Node,
    ParamDecl,
    TypeDecl,
    VariantDecl,
)

_REFUSED = {
    "extern": "FFI (`extern`)",
    "extension": "imports (`extension`)",
    "capset": "capabilities (`capset`)",
    "def": "capabilities (`def impl`)",
}
_HARMLESS_ATTRIBUTES = ("derive", "fbip", "repr", "skip", "fail")


def parse_module(source: str) -> Module:
    return _DeclarationParser(Tokens(source)).module()


class _DeclarationParser:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.expression = tokens, ExpressionParser(tokens).expression

    def module(self) -> Module:
        tokens, module = self.tokens, Module()
        derives: list[str] = []
        while tokens.token.kind != "end":
            if tokens.token.text in _REFUSED:
                raise tokens.refuse(_REFUSED[tokens.token.text])
            if tokens.accept(";") or tokens.accept("pub"):
                continue
            match tokens.token.text:
                case "@":
                    module.functions.append(self._function(needs_body=True))
                case "type":
                    module.types.append(self._type(derives))
                    derives = []
                case "impl" | "extend":
                    module.impls.append(self._impl())
                case "trait":
                    self._trait(module)
                case "use":
                    self._import()
                case "#":
                    derives += self._attribute()
                case "let":
                    constant = self.expression()
                    if constant.kids[0].kind != "fixed":
                        raise CompileError("a top-level `let` names a constant, written `let $name`", constant.span)
                    module.constants[constant.kids[0].value] = constant
                case "$":
                    raise tokens.refuse("const functions, or constants declared with no `let`")
                case _:
                    raise tokens.unexpected("a declaration such as `@name`, `type` or `impl`")
        return module

    def _import(self) -> None:
        """The assertions of std.testing are built in, so naming them is the one import that is allowed."""
        tokens, span = self.tokens, self.tokens.here
        words = [tokens.take().text for _ in range(5)]
        if words[1:] != ["std", ".", "testing", "{"]:
            raise refuse("imports (`use`)", span)
        tokens.listed(tokens.name, "}")

    def _attribute(self) -> list[str]:
        """The traits that it derives."""
        tokens = self.tokens
        tokens.take()
        bracketed = tokens.accept("[")
        if tokens.token.text not in _HARMLESS_ATTRIBUTES:
            raise tokens.refuse(f"the attribute `#{tokens.token.text}`")
        name = tokens.take().text
        arguments = tokens.listed(self.expression, ")") if tokens.accept("(") else []
        if bracketed:
            tokens.expect("]")
        return [argument.value for argument in arguments if name == "derive"]

    def _bounds(self) -> None:
        """Bounds are not enforced: each instance of a generic function is checked with its own types."""
        parse_type(self.tokens)
        while self.tokens.accept("+"):
            parse_type(self.tokens)

    def _generics(self) -> list[str]:
        def parameter() -> str:
            if self.tokens.token.kind == "$":
                raise self.tokens.refuse("const generics")
            name = self.tokens.name()
            if self.tokens.accept(":") or self.tokens.accept("with"):
                self._bounds()
            if self.tokens.token.kind == "=":
                raise self.tokens.refuse("default type parameters")
            return name

        return self.tokens.listed(parameter, ">") if self.tokens.accept("<") else []

    def _where(self) -> None:
        more = self.tokens.accept("where")
        while more:
            parse_type(self.tokens)
            if not self.tokens.accept("with"):
                self.tokens.expect(":")
            self._bounds()
            more = self.tokens.accept(",")

    def _function(self, *, needs_body: bool) -> FunctionDecl:
        tokens, start = self.tokens, self.tokens.expect("@", "`@name`").start
        name = tokens.take().text if tokens.token.kind in KEYWORDS else tokens.name()
        span, generics = tokens.span(start), self._generics()
        while tokens.accept("tests"):
            tokens.accept("@")
            tokens.name()
        tokens.expect("(")
        params = tokens.listed(self._param, ")")
        if tokens.token.kind == "if":
            raise tokens.refuse("function clauses")
        tokens.expect("->")
        result = parse_type(tokens)
        if tokens.token.kind == "uses":
            raise tokens.refuse("capabilities (`uses`)")
        self._where()
        if tokens.token.text in ("if", "pre", "post"):
            raise tokens.refuse("function clauses" if tokens.token.kind == "if" else "`pre` and `post` conditions")
        if needs_body and tokens.token.kind != "=":
            raise tokens.unexpected("`=` and the function's body")
        body = self.expression() if tokens.accept("=") else ABSENT
        tokens.accept(";")
        return FunctionDecl(name, span, generics, params, result, body)

    def _param(self) -> ParamDecl:
        tokens = self.tokens
        tokens.accept("$")
        if tokens.token.kind in ("number", "string", "char", "-", "true", "false", "[", "(", "{"):
            raise tokens.refuse("patterns as parameters")
        span, name = tokens.here, tokens.name()
        if name == "self" and tokens.token.kind != ":":
            return ParamDecl(name, Node("type", span, "Self"), ABSENT)
        if tokens.token.kind in (",", ")"):
            raise refuse("parameters with no type, as in function clauses", span)
        tokens.expect(":")
        return ParamDecl(name, parse_type(tokens), self.expression() if tokens.accept("=") else ABSENT)

    def _fields(self, closer: str) -> dict[str, Node]:
        fields: dict[str, Node] = {}

        def field() -> None:
            if (name := self.tokens.token.text) in fields:
                raise CompileError(f"`{name}` is declared twice", self.tokens.here)
            self.tokens.name()
            self.tokens.expect(":")
            fields[name] = parse_type(self.tokens)

        self.tokens.listed(field, closer)
        return fields

    def _type(self, derives: list[str]) -> TypeDecl:
        tokens = self.tokens
        tokens.take()
        span, name, generics = tokens.here, tokens.name(), self._generics()
        if not name[0].isupper():
            raise CompileError("a type's name starts with a capital", span)
        if tokens.accept(":"):
            derives = [*derives, *tokens.listed(tokens.name, "=")]
        else:
            self._where()
            tokens.expect("=")
        is_sum = tokens.accept("|") or (tokens.token.text[:1].isupper() and tokens.following.kind in ("|", "("))
        if is_sum:
            variants = [self._variant()]
            while tokens.accept("|"):
                variants.append(self._variant())
        elif tokens.token.kind == "{" and tokens.following.text not in ("int", "str", "char", "bool"):
            tokens.take()
            variants = [VariantDecl(name, self._fields("}"))]
        else:
            variants = [VariantDecl(name, {"inner": parse_type(tokens)})]
        return TypeDecl(name, span, generics, variants, is_sum, derives)

    def _variant(self) -> VariantDecl:
        return VariantDecl(self.tokens.name(), self._fields(")") if self.tokens.accept("(") else {})

    def _methods(self, *, needs_body: bool) -> list[FunctionDecl]:
        self._where()
        self.tokens.expect("{")
        methods = []
        while not self.tokens.accept("}"):
            self.tokens.accept("pub")
            if self.tokens.accept("type"):
                # Operator traits declare `type Output`; the methods spell their types out anyway.
                self.tokens.name()
                if self.tokens.accept("=") or self.tokens.accept(":"):
                    self._bounds()
                self.tokens.accept(";")
            else:
                methods.append(self._function(needs_body=needs_body))
        return methods

    def _trait(self, module: Module) -> None:
        self.tokens.take()
        name = self.tokens.name()
        if self.tokens.token.kind == "<":
            raise self.tokens.refuse("generic traits")
        if self.tokens.accept(":"):
            self._bounds()
        module.traits[name] = self._methods(needs_body=False)

    def _impl(self) -> ImplDecl:
        tokens = self.tokens
        span, is_extension = tokens.here, tokens.take().text == "extend"
        generics, target, trait = self._generics(), parse_type(tokens), None
        if tokens.accept("for"):
            trait, target = target.value, parse_type(tokens)
        elif tokens.accept(":"):
            trait = parse_type(tokens).value
        if trait in ("Drop", "Iterator", "Iterable", "Formattable"):
            raise refuse(f"implementing `{trait}`", span)
        return ImplDecl(span, generics, target, trait, self._methods(needs_body=True), is_extension)
