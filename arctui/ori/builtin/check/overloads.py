"""A program's own methods that an operator or a builtin would have to call."""

from collections.abc import Sequence

from arctui.ir.model import SourceRange
from arctui.ori.builtin.check import core
from arctui.ori.builtin.check.catalogue import PRELUDE_TYPES
from arctui.ori.builtin.check.context import Context
from arctui.ori.builtin.check.types import Ty, Type, TypeName, name_of, settle, spell
from arctui.ori.builtin.errors import CompileError, refuse
from arctui.ori.dialect.builtin_row import StructuralUse

EQUALITY_METHODS = ("equals", "eq")
_METHODS_FOR = {
    StructuralUse.CLONED: ("clone",),
    StructuralUse.COMPARED: EQUALITY_METHODS,
    StructuralUse.ORDERED: ("compare", *EQUALITY_METHODS),
    StructuralUse.HASHED: ("hash", *EQUALITY_METHODS),
    StructuralUse.PRINTED: ("to_str",),
    StructuralUse.DEBUGGED: ("debug",),
}
_TRAIT_OF = {
    "equals": "Eq",
    "eq": "Eq",
    "compare": "Comparable",
    "hash": "Hashable",
    "to_str": "Printable",
    "debug": "Debug",
    "clone": "Clone",
}


def user_method(cx: Context, ty: Ty, names: Sequence[str], span: SourceRange) -> core.Callee | None:
    """The first of some methods that a declared type has."""
    decl = cx.catalogue.types.get(name_of(ty))
    if decl is None or decl.name in PRELUDE_TYPES:
        return None
    for name in names:
        # Where the trait is derived, a method of the same name is only a namesake.
        if name in _TRAIT_OF and _TRAIT_OF[name] in decl.derives:
            continue
        if callee := cx.catalogue.method(ty, name, span):
            return callee
    return None


def call_with(cx: Context, callee: core.Callee, span: SourceRange, *args: core.Expr) -> core.FunctionCall:
    """A call whose arguments are already inferred and in order."""
    cx.catalogue.require_unchanging(callee, span)
    if len(args) != len(callee.decl.params):
        raise CompileError(f"@{callee.decl.name} has the wrong number of parameters for this use", span)
    for arg, param in zip(args, callee.decl.params, strict=True):
        cx.expect(arg, cx.catalogue.resolve(param.type, callee.bindings))
    return core.FunctionCall(cx.catalogue.resolve(callee.decl.result, callee.bindings), span, callee, args)


def require_plain(cx: Context, ty: Ty, use: StructuralUse, span: SourceRange) -> None:
    """Builtins treat values structurally, so no part of the value may want its own method called."""
    cx.last_checks.append(lambda: _require_plain_whole(cx, settle(ty), use, span))


def is_plain(cx: Context, ty: Type, use: StructuralUse, span: SourceRange) -> bool:
    try:
        _require_plain_whole(cx, ty, use, span)
    except CompileError:
        return False
    return True


def _require_plain_whole(cx: Context, whole: Type, use: StructuralUse, span: SourceRange) -> None:
    for part in (whole, *cx.catalogue.contained(whole)):
        _require_plain_part(cx, part, use, span)


def _require_plain_part(cx: Context, part: Type, use: StructuralUse, span: SourceRange) -> None:
    opaque = part.name in (TypeName.FUNCTION, TypeName.ITERATOR) and use is not StructuralUse.CLONED
    unordered = part.name in (TypeName.MAP, TypeName.SET) and use is StructuralUse.ORDERED
    if opaque or unordered:
        raise CompileError(f"a value of type `{spell(part)}` cannot be {use.value}", span)
    has_no_text = part.name == TypeName.RANGE or cx.catalogue.is_standard_error(part.name)
    if has_no_text and use in (StructuralUse.PRINTED, StructuralUse.DEBUGGED):
        raise refuse(f"printing a value of type `{part.name}`", span)
    if custom := user_method(cx, part, _METHODS_FOR[use], span):
        raise refuse(f"a builtin that would have to call the @{custom.decl.name} of `{spell(part)}`", span)
