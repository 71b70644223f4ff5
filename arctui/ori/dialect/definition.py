"""Ori's `Dialect`."""

from msgspec import Struct

from arctui.ir.dialect import Dialect, Fragment, Reading
from arctui.ir.model import Function
from arctui.ir.ops import Instr
from arctui.ori.dialect import (
    builtins,
    catches,
    compiler_reports,
    habits,
    highlight,
    names,
    phases,
    printer,
    rules,
    spelling,
)


class _Ori(Struct, frozen=True):
    source_suffix = ".ori"
    sigil = "@"
    comment = "//"
    declarations = ""
    script_pattern = highlight.SCRIPT_PATTERN
    named_rules = rules.NAMED_RULES

    print_row = staticmethod(printer.print_row)
    printed_part = staticmethod(spelling.cut_literal)
    highlight_source = staticmethod(highlight.highlight_source)
    phase_rank = staticmethod(phases.rank)
    phase_of = staticmethod(phases.phase_of)
    has_run = staticmethod(phases.has_run)
    printed_name = staticmethod(names.printed_name)
    called_as = staticmethod(names.called_as)
    is_user_drop = staticmethod(names.is_user_drop)
    rules_of_text = staticmethod(rules.rules_of_text)
    call_habits = staticmethod(habits.call_habits)
    hidden_edges = staticmethod(catches.hidden_edges)
    declaration = staticmethod(names.declaration)
    builtin_effect = staticmethod(builtins.builtin_effect)
    builtins_meant = staticmethod(builtins.builtins_meant)
    is_front_end_error = staticmethod(compiler_reports.is_front_end_error)
    compiler_reports = staticmethod(compiler_reports.compiler_reports)

    def read_function(self, text: str) -> Reading:
        from arctui.ori.dialect.parser import read_function  # noqa: PLC0415 - compiling a source reads no IR text

        return read_function(text, self)

    def knowing(self, declarations: str) -> Dialect:
        return self

    def exact_text(self, function: Function) -> str:
        return function.text()

    def unwritten_rows(self, function: Function) -> frozenset[int]:
        return frozenset()

    def gap_in(self, function: Function) -> str:
        return ""

    def var_name(self, function: Function, var: int) -> str:
        return f"%{var}"

    def block_name(self, function: Function, block: int) -> str:
        return f"bb{block}"

    def op_name(self, function: Function, instr: Instr) -> str:
        return instr.mnemonic

    def written_as(self, function: str) -> str:
        return function

    def short_name(self, function: str) -> str:
        return function

    def made_from(self, function: str) -> str:
        return function

    def is_bare(self, variant: str) -> None:
        return None

    def looks_cut(self, printed: str) -> bool:
        return printed.endswith(spelling.ELLIPSIS)

    def highlight_row(self, function: Function, row: int) -> list[Fragment]:
        return highlight.highlight_ir(printer.print_row(function, row))


ORI: Dialect = _Ori()
