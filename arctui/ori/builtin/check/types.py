"""Types, and unification."""

from collections.abc import Iterator
from typing import Final

from msgspec import Struct


class TypeName:
    """The names of the types that the checker itself knows. Not an enum, as a program declares more of its own."""

    INT: Final = "int"
    FLOAT: Final = "float"
    BOOL: Final = "bool"
    STR: Final = "str"
    CHAR: Final = "char"
    VOID: Final = "void"
    NEVER: Final = "Never"
    RANGE: Final = "range"
    LIST: Final = "list"
    MAP: Final = "map"
    SET: Final = "Set"
    TUPLE: Final = "tuple"
    FUNCTION: Final = "fn"
    """Its arguments are the parameters and then the result."""
    ITERATOR: Final = "Iterator"
    STEP: Final = "step"
    """What advancing an iterator gives in IR. No expression has this type."""
    OPTION: Final = "Option"
    RESULT: Final = "Result"
    ORDERING: Final = "Ordering"
    ERROR: Final = "Error"


NUMBERS = (TypeName.INT, TypeName.FLOAT)
PRIMITIVES = (*NUMBERS, TypeName.BOOL, TypeName.STR, TypeName.CHAR)
WRAPPERS = (TypeName.OPTION, TypeName.RESULT)
SELF = "Self"
"""In a method, this is bound like a type parameter."""
MAX_TYPE_SIZE = 500
MAX_TYPE_DEPTH = 40


class Unsolved:
    """A type that inference has yet to find."""

    __slots__ = ("solution",)

    def __init__(self) -> None:
        self.solution: Ty | None = None


class Type(Struct, frozen=True, cache_hash=True):
    name: str
    """A `TypeName`, or the name of a declared type."""
    args: "tuple[Ty, ...]" = ()


Ty = Type | Unsolved
INT = Type(TypeName.INT)
FLOAT = Type(TypeName.FLOAT)
BOOL = Type(TypeName.BOOL)
STR = Type(TypeName.STR)
CHAR = Type(TypeName.CHAR)
VOID = Type(TypeName.VOID)
NEVER = Type(TypeName.NEVER)
RANGE = Type(TypeName.RANGE)
ORDERING = Type(TypeName.ORDERING)


class TypeTooLarge(Exception):
    pass


def list_of(element: Ty) -> Type:
    return Type(TypeName.LIST, (element,))


def iterator_of(element: Ty) -> Type:
    return Type(TypeName.ITERATOR, (element,))


def tuple_of(*items: Ty) -> Type:
    return Type(TypeName.TUPLE, items)


def function_of(*params_and_result: Ty) -> Type:
    return Type(TypeName.FUNCTION, params_and_result)


def with_unknowns(name: str, arity: int) -> Type:
    return Type(name, tuple([Unsolved() for _ in range(arity)]))


def shallow(ty: Ty) -> Ty:
    while isinstance(ty, Unsolved) and ty.solution:
        ty = ty.solution
    return ty


def name_of(ty: Ty | None) -> str:
    """Empty if there is no type, or it is not yet known."""
    while isinstance(ty, Unsolved):
        ty = ty.solution
    return "" if ty is None else ty.name


def is_known(ty: Ty | None) -> bool:
    """Whether its outer shape is known. Its arguments may not be."""
    return name_of(ty) != ""


def is_never(ty: Ty) -> bool:
    return name_of(ty) == TypeName.NEVER


def arguments_of(ty: Ty) -> tuple[Ty, ...]:
    found = shallow(ty)
    return found.args if isinstance(found, Type) else ()


def parts(ty: Ty) -> Iterator[Ty]:
    pending = [ty]
    for _ in range(MAX_TYPE_SIZE):
        if not pending:
            return
        part = shallow(pending.pop())
        yield part
        pending += arguments_of(part)
    raise TypeTooLarge


def settle(ty: Ty) -> Type:
    """The final type. What nothing constrains, such as the element of an unused `[]`, is void."""
    if isinstance(ty, Type) and not ty.args:
        return ty
    budget = MAX_TYPE_SIZE

    def rebuild(part: Ty, depth: int) -> Type:
        nonlocal budget
        budget -= 1
        if budget < 0 or depth > MAX_TYPE_DEPTH:
            raise TypeTooLarge
        found = shallow(part)
        if isinstance(found, Unsolved):
            found.solution = VOID
            return VOID
        if not found.args:
            return found
        return Type(found.name, tuple([rebuild(arg, depth + 1) for arg in found.args]))

    return rebuild(ty, 0)


def unify(left: Ty, right: Ty) -> bool:
    left = shallow(left)
    right = shallow(right)
    if left is right:
        return True
    if isinstance(left, Unsolved):
        if any(part is left for part in parts(right)):
            return False
        left.solution = right
        return True
    if isinstance(right, Unsolved):
        return unify(right, left)
    return _same_shape(left, right) and all(map(unify, left.args, right.args))


def could_unify(left: Ty, right: Ty) -> bool:
    """Solves nothing, and so takes each unknown to fit anything."""
    left = shallow(left)
    right = shallow(right)
    if isinstance(left, Unsolved) or isinstance(right, Unsolved):
        return True
    return _same_shape(left, right) and all(map(could_unify, left.args, right.args))


def _same_shape(left: Type, right: Type) -> bool:
    return left.name == right.name and len(left.args) == len(right.args)


def spell(ty: Ty) -> str:
    """As Ori source would have it."""
    found = shallow(ty)
    if isinstance(found, Unsolved):
        return "_"
    args = [spell(arg) for arg in found.args]
    match found.name:
        case TypeName.LIST:
            return f"[{args[0]}]"
        case TypeName.MAP:
            return f"{{{args[0]}: {args[1]}}}"
        case TypeName.TUPLE:
            return f"({', '.join(args)})"
        case TypeName.FUNCTION:
            return f"({', '.join(args[:-1])}) -> {args[-1]}"
    return f"{found.name}<{', '.join(args)}>" if args else found.name
