"""How a type is written and represented in ARC IR."""

from arctui.ir.model import AGGREGATE, FAT, POINTER, SCALAR
from arctui.ori.builtin.check.catalogue import Catalogue
from arctui.ori.builtin.check.types import Ty, Type, settle

_SPELLINGS = {"void": "()", "Never": "never", "range": "range<int>", "Ordering": "ordering"}
_REPS = {"str": FAT, "fn": FAT, "list": POINTER, "map": POINTER, "Set": POINTER, "Iterator": POINTER}


class Layout:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._known: dict[Ty, tuple[str, str]] = {}

    def of(self, ty: Ty) -> tuple[str, str]:
        """The type's text and its representation."""
        if not (known := self._known.get(ty)):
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
        name = "result" if ty.name == "Result" else _SPELLINGS.get(ty.name, ty.name)
        return name + f"<{', '.join(args)}>" * bool(args)

    def _rep(self, ty: Type) -> str:
        if ty.name in _REPS or self.catalogue.is_boxed(ty):
            return _REPS.get(ty.name, POINTER)
        held = self.catalogue.contained(ty, inline=True)
        return AGGREGATE if any(part.name in _REPS or self.catalogue.is_boxed(part) for part in held) else SCALAR
