"""Literal arguments from the command line, checked against a function's header."""

import ast
from collections.abc import Sequence

from arctui.ir.model import Function
from arctui.ir.types import TypeKind, VarType
from arctui.ir.vocabulary import NO_TAG
from arctui.machine.plain import (
    FAILURE_TAG,
    MAX_INT,
    MIN_INT,
    NONE,
    SUCCESS_TAG,
    Char,
    DeclaredType,
    Plain,
    PlainMap,
    PlainSet,
    Record,
    RecordKind,
    measured_class,
    some,
    well_formed,
)
from arctui.support.errors import ArctuiError
from arctui.support.text import plural

_WORDS: dict[str, Plain] = {"true": True, "false": False, "None": NONE, "()": None}
_PLAIN_TYPES = {
    TypeKind.INT: int,
    TypeKind.FLOAT: float,
    TypeKind.BOOL: bool,
    TypeKind.STRING: str,
    TypeKind.OPTION: Record,
    TypeKind.UNIT: type(None),
}


def parse_arguments(function: Function, texts: Sequence[str]) -> list[Plain]:
    params = function.params
    if function.name == "main" and len(params) == 1 and _is_string_list(params[0].ty):
        return [tuple(map(well_formed, texts))]
    if len(texts) != len(params):
        wanted = ", ".join(param.ty.text for param in params)
        raise ArctuiError(
            f"@{function.name} takes {plural(len(params), 'argument')} ({wanted}); give one --arg for each"
        )
    return [_parse(text, param.ty) for text, param in zip(texts, params, strict=True)]


def _is_string_list(ty: VarType) -> bool:
    return ty.kind is TypeKind.LIST and ty.args[0].kind is TypeKind.STRING


def _parse(text: str, ty: VarType) -> Plain:
    if ty.kind is TypeKind.STRING and not text.startswith('"'):
        return well_formed(text)
    try:
        # Ori's literals are close enough to Python's for its parser to read them; nothing is evaluated.
        return _value(ast.parse(text.strip(), mode="eval").body, ty)
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError) as error:
        raise ArctuiError(f"--arg {text} is not a literal of type `{ty}`") from error


def _value(node: ast.expr, ty: VarType) -> Plain:
    parts = ty.args
    match node, ty.kind:
        case ast.List(items), TypeKind.LIST:
            return tuple(_value(item, parts[0]) for item in items)
        case ast.List(items) | ast.Set(items), TypeKind.SET:
            return PlainSet({_value(item, parts[0]): None for item in items})
        case ast.Dict(keys, values), TypeKind.MAP:
            entries = zip(keys, values, strict=True)
            return PlainMap({_value(key, parts[0]): _value(item, parts[1]) for key, item in entries if key})
        case ast.Tuple(items), TypeKind.TUPLE:
            return Record(RecordKind.TUPLE, NO_TAG, tuple(_value(*pair) for pair in zip(items, parts, strict=True)))
        case ast.Call(ast.Name("Some"), [item]), TypeKind.OPTION:
            return some(_value(item, parts[0]))
        case ast.Call(ast.Name("Ok"), [item]), TypeKind.RESULT:
            return Record(RecordKind.RESULT, SUCCESS_TAG, (_value(item, parts[0]),))
        case ast.Call(ast.Name("Err"), [item]), TypeKind.RESULT:
            return Record(RecordKind.RESULT, FAILURE_TAG, (_value(item, parts[1]),))
        case ast.Call(ast.Name(name), items, named), _ if name == ty.name:
            kind = RecordKind.RANGE if ty.kind is TypeKind.RANGE else DeclaredType(name)
            return Record(kind, NO_TAG, tuple(map(_field, [*items, *(field.value for field in named)])))
    return _simple_value(node, ty)


def _simple_value(node: ast.expr, ty: VarType) -> Plain:
    value = _as_written(node)
    if ty.kind is TypeKind.CHAR and type(value) is str and len(value) == 1:
        return Char(value)
    if ty.kind is TypeKind.FLOAT and type(value) is int:
        return float(value)
    if (measured := measured_class(ty)) and type(value) is int and measured.least <= value <= measured.most:
        return measured(value)
    if type(value) is not _PLAIN_TYPES.get(ty.kind):
        raise ValueError(ty)
    return _representable(value)


def _representable(value: Plain) -> Plain:
    if type(value) is int and not MIN_INT <= value <= MAX_INT:
        raise ValueError(value)
    return value


def _field(node: ast.expr) -> Plain:
    """A struct's fields have no types in the IR, so they are taken as written."""
    if isinstance(node, ast.List):
        return tuple(map(_field, node.elts))
    return _representable(_as_written(node))


def _as_written(node: ast.expr) -> Plain:
    word = ast.unparse(node)
    if word in _WORDS:
        return _WORDS[word]
    value = ast.literal_eval(node)
    if type(value) is str:
        return well_formed(value)
    if type(value) is int or type(value) is float:
        return value
    raise ValueError(word)
