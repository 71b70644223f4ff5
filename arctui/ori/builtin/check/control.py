"""Blocks, bindings, assignments, branches and loops."""

from arctui.ori.builtin.check.context import Context, Env, constant, sequence
from arctui.ori.builtin.check.core import Expr, Loop
from arctui.ori.builtin.check.lambdas import Template, is_open
from arctui.ori.builtin.check.operators import combine, element_of
from arctui.ori.builtin.check.patterns import check_pattern, require_cover
from arctui.ori.builtin.check.places import Place
from arctui.ori.builtin.check.types import BOOL, NEVER, VOID, Ty, Type, Unknown, arguments_of, name_of, spell, unify
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.syntax.tree import Node


def infer_block(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    statements = []
    env = env.inner()
    for kid in node.kids:
        if kid.kind == "let":
            statement, env = check_let(cx, kid, env)
        else:
            statement = cx.infer(kid, env, hint if node.value and kid is node.kids[-1] else None)
        statements.append(statement)
    if not node.value:
        statements.append(constant(None, node.span))
    diverges = not node.value and any(name_of(statement.ty) == "Never" for statement in statements)
    return Expr("block", NEVER if diverges else statements[-1].ty, node.span, None, statements)


def check_let(cx: Context, node: Node, env: Env) -> tuple[Expr, Env]:
    target, declared, source = node.kids
    if target.kind in ("bind", "fixed") and not declared and is_open(source) and target.value not in cx.assigned:
        template = Template(cx, target.value, source, env)
        return template.binding, env.declare(target.value, template)
    ty = cx.resolve(declared) if declared else Unknown()
    value = cx.check(source, env, ty)
    pattern, env = check_pattern(cx, target, ty, env, mutable=True)
    # Upstream lets a list pattern stand in a `let`, and panics if the length is wrong.
    if not any(part.kind == "list" for part in pattern.walk()):
        require_cover(cx, [pattern], target.span, "this pattern can fail; use `match`")
    return Expr("let", VOID, node.span, pattern, [value]), env


def _join(cx: Context, branches: list[Expr]) -> Ty:
    """The one type of several branches, of which some may never finish."""
    ty = next((branch.ty for branch in branches if name_of(branch.ty) != "Never"), NEVER)
    for branch in branches:
        cx.expect(branch, ty)
    return ty


def infer_if(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    condition, then = cx.check(node.kids[0], env, BOOL), cx.infer(node.kids[1], env, hint)
    if not node.kids[2]:
        return Expr("if", VOID, node.span, None, [condition, cx.expect(then, VOID), constant(None, node.span)])
    otherwise = cx.infer(node.kids[2], env, hint if name_of(hint) else then.ty)
    return Expr("if", _join(cx, [then, otherwise]), node.span, None, [condition, then, otherwise])


def infer_match(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    subject = cx.infer(node.kids[0], env)
    cx.wake()
    patterns, covering, kids = [], [], [subject]
    for arm in node.kids[1:]:
        pattern, inner = check_pattern(cx, arm.kids[0], subject.ty, env.inner())
        patterns.append(pattern)
        covering += [] if arm.kids[1] else [pattern]
        kids.append(cx.check(arm.kids[1], inner, BOOL) if arm.kids[1] else constant(True, arm.span))
        kids.append(cx.infer(arm.kids[2], inner, hint))
    require_cover(cx, covering, node.span, f"this match does not cover every `{spell(subject.ty)}`")
    return Expr("match", _join(cx, kids[2::2]), node.span, patterns, kids)


def infer_loop(cx: Context, node: Node, env: Env, _hint: Ty | None) -> Expr:
    loop = Loop("loop", node.value, Unknown())
    body = cx.infer(node.kids[0], env.inner(loops=(*env.loops, loop)))
    return Expr("loop", loop.carries if loop.broken else NEVER, node.span, loop, [body])


def infer_for(cx: Context, node: Node, env: Env, hint: Ty | None) -> Expr:
    target, source_node, condition, body = node.kids
    source = cx.infer(source_node, env)
    loop = Loop(node.kind, node.value, Unknown() if node.kind == "yield" else VOID)
    if hint and name_of(hint) == "list" and node.kind == "yield":
        unify(loop.carries, arguments_of(hint)[0])
    if node.kind == "yield" and name_of(hint) in ("map", "Set"):
        raise refuse("`for ... yield` into a map or a Set", node.span)
    element = element_of(cx.known(source), source.span)
    loop.pattern, inner = check_pattern(cx, target, element, env.inner(loops=(*env.loops, loop)))
    require_cover(cx, [loop.pattern], target.span, "this pattern can fail; use `match` in the loop")
    kids = [source, cx.check(condition, inner, BOOL) if condition else constant(True, node.span)]
    if node.kind == "for":
        return Expr("for", VOID, node.span, loop, [*kids, cx.infer(body, inner)])
    return Expr("yield", Type("list", (loop.carries,)), node.span, loop, [*kids, cx.check(body, inner, loop.carries)])


def infer_leave(cx: Context, node: Node, env: Env, _hint: Ty | None) -> Expr:
    loop = next((loop for loop in reversed(env.loops) if node.value in (None, loop.label)), None)
    if not loop:
        raise CompileError(
            f"`{node.kind}` is outside " + (f"a loop labelled `{node.value}`" if node.value else "a loop"), node.span
        )
    ends_loop = node.kind == "break" and loop.kind == "loop"
    loop.broken |= ends_loop
    if node.kids[0] and not ends_loop and loop.kind != "yield":
        raise CompileError(f"this `{node.kind}` takes no value", node.span)
    value = node.kids[0] or (Node("literal", node.span) if ends_loop else None)
    return Expr(node.kind, NEVER, node.span, loop, [cx.check(value, env, loop.carries)] if value else [])


def infer_assign(cx: Context, node: Node, env: Env, _hint: Ty | None) -> Expr:
    place = Place(cx, node.kids[0], env)
    value = cx.infer(node.kids[1], env, place.value.ty)
    if node.value:
        value = combine(cx, node.value, place.value, value, node.span)
    return sequence(place.statements, place.store(value, node.span))
