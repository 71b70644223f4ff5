"""What a census needs of a compiler."""

from typing import Protocol

from msgspec import Struct

from arctui.ir.ops import Instr


class Expectation(Struct, frozen=True):
    """What a document says that its run should give, as it spells it."""

    exit_code: str | None
    stdout: list[str]
    """One line each; a JSON string may stand for all of them."""


class CensusSupport(Protocol):
    probe_ir: str
    """A correct `main` that releases one object."""

    def instructions(self) -> list[type[Instr]]:
        """Those that the dialect has."""

    def strategies(self) -> list[str]:
        """The ways in which its RC ops can count."""

    def expectation(self, document: str) -> Expectation: ...

    def ir_has_main(self, text: str) -> bool: ...
