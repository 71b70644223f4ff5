"""`?` and `try` blocks. A block that `?` can leave is a loop that runs once, with `?` as its `break`."""

from arctui.ir.model import SourceRange
from arctui.machine.plain import FAILURE_TAG, SUCCESS_TAG
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import binding, read
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.control import infer_block
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import (
    NEVER,
    WRAPPERS,
    Ty,
    Type,
    TypeName,
    Unsolved,
    arguments_of,
    is_known,
    name_of,
    spell,
    unify,
    with_unknowns,
)
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax import tree


def new_attempt(result: Ty) -> core.LoopTarget:
    return core.LoopTarget(core.LoopKind.LOOP, None, result, broken=True)


def close_attempt(attempt: core.LoopTarget, body: core.Expr) -> core.Expr:
    return core.Loop(attempt.carries, body.span, attempt, core.Break(NEVER, body.span, attempt, body))


def infer_try_block(cx: Context, node: tree.TryBlock, env: Env, hint: Ty | None) -> core.Expr:
    attempt = new_attempt(Unsolved())
    cx.count_node(node.body.span)
    block = infer_block(cx, node.body, env.inside_attempt(attempt), hint)
    cx.wake()
    _refuse_wrapped_lets(node.body, block)
    wrapper_name = _wrapper_name(attempt, block)
    body: core.Expr = block
    if name_of(block.ty) not in (wrapper_name, TypeName.NEVER):
        wrapper = with_unknowns(wrapper_name, len(cx.catalogue.types[wrapper_name].generics))
        body = core.MakeRecord(wrapper, block.span, SUCCESS_TAG, [cx.expect(block, wrapper.args[0])])
    return close_attempt(attempt, cx.expect(body, attempt.carries))


def _refuse_wrapped_lets(written: tree.Block, checked: core.Block) -> None:
    """Versions of Ori differ on whether such a `let` unwraps its value."""
    for node, expr in zip(tree.children(written), core.children(checked), strict=True):
        if not isinstance(node, tree.Let) or not isinstance(expr, core.Let):
            continue
        if not isinstance(node.value, tree.Try) and name_of(expr.value.ty) in WRAPPERS:
            raise refuse("binding an Option or a Result with no `?` in a `try` block", expr.span)


def _wrapper_name(attempt: core.LoopTarget, block: core.Block) -> str:
    """A `?` inside the block decides whether it gives an Option or a Result; failing that, its last expression."""
    if is_known(attempt.carries):
        return name_of(attempt.carries)
    if name_of(block.ty) in WRAPPERS:
        return name_of(block.ty)
    return TypeName.RESULT


def infer_try(cx: Context, node: tree.Try, env: Env) -> core.Expr:
    wrapper = cx.infer(node.value, env)
    ty = cx.type_of(wrapper)
    if ty.name not in WRAPPERS:
        raise CompileError(f"`?` needs an Option or a Result, not `{spell(ty)}`", node.span)
    payload, *error = ty.args
    if not unify(env.result, Type(ty.name, (Unsolved(), *error))):
        raise CompileError(f"`?` on `{spell(ty)}` cannot leave code that gives `{spell(env.result)}`", node.span)
    if env.attempt:
        return _unwrap_or_leave(wrapper, env.attempt, env.depth, node.span)
    return core.Try(payload, node.span, wrapper)


def _unwrap_or_leave(wrapper: core.Expr, attempt: core.LoopTarget, depth: int, span: SourceRange) -> core.Match:
    """`match wrapper { Ok(v) -> v, Err(e) -> break Err(e) }`, or the same for an Option, which has no error."""
    payload, *errors = [core.Local("", ty, depth=depth) for ty in arguments_of(wrapper.ty)]
    succeeded = core.RecordPattern(wrapper.ty, SUCCESS_TAG, [binding(payload)])
    failed = core.RecordPattern(wrapper.ty, FAILURE_TAG, [binding(error) for error in errors])
    failure = core.MakeRecord(attempt.carries, span, FAILURE_TAG, [read(error, span) for error in errors])
    arms = [
        core.Arm(succeeded, None, read(payload, span)),
        core.Arm(failed, None, core.Break(NEVER, span, attempt, failure)),
    ]
    return core.Match(payload.ty, span, wrapper, arms)
