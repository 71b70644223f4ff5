"""Lambdas. A body is checked only once its parameters' types are known, which may be at a later call."""

from contextlib import suppress

from arctui.ori.builtin.check.context import Context, Env, TypeNotKnown, bind, constant
from arctui.ori.builtin.check.core import Expr, Lambda, Local
from arctui.ori.builtin.check.types import VOID, Ty, Type, Unknown, arguments_of, name_of, settle, unify
from arctui.ori.builtin.syntax.tree import Node


def infer_lambda(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    declared, body, *params = node.kids
    types = [cx.resolve(param.kids[0]) if param.kids[0] else Unknown() for param in params]
    result = cx.resolve(declared) if declared else Unknown()
    ty = Type("fn", (*types, result))
    if hint and name_of(hint) == "fn" and len(arguments_of(hint)) == len(ty.args):
        unify(ty, hint)
    locals_ = [
        Local(param.value, param_type, depth=env.depth + 1) for param, param_type in zip(params, types, strict=True)
    ]
    expr = Expr("lambda", ty, node.span, Lambda(locals_, env.depth + 1))

    def check_body() -> None:
        inner = env.inner(result=result, loops=(), depth=env.depth + 1, length=None, attempt=None)
        for local in locals_:
            inner = inner.declare(local.name, local)
        expr.kids = [cx.check(body, inner, result)]

    cx.postpone(types, check_body)
    return expr


def is_open(node: Node) -> bool:
    """Whether a lambda, or one that it returns, leaves a type to its callers."""
    if node.kind != "lambda":
        return False
    declared, body, *params = node.kids
    return not all(param.kids[0] for param in params) or not (params or declared) or is_open(body)


class Template:
    """`let id = x -> x` may be used at several types, so each use gets a copy; equal copies are merged at the end."""

    def __init__(self, cx: Context, name: str, node: Node, env: Env) -> None:
        self._cx, self._name, self._node, self._env = cx, name, node, env
        self.binding = Expr("block", VOID, node.span, None, [constant(None, node.span)])
        self._uses: list[tuple[Expr, Expr]] = []
        if not cx.rehearsing:
            cx.templates.append(self)

    def use(self, node: Node, hint: Ty | None) -> Expr:
        copy = infer_lambda(self._cx, self._node, self._env, hint)
        use = Expr("local", copy.ty, node.span, Local(self._name, copy.ty, depth=self._env.depth))
        if not self._cx.rehearsing:
            self._uses.append((use, copy))
        return use

    def check_if_unused(self) -> None:
        """No code comes of it, but its errors are still errors, as far as they show without a caller."""
        if not self._uses:
            cx, checks = self._cx, list(self._cx.last_checks)
            cx.rehearsing = True
            with suppress(TypeNotKnown):
                infer_lambda(cx, self._node, self._env, None)
                cx.drain()
            cx.postponed, cx.last_checks, cx.rehearsing = [], checks, False

    def merge(self) -> None:
        kept: dict[Type, Local] = {}
        for use, copy in self._uses:
            if kept.setdefault(settle(copy.ty), use.value) is use.value:
                self.binding.kids.insert(-1, bind(use.value, copy))
            use.value = kept[settle(copy.ty)]


def find_captures(expr: Expr) -> None:
    info: Lambda = expr.value
    used = (part.value for part in expr.kids[0].walk() if part.kind == "local")
    info.captures = list(dict.fromkeys(local for local in used if local.depth < info.depth))
