"""What a fuzzer needs of a compiler."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol


class FuzzSupport(Protocol):
    features: Sequence[str]
    """The names of the parts of the language that programs may use."""
    leads_to: Mapping[str, Sequence[Sequence[str]]]
    """For a construct of the reach ledger, by the last word of its name: sets of features that may lead to it."""

    def program(self, seed: str, left_out: Collection[str], wanted: Sequence[str]) -> str:
        """It is well typed and ends, and its text depends on nothing but these arguments."""

    def sample(self, features: Sequence[str]) -> str:
        """A plain program that uses these features and returns, to learn whether a compiler has them."""

    def ingredients(self, source: str) -> set[str]:
        """The parts of the language that a source uses, each in a few words. It need not be a generated one."""
