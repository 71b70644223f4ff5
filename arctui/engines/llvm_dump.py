"""Functions, blocks and RC calls in the text of an LLVM module."""

import re
from collections import Counter, defaultdict
from enum import StrEnum
from typing import Protocol

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.support.cached import cached

_DEFINE = re.compile(r'\s*define [^@]*@(?:"([^"]*)"|([\w.$-]+))\(')
_LABEL = re.compile(r'\s*("[^"]*"|[\w.$-]+):')
_CALL = re.compile(r'\s*(?:%\S+ = )?(?:\w*tail )?(?:call|invoke) [^@;]*@"?(\w+)"?\(')
_ENDING = re.compile(r"\s*(?:br|switch|ret) ")
_STRING = re.compile(r'(@[\w.$-]+) = [^"]*\bconstant \[\d+ x i8\] c"([^"]*)"')
_GLOBAL = re.compile(r"@[\w.$-]+")
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_TELLING_LETTERS = 3
"""A string with fewer letters and digits than this may be in a line by chance."""


class RcCall(StrEnum):
    """What a call into the runtime does to a count."""

    ALLOC = "alloc"
    INC = "inc"
    DEC = "dec"
    FREE = "free"
    COW = "cow"
    OTHER = "other"


COUNTED_CALLS = (RcCall.ALLOC, RcCall.INC, RcCall.DEC, RcCall.FREE, RcCall.COW)


class LlvmSymbols(Protocol):
    """What a compiler's names in LLVM IR stand for."""

    runtime_prefix: str
    """How the name of each of the runtime's functions starts."""

    def rc_call(self, callee: str) -> RcCall | None: ...

    def symbol_of(self, function: str) -> str:
        """Of a function that belongs to no module or type."""

    def mangled_in(self, line: str) -> list[str]: ...

    def demangle(self, symbol: str) -> str:
        """As `@name`, or `owner.@name`."""

    def blames_last_mention(self, finding: str) -> bool:
        """Whether an audit's finding is about the last line that has the names it quotes, and not the first."""


class LlvmFunction(Struct):
    symbol: str
    name: str
    line: int
    end: int
    blocks: dict[str, int] = {}
    counts: dict[RcCall, int] = {}


class StringUse(Struct, frozen=True):
    text: str
    function: LlvmFunction
    line: int


def _unescaped(constant: str) -> str:
    data = _ESCAPE.sub(lambda found: b"\\" if found[1] == b"\\" else bytes([int(found[1], 16)]), constant.encode())
    return data.decode(errors="replace").removesuffix("\0")


class LlvmDump:
    def __init__(self, text: str, symbols: LlvmSymbols) -> None:
        self.symbols = symbols
        self.lines = text.removesuffix("\n").split("\n")
        self.functions: dict[str, LlvmFunction] = {}
        self.rc_calls: dict[int, RcCall] = {}
        """By line."""
        function = None
        for number, line in enumerate(self.lines):
            if function is None:
                function = self._begin_function(number, line)
            elif line.strip() == "}":
                function.end = number
                function = None
            else:
                self._read_body_line(function, number, line)
        for function in self.functions.values():
            tally = Counter(self.rc_calls.get(number) for number in range(function.line, function.end))
            function.counts = {kind: tally[kind] for kind in COUNTED_CALLS}

    def _begin_function(self, number: int, line: str) -> LlvmFunction | None:
        found = _DEFINE.match(line)
        if not found:
            return None
        symbol = found[1] or found[2] or ""
        self.functions[symbol] = LlvmFunction(symbol, self.symbols.demangle(symbol), number, len(self.lines))
        return self.functions[symbol]

    def _read_body_line(self, function: LlvmFunction, number: int, line: str) -> None:
        call = _CALL.match(line) if self.symbols.runtime_prefix in line else None
        if call:
            if kind := self.symbols.rc_call(call[1]):
                self.rc_calls[number] = kind
        elif label := _LABEL.match(line):
            function.blocks[label[1].strip('"')] = number

    def for_arc(self, name: str) -> LlvmFunction | None:
        return self.functions.get(self.symbols.symbol_of(name)) or self._by_name.get(name)

    @cached
    def _by_name(self) -> dict[str, LlvmFunction]:
        """By `owner.name`, and by `name` alone. That is the last module's, since the root is compiled last."""
        named = [function for function in self.functions.values() if "@" in function.name]
        bare = {function.name.partition("@")[2]: function for function in named}
        return bare | {function.name.replace("@", "", 1): function for function in named}

    def line_of_row(self, native: LlvmFunction, function: Function, row: int) -> int:
        """A terminator's own line, an RC op's call if the block's ops and calls pair off, or the block's label."""
        block = function.block_at(row)
        start = native.blocks.get(f"bb{block.id}") if block else None
        if not block or start is None:
            return native.line
        later_blocks = (at for label, at in native.blocks.items() if at > start and label.startswith("bb"))
        end = min(later_blocks, default=native.end)
        if isinstance(function.instr_at(row), ops.Branch | ops.Switch | ops.Jump | ops.Return):
            return next((at for at in reversed(range(start, end)) if _ENDING.match(self.lines[at])), start)
        calls = [at for at in range(start, end) if self.rc_calls.get(at) in (RcCall.INC, RcCall.DEC)]
        rows = [at for at, instr in function.instrs_of(block) if isinstance(instr, ops.RcInc | ops.RcDec)]
        return calls[rows.index(row)] if row in rows and len(rows) == len(calls) else start

    def line_of_call(self, symbol: str, callee: str | None) -> int | None:
        """A function's call of `callee` if it has only one, and otherwise its first line."""
        function = self.functions.get(symbol)
        if not function:
            return None
        calls = ((at, _CALL.match(self.lines[at])) for at in range(function.line, function.end))
        matching = [at for at, call in calls if call and call[1] == callee]
        return matching[0] if len(matching) == 1 else function.line

    @cached
    def _string_uses(self) -> dict[str, list[StringUse]]:
        """By text, since one text may be in several constants."""
        strings = {found[1]: _unescaped(found[2]) for line in self.lines if (found := _STRING.match(line))}
        uses: dict[str, list[StringUse]] = defaultdict(list)
        for function in self.functions.values():
            for at in range(function.line, function.end):
                for name in strings.keys() & _GLOBAL.findall(self.lines[at]):
                    uses[strings[name]].append(StringUse(strings[name], function, at))
        return uses

    def only_use_of_part(self, printed: str) -> StringUse | None:
        """Of the longest string that is part of a printed line, and that only one instruction uses."""
        parts = [
            uses[0]
            for text, uses in self._string_uses.items()
            if len(uses) == 1 and text in printed and sum(map(str.isalnum, text)) >= _TELLING_LETTERS
        ]
        return max(parts, key=lambda use: len(use.text), default=None)

    def line_of_finding(self, symbol: str, text: str) -> int | None:
        """The audit gives no line, so this is the one that has most of the names that the finding quotes."""
        function = self.functions.get(symbol)
        if not function:
            return None
        names = [word.lstrip("%@") for word in re.findall(r"`([^`]+)`", text)]
        patterns = [re.compile(rf'[%@]"?{re.escape(name)}(?![\w.])') for name in names]
        scores = {
            at: sum(1 for pattern in patterns if pattern.search(self.lines[at]))
            for at in range(function.line, function.end)
        }
        best = max(scores.values(), default=0)
        if not best:
            return function.line
        hits = [at for at, score in scores.items() if score == best]
        return hits[-1] if self.symbols.blames_last_mention(text) else hits[0]
