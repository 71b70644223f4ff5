"""Calls of functions, constructors and closures, and how arguments meet parameters."""

from collections.abc import Mapping, Sequence

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.build import sequence, temporary
from arctui.ori.builtin.check.catalogue import DeclaredVariant
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.types import (
    Ty,
    TypeName,
    arguments_of,
    is_known,
    name_of,
    spell,
    tuple_of,
    unify,
    with_unknowns,
)
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax import tree
from arctui.support.text import plural

WrittenCall = tree.Call | tree.MethodCall


def arrange(
    cx: Context,
    params: Mapping[str, Ty],
    args: Sequence[tree.Argument],
    env: Env,
    span: SourceRange,
    *,
    receiver: core.Expr | None = None,
    defaults: Mapping[str, tree.Expr] | None = None,
    lenient: bool = False,
) -> tuple[list[core.Expr], list[core.Expr]]:
    """Statements to run first, and the arguments in the parameters' order. They are evaluated as written.

    `lenient` takes labels that the parameters lack by position, as upstream does for builtins.
    """
    if lenient and any(arg.label and arg.label not in params for arg in args):
        args = without_labels(args)
    given = _check_written(cx, params, args, env, receiver)
    for name, ty in params.items():
        if name in given:
            continue
        if defaults is None or name not in defaults:
            raise CompileError(f"`{name}` is missing", span)
        given[name] = cx.check(defaults[name], env.detached(), ty)
    statements: list[core.Expr] = []
    if list(given) != list(params):
        given = {name: temporary(value, env.depth, statements) for name, value in given.items()}
    return statements, [given[name] for name in params]


def without_labels(args: Sequence[tree.Argument]) -> list[tree.Argument]:
    return [tree.Argument(arg.span, None, arg.value) for arg in args]


def _check_written(
    cx: Context, params: Mapping[str, Ty], args: Sequence[tree.Argument], env: Env, receiver: core.Expr | None
) -> dict[str, core.Expr]:
    """Each argument under its parameter's name, in the order of writing."""
    given = {}
    if receiver:
        given["self"] = cx.expect(receiver, params["self"])
    labels = {arg.label for arg in args}
    unlabelled = iter([name for name in params if name not in labels and name not in given])
    for arg in args:
        name = next(unlabelled, None) if arg.label is None else arg.label
        if name is None:
            raise CompileError("one argument too many", arg.span)
        if name in given:
            raise CompileError(f"`{name}` is given twice", arg.span)
        if name not in params:
            raise CompileError(f"there is no parameter `{name}`", arg.span)
        given[name] = cx.check(arg.value, env, params[name])
        cx.wake()
    return given


def follow_hint(result: Ty, hint: Ty | None) -> None:
    """Let the wanted type flow into the arguments, where it cannot be wrong to."""
    if hint and is_known(result) and name_of(result) == name_of(hint):
        unify(result, hint)


def call_function(
    cx: Context, callee: core.Callee, node: WrittenCall, env: Env, hint: Ty | None, receiver: core.Expr | None = None
) -> core.Expr:
    decl = callee.decl
    params = cx.catalogue.param_types(decl, callee.bindings)
    if receiver is None:
        cx.catalogue.require_unchanging(callee, node.span)
    elif not decl.takes_self:
        raise CompileError(f"@{decl.name} takes no `self`; call it on its type", node.span)
    result = cx.catalogue.resolve(decl.result, callee.bindings)
    follow_hint(result, hint)
    defaults = {param.name: param.default for param in decl.params if param.default}
    statements, args = arrange(cx, params, node.args, env, node.span, receiver=receiver, defaults=defaults)
    if cx.catalogue.changes_self(callee):
        result = tuple_of(params["self"], result)
    return sequence(statements, core.FunctionCall(result, node.span, callee, args))


def construct(
    cx: Context, variant: DeclaredVariant, args: Sequence[tree.Argument], span: SourceRange, env: Env, hint: Ty | None
) -> core.Expr:
    ty = variant.fresh_type()
    follow_hint(ty, hint)
    fields = cx.catalogue.fields(ty, variant.position)
    if ty.name == TypeName.RESULT and not args:
        # `Ok()` is `Ok(())`.
        args = [tree.Argument(span, None, tree.Literal(span, None))]
    statements, values = arrange(cx, fields, args, env, span, lenient=len(fields) == 1)
    return sequence(statements, core.MakeRecord(ty, span, variant.tag, values))


def call_closure(cx: Context, closure: core.Expr, node: WrittenCall, env: Env) -> core.Expr:
    ty = with_unknowns(TypeName.FUNCTION, len(node.args) + 1)
    cx.wake()
    if not unify(closure.ty, ty):
        if name_of(closure.ty) != TypeName.FUNCTION:
            raise CompileError(f"this `{spell(closure.ty)}` is no function", closure.span)
        arity = len(arguments_of(closure.ty)) - 1
        raise CompileError(f"this `{spell(closure.ty)}` takes {plural(arity, 'argument')}", closure.span)
    *params, result = ty.args
    args = [cx.check(arg.value, env, param) for arg, param in zip(node.args, params, strict=True)]
    cx.wake()
    return core.ClosureCall(result, node.span, closure, args)
