"""Literal arguments from the command line, checked against a function's header."""

import ast
from collections.abc import Sequence

from arctui.ir.model import Function
from arctui.ir.types import TypeKind, VarType
from arctui.machine.arithmetic import MAX_INT, MIN_INT
from arctui.machine.plain import NO_TAG, NONE, Char, Map, Record, Set, Value, some
from arctui.support.errors import ArctuiError
from arctui.support.text import plural

_WORDS = {"true": True, "false": False, "None": NONE}
_PLAIN_TYPES = {
    TypeKind.INT: int,
    TypeKind.FLOAT: float,
    TypeKind.BOOL: bool,
    TypeKind.STRING: str,
    TypeKind.OPTION: Record,
    TypeKind.UNIT: type(None),
}


def parse_arguments(function: Function, texts: Sequence[str]) -> list[Value]:
    params = function.params
    if function.name == "main" and len(params) == 1 and _is_string_list(params[0].ty):
        return [tuple(texts)]
    if len(texts) != len(params):
        wanted = ", ".join(param.ty.text for param in params)
        raise ArctuiError(
            f"@{function.name} takes {plural(len(params), 'argument')} ({wanted}); give one --arg for each"
        )
    return [_parse(text, param.ty) for text, param in zip(texts, params, strict=True)]


def _is_string_list(ty: VarType) -> bool:
    return ty.kind is TypeKind.LIST and ty.args[0].kind is TypeKind.STRING


def _parse(text: str, ty: VarType) -> Value:
    if ty.kind is TypeKind.STRING and not text.startswith('"'):
        return text.encode(errors="replace").decode()
    try:
        # Ori's literals are close enough to Python's for its parser to read them; nothing is evaluated.
        return _value(ast.parse(text.strip(), mode="eval").body, ty)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise ArctuiError(f"--arg {text} is not a literal of type `{ty}`") from error


def _value(node: ast.expr, ty: VarType) -> Value:
    kind, parts = ty.kind, ty.args
    match node, kind:
        case ast.List(items), TypeKind.LIST:
            return tuple(_value(item, parts[0]) for item in items)
        case ast.List(items) | ast.Set(items), TypeKind.SET:
            return Set({_value(item, parts[0]): None for item in items})
        case ast.Dict(keys, values), TypeKind.MAP:
            return Map(
                {_value(key, parts[0]): _value(item, parts[1]) for key, item in zip(keys, values, strict=True) if key}
            )
        case ast.Tuple(items), TypeKind.TUPLE:
            return Record("tuple", NO_TAG, tuple(_value(*pair) for pair in zip(items, parts, strict=True)))
        case ast.Call(ast.Name("Some"), [item]), TypeKind.OPTION:
            return some(_value(item, parts[0]))
        case ast.Call(ast.Name("Ok" | "Err" as name), [item]), TypeKind.RESULT:
            return Record("Result", int(name == "Err"), (_value(item, parts[name == "Err"]),))
        case ast.Call(ast.Name(name), items, fields), _ if name == ty.name:
            return Record(name, NO_TAG, tuple(_guess(item) for item in [*items, *(field.value for field in fields)]))
    value = _guess(node)
    if kind is TypeKind.CHAR and type(value) is str and len(value) == 1:
        return Char(value)
    if kind is TypeKind.FLOAT and type(value) is int:
        return float(value)
    if type(value) is not _PLAIN_TYPES.get(kind) or (type(value) is int and not MIN_INT <= value <= MAX_INT):
        raise ValueError(ty)
    return value


def _guess(node: ast.expr) -> Value:
    """A struct's fields have no types in the IR, so they are taken as written."""
    if isinstance(node, ast.List):
        return tuple(map(_guess, node.elts))
    if (word := ast.unparse(node)) in _WORDS:
        return _WORDS[word]
    if (value := ast.literal_eval(node)) != () and type(value) not in (int, float, str):
        raise ValueError(word)
    return None if value == () else value
