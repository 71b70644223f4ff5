"""The functions that every program has. A user's own function of the same name comes first."""

from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.assertions import call_assertion
from arctui.ori.builtin.check.build import builtin, constant, sequence
from arctui.ori.builtin.check.calls import call_function
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.operators import convert
from arctui.ori.builtin.check.prelude_call import PreludeCall, catching, panic_with
from arctui.ori.builtin.check.scope import Env
from arctui.ori.builtin.check.signatures import builtin_function, declaration_of
from arctui.ori.builtin.check.text import join_text, to_str
from arctui.ori.builtin.check.types import (
    STR,
    VOID,
    Ty,
    TypeName,
    Unsolved,
    name_of,
)
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.builtin.modules.namespace import LibraryFunction
from arctui.ori.builtin.syntax import tree
from arctui.ori.dialect.builtin_row import Builtin
from arctui.support.text import plural

_AS_METHODS = ("len", "is_empty", "is_some", "is_none", "is_ok", "is_err", "min", "max", "compare")
_GIVING_UP = {"todo": "not yet implemented", "unreachable": "reached unreachable code"}
_REFUSED = (
    "parallel",
    "spawn",
    "timeout",
    "cache",
    "nursery",
    "thread_id",
    "byte",
    "embed",
    "dbg",
    "compile_error",
)
_RECURSE_PARAMS = {"condition", "base", "step"}
ONE_ARGUMENT = ("str", "int", "float", "print", "len", "is_empty", "is_some", "is_none", "is_ok", "is_err")
"""These can be passed as values."""


def call_prelude(cx: Context, name: str, node: tree.Call, env: Env, hint: Ty | None) -> core.Expr | None:
    """None if the prelude has no such function."""
    if name in _REFUSED or name.startswith("channel"):
        raise refuse(f"`{name}`", node.span)
    call = PreludeCall(cx, node, env, hint)
    if name in _AS_METHODS and node.args:
        return call.as_method(name)
    if name == "panic":
        return panic_with(call.only_argument(STR), call.span)
    if name in _GIVING_UP:
        return _give_up(name, call)
    if name.startswith("assert"):
        return call_assertion(name, call, imported=False)
    if row := builtin_function(name):
        return _call_declared(row, call)
    return _call_other(name, call)


def call_library(cx: Context, function: LibraryFunction, node: tree.Call, env: Env, hint: Ty | None) -> core.Expr:
    """A function that was imported from `std.testing` or `std.prelude`."""
    if len(node.args) != function.arity:
        raise CompileError(f"`{function.name}` takes {plural(function.arity, 'argument')}", node.span)
    call = PreludeCall(cx, node, env, hint)
    return call_assertion(function.name, call, imported=True) or call.as_method(function.name)


def _call_declared(row: Builtin, call: PreludeCall) -> core.Expr:
    decl = declaration_of(row)
    catalogue = call.cx.catalogue
    bindings: dict[str, Ty] = {"U": Unsolved()}
    statements, values = call.arguments(**catalogue.param_types(decl, bindings))
    return sequence(statements, builtin(row.name, catalogue.resolve(decl.result, bindings), call.span, *values))


def _call_other(name: str, call: PreludeCall) -> core.Expr | None:
    cx = call.cx
    span = call.span
    match name:
        case "print":
            return _print(call)
        case TypeName.STR | TypeName.INT | TypeName.FLOAT:
            return convert(cx, call.only_argument(), name, span)
        case "catch":
            args = call.node.args
            body = cx.infer(args[0].value, call.env) if len(args) == 1 else call.only_argument()
            return catching(body, span)
        case "recurse":
            return _recurse(call)
        case "self":
            return call_function(cx, cx.callee, call.node, call.env, call.hint)
    return None


def _print(call: PreludeCall) -> core.Expr:
    cx = call.cx
    value = call.only_argument()

    def note_its_type() -> None:
        if name_of(value.ty) not in (TypeName.STR, TypeName.NEVER):
            cx.catalogue.prints_only_strings = False

    cx.last_checks.append(note_its_type)
    return builtin("ori_print", VOID, call.span, to_str(cx, value))


def _give_up(name: str, call: PreludeCall) -> core.Expr:
    span = call.span
    if not call.node.args:
        return panic_with(constant(_GIVING_UP[name], span), span)
    reason = call.only_argument(STR)
    return panic_with(join_text([constant(f"{_GIVING_UP[name]}: ", span), reason], span), span)


def _recurse(call: PreludeCall) -> core.Expr:
    given = {str(arg.label): arg.value for arg in call.node.args}
    if extra := given.keys() - _RECURSE_PARAMS:
        raise refuse(f"`recurse` with `{min(extra)}:`", call.span)
    if missing := _RECURSE_PARAMS - given.keys():
        raise CompileError(f"`recurse` needs `{min(missing)}:`", call.span)
    choice = tree.If(call.span, given["condition"], given["base"], given["step"])
    return call.cx.infer(choice, call.env, call.hint)
