"""The attributes before a declaration."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax import tree
from arctui.ori.builtin.syntax.tokens import Tokens

_KNOWN = ("derive", "fbip", "repr", "skip", "fail", "compile_fail")
_TEXT_LABELS = (None, "message", "msg")


class Attributes(Struct):
    derives: list[str] = []
    skip: str | None = None
    fail: str | None = None
    compile_fail: list[tree.ExpectedError] = []

    def parse_one(self, tokens: Tokens, expression: Callable[[], tree.Expr]) -> None:
        tokens.take()
        bracketed = tokens.accept("[")
        if not tokens.at(*_KNOWN):
            raise tokens.refuse(f"the attribute `#{tokens.token.text}`")
        name = tokens.take().text
        arguments = tokens.listed(lambda: _argument(tokens, expression), ")") if tokens.accept("(") else []
        if bracketed:
            tokens.expect("]")
        match name:
            case "derive":
                self.derives += _trait_names(arguments)
            case "skip":
                self.skip = _text(arguments)
            case "fail":
                self.fail = _text(arguments)
            case "compile_fail":
                details = [each.label for each in arguments if each.label and each.label not in _TEXT_LABELS]
                self.compile_fail.append(tree.ExpectedError(_text(arguments), details))


def _argument(tokens: Tokens, expression: Callable[[], tree.Expr]) -> tree.Argument:
    label = None
    if tokens.token.is_name and tokens.following.text == ":":
        label = tokens.name()
        tokens.take()
    value = expression()
    return tree.Argument(value.span, label, value)


def _trait_names(arguments: Sequence[tree.Argument]) -> list[str]:
    names = []
    for argument in arguments:
        match argument.value:
            case tree.Name(name=trait) | tree.FieldAccess(name=trait) | tree.Literal(value=str(trait)):
                names.append(trait)
    return names


def _text(arguments: Sequence[tree.Argument]) -> str:
    for argument in arguments:
        match argument.value:
            case tree.Literal(value=str(text)) if argument.label in _TEXT_LABELS:
                return text
            case _ if argument.label in _TEXT_LABELS:
                raise CompileError("this attribute takes a string", argument.span)
    return ""
