"""Check a whole program, making one copy of each generic function for each use of it."""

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
from arctui.ori.builtin.modules.linking import LinkedProgram
from arctui.ori.builtin.syntax.tree import FunctionDecl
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


def check_program(program: LinkedProgram, job: Job) -> CoreProgram:
    catalogue, methods = _catalogue(program)
    plain_functions = [catalogue.function(decl) for decl in program.functions if not decl.generics]
    functions = _check_reachable(catalogue, [*plain_functions, *methods], job)
    if "main" in functions:
        _check_main(functions["main"])
    return CoreProgram(functions, catalogue)


def first_error_in(program: LinkedProgram, function: FunctionDecl, job: Job) -> CompileError | None:
    """In one function, or in anything that it needs."""
    try:
        catalogue, _ = _catalogue(program)
        _check_reachable(catalogue, [catalogue.function(function)], job)
    except CompileError as error:
        return error
    return None


def _catalogue(program: LinkedProgram) -> tuple[Catalogue, list[Callee]]:
    """With the methods that need no type arguments."""
    try:
        catalogue = Catalogue(program)
        catalogue.changing = find_changing_methods(catalogue)
        return catalogue, list(catalogue.plain_methods())
    except TypeTooLarge:
        first = program.types[0].span if program.types else program.impls[0].span
        raise CompileError("a declared type is too large", first) from None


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
