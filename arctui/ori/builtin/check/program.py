"""Check a whole module, making one copy of each generic function for each use of it."""

from collections import deque

from msgspec import Struct

from arctui.machine.plain import NO_TAG
from arctui.ori.builtin.check.attempts import close_attempt, open_attempt
from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.context import Context, Env, Names, sequence
from arctui.ori.builtin.check.core import Callee, CoreFunction, Expr, Local
from arctui.ori.builtin.check.expressions import infer_expression
from arctui.ori.builtin.check.lambdas import find_captures
from arctui.ori.builtin.check.receivers import find_changing_methods
from arctui.ori.builtin.check.types import STR, Type, TypeTooLarge, name_of, settle
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax.tree import Module
from arctui.support.job import Job

MAX_INSTANCES = 5000
_CODES = {"list": "L", "Option": "O", "Set": "Se", "map": "M", "Result": "R", "tuple": "T", "fn": "F", "Iterator": "It"}


class CoreProgram(Struct):
    functions: dict[str, CoreFunction]
    catalogue: Catalogue


def check_module(module: Module, job: Job) -> CoreProgram:
    try:
        catalogue = Catalogue(module)
        catalogue.changing = find_changing_methods(catalogue)
        methods = list(catalogue.plain_methods())
    except TypeTooLarge:
        first = module.types[0].span if module.types else module.impls[0].span
        raise CompileError("a declared type is too large", first) from None
    pending = deque(catalogue.function(decl) for decl in module.functions if not decl.generics)
    pending += methods
    functions: dict[str, CoreFunction] = {}
    instances = 0
    while pending:
        job.check()
        callee = pending.popleft()
        try:
            if _name(callee) in functions:
                continue
            if (instances := instances + ("$" in callee.name)) > MAX_INSTANCES:
                raise CompileError(f"generic functions are used at more than {MAX_INSTANCES:,} types", callee.decl.span)
            function = functions[callee.name] = _check_function(catalogue, callee)
            for expr in function.body.walk():
                if expr.kind in ("call", "function"):
                    _name(expr.value)
                    pending.append(expr.value)
        except TypeTooLarge:
            raise CompileError(
                "a type in this function grows without bound, or past 500 parts or 40 levels", callee.decl.span
            ) from None
    if main := functions.get("main"):
        takes = [settle(param.ty) for param in main.params]
        if takes not in ([], [Type("list", (STR,))]) or name_of(main.result) not in ("int", "void"):
            raise CompileError("@main takes nothing or `args: [str]`, and returns `int` or `void`", main.span)
    return CoreProgram(functions, catalogue)


def _code(ty: Type) -> str:
    # A declared type may be spelled like the code of a built-in one.
    head = f"{ty.name}$" if ty.name in _CODES.values() else _CODES.get(ty.name, ty.name)
    text = head + "".join(_code(settle(arg)) for arg in ty.args)
    return f"{len(text)}_{text}"


def _name(callee: Callee) -> str:
    if not callee.name:
        callee.bindings = {name: settle(ty) for name, ty in callee.bindings.items()}
        types = [settle(ty) for name, ty in callee.bindings.items() if name != "Self" or settle(ty).args]
        callee.name = callee.stem + ("$m$" + "".join(map(_code, types))) * bool(types)
    return callee.name


def _with_new_self(cx: Context, receiver: Local, env: Env) -> Expr:
    """The body of a method that changes `self`, as the pair of `self` and the result. `?` must give that too."""
    node = cx.callee.decl.body
    if any(part.kind == "try" for part in node.walk()):
        attempt, inner = open_attempt(env, env.result)
        body = close_attempt(attempt, cx.check(node, inner, env.result))
    else:
        body = cx.check(node, env, env.result)
    statements: list[Expr] = []
    parts = [Expr("local", receiver.ty, node.span, receiver), cx.temporary(body, env, statements)]
    return sequence(statements, Expr("record", Type("tuple", (receiver.ty, env.result)), node.span, NO_TAG, parts))


def _check_function(catalogue: Catalogue, callee: Callee) -> CoreFunction:
    decl, cx = callee.decl, Context(catalogue, callee, infer_expression)
    params = [Local(param.name, cx.resolve(param.type), mutable=param.name == "self") for param in decl.params]
    if len({param.name for param in params}) < len(params):
        raise CompileError("two parameters have one name", decl.span)
    env = Env(cx.resolve(decl.result), Names())
    for param in params:
        env = env.declare(param.name, param)
    if callee.stem in catalogue.changing:
        body = _with_new_self(cx, params[0], env)
        result = body.ty
    else:
        body, result = cx.check(decl.body, env, env.result), env.result
    cx.drain()
    for template in cx.templates:
        template.check_if_unused()
    for check in cx.last_checks:
        check()
    for template in cx.templates:
        template.merge()
    for expr in body.walk():
        expr.ty = settle(expr.ty)
        if expr.kind == "lambda":
            find_captures(expr)
    for ty in {expr.ty for expr in body.walk()}:
        catalogue.contained(settle(ty), inline=True)
    return CoreFunction(callee.name, decl.span, params, settle(result), body)
