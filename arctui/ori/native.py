"""Ori's `NativeFormats`."""

from arctui.engines.runs import BuildLog, NativeFormats, Trace
from arctui.ori.dialect.log import read_log
from arctui.ori.driver.audit import read_audit
from arctui.ori.driver.quoted_llvm import quoted_modules
from arctui.ori.driver.rc_trace import read_trace
from arctui.ori.symbols import OriSymbols


class OriNativeFormats(NativeFormats):
    symbols = OriSymbols()

    def read_trace(self, text: str, *, leaked: bool) -> Trace:
        return read_trace(text, leaked=leaked)

    def read_build_log(self, text: str, file: str) -> BuildLog:
        programs, problems = read_log(text, file)
        programs[-1].llvm = quoted_modules(text) or programs[-1].llvm
        return BuildLog(programs[-1], read_audit(text), problems)
