"""Where in its source each instruction comes from. Lean's IR has no positions, so only some calls can be placed.

Every other instruction lies at the name of its definition.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.model import Function, SourceRange
from arctui.lean.dialect.source import is_by_the_way, made_from, written_as
from arctui.lean.dialect.statements import NAME

_CALL = re.compile(rf":= ({NAME}) ")
_OPERATORS = dict.fromkeys(("append", "appendCore", "fastAppend"), r"\+\+|\bappend\b")
_NOT_CODE = re.compile(r'(?s)/-.*?-/|--[^\n]*|(?<!!)"(?:\\.|[^"\\])*"')


class Definition(Struct, rename="camel"):
    """Its name is at the line and the columns, which count from 0."""

    name: str
    line: int
    column: int
    end_column: int
    last_line: int


class Placer:
    def __init__(
        self, source: str, definitions: Sequence[Definition], lines: Mapping[str, int], finals: Mapping[str, str]
    ) -> None:
        """For each function, `lines` has that of the command which made it, and `finals` its last text."""
        self._lines = _NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source).split("\n")
        self._definitions = {written_as(definition.name): definition for definition in definitions}
        self._commands = lines
        self._calls: dict[str, Counter[str]] = defaultdict(Counter)
        """For each definition, how often its functions call each callee."""
        for name, text in finals.items():
            if not is_by_the_way(name) and f"{name}._redArg" not in finals:
                self._calls[written_as(name)].update(map(made_from, _CALL.findall(text)))

    def line_of(self, function: str) -> int:
        return self._home(function)[0]

    def place(self, function: Function) -> Function:
        home = self._home(function.name)
        calls: dict[str, list[ops.Apply]] = defaultdict(list)
        for _, instr in function.instrs:
            if type(instr) is ops.Apply:
                calls[_word_for(instr.callee.name)].append(instr)
        spans: dict[int, SourceRange] = {}
        for word, made in calls.items():
            spans.update(zip([call.dst for call in made], self._spans(function.name, word, made), strict=False))
        blocks = [
            replace(block, instrs=tuple([replace(instr, span=spans.get(instr.dst, home)) for instr in block.instrs]))
            for block in function.blocks
        ]
        return replace(function, blocks=tuple(blocks))

    def _home(self, function: str) -> SourceRange:
        definition = self._definitions.get(written_as(function))
        if definition:
            return definition.line, definition.column + 1, max(definition.column, definition.end_column) + 1
        return self._commands.get(function, 1), 1, 1

    def _spans(self, function: str, word: str, calls: list[ops.Apply]) -> list[SourceRange]:
        """None, unless the source has as many mentions as the IR has calls, and it is plain which is which."""
        name = written_as(function)
        mentions = self._mentions(self._definitions[name], word) if name in self._definitions else []
        callees = {made_from(call.callee.name) for call in calls}
        if not mentions or len(mentions) != sum(self._calls[name][callee] for callee in callees):
            return []
        if len({line for line, _, _ in mentions}) == 1:
            return [mentions[0]] * len(calls)
        is_a_chain = all(earlier.dst in later.args for earlier, later in pairwise(calls))
        return mentions if is_a_chain and len(calls) == len(mentions) else []

    def _mentions(self, definition: Definition, word: str) -> list[SourceRange]:
        pattern = re.compile(_OPERATORS.get(word) or rf"(?<![\w']){re.escape(word)}(?![\w'!?])")
        return [
            (number, found.start() + 1, found.end() + 1)
            for number, line in enumerate(self._lines[definition.line - 1 : definition.last_line], definition.line)
            for found in pattern.finditer(line, definition.end_column if number == definition.line else 0)
        ]


def _word_for(callee: str) -> str:
    return made_from(callee).rpartition(".")[2]
