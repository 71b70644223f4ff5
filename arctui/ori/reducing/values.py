"""The plainest values of a type."""

from arctui.ir.rules import INLINE_STRING_BYTES
from arctui.ori.reducing.survey import Survey
from arctui.ori.reducing.tree import ABSENT, UNIT, Kind, Node, literal
from arctui.ori.reducing.types import FUNCTION, LIST, MAP, TUPLE, Type

SHORT_STRING = '"a"'
HEAP_STRING = '"long enough for the heap"'
_DEEPEST = 4
_LITERALS = {
    "int": ("0", "1"),
    "": ("0", "0"),
    "str": (SHORT_STRING, HEAP_STRING),
    "bool": ("true", "false"),
    "float": ("0.0", "1.0"),
    "char": ("'a'", "'a'"),
    "void": (UNIT, UNIT),
}


def is_on_the_heap(string: str) -> bool:
    return len(string.encode()) - len('""') > INLINE_STRING_BYTES


def value_of(ty: Type, survey: Survey, *, is_full: bool, depth: int = 0) -> Node:
    """A full one owns memory, if its type can. `ABSENT` if none is known."""
    if ty.name in _LITERALS:
        return literal(_LITERALS[ty.name][is_full])
    if depth > _DEEPEST:
        return ABSENT

    def part(of: Type) -> Node:
        return value_of(of, survey, is_full=is_full, depth=depth + 1)

    if ty.name in survey.definitions:
        found = _declared(ty, survey, is_full, depth)
    else:
        found = _standard(ty, list(map(part, ty.args)), is_full)
    is_whole = all(all(node.kids) or node.kind in (Kind.LAMBDA, Kind.PARAM) for node in found.walk())
    return found if is_whole else ABSENT


def _standard(ty: Type, parts: list[Node], is_full: bool) -> Node:
    if ty.name == LIST:
        return Node(Kind.LIST, kids=parts if is_full else ())
    if ty.name == MAP:
        return Node(Kind.MAP, kids=[Node(Kind.ENTRY, kids=parts)] if is_full and len(parts) == 2 else ())
    if ty.name == TUPLE:
        return Node(Kind.TUPLE, kids=parts)
    if ty.name == "Option":
        return _call("Some", parts) if is_full else Node(Kind.NAME, "None")
    if ty.name == "Result":
        return _call("Ok", parts[:1]) if is_full else _call("Err", parts[1:])
    if ty.name == FUNCTION and parts[-1]:
        params = [Node(Kind.PARAM, name, [ABSENT, ABSENT]) for name in "xyzw"[: len(parts) - 1]]
        return Node(Kind.LAMBDA, kids=[Node(Kind.PARAMS, kids=params), ABSENT, parts[-1]])
    return ABSENT


def _declared(ty: Type, survey: Survey, is_full: bool, depth: int) -> Node:
    def fields(owner: Node) -> list[Node]:
        types = {field.text: survey.declared_type(field) for field in owner.kids}
        return [
            Node(Kind.LABELLED, name, [value_of(of, survey, is_full=is_full and of != ty, depth=depth + 1)])
            for name, of in types.items()
        ]

    definition = survey.definitions[ty.name]
    if definition.kind is Kind.RECORD:
        return Node(Kind.STRUCT, ty.name, fields(definition))
    if definition.kind is not Kind.SUM:
        return ABSENT
    variant = min(definition.kids, key=lambda variant: (is_full and not variant.kids, variant.size))
    return _call(variant.text, fields(variant)) if variant.kids else Node(Kind.NAME, variant.text)


def _call(name: str, arguments: list[Node]) -> Node:
    return Node(Kind.CALL, kids=[Node(Kind.NAME, name), *arguments])
