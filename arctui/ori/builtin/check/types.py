"""Types, and unification."""

from collections.abc import Iterator

from msgspec import Struct


class Unknown:
    """A type that inference has yet to find."""

    __slots__ = ("solution",)

    def __init__(self) -> None:
        self.solution: Ty | None = None


class Type(Struct, frozen=True, cache_hash=True):
    """`name` is that of a primitive or a declared type, or one of range, list, map, Set, tuple, fn and Iterator."""

    name: str
    args: "tuple[Ty, ...]" = ()


Ty = Type | Unknown
INT, FLOAT, BOOL, STR, CHAR, VOID, NEVER, RANGE = map(
    Type, ("int", "float", "bool", "str", "char", "void", "Never", "range")
)
MAX_TYPE_SIZE, MAX_TYPE_DEPTH = 500, 40


class TypeTooLarge(Exception):
    pass


def shallow(ty: Ty) -> Ty:
    while isinstance(ty, Unknown) and ty.solution:
        ty = ty.solution
    return ty


def name_of(ty: Ty | None) -> str:
    found = shallow(ty) if ty else None
    return found.name if isinstance(found, Type) else ""


def arguments_of(ty: Ty) -> tuple[Ty, ...]:
    found = shallow(ty)
    return found.args if isinstance(found, Type) else ()


def parts(ty: Ty) -> Iterator[Ty]:
    pending = [ty]
    for _ in range(MAX_TYPE_SIZE):
        if not pending:
            return
        yield (part := shallow(pending.pop()))
        pending += arguments_of(part)
    raise TypeTooLarge


def settle(ty: Ty) -> Type:
    """The final type. What nothing constrains, such as the element of an unused `[]`, is void."""
    budget = MAX_TYPE_SIZE

    def rebuild(part: Ty, depth: int) -> Type:
        nonlocal budget
        if (budget := budget - 1) < 0 or depth > MAX_TYPE_DEPTH:
            raise TypeTooLarge
        if isinstance(found := shallow(part), Unknown):
            found.solution = VOID
            return VOID
        return Type(found.name, tuple([rebuild(arg, depth + 1) for arg in found.args])) if found.args else found

    return ty if isinstance(ty, Type) and not ty.args else rebuild(ty, 0)


def unify(left: Ty, right: Ty) -> bool:
    left, right = shallow(left), shallow(right)
    if left is right:
        return True
    if isinstance(left, Unknown):
        if any(part is left for part in parts(right)):
            return False
        left.solution = right
        return True
    if isinstance(right, Unknown):
        return unify(right, left)
    same_shape = left.name == right.name and len(left.args) == len(right.args)
    return same_shape and all(map(unify, left.args, right.args))


def spell(ty: Ty) -> str:
    """As Ori source would have it."""
    if isinstance(found := shallow(ty), Unknown):
        return "_"
    args = [spell(arg) for arg in found.args]
    match found.name:
        case "list":
            return f"[{args[0]}]"
        case "map":
            return f"{{{args[0]}: {args[1]}}}"
        case "tuple":
            return f"({', '.join(args)})"
        case "fn":
            return f"({', '.join(args[:-1])}) -> {args[-1]}"
    return found.name + f"<{', '.join(args)}>" * bool(args)
