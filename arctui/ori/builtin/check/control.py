"""Blocks, bindings, assignments, branches and loops."""

from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import sequence, unit
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.indexing import element_of
from arctui.ori.builtin.check.lambdas import declare_generic, is_open
from arctui.ori.builtin.check.operators import combine
from arctui.ori.builtin.check.patterns import check_pattern, require_cover
from arctui.ori.builtin.check.places import Assignable
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import (
    BOOL,
    NEVER,
    VOID,
    Ty,
    TypeName,
    Unsolved,
    arguments_of,
    is_known,
    is_never,
    list_of,
    name_of,
    spell,
)
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax import tree


def infer_block(cx: Context, node: tree.Block, env: Env, hint: Ty | None) -> core.Block:
    env = env.inner()
    statements = []
    for written in node.statements:
        if isinstance(written, tree.Let):
            statement, env = check_let(cx, written, env)
        else:
            statement = cx.infer(written, env)
        statements.append(statement)
    if node.result:
        result = cx.infer(node.result, env, hint)
        return core.Block(result.ty, node.span, statements, result)
    diverges = any(is_never(statement.ty) for statement in statements)
    return core.Block(NEVER if diverges else VOID, node.span, statements, unit(node.span))


def check_let(cx: Context, node: tree.Let, env: Env) -> tuple[core.Expr, Env]:
    """The statement, and what the statements after it can see."""
    target = node.pattern
    if isinstance(node.value, tree.Lambda) and isinstance(target, tree.NamePattern):
        is_generic = node.type is None and is_open(node.value) and target.name not in cx.assigned_names
        if is_generic:
            generic = declare_generic(cx, target.name, node.value, env)
            return generic.binding, env.declare(generic)
    ty = cx.resolve(node.type)
    value = cx.check(node.value, env, ty)
    pattern, env = check_pattern(cx, target, ty, env, mutable=True)
    if not core.tests_length(pattern):
        require_cover(cx, [pattern], target.span, "this pattern can fail; use `match`")
    return core.Let(VOID, node.span, pattern, value), env


def infer_assign(cx: Context, node: tree.Assign, env: Env) -> core.Expr:
    target = Assignable(cx, node.target, env)
    value = cx.infer(node.value, env, target.value.ty)
    if node.operator is not None:
        value = combine(cx, node.operator, target.value, value, node.span)
    return sequence(target.statements, target.store(value, node.span))


def _common_type(cx: Context, branches: list[core.Expr]) -> Ty:
    """The one type of several branches, of which some may never finish."""
    ty = next((branch.ty for branch in branches if not is_never(branch.ty)), NEVER)
    for branch in branches:
        cx.expect(branch, ty)
    return ty


def infer_if(cx: Context, node: tree.If, env: Env, hint: Ty | None) -> core.Expr:
    condition = cx.check(node.condition, env, BOOL)
    then = cx.infer(node.then, env, hint)
    if node.otherwise is None:
        return core.If(VOID, node.span, condition, cx.expect(then, VOID), unit(node.span))
    otherwise = cx.infer(node.otherwise, env, hint if is_known(hint) else then.ty)
    return core.If(_common_type(cx, [then, otherwise]), node.span, condition, then, otherwise)


def _check_guard(cx: Context, node: tree.Expr | None, env: Env) -> core.Expr | None:
    """A guard that is simply `true` needs no code."""
    if node is None:
        return None
    guard = cx.check(node, env, BOOL)
    if isinstance(guard, core.Constant) and guard.value:
        return None
    return guard


def infer_match(cx: Context, node: tree.Match, env: Env, hint: Ty | None) -> core.Expr:
    subject = cx.infer(node.subject, env)
    cx.wake()
    arms = []
    unguarded = []
    for arm in node.arms:
        pattern, inner = check_pattern(cx, arm.pattern, subject.ty, env.inner())
        if arm.guard is None:
            unguarded.append(pattern)
        guard = _check_guard(cx, arm.guard, inner)
        arms.append(core.Arm(pattern, guard, cx.infer(arm.body, inner, hint)))
    require_cover(cx, unguarded, node.span, f"this match does not cover every `{spell(subject.ty)}`")
    return core.Match(_common_type(cx, [arm.body for arm in arms]), node.span, subject, arms)


def infer_loop(cx: Context, node: tree.Loop, env: Env) -> core.Expr:
    target = core.LoopTarget(core.LoopKind.LOOP, node.label, Unsolved())
    body = cx.infer(node.body, env.inside_loop(target))
    return core.Loop(target.carries if target.broken else NEVER, node.span, target, body)


def infer_for(cx: Context, node: tree.For, env: Env, hint: Ty | None) -> core.Expr:
    source = cx.infer(node.source, env)
    if node.yields:
        target = core.LoopTarget(core.LoopKind.YIELD, node.label, _yielded_type(node, hint))
    else:
        target = core.LoopTarget(core.LoopKind.FOR, node.label, VOID)
    element = element_of(cx.type_of(source), source.span)
    pattern, inner = check_pattern(cx, node.pattern, element, env.inside_loop(target))
    require_cover(cx, [pattern], node.pattern.span, "this pattern can fail; use `match` in the loop")
    guard = _check_guard(cx, node.guard, inner)
    if not node.yields:
        return core.For(VOID, node.span, target, pattern, source, guard, cx.infer(node.body, inner))
    body = cx.check(node.body, inner, target.carries)
    return core.For(list_of(target.carries), node.span, target, pattern, source, guard, body)


def _yielded_type(node: tree.For, hint: Ty | None) -> Ty:
    if name_of(hint) in (TypeName.MAP, TypeName.SET):
        raise refuse("`for ... yield` into a map or a Set", node.span)
    if hint and name_of(hint) == TypeName.LIST:
        return arguments_of(hint)[0]
    return Unsolved()


def infer_break(cx: Context, node: tree.Break, env: Env) -> core.Expr:
    target = _find_loop(node, "break", env)
    if target.kind is not core.LoopKind.LOOP:
        return core.Break(NEVER, node.span, target, _last_item(cx, node, "break", target, env))
    target.broken = True
    value = tree.Literal(node.span, None) if node.value is None else node.value
    return core.Break(NEVER, node.span, target, cx.check(value, env, target.carries))


def infer_continue(cx: Context, node: tree.Continue, env: Env) -> core.Expr:
    target = _find_loop(node, "continue", env)
    return core.Continue(NEVER, node.span, target, _last_item(cx, node, "continue", target, env))


def _find_loop(node: tree.Break | tree.Continue, keyword: str, env: Env) -> core.LoopTarget:
    for target in reversed(env.loops):
        if node.label is None or node.label == target.label:
            return target
    wanted = f"a loop labelled `{node.label}`" if node.label else "a loop"
    raise CompileError(f"`{keyword}` is outside {wanted}", node.span)


def _last_item(
    cx: Context, node: tree.Break | tree.Continue, keyword: str, target: core.LoopTarget, env: Env
) -> core.Expr | None:
    """What a turn that is cut short adds to the list, which only a `yield` loop has."""
    if node.value is None:
        return None
    if target.kind is not core.LoopKind.YIELD:
        raise CompileError(f"this `{keyword}` takes no value", node.span)
    return cx.check(node.value, env, target.carries)
