"""What the text of a type says about references."""

import re
from functools import lru_cache

from arctui.ir.model import SCALAR, Function, Instr

IMMEDIATES = frozenset({"int", "float", "bool", "char", "byte", "()", "void", "never", "duration", "size", "ordering"})
_BRACKET = re.compile(r"->|[(\[{<]|[)\]}>]|,")
_GENERIC = re.compile(r"(\w+)<(.*)>", re.DOTALL)
_DEEPEST = 64


def split_top(text: str, separator: str = ",") -> list[str]:
    """Split at each separator (a comma or an arrow) that is outside all brackets."""
    parts, depth, start = [], 0, 0
    for found in _BRACKET.finditer(text):
        if found[0] == separator and depth == 0:
            parts.append(text[start : found.start()].strip())
            start = found.end()
        depth += (found[0] in "([{<") - (found[0] in ")]}>")
    return [*parts, text[start:].strip()]


@lru_cache(maxsize=4096)
def dissect(ty: str) -> tuple[str, tuple[str, ...]]:
    """A type's kind and its arguments. The kind of a user's type is its name."""
    if len(sides := split_top(ty, "->")) > 1:
        return "function", (sides[0], " -> ".join(sides[1:]))
    if ty.endswith("?"):
        return "Option", (ty[:-1],)
    if ty.startswith("[") and ty.endswith("]"):
        return "list", (ty[1:-1],)
    if ty.startswith("{") and ty.endswith("}"):
        key, colon, value = ty[1:-1].partition(": ")
        is_map = colon and key.count("{") == key.count("}")
        return ("map", (key, value)) if is_map else ("set", (ty[1:-1],))
    if ty.startswith("(") and ty != "()":
        return "tuple", tuple(split_top(ty[1:-1]))
    if generic := _GENERIC.fullmatch(ty):
        names = {"result": "Result", "Set": "set", "DoubleEndedIterator": "Iterator"}
        return names.get(generic[1], generic[1]), tuple(split_top(generic[2]))
    return ty, ()


@lru_cache(maxsize=4096)
def is_counted(ty: str, depth: int = 0) -> bool | None:
    """Whether a value of this type carries a reference. None where only its definition could say."""
    kind, args = dissect(ty)
    if kind in IMMEDIATES or kind == "range":
        return False
    if kind in ("str", "list", "map", "set", "function", "Iterator", "chan"):
        return True
    if kind not in ("tuple", "Option", "Result") or depth > _DEEPEST:
        return None
    parts = [is_counted(arg, depth + 1) for arg in args]
    return True if any(parts) else None if None in parts else False


def is_placeholder(instr: Instr) -> bool:
    """A literal such as `%1: str [Scalar] = 0` only names a type, and says nothing of its other values."""
    return instr.op == "Literal" and instr.rep == SCALAR and is_counted(instr.ty) is not False


def representations(function: Function) -> dict[str, str]:
    """The representation that the function's text gives each type."""
    instrs = (instr for block in function.blocks for instr in block.instrs)
    return {instr.ty: instr.rep for instr in instrs if instr.rep and not is_placeholder(instr)}


def counted_vars(function: Function) -> set[int]:
    """The variables that carry, or may carry, a reference."""
    known = representations(function)
    return {
        var
        for var, ty in function.types.items()
        if (known[ty] != SCALAR if ty in known else is_counted(ty) is not False)
    }
