"""Read the text of a type."""

import re
from functools import lru_cache

from arctui.ir.types import IMMEDIATES, INLINE_KINDS, SELF_COUNTED_KINDS, UNTYPED, TypeKind, VarType

_KINDS = {
    "int": TypeKind.INT,
    "float": TypeKind.FLOAT,
    "bool": TypeKind.BOOL,
    "char": TypeKind.CHAR,
    "()": TypeKind.UNIT,
    "void": TypeKind.UNIT,
    "never": TypeKind.NEVER,
    "byte": TypeKind.OTHER_IMMEDIATE,
    "duration": TypeKind.OTHER_IMMEDIATE,
    "size": TypeKind.OTHER_IMMEDIATE,
    "ordering": TypeKind.OTHER_IMMEDIATE,
    "str": TypeKind.STRING,
    "range": TypeKind.RANGE,
    "chan": TypeKind.CHANNEL,
    "Option": TypeKind.OPTION,
    "Result": TypeKind.RESULT,
    "Iterator": TypeKind.ITERATOR,
}
# Without arguments, these are names that a user's type may have.
_GENERIC_KINDS = _KINDS | {
    "result": TypeKind.RESULT,
    "list": TypeKind.LIST,
    "map": TypeKind.MAP,
    "set": TypeKind.SET,
    "Set": TypeKind.SET,
    "DoubleEndedIterator": TypeKind.ITERATOR,
}
_BRACKET = r"->|[(\[{<]|[)\]}>]|,|: "
_GENERIC = re.compile(r"(\w+)<(.*)>", re.DOTALL)
_DEEPEST = 64


@lru_cache(maxsize=4096)
def read_type(text: str, depth: int = 0) -> VarType:
    """Any text will do: what is not understood, or is nested too deeply, is a type of which nothing is known."""
    if not text:
        return UNTYPED
    if depth > _DEEPEST:
        return VarType(text, TypeKind.NAMED)
    kind, name, parts = _dissect(text)
    args = tuple([read_type(part, depth + 1) for part in parts])
    return VarType(text, kind, args, _is_counted(kind, args), name)


def _dissect(text: str) -> tuple[TypeKind, str, list[str]]:
    """The kind, the name if it has one, and the text of each argument."""
    sides = _split_top(text, "->")
    if len(sides) > 1:
        return TypeKind.FUNCTION, "", [sides[0], " -> ".join(sides[1:])]
    if text.endswith("?"):
        return TypeKind.OPTION, "", [text[:-1]]
    inside = text[1:-1]
    if text.startswith("[") and text.endswith("]"):
        return TypeKind.LIST, "", [inside]
    if text.startswith("{") and text.endswith("}"):
        key_and_value = _split_top(inside, ": ")
        if len(key_and_value) == 2:
            return TypeKind.MAP, "", key_and_value
        return TypeKind.SET, "", [inside]
    if text.startswith("(") and text != "()":
        return TypeKind.TUPLE, "", _split_top(inside, ",")
    if generic := _GENERIC.fullmatch(text):
        return _GENERIC_KINDS.get(generic[1], TypeKind.NAMED), generic[1], _split_top(generic[2], ",")
    return _KINDS.get(text, TypeKind.NAMED), text, []


def _split_top(text: str, separator: str) -> list[str]:
    """Split at each comma, arrow or colon that is outside all brackets."""
    if separator not in text:
        return [text.strip()]
    parts = []
    depth = start = 0
    for found in re.finditer(_BRACKET, text):
        if found[0] in "([{<":
            depth += 1
        elif found[0] in ")]}>":
            depth -= 1
        elif found[0] == separator and depth == 0:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]


def _is_counted(kind: TypeKind, args: tuple[VarType, ...]) -> bool | None:
    if kind in IMMEDIATES or kind is TypeKind.RANGE:
        return False
    if kind in SELF_COUNTED_KINDS or kind is TypeKind.CHANNEL:
        return True
    if kind not in INLINE_KINDS:
        return None
    parts = {arg.counted for arg in args}
    if True in parts:
        return True
    return None if None in parts else False
