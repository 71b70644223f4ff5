"""A call of a function that the type checker expands in place."""

from msgspec import Struct

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import builtin
from arctui.ori.builtin.check.calls import arrange, without_labels
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.methods import call_method
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import NEVER, STR, Ty, Type, TypeName, Unsolved, is_never
from arctui.ori.builtin.syntax import tree


class PreludeCall(Struct):
    cx: Context
    node: tree.Call
    env: Env
    hint: Ty | None

    @property
    def span(self) -> SourceRange:
        return self.node.span

    def arguments(self, **params: Ty) -> tuple[list[core.Expr], list[core.Expr]]:
        return arrange(self.cx, params, self.node.args, self.env, self.span, lenient=True)

    def only_argument(self, ty: Ty | None = None) -> core.Expr:
        _, values = self.arguments(value=Unsolved() if ty is None else ty)
        return values[0]

    def as_method(self, method: str) -> core.Expr:
        """`method(a, b)` as `a.method(b)`."""
        first, *others = self.node.args
        receiver = self.cx.infer(first.value, self.env)
        # The call stands for the receiver: as a plain argument, the variable must not be changed.
        node = tree.MethodCall(self.span, self.node, method, without_labels(others))
        return call_method(self.cx, receiver, node, self.env, self.hint)


def panic_with(message: core.Expr, span: SourceRange) -> core.Expr:
    return builtin("ori_panic", NEVER, span, message)


def catching(body: core.Expr, span: SourceRange) -> core.Expr:
    payload = Unsolved() if is_never(body.ty) else body.ty
    return core.Catch(Type(TypeName.RESULT, (payload, STR)), span, body)
