"""The backtraces that `ORI_TRACE_RC=verbose` prints after each event, which say in what function it happened."""

import re
from collections.abc import Iterator

from arctui.engines.runs import CodePlace
from arctui.ori.symbols import OriSymbols

_EVENT = re.compile(r"(\[RC\] [^\n]*\n)((?: *\d+: [^\n]*\n| +at [^\n]*\n)*)")
_FRAME = re.compile(r"^ *\d+: (.*)", re.MULTILINE)
_ADDRESS = re.compile(r"0x\w+")
_GLUE = re.compile(r"_ori_(?:\w*(?:drop|elem_dec|elem_inc)\$(?:24)?\d+|partial_\d+(?:_drop)?)")
_SYMBOLS = OriSymbols()


def has_backtraces(trace: str) -> bool:
    return "\n   0: " in trace


def events_of(trace: str) -> Iterator[tuple[str, str]]:
    """Each event's line, and its backtrace if it has one."""
    return ((found[1], found[2]) for found in _EVENT.finditer(trace))


def place_of(backtrace: str) -> CodePlace | None:
    """The innermost function that was written in Ori. Drop glue and closure wrappers act for their callers."""
    callee = None
    for symbol in _FRAME.findall(backtrace):
        function = _SYMBOLS.demangle(symbol)
        if function != symbol and not _GLUE.fullmatch(symbol):
            return CodePlace(function, symbol, callee)
        callee = symbol
    return None


def with_backtraces(plain: str, verbose: str) -> str:
    """One run's trace with another's backtraces, for as long as both do the same."""
    pieces: list[str] = []
    done = 0
    for found, (event, backtrace) in zip(_EVENT.finditer(plain), events_of(verbose), strict=False):
        if _ADDRESS.sub("", found[1]) != _ADDRESS.sub("", event):
            break
        pieces += plain[done : found.end()], backtrace
        done = found.end()
    return "".join([*pieces, plain[done:]])
