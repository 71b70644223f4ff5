"""What the user called things, where the engine knows."""

from typing import NamedTuple

from msgspec import Struct

from arctui.ir.vocabulary import NO_TAG

VariableNames = dict[str, dict[int, str]]
"""By function, and by the variable's number at the first checkpoint."""


class Variant(NamedTuple):
    """One variant of a sum type, or a struct."""

    name: str
    fields: tuple[str, ...]


class SourceNames(Struct, omit_defaults=True):
    variables: VariableNames = {}
    structs: dict[str, Variant] = {}
    sums: dict[str, list[Variant]] = {}
    """Both by the name of the type."""

    def variant(self, type_name: str, tag: int) -> Variant | None:
        if tag == NO_TAG:
            return self.structs.get(type_name)
        variants = self.sums.get(type_name, [])
        return variants[tag] if 0 <= tag < len(variants) else None
