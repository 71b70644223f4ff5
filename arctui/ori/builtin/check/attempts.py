"""`?` and `try` blocks. A block that `?` can leave is a loop that runs once, with `?` as its `break`."""

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check.context import Context, Env, constant
from arctui.ori.builtin.check.core import Expr, Local, Loop, Pattern
from arctui.ori.builtin.check.types import NEVER, Ty, Type, Unknown, arguments_of, name_of, spell, unify
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.tree import Node

_WRAPPERS = ("Option", "Result")


def open_attempt(env: Env, result: Ty) -> tuple[Loop, Env]:
    attempt = Loop("loop", None, result, broken=True)
    return attempt, env.inner(result=result, attempt=attempt)


def close_attempt(attempt: Loop, body: Expr) -> Expr:
    return Expr("loop", attempt.carries, body.span, attempt, [Expr("break", NEVER, body.span, attempt, [body])])


def infer_try_block(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    attempt, inner = open_attempt(env, Unknown())
    body = cx.infer(node.kids[0], inner, hint)
    cx.wake()
    # Versions of Ori differ on whether such a `let` unwraps its value.
    for written, statement in zip(node.kids[0].kids, body.kids, strict=False):
        if statement.kind == "let" and written.kids[2].kind != "try" and name_of(statement.kids[0].ty) in _WRAPPERS:
            raise refuse("binding an Option or a Result with no `?` in a `try` block", statement.span)
    kind = name_of(attempt.carries) or (name_of(body.ty) if name_of(body.ty) in _WRAPPERS else "Result")
    if name_of(body.ty) not in (kind, "Never"):
        wrapper = cx.catalogue.fresh(cx.catalogue.types[kind])
        body = Expr("record", wrapper, body.span, 0, [cx.expect(body, wrapper.args[0])])
    return close_attempt(attempt, cx.expect(body, attempt.carries))


def infer_try(cx: Context, node: Node, env: Env, _hint: Ty | None) -> Expr:
    value = cx.infer(node.kids[0], env)
    ty = cx.known(value)
    if ty.name not in _WRAPPERS:
        raise CompileError(f"`?` needs an Option or a Result, not `{spell(ty)}`", node.span)
    if not unify(env.result, Type(ty.name, (Unknown(), *ty.args[1:]))):
        raise CompileError(f"`?` on `{spell(ty)}` cannot leave code that gives `{spell(env.result)}`", node.span)
    if env.attempt:
        return _unwrap_or_leave(value, env.attempt, env.depth, node.span)
    return Expr("try", ty.args[0], node.span, None, [value])


def _unwrap_or_leave(wrapper: Expr, attempt: Loop, depth: int, span: SourceRange) -> Expr:
    """`match wrapper { Ok(v) -> v, Err(e) -> break Err(e) }`, or the same for an Option."""
    payloads = [Local("", ty, depth=depth) for ty in arguments_of(wrapper.ty)]
    binds = [Pattern("bind", local.ty, local, [Pattern("any", local.ty)]) for local in payloads]
    value, *error = (Expr("local", local.ty, span, local) for local in payloads)
    patterns = [Pattern("record", wrapper.ty, 0, binds[:1]), Pattern("record", wrapper.ty, 1, binds[1:])]
    leave = Expr("break", NEVER, span, attempt, [Expr("record", attempt.carries, span, 1, error)])
    return Expr("match", value.ty, span, patterns, [wrapper, constant(True, span), value, constant(True, span), leave])
