"""Lean's `Dialect`. Every command loads it, so the parser is loaded when it is first needed."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from arctui.ir.dialect import CallHabits, CompilerReport, Dialect, Reading
from arctui.ir.model import Function
from arctui.ir.receivers import BuiltinKey, Receiver
from arctui.ir.rules import RuleChoice, Rules
from arctui.ir.types import VarType
from arctui.lean.dialect import library, names, notation, phases, printer, source
from arctui.support.cached import cached
from arctui.support.config import BuiltinEffect

if TYPE_CHECKING:
    from arctui.analysis.object_dialect import ObjectDialect
    from arctui.analysis.outliner import Outliner
    from arctui.lean.dialect.declarations import Declarations

RULES = RuleChoice((Rules(name="lean", uniform_objects=True),), is_the_engines=True)


class LeanDialect:
    """There is one for each program, since it knows what that program's imports declare."""

    source_suffix = ".lean"
    sigil = ""
    comment = "--"
    script_pattern = ""
    named_rules = RULES.candidates

    print_row = staticmethod(printer.print_row)
    highlight_row = staticmethod(printer.highlight_row)
    exact_text = staticmethod(printer.exact_text)
    op_name = staticmethod(printer.op_name)
    var_name = staticmethod(notation.var_name)
    block_name = staticmethod(notation.block_name)
    unwritten_rows = staticmethod(notation.unwritten_rows)
    slot_of = staticmethod(notation.slot_of)
    gap_in = staticmethod(notation.gap_in)
    phase_rank = staticmethod(phases.rank)
    phase_of = staticmethod(phases.phase_of)
    has_run = staticmethod(phases.has_run)
    highlight_source = staticmethod(source.highlight_source)
    printed_name = called_as = staticmethod(notation.without_number)
    short_name = staticmethod(names.short_name)
    made_from = staticmethod(names.made_from)
    written_as = staticmethod(names.written_as)
    declaration = staticmethod(source.declaration)

    def __init__(
        self, known: "Declarations | None" = None, place: Callable[[Function], Function] | None = None
    ) -> None:
        """`place` gives a function's instructions their spans."""
        self._place = place
        if known:
            self._known = known

    @cached
    def _known(self) -> "Declarations":
        return _declared("")

    @cached
    def imports(self) -> "Outliner":
        from arctui.lean.dialect.imports import outlines_of  # noqa: PLC0415 - start-up

        return outlines_of(self._known.bodies, LeanDialect(self._known))

    @property
    def declarations(self) -> str:
        return self._known.text()

    def knowing(self, declarations: str) -> Dialect:
        return LeanDialect(_declared(declarations))

    def read_function(self, text: str) -> Reading:
        from arctui.lean.dialect.parser import read_function  # noqa: PLC0415 - start-up

        reading = read_function(text, self)
        return replace(reading, function=self._place(reading.function)) if self._place else reading

    def builtin_effect(self, name: str, receiver: VarType) -> BuiltinEffect | None:
        return self._known.effect(name)

    def call_habits(self, name: str, receiver: VarType) -> CallHabits:
        return self._known.habits(name)

    def comparison(self, builtin: str) -> Callable[[int, int], bool] | None:
        return library.COMPARISONS.get(builtin)

    def is_bare(self, variant: str) -> bool | None:
        return self._known.is_bare(variant)

    def rules_of_text(self, text: str, dumped: Collection[str], traced: Collection[str]) -> RuleChoice:
        return RULES

    def printed_part(self, literal: str) -> str:
        return literal

    def looks_cut(self, printed: str) -> bool:
        return False

    def is_user_drop(self, function: str) -> bool:
        return False

    def hidden_edges(self, function: Function, reachable: Container[int]) -> None:
        return None

    def builtins_meant(self, name: str, receiver: Receiver) -> Sequence[BuiltinKey]:
        return ()

    def compiler_reports(self, diagnostic: str) -> Iterator[CompilerReport]:
        return iter(())

    def is_front_end_error(self, code: str) -> bool:
        return False


def _declared(text: str) -> "Declarations":
    from arctui.lean.dialect.declarations import Declarations  # noqa: PLC0415 - start-up

    return Declarations(text)


LEAN: "ObjectDialect" = LeanDialect()
