"""The types of Lean's impure IR, as both syntaxes spell them."""

from arctui.ir.types import TypeKind, VarType

_COUNTED = ("obj", "tobj")
_UNCOUNTED = {
    TypeKind.OBJECT: ("tagged", "◾", "lcErased"),
    TypeKind.WORLD: ("void", "lcVoid"),
    TypeKind.INT: ("u8", "u16", "u32", "u64", "usize", "UInt8", "UInt16", "UInt32", "UInt64", "USize"),
    TypeKind.FLOAT: ("float", "float32", "Float", "Float32"),
}
TYPES = {text: VarType(text, TypeKind.OBJECT, counted=True, name=text) for text in _COUNTED} | {
    text: VarType(text, kind, counted=False, name=text) for kind, texts in _UNCOUNTED.items() for text in texts
}


def type_named(text: str) -> VarType:
    """With `counted` unknown if it is none of Lean's, or is missing."""
    return TYPES.get(text) or VarType(text, TypeKind.NAMED, name=text)
