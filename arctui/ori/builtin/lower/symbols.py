"""The names that functions have in IR, where a builtin is called by its bare name too."""

from collections.abc import Iterable

from arctui.ir.effects import HANDLE_MAKERS
from arctui.ir.model import Function


class Symbols:
    """A function keeps its own name unless a call of a builtin could be taken for a call of it."""

    def __init__(self) -> None:
        self.builtin_calls: set[tuple[str, ...]] = set()
        """The name and then the argument types of each."""
        self._renamed: set[str] = set()

    def of(self, name: str) -> str:
        return name.replace(_stem(name), f"{_stem(name)}$fn", 1) if name in self._renamed else name

    def rename_clashes(self, functions: Iterable[Function]) -> bool:
        """Whether any function needs another name, in which case the program must be lowered again."""
        for function in functions:
            stem = _stem(function.name)
            if stem in HANDLE_MAKERS or (stem, *(param.ty for param in function.params)) in self.builtin_calls:
                self._renamed.add(function.name)
        return bool(self._renamed)


def _stem(name: str) -> str:
    return name.partition("$m$")[0]
