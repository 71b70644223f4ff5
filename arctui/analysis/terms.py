"""The terms of a contract, each as it was inferred and as the IR realizes it."""

from enum import StrEnum, auto

from msgspec import Struct

from arctui.ir.contract import Access, Consumption


class Dimension(StrEnum):
    ACCESS = auto()
    CONSUMPTION = auto()
    MAY_SHARE = auto()
    MAY_ALLOCATE = auto()
    MAY_DEALLOCATE = auto()


class Possibility(StrEnum):
    """Whether something may happen, from the most optimistic to the most conservative."""

    NEVER = "false"
    MAYBE = "true"


Level = Access | Consumption | Possibility


class ParamSlot(Struct, frozen=True):
    index: int
    var: int
    name: str


class ContractTerm(Struct, frozen=True):
    """One dimension of one parameter or, with no `param`, of the function. An unknown level is None."""

    param: ParamSlot | None
    dimension: Dimension
    inferred: Level | None
    realized: Level | None
    evidence: int | None = None
    """The row that makes it so."""
    binding: bool = True
    """False where a gap between the two is not an error under the rules that apply."""

    @property
    def gap(self) -> int:
        """Positive if the inferred contract promised more than the IR keeps; negative if it was conservative."""
        if self.inferred is None or self.realized is None:
            return 0
        return _rank(self.realized) - _rank(self.inferred)

    @property
    def is_broken(self) -> bool:
        return self.binding and self.gap > 0

    @property
    def is_conservative(self) -> bool:
        return self.binding and self.gap < 0

    @property
    def subject(self) -> str:
        return f"param {self.param.index} ({self.param.name})" if self.param else "function"

    @property
    def text(self) -> str:
        return f"{self.subject}: {self.dimension} inferred={self.inferred}, realized={self.realized}"


def _rank(level: Level) -> int:
    order: list[StrEnum] = list(type(level))
    return order.index(level)
