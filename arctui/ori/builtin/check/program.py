"""Check a whole module, making one copy of each generic function for each use of it."""

from collections import deque

from msgspec import Struct

from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.core import Callee, CoreFunction
from arctui.ori.builtin.check.functions import check_function
from arctui.ori.builtin.check.receivers import find_changing_methods
from arctui.ori.builtin.check.types import (
    INT,
    MAX_TYPE_DEPTH,
    MAX_TYPE_SIZE,
    SELF,
    STR,
    VOID,
    Type,
    TypeName,
    TypeTooLarge,
    list_of,
    settle,
)
from arctui.ori.builtin.errors import CompileError
from arctui.ori.builtin.syntax.tree import Module
from arctui.support.job import Job

MAX_INSTANCES = 5000
_CODES = {
    TypeName.LIST: "L",
    TypeName.OPTION: "O",
    TypeName.SET: "Se",
    TypeName.MAP: "M",
    TypeName.RESULT: "R",
    TypeName.TUPLE: "T",
    TypeName.FUNCTION: "F",
    TypeName.ITERATOR: "It",
}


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
    plain_functions = [catalogue.function(decl) for decl in module.functions if not decl.generics]
    functions = _check_reachable(catalogue, [*plain_functions, *methods], job)
    if "main" in functions:
        _check_main(functions["main"])
    return CoreProgram(functions, catalogue)


def _check_reachable(catalogue: Catalogue, roots: list[Callee], job: Job) -> dict[str, CoreFunction]:
    pending = deque(roots)
    functions: dict[str, CoreFunction] = {}
    instances = 0
    while pending:
        job.check()
        callee = pending.popleft()
        try:
            _give_name(callee)
            if callee.name in functions:
                continue
            if "$" in callee.name:
                instances += 1
            if instances > MAX_INSTANCES:
                raise CompileError(f"generic functions are used at more than {MAX_INSTANCES:,} types", callee.decl.span)
            function = check_function(catalogue, callee)
            functions[callee.name] = function
            # Named here and now, so that a type that is too large is blamed on the caller.
            for called in function.callees:
                _give_name(called)
            pending += function.callees
        except TypeTooLarge:
            limits = f"{MAX_TYPE_SIZE} parts or {MAX_TYPE_DEPTH} levels"
            message = f"a type in this function grows without bound, or past {limits}"
            raise CompileError(message, callee.decl.span) from None
    return functions


def _check_main(main: CoreFunction) -> None:
    takes = [settle(param.ty) for param in main.params]
    if takes not in ([], [list_of(STR)]) or main.result not in (INT, VOID):
        raise CompileError("@main takes nothing or `args: [str]`, and returns `int` or `void`", main.span)


def _give_name(callee: Callee) -> None:
    """Settles its type arguments, which the name then spells."""
    if callee.name:
        return
    settled = {name: settle(ty) for name, ty in callee.bindings.items()}
    callee.bindings = dict(settled)
    # The stem already names a `Self` that has no arguments.
    codes = "".join(_code(ty) for name, ty in settled.items() if name != SELF or ty.args)
    callee.name = f"{callee.stem}$m${codes}" if codes else callee.stem


def _code(ty: Type) -> str:
    # A declared type may be spelled like the code of a built-in one.
    head = f"{ty.name}$" if ty.name in _CODES.values() else _CODES.get(ty.name, ty.name)
    text = head + "".join(_code(settle(arg)) for arg in ty.args)
    return f"{len(text)}_{text}"
