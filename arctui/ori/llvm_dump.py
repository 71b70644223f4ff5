"""Functions, blocks and RC calls in the text of an LLVM module."""

import re
from collections import Counter

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.model import Function
from arctui.ori.dialect.names import INSTANCE_MARKER

CLASSES = ("alloc", "inc", "dec", "free", "cow")
# The classes are those of upstream's RC histogram. `other` is what it leaves out.
_CLASS_OF = {
    name: kind
    for kind, names in {
        "alloc": "ori_rc_alloc ori_list_alloc_data ori_map_literal_alloc ori_set_literal_alloc",
        "inc": "ori_rc_inc ori_str_rc_inc ori_list_rc_inc",
        "dec": "ori_rc_dec ori_str_rc_dec ori_buffer_rc_dec ori_map_buffer_rc_dec ori_set_buffer_rc_dec",
        "free": "ori_rc_free ori_list_free_data ori_buffer_drop_unique ori_set_buffer_drop_unique",
        "other": "ori_rc_dec_unwind ori_rc_dec_to_zero ori_rc_realloc",
    }.items()
    for name in names.split()
} | {"ori_map_buffer_drop_unique": "free"}
_DEFINE = re.compile(r'\s*define [^@]*@(?:"([^"]*)"|([\w.$-]+))\(')
_LABEL = re.compile(r'\s*("[^"]*"|[\w.$-]+):')
_CALL = re.compile(r'\s*(?:%\S+ = )?(?:\w*tail )?(?:call|invoke) [^@;]*@"?(ori_\w+)"?\(')


class LlvmFunction(Struct):
    symbol: str
    line: int
    end: int = 0
    blocks: dict[str, int] = {}
    counts: dict[str, int] = {}

    @property
    def name(self) -> str:
        return demangle(self.symbol)


def demangle(symbol: str) -> str:
    """`_ori_math$add` is `math.@add`. The suffix of a generic instance is kept."""
    if not symbol.startswith("_ori_"):
        return symbol
    path, marker, instance = symbol.removeprefix("_ori_").partition(INSTANCE_MARKER)
    *owners, name = path.replace("$$", "$").split("$")
    if name.isdecimal() and owners:
        return f"{'.'.join(owners)} #{name}"
    return "".join(f"{owner}." for owner in owners) + f"@{name}{marker}{instance}"


class LlvmDump:
    def __init__(self, text: str) -> None:
        self.lines = text.removesuffix("\n").split("\n")
        self.functions: dict[str, LlvmFunction] = {}
        self.rc_calls: dict[int, str] = {}
        """The class of the RC call on each line that has one."""
        function = None
        for number, line in enumerate(self.lines):
            if function is None:
                if found := _DEFINE.match(line):
                    function = self.functions[found[1] or found[2]] = LlvmFunction(
                        found[1] or found[2], number, len(self.lines)
                    )
            elif line.strip() == "}":
                function.end, function = number, None
            elif "ori_" in line and (call := _CALL.match(line)):
                if kind := "cow" if call[1].endswith("_cow") else _CLASS_OF.get(call[1]):
                    self.rc_calls[number] = kind
            elif label := _LABEL.match(line):
                function.blocks[label[1].strip('"')] = number
        for function in self.functions.values():
            tally = Counter(self.rc_calls.get(number) for number in range(function.line, function.end))
            function.counts = {kind: tally[kind] for kind in CLASSES}

    def for_arc(self, name: str) -> LlvmFunction | None:
        named = (function for function in self.functions.values() if function.name.endswith(f".@{name}"))
        return self.functions.get(f"_ori_{name}") or next(named, None)

    def line_of_row(self, native: LlvmFunction, function: Function, row: int) -> int:
        """The label of a row's block or, if the block's RC ops and RC calls pair off, the call for that row."""
        block = function.block_at(row)
        if not block or (start := native.blocks.get(f"bb{block.id}")) is None:
            return native.line
        end = min(
            (at for label, at in native.blocks.items() if at > start and label.startswith("bb")), default=native.end
        )
        calls = [at for at in range(start, end) if self.rc_calls.get(at) in ("inc", "dec")]
        rows = [at for at, instr in function.instrs_of(block) if isinstance(instr, ops.RcInc | ops.RcDec)]
        return calls[rows.index(row)] if row in rows and len(rows) == len(calls) else start

    def line_of_finding(self, symbol: str, text: str) -> int | None:
        """The audit gives no line, so this is the one that has most of the names that the finding quotes."""
        if not (function := self.functions.get(symbol)):
            return None
        quoted = [
            re.compile(rf'[%@]"?{re.escape(word.lstrip("%@"))}(?![\w.])') for word in re.findall(r"`([^`]+)`", text)
        ]
        scores = {
            at: sum(bool(word.search(self.lines[at])) for word in quoted) for at in range(function.line, function.end)
        }
        best = max(scores.values(), default=0)
        hits = [at for at, score in scores.items() if score == best]
        return function.line if not best else hits[-1] if "already" in text or "after" in text else hits[0]
