"""The names that functions have in IR, where a builtin is called by its bare name too."""

from collections.abc import Container, Iterable

from arctui.ir.model import Function
from arctui.ir.types import VarType
from arctui.ir.vocabulary import HandleUse
from arctui.ori.dialect.builtins import read_callee
from arctui.ori.dialect.names import without_instance


class Symbols:
    """A function keeps its own name unless a call of a builtin could be taken for a call of it."""

    def __init__(self) -> None:
        self.builtin_calls: set[tuple[str, tuple[VarType, ...]]] = set()
        """The name and the argument types of each."""
        self._renamed: set[str] = set()

    def of(self, name: str) -> str:
        return _other_name(name) if name in self._renamed else name

    def rename_clashes(self, functions: Iterable[Function]) -> bool:
        """Whether any function needs another name, in which case the program must be lowered again."""
        for function in functions:
            stem = without_instance(function.name)
            signature = stem, tuple([param.ty for param in function.params])
            if read_callee(stem).handle_use is HandleUse.MAKES or signature in self.builtin_calls:
                self._renamed.add(function.name)
        return bool(self._renamed)


def symbol_among(name: str, symbols: Container[str]) -> str:
    """What a function came to be called in a lowered program."""
    return name if name in symbols else _other_name(name)


def _other_name(name: str) -> str:
    stem = without_instance(name)
    return f"{stem}$fn{name.removeprefix(stem)}"
