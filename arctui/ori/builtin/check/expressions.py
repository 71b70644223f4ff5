"""Sends each kind of expression to its rule, and says what a name means."""

from typing import assert_never

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import attempts, control, core, literals, operators
from arctui.ori.builtin.check.aliases import member_of_module
from arctui.ori.builtin.check.build import constant, read
from arctui.ori.builtin.check.calls import call_closure, call_function, construct
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.indexing import infer_index, infer_length, select_field
from arctui.ori.builtin.check.lambdas import copy_for_use, infer_lambda
from arctui.ori.builtin.check.methods import infer_method_call, named_type
from arctui.ori.builtin.check.prelude import ONE_ARGUMENT, call_library, call_prelude
from arctui.ori.builtin.check.scope import Env, GenericLambda
from arctui.ori.builtin.check.text import infer_template
from arctui.ori.builtin.check.types import Ty, function_of
from arctui.ori.builtin.errors import CompileError, ErrorKind
from arctui.ori.builtin.modules.namespace import LibraryFunction
from arctui.ori.builtin.syntax import tree


def infer_expression(cx: Context, node: tree.Expr, env: Env, hint: Ty | None) -> core.Expr:  # noqa: C901
    # The cases are tried in turn, so the commonest come first.
    match node:
        case tree.Name():
            return _name(cx, node, env, hint)
        case tree.Literal():
            return constant(node.value, node.span)
        case tree.Binary():
            return operators.infer_binary(cx, node, env, hint)
        case tree.MethodCall():
            return infer_method_call(cx, node, env, hint)
        case tree.Call():
            return _call(cx, node, env, hint)
        case tree.Block():
            return control.infer_block(cx, node, env, hint)
        case tree.Assign():
            return control.infer_assign(cx, node, env)
        case tree.If():
            return control.infer_if(cx, node, env, hint)
        case tree.FieldAccess():
            return _field(cx, node, env, hint)
        case tree.For():
            return control.infer_for(cx, node, env, hint)
        case tree.ListLiteral():
            return literals.infer_list(cx, node, env, hint)
        case tree.Index():
            return infer_index(cx, node, env)
        case tree.Match():
            return control.infer_match(cx, node, env, hint)
        case tree.TemplateString():
            return infer_template(cx, node, env)
        case tree.Lambda():
            return infer_lambda(cx, node, env, hint)
        case tree.StructLiteral():
            return literals.infer_struct(cx, node, env, hint)
        case tree.TupleLiteral():
            return literals.infer_tuple(cx, node, env, hint)
        case tree.MapLiteral():
            return literals.infer_map(cx, node, env, hint)
        case tree.RangeLiteral():
            return literals.infer_range(cx, node, env)
        case tree.Unary():
            return operators.infer_unary(cx, node, env, hint)
        case tree.Cast():
            return operators.infer_cast(cx, node, env)
        case tree.Loop():
            return control.infer_loop(cx, node, env)
        case tree.Break():
            return control.infer_break(cx, node, env)
        case tree.Continue():
            return control.infer_continue(cx, node, env)
        case tree.Try():
            return attempts.infer_try(cx, node, env)
        case tree.TryBlock():
            return attempts.infer_try_block(cx, node, env, hint)
        case tree.Length():
            return infer_length(node, env)
        case tree.Let():
            # Outside a block, nothing follows that could see its names.
            statement, _ = control.check_let(cx, node, env)
            return statement
        case _:
            assert_never(node)


def _name(cx: Context, node: tree.Name, env: Env, hint: Ty | None) -> core.Expr:
    catalogue = cx.catalogue
    meaning = env.find(node.name)
    if isinstance(meaning, core.Local):
        return read(meaning, node.span)
    if isinstance(meaning, GenericLambda):
        return copy_for_use(cx, meaning, node.span, hint)
    names = catalogue.names_at(node.span)
    if definition := names.constants.get(node.name):
        return _expand_constant(cx, node, definition, env)
    function = names.functions.get(node.name)
    if isinstance(function, tree.FunctionDecl):
        return _function_value(cx, function, node.span)
    if isinstance(function, LibraryFunction):
        return infer_lambda(cx, _as_lambda(node, function.arity), env, hint)
    if variant := catalogue.variant(node.name, hint, node.span):
        if variant.field_names:
            return infer_lambda(cx, _as_lambda(node, len(variant.field_names)), env, hint)
        return construct(cx, variant, [], node.span, env, hint)
    if node.name in ONE_ARGUMENT:
        return infer_lambda(cx, _as_lambda(node, 1), env, hint)
    raise CompileError(f"`{node.name}` is not defined", node.span, ErrorKind.UNKNOWN_NAME)


def _expand_constant(cx: Context, use: tree.Name, definition: tree.Let, env: Env) -> core.Expr:
    if definition.span in cx.constants_open:
        raise CompileError(f"`${use.name}` is defined in terms of itself", use.span)
    cx.constants_open.add(definition.span)
    value = cx.check(definition.value, env.detached(), cx.resolve(definition.type))
    cx.constants_open.remove(definition.span)
    return value


def _function_value(cx: Context, decl: tree.FunctionDecl, span: SourceRange) -> core.FunctionValue:
    callee = cx.catalogue.function(decl)
    params = [cx.catalogue.resolve(param.type, callee.bindings) for param in decl.params]
    result = cx.catalogue.resolve(decl.result, callee.bindings)
    return core.FunctionValue(function_of(*params, result), span, callee)


def _as_lambda(function: tree.Name, arity: int) -> tree.Lambda:
    """`(a, b) -> function(a, b)`, for a constructor or a prelude function that is used as a value."""
    span = function.span
    params = [tree.LambdaParam(str(number)) for number in range(arity)]
    args = [tree.Argument(span, None, tree.Name(span, param.name)) for param in params]
    return tree.Lambda(span, params, None, tree.Call(span, function, args))


def _call(cx: Context, node: tree.Call, env: Env, hint: Ty | None) -> core.Expr:
    function = node.function
    if isinstance(function, tree.Name) and not env.find(function.name):
        declared = cx.catalogue.names_at(function.span).functions.get(function.name)
        if isinstance(declared, tree.FunctionDecl):
            return call_function(cx, cx.catalogue.function(declared), node, env, hint)
        if isinstance(declared, LibraryFunction):
            return call_library(cx, declared, node, env, hint)
        if variant := cx.catalogue.variant(function.name, hint, function.span):
            return construct(cx, variant, node.args, node.span, env, hint)
        if expr := call_prelude(cx, function.name, node, env, hint):
            return expr
    return call_closure(cx, cx.infer(function, env), node, env)


def _field(cx: Context, node: tree.FieldAccess, env: Env, hint: Ty | None) -> core.Expr:
    if member := member_of_module(cx, node, env):
        return _name(cx, member, env, hint)
    owner = named_type(cx, node.whole, env)
    if variant := cx.catalogue.variant_of(owner, node.name):
        return construct(cx, variant, [], node.span, env, hint)
    return select_field(cx, cx.infer(node.whole, env), node.name, node.span)
