"""What a program is taken to follow, where its IR alone does not say."""

from collections.abc import Set

from msgspec import Struct

from arctui.ir.rules import Rules


class Convention(Struct, frozen=True):
    rules: Rules
    funded: Set[tuple[str, int]] = frozenset()
    """Borrowed parameters, by function and position, that use up the caller's reference."""

    def is_funded(self, function: str, position: int) -> bool:
        return (function, position) in self.funded

    def funded_positions(self, function: str) -> list[int]:
        return sorted(position for name, position in self.funded if name == function)
