"""Ori's `Dialect`."""

from msgspec import Struct

from arctui.ir.dialect import Dialect, Fragment, Reading
from arctui.ir.model import Function
from arctui.ori.dialect import builtins, compiler_reports, highlight, names, phases, printer, spelling


class _Ori(Struct, frozen=True):
    source_suffix = ".ori"

    print_row = staticmethod(printer.print_row)
    printed_part = staticmethod(spelling.cut_literal)
    highlight_source = staticmethod(highlight.highlight_source)
    phase_rank = staticmethod(phases.rank)
    phase_of = staticmethod(phases.phase_of)
    has_run = staticmethod(phases.has_run)
    called_as = staticmethod(names.without_instance)
    declaration = staticmethod(names.declaration)
    builtin_effect = staticmethod(builtins.builtin_effect)
    builtins_meant = staticmethod(builtins.builtins_meant)
    is_front_end_error = staticmethod(compiler_reports.is_front_end_error)
    compiler_reports = staticmethod(compiler_reports.compiler_reports)

    def read_function(self, text: str) -> Reading:
        from arctui.ori.dialect.parser import read_function  # noqa: PLC0415 - compiling a source reads no IR text

        return read_function(text, self)

    def looks_cut(self, printed: str) -> bool:
        return printed.endswith(spelling.ELLIPSIS)

    def highlight_row(self, function: Function, row: int) -> list[Fragment]:
        return highlight.highlight_ir(printer.print_row(function, row))


ORI: Dialect = _Ori()
