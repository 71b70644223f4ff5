"""A source file: its functions, types, traits, impls and constants."""

from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.expressions import ExpressionParser
from arctui.ori.builtin.syntax.literals import at_literal
from arctui.ori.builtin.syntax.tokens import TokenKind, Tokens
from arctui.ori.builtin.syntax.types import parse_type

_REFUSED = {
    "extern": "FFI (`extern`)",
    "extension": "imports (`extension`)",
    "capset": "capabilities (`capset`)",
    "def": "capabilities (`def impl`)",
    "$": "const functions, or constants declared with no `let`",
}
_REFUSED_AFTER_SIGNATURE = {
    "if": "function clauses",
    "pre": "`pre` and `post` conditions",
    "post": "`pre` and `post` conditions",
}
_REFUSED_TRAITS = ("Drop", "Iterator", "Iterable", "Formattable")
_HARMLESS_ATTRIBUTES = ("derive", "fbip", "repr", "skip", "fail")
_KEY_TYPES = ("int", "str", "char", "bool")
"""After `type Name = {`, one of these starts a map type and not a struct."""


def parse_module(source: str) -> tree.Module:
    return _DeclarationParser(Tokens(source)).module()


class _DeclarationParser:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._expression = ExpressionParser(tokens).expression
        self._module = tree.Module()
        self._derives: list[str] = []
        """What the attributes so far derive for the next type."""

    def module(self) -> tree.Module:
        tokens = self._tokens
        while tokens.token.kind is not TokenKind.END:
            self._refuse_any(_REFUSED)
            if tokens.at(";", "pub"):
                tokens.take()
            else:
                self._declaration()
        return self._module

    def _refuse_any(self, constructs: dict[str, str]) -> None:
        if construct := constructs.get(self._tokens.token.text):
            raise self._tokens.refuse(construct)

    def _declaration(self) -> None:
        match self._tokens.token.text:
            case "@":
                self._module.functions.append(self._function(needs_body=True))
            case "type":
                self._module.types.append(self._type())
            case "impl" | "extend":
                self._module.impls.append(self._impl())
            case "trait":
                self._trait()
            case "use":
                self._import()
            case "#":
                self._attribute()
            case "let":
                self._constant()
            case _:
                raise self._tokens.unexpected("a declaration such as `@name`, `type` or `impl`")

    def _constant(self) -> None:
        match self._expression():
            case tree.Let(pattern=tree.NamePattern(name=name, fixed=True)) as constant:
                self._module.constants[name] = constant
            case other:
                raise CompileError("a top-level `let` names a constant, written `let $name`", other.span)

    def _import(self) -> None:
        """The assertions of std.testing are built in, so naming them is the one import that is allowed."""
        tokens = self._tokens
        span = tokens.here
        words = [tokens.take().text for _ in range(5)]
        if words != ["use", "std", ".", "testing", "{"]:
            raise refuse("imports (`use`)", span)
        tokens.listed(tokens.name, "}")

    def _attribute(self) -> None:
        tokens = self._tokens
        tokens.take()
        bracketed = tokens.accept("[")
        if not tokens.at(*_HARMLESS_ATTRIBUTES):
            raise tokens.refuse(f"the attribute `#{tokens.token.text}`")
        attribute = tokens.take().text
        arguments = tokens.listed(self._expression, ")") if tokens.accept("(") else []
        if bracketed:
            tokens.expect("]")
        if attribute != "derive":
            return
        for argument in arguments:
            match argument:
                case tree.Name(name=trait) | tree.FieldAccess(name=trait) | tree.Literal(value=str(trait)):
                    self._derives.append(trait)

    def _bounds(self) -> None:
        """Bounds are not enforced: each instance of a generic function is checked with its own types."""
        parse_type(self._tokens)
        while self._tokens.accept("+"):
            parse_type(self._tokens)

    def _generics(self) -> list[str]:
        if not self._tokens.accept("<"):
            return []
        return self._tokens.listed(self._generic, ">")

    def _generic(self) -> str:
        tokens = self._tokens
        if tokens.at("$"):
            raise tokens.refuse("const generics")
        name = tokens.name()
        if tokens.accept(":") or tokens.accept("with"):
            self._bounds()
        if tokens.at("="):
            raise tokens.refuse("default type parameters")
        return name

    def _where(self) -> None:
        tokens = self._tokens
        more = tokens.accept("where")
        while more:
            parse_type(tokens)
            if not tokens.accept("with"):
                tokens.expect(":")
            self._bounds()
            more = tokens.accept(",")

    def _function(self, *, needs_body: bool) -> tree.FunctionDecl:
        tokens = self._tokens
        start = tokens.expect("@", "`@name`").start
        name = tokens.take().text if tokens.token.is_word else tokens.name()
        span = tokens.span(start)
        generics = self._generics()
        while tokens.accept("tests"):
            tokens.accept("@")
            tokens.name()
        tokens.expect("(")
        params = tokens.listed(self._param, ")")
        if tokens.at("if"):
            raise tokens.refuse("function clauses")
        tokens.expect("->")
        result = parse_type(tokens)
        if tokens.at("uses"):
            raise tokens.refuse("capabilities (`uses`)")
        self._where()
        self._refuse_any(_REFUSED_AFTER_SIGNATURE)
        if needs_body and not tokens.at("="):
            raise tokens.unexpected("`=` and the function's body")
        body = self._expression() if tokens.accept("=") else None
        tokens.accept(";")
        return tree.FunctionDecl(span, name, generics, params, result, body)

    def _param(self) -> tree.ParamDecl:
        tokens = self._tokens
        tokens.accept("$")
        if at_literal(tokens) or tokens.at("-", "[", "(", "{"):
            raise tokens.refuse("patterns as parameters")
        span = tokens.here
        name = tokens.name()
        if name == "self" and not tokens.at(":"):
            return tree.ParamDecl(name, tree.NamedType(span, "Self"))
        if tokens.at(",", ")"):
            raise refuse("parameters with no type, as in function clauses", span)
        tokens.expect(":")
        declared = parse_type(tokens)
        default = self._expression() if tokens.accept("=") else None
        return tree.ParamDecl(name, declared, default)

    def _fields(self, closer: str) -> dict[str, tree.TypeExpr]:
        tokens = self._tokens
        seen: set[str] = set()

        def field() -> tuple[str, tree.TypeExpr]:
            if tokens.token.text in seen:
                raise CompileError(f"`{tokens.token.text}` is declared twice", tokens.here)
            name = tokens.name()
            seen.add(name)
            tokens.expect(":")
            return name, parse_type(tokens)

        return dict(tokens.listed(field, closer))

    def _type(self) -> tree.TypeDecl:
        tokens = self._tokens
        tokens.take()
        span = tokens.here
        name = tokens.name()
        generics = self._generics()
        if not name[0].isupper():
            raise CompileError("a type's name starts with a capital", span)
        derives = self._derives
        self._derives = []
        if tokens.accept(":"):
            derives += tokens.listed(tokens.name, "=")
        else:
            self._where()
            tokens.expect("=")
        is_sum = tokens.at("|") or (tokens.token.text[:1].isupper() and tokens.following.text in ("|", "("))
        if is_sum:
            tokens.accept("|")
            variants = [self._variant()]
            while tokens.accept("|"):
                variants.append(self._variant())
        elif tokens.at("{") and tokens.following.text not in _KEY_TYPES:
            tokens.take()
            variants = [tree.VariantDecl(name, self._fields("}"))]
        else:
            variants = [tree.VariantDecl(name, {tree.NEWTYPE_FIELD: parse_type(tokens)})]
        return tree.TypeDecl(span, name, generics, variants, is_sum, derives)

    def _variant(self) -> tree.VariantDecl:
        name = self._tokens.name()
        fields = self._fields(")") if self._tokens.accept("(") else {}
        return tree.VariantDecl(name, fields)

    def _methods(self, *, needs_body: bool) -> list[tree.FunctionDecl]:
        tokens = self._tokens
        self._where()
        tokens.expect("{")
        methods = []
        while not tokens.accept("}"):
            tokens.accept("pub")
            if tokens.accept("type"):
                # Operator traits declare `type Output`; the methods spell their types out anyway.
                tokens.name()
                if tokens.accept("=") or tokens.accept(":"):
                    self._bounds()
                tokens.accept(";")
            else:
                methods.append(self._function(needs_body=needs_body))
        return methods

    def _trait(self) -> None:
        tokens = self._tokens
        tokens.take()
        name = tokens.name()
        if tokens.at("<"):
            raise tokens.refuse("generic traits")
        if tokens.accept(":"):
            self._bounds()
        self._module.traits[name] = self._methods(needs_body=False)

    def _impl(self) -> tree.ImplDecl:
        tokens = self._tokens
        span = tokens.here
        is_extension = tokens.take().text == "extend"
        generics = self._generics()
        target = parse_type(tokens)
        trait = None
        if tokens.accept("for"):
            trait = target
            target = parse_type(tokens)
        elif tokens.accept(":"):
            trait = parse_type(tokens)
        if isinstance(trait, tree.NamedType) and trait.name in _REFUSED_TRAITS:
            raise refuse(f"implementing `{trait.name}`", span)
        methods = self._methods(needs_body=True)
        return tree.ImplDecl(span, generics, target, trait, methods, is_extension)
