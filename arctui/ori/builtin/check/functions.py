"""Check one function, at one choice of its type arguments."""

from arctui.ir.vocabulary import NO_TAG
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.attempts import close_attempt, new_attempt
from arctui.ori.builtin.check.build import read, sequence, temporary
from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.expressions import infer_expression
from arctui.ori.builtin.check.lambdas import merge_copies, rehearse
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import settle, tuple_of
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax import tree


def check_function(catalogue: Catalogue, callee: core.Callee) -> core.CoreFunction:
    decl = callee.decl
    cx = Context(catalogue, callee, infer_expression)
    params = [core.Local(param.name, cx.resolve(param.type), mutable=param.name == "self") for param in decl.params]
    if len({param.name for param in params}) < len(params):
        raise CompileError("two parameters have one name", decl.span)
    env = Env.of_function(cx.resolve(decl.result))
    for param in params:
        env = env.declare(param)
    if catalogue.changes_self(callee):
        body = _with_new_self(cx, params[0], env)
        result = body.ty
    else:
        body = cx.check(cx.body, env, env.result)
        result = env.result
    _resolve_deferred(cx)
    exprs = list(core.walk(body))
    _settle_types(catalogue, exprs)
    callees = [expr.callee for expr in exprs if isinstance(expr, (core.FunctionCall, core.FunctionValue))]
    catches = any(isinstance(expr, core.Catch) for expr in exprs)
    return core.CoreFunction(callee.name, decl.span, params, settle(result), body, callees, catches)


def _with_new_self(cx: Context, receiver: core.Local, env: Env) -> core.Expr:
    """The body of a method that changes `self`, as the pair of `self` and the result. `?` must give that too."""
    span = cx.body.span
    if any(isinstance(node, tree.Try) for node in tree.walk(cx.body)):
        attempt = new_attempt(env.result)
        body = close_attempt(attempt, cx.check(cx.body, env.inside_attempt(attempt), env.result))
    else:
        body = cx.check(cx.body, env, env.result)
    statements: list[core.Expr] = []
    result = temporary(body, env.depth, statements)
    both = core.MakeRecord(tuple_of(receiver.ty, env.result), span, NO_TAG, [read(receiver, span), result])
    return sequence(statements, both)


def _resolve_deferred(cx: Context) -> None:
    cx.drain()
    for generic in cx.generic_lambdas:
        if not generic.copies:
            rehearse(cx, generic)
    for check in cx.last_checks:
        check()
    for generic in cx.generic_lambdas:
        merge_copies(generic)


def _settle_types(catalogue: Catalogue, exprs: list[core.Expr]) -> None:
    types = set()
    for expr in exprs:
        settled = settle(expr.ty)
        expr.ty = settled
        types.add(settled)
    for ty in types:
        catalogue.require_finite(ty)
