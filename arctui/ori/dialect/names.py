"""How the compiler names the functions that it makes from a declaration."""

import re

from arctui.ir.model import SourceRange

INSTANCE_MARKER = "$m$"
"""Stands between a generic function's name and the types of one instance."""


def namesake(function: str, count: int) -> str:
    """What arctui calls the second, and each later, function that has one name in one build."""
    return f"{function}#{count}"


def without_instance(function: str) -> str:
    return function.partition(INSTANCE_MARKER)[0]


def printed_name(function: str) -> str:
    return function.partition("#")[0]


def called_as(function: str) -> str:
    return without_instance(printed_name(function))


def unqualified(function: str) -> str:
    """`name`, of `module.name`."""
    return function.rpartition(".")[2]


def is_user_drop(function: str) -> bool:
    if "__impl_" not in function:
        return False
    return re.fullmatch(r"__impl_\d+_drop(?:_\d+)?", unqualified(called_as(function))) is not None


def is_generated(function: str) -> bool:
    return function.startswith("__")


def declaration(source: str, function: str) -> SourceRange | None:
    """A lambda is found at the function around it, and `module.name` at `name`."""
    name = re.sub(r"^__lambda_(.*)_\d+$", r"\1", unqualified(called_as(function))).partition("$")[0]
    found = re.search(rf"(?m)^([ \t]*(?:pub )?)@{re.escape(name)}\b", source)
    if not found:
        return None
    return source.count("\n", 0, found.start()) + 1, len(found[1]) + 1, len(found[0]) + 1
