"""Ori's `NativeFormats`."""

from arctui.engines.runs import BuildLog, NativeFormats, Trace
from arctui.ori.dialect.builds import read_builds
from arctui.ori.driver.audit import read_audit
from arctui.ori.driver.quoted_llvm import quoted_modules
from arctui.ori.driver.rc_trace import read_trace
from arctui.ori.symbols import OriSymbols


class OriNativeFormats(NativeFormats):
    symbols = OriSymbols()

    def read_trace(self, text: str, *, leaked: bool) -> Trace:
        return read_trace(text, leaked=leaked)

    def read_build_log(self, text: str, file: str) -> BuildLog:
        programs, problems = read_builds(text, file)
        programs[-1].llvm = quoted_modules(text) or programs[-1].llvm
        modules = (programs[-1].llvm or "").count("; ModuleID = ")
        return BuildLog(programs[-1], read_audit(text, last_modules=max(modules, 1)), problems)
