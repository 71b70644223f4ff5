"""A source file: its imports, functions, tests, types, traits, impls and constants."""

from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.attributes import Attributes
from arctui.ori.builtin.syntax.expressions import ExpressionParser
from arctui.ori.builtin.syntax.imports import parse_import
from arctui.ori.builtin.syntax.literals import at_literal
from arctui.ori.builtin.syntax.tokens import TokenKind, Tokens
from arctui.ori.builtin.syntax.types import parse_type

_REFUSED = {
    "extern": "FFI (`extern`)",
    "extension": "`extension` imports",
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
_KEY_TYPES = ("int", "str", "char", "bool")
"""After `type Name = {`, one of these starts a map type and not a struct."""


def parse_module(source: str, lines_before: int = 0) -> tree.Module:
    return _DeclarationParser(Tokens(source, lines_before)).module()


class _DeclarationParser:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._expression = ExpressionParser(tokens).expression
        self._module = tree.Module()
        self._attributes = Attributes()
        """Those of the declaration that is being read."""

    def module(self) -> tree.Module:
        tokens = self._tokens
        while tokens.token.kind is not TokenKind.END:
            if not tokens.accept(";"):
                self._declaration()
        return self._module

    def _refuse_any(self, constructs: dict[str, str]) -> None:
        if construct := constructs.get(self._tokens.token.text):
            raise self._tokens.refuse(construct)

    def _declaration(self) -> None:
        tokens = self._tokens
        is_public = tokens.accept("pub")
        while tokens.at("#"):
            self._attributes.parse_one(tokens, self._expression)
            is_public |= tokens.accept("pub")
        self._refuse_any(_REFUSED)
        if tokens.at("use"):
            self._module.imports.append(parse_import(tokens, is_public=is_public))
        else:
            declared = self._item()
            if is_public:
                self._module.public.add(declared.span)
        self._attributes = Attributes()

    def _item(self) -> tree.Node:
        match self._tokens.token.text:
            case "@":
                return self._function_or_test()
            case "type":
                self._module.types.append(self._type())
                return self._module.types[-1]
            case "impl" | "extend":
                self._module.impls.append(self._impl())
                return self._module.impls[-1]
            case "trait":
                return self._trait()
            case "let":
                return self._constant()
            case _:
                raise self._tokens.unexpected("a declaration such as `@name`, `type` or `impl`")

    def _constant(self) -> tree.Let:
        match self._expression():
            case tree.Let(pattern=tree.NamePattern(name=name, fixed=True)) as constant:
                self._module.constants[name] = constant
                return constant
            case other:
                raise CompileError("a top-level `let` names a constant, written `let $name`", other.span)

    def _function_or_test(self) -> tree.FunctionDecl:
        tokens = self._tokens
        is_test = tokens.token_at(tokens.following.end).text == "tests"
        function = self._function(needs_body=True)
        self._module.functions.append(function)
        if is_test:
            returns_void = isinstance(function.result, tree.NamedType) and function.result.name == "void"
            if function.generics or function.params or not returns_void:
                raise CompileError("a test takes nothing and returns `void`", function.span)
            given = self._attributes
            self._module.tests.append(tree.TestDecl(function, given.skip, given.fail, given.compile_fail))
        return function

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
        derives = self._attributes.derives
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

    def _trait(self) -> tree.TraitDecl:
        tokens = self._tokens
        tokens.take()
        span = tokens.here
        name = tokens.name()
        if tokens.at("<"):
            raise tokens.refuse("generic traits")
        if tokens.accept(":"):
            self._bounds()
        self._module.traits[name] = tree.TraitDecl(span, name, self._methods(needs_body=False))
        return self._module.traits[name]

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
