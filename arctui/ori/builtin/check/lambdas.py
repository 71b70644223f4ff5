"""Lambdas. A body is checked only once its parameters' types are known, which may be at a later call."""

from contextlib import suppress

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import bind, read, unit
from arctui.ori.builtin.check.context import Context, TypeNotKnown
from arctui.ori.builtin.check.scope import Env, GenericLambda, LambdaCopy
from arctui.ori.builtin.check.types import VOID, Ty, Type, TypeName, arguments_of, function_of, name_of, settle, unify
from arctui.ori.builtin.syntax import tree


def infer_lambda(cx: Context, node: tree.Lambda, env: Env, hint: Ty | None) -> core.Lambda:
    depth = env.depth + 1
    params = [core.Local(param.name, cx.resolve(param.type), depth=depth) for param in node.params]
    param_types = [param.ty for param in params]
    result = cx.resolve(node.result)
    ty = function_of(*param_types, result)
    if hint and name_of(hint) == TypeName.FUNCTION and len(arguments_of(hint)) == len(ty.args):
        unify(ty, hint)

    def check_body() -> core.Expr:
        inner = env.inside_lambda(result)
        for param in params:
            inner = inner.declare(param)
        return cx.check(node.body, inner, result)

    return core.Lambda(ty, node.span, params, depth, cx.defer(result, node.body.span, param_types, check_body))


def is_open(node: tree.Lambda) -> bool:
    """Whether a lambda, or one that it returns, leaves a type to its callers."""
    if any(param.type is None for param in node.params):
        return True
    if not node.params and node.result is None:
        return True
    return isinstance(node.body, tree.Lambda) and is_open(node.body)


def declare_generic(cx: Context, name: str, node: tree.Lambda, env: Env) -> GenericLambda:
    generic = GenericLambda(name, node, env, core.Deferred(VOID, node.span))
    if not cx.rehearsing:
        cx.generic_lambdas.append(generic)
    return generic


def copy_for_use(cx: Context, generic: GenericLambda, span: SourceRange, hint: Ty | None) -> core.Expr:
    closure = infer_lambda(cx, generic.node, generic.env, hint)
    use = core.Deferred(closure.ty, span)
    if not cx.rehearsing:
        generic.copies.append(LambdaCopy(use, closure))
    return use


def rehearse(cx: Context, unused: GenericLambda) -> None:
    """No code comes of it, but its errors are still errors, as far as they show without a caller."""
    last_checks = list(cx.last_checks)
    cx.rehearsing = True
    with suppress(TypeNotKnown):
        infer_lambda(cx, unused.node, unused.env, None)
        cx.drain()
    cx.rehearsing = False
    cx.postponed = []
    cx.last_checks = last_checks


def merge_copies(generic: GenericLambda) -> None:
    """Bind one copy for each type that it is used at, and make each use read its own."""
    kept: dict[Type, core.Local] = {}
    statements = []
    for copy in generic.copies:
        ty = settle(copy.closure.ty)
        if ty not in kept:
            kept[ty] = core.Local(generic.name, ty, depth=generic.env.depth)
            statements.append(bind(kept[ty], copy.closure))
        copy.use.resolve(read(kept[ty], copy.use.span))
    span = generic.binding.span
    generic.binding.resolve(core.Block(VOID, span, statements, unit(span)))
