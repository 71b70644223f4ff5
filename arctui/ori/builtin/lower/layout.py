"""How a type is written and represented in ARC IR."""

from arctui.ir.types import VarType
from arctui.ir.vocabulary import Representation
from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.types import Ty, Type, TypeName, name_of, settle
from arctui.ori.dialect.types import read_type

_SPELLINGS = {
    TypeName.VOID: "()",
    TypeName.NEVER: "never",
    TypeName.RANGE: "range<int>",
    TypeName.ORDERING: "ordering",
    TypeName.RESULT: "result",
}
_REPS = {
    TypeName.STR: Representation.FAT,
    TypeName.FUNCTION: Representation.FAT,
    TypeName.LIST: Representation.POINTER,
    TypeName.MAP: Representation.POINTER,
    TypeName.SET: Representation.POINTER,
    TypeName.ITERATOR: Representation.POINTER,
}


class Layout:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._known: dict[Ty, tuple[VarType, Representation]] = {}

    def of(self, ty: Ty) -> tuple[VarType, Representation]:
        known = self._known.get(ty)
        if known is None:
            whole = settle(ty)
            if whole not in self._known:
                # Read back from its text, so that it equals the type in a saved copy of the IR.
                self._known[whole] = read_type(self._text(whole)), self._rep(whole)
            known = self._known[ty] = self._known[whole]
        return known

    def _text(self, ty: Type) -> str:
        args = [self._text(settle(arg)) for arg in ty.args]
        match ty.name:
            case TypeName.LIST:
                return f"[{args[0]}]"
            case TypeName.MAP | TypeName.SET:
                return f"{{{': '.join(args)}}}"
            case TypeName.TUPLE:
                return f"({', '.join(args)})"
            case TypeName.FUNCTION:
                return f"({', '.join(args[:-1])}) -> {args[-1]}"
            # Upstream would print `() -> int?`, which is also another type.
            case TypeName.OPTION if name_of(ty.args[0]) != TypeName.FUNCTION:
                return f"{args[0]}?"
        name = _SPELLINGS.get(ty.name, ty.name)
        return f"{name}<{', '.join(args)}>" if args else name

    def _rep(self, ty: Type) -> Representation:
        if ty.name in _REPS:
            return _REPS[ty.name]
        if self.catalogue.is_boxed(ty):
            return Representation.POINTER
        held = self.catalogue.contained(ty, inline=True)
        if any(part.name in _REPS or self.catalogue.is_boxed(part) for part in held):
            return Representation.AGGREGATE
        return Representation.SCALAR
