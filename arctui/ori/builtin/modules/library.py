"""The modules of the standard library that can be imported."""

from arctui.ori.builtin.errors import refuse
from arctui.ori.builtin.modules.namespace import LibraryFunction, Namespace
from arctui.ori.builtin.syntax import tree

_ARITIES = {
    "std.testing": dict.fromkeys(
        ("assert", "assert_some", "assert_none", "assert_ok", "assert_err", "assert_panics"), 1
    )
    | dict.fromkeys(("assert_eq", "assert_ne", "assert_panics_with"), 2),
    "std.prelude": dict.fromkeys(("len", "is_empty", "is_some", "is_none", "is_ok", "is_err"), 1)
    | dict.fromkeys(("min", "max", "compare"), 2),
}


def library_module(use: tree.Import) -> Namespace:
    if use.path not in _ARITIES:
        raise refuse(f"imports from `{use.path}`", use.span)
    functions = _ARITIES[use.path]
    for item in use.items:
        # Another version of the library may have it.
        if item.name not in functions:
            raise refuse(f"`{item.name}` of `{use.path}`", item.span)
    return Namespace({name: LibraryFunction(name, arity) for name, arity in functions.items()})
