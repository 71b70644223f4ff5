"""Ori's `CensusSupport`."""

from arctui.engines.census import CensusSupport, Expectation
from arctui.ir.ops import Instr
from arctui.ir.vocabulary import Strategy
from arctui.ori.dialect.templates import TEMPLATES
from arctui.ori.directives import read_directives


class OriCensusSupport(CensusSupport):
    probe_ir = """\
fn @main() -> int [entry: bb0]
  bb0:
    %0: int [Scalar] = 0
    %1: [int] [RcPtr] = Construct List(%0)
    RcDec %1 [HeapPtr]
    Return %0
"""

    def instructions(self) -> list[type[Instr]]:
        return list(TEMPLATES)

    def strategies(self) -> list[str]:
        return list(Strategy)

    def expectation(self, document: str) -> Expectation:
        values = read_directives(document).values
        exit_codes = values.get("expect-exit")
        return Expectation(exit_codes[-1] if exit_codes else None, values.get("expect-stdout", []))

    def ir_has_main(self, text: str) -> bool:
        return "@main(" in text
