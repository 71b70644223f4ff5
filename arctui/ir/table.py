"""The functions of one program by name, each parsed when it is first needed."""

from collections.abc import Iterator, KeysView, Mapping

from msgspec.structs import replace

from arctui.ir.listing import Listing
from arctui.ir.model import Function

_CHARACTERS_PER_ROW = 30


class FunctionTable(Mapping[str, Function]):
    """Each function goes by its key, which tells namesakes apart. A damaged one is left out."""

    def __init__(self, sources: Mapping[str, Function | Listing]) -> None:
        self._sources = sources
        self._found: dict[str, Function | None] = {}

    @property
    def names(self) -> KeysView[str]:
        """Damaged functions included. Unlike iterating, this parses nothing."""
        return self._sources.keys()

    def find(self, name: str) -> Function | None:
        if name in self._found:
            return self._found[name]
        source = self._sources.get(name)
        function = source.function if isinstance(source, Listing) else source
        if function and function.name != name:
            function = replace(function, name=name)
        self._found[name] = function
        return function

    def size(self, name: str) -> int:
        """Roughly, in characters."""
        source = self._sources[name]
        if isinstance(source, Listing) and source.raw:
            return len(source.raw)
        function = self.find(name)
        return _CHARACTERS_PER_ROW * len(function.rows) if function else 0

    def __getitem__(self, name: str) -> Function:
        function = self.find(name)
        if function is None:
            raise KeyError(name)
        return function

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._sources if self.find(name))

    def __len__(self) -> int:
        return sum(1 for _ in self)
