"""How a type is written and represented in ARC IR."""

from arctui.ir.vocabulary import Representation
from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.types import Ty, Type, settle

_SPELLINGS = {"void": "()", "Never": "never", "range": "range<int>", "Ordering": "ordering", "Result": "result"}
_REPS = {
    "str": Representation.FAT,
    "fn": Representation.FAT,
    "list": Representation.POINTER,
    "map": Representation.POINTER,
    "Set": Representation.POINTER,
    "Iterator": Representation.POINTER,
}


class Layout:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._known: dict[Ty, tuple[str, Representation]] = {}

    def of(self, ty: Ty) -> tuple[str, Representation]:
        """The type's text and its representation."""
        known = self._known.get(ty)
        if not known:
            whole = settle(ty)
            known = self._known.get(whole) or (self._text(whole), self._rep(whole))
            self._known[ty] = self._known[whole] = known
        return known

    def _text(self, ty: Type) -> str:
        args = [self._text(settle(arg)) for arg in ty.args]
        match ty.name:
            case "list":
                return f"[{args[0]}]"
            case "map" | "Set":
                return f"{{{': '.join(args)}}}"
            case "tuple":
                return f"({', '.join(args)})"
            case "fn":
                return f"({', '.join(args[:-1])}) -> {args[-1]}"
            # Upstream would print `() -> int?`, which is also another type.
            case "Option" if settle(ty.args[0]).name != "fn":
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
