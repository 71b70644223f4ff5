"""Read one function from text that may run on into other output."""

import re
from functools import lru_cache
from typing import final

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.dialect import Dialect, IrError, Reading
from arctui.ir.model import Block, Function, Param
from arctui.ir.ops import TERMINATORS, Instr
from arctui.ori.dialect.comments import without_comment
from arctui.ori.dialect.instructions import MARKS, parse_instr
from arctui.ori.dialect.skim import MAX_LINE
from arctui.ori.dialect.spelling import LITERAL_BYTES
from arctui.ori.dialect.templates import KEYWORDS
from arctui.ori.dialect.types import read_type
from arctui.support.text import shortened

_HEADER = re.compile(r"fn @(.+?)\((%\d.*? \[(?:own|borrow)\]|)\) -> (.+) \[entry: bb([0-9]{1,20})\]")
_LABEL = re.compile(r"bb([0-9]{1,20}):(?: \((%.*)\))?")
_PARAM = re.compile(r"%([0-9]{1,20}): (.+?)(?: \[(own|borrow)\])?")
_PARAM_GAP = re.compile(r", (?=%\d)")
_LOG_LINE = re.compile(r"(\S*\d\d:\d\d:\d\d\S*\s+)?(TRACE|DEBUG|INFO|WARN|ERROR)\s|\[RC\] |warning: ")
# Seldom needed, so compiled when first used.
_OPEN_QUOTE = r"%\d+: [^=]* = [\"']"
_PANIC = r"thread '.*' (?:\(\d+\) )?(?:panicked|has overflowed)"
_DEFINES = r"%\d+: .* = "
_ATTRIBUTE = r"#\w+.*|[a-z_]+: .*"
_CAPTURES = r"captures: ([0-9]{1,20})"
_DUMP_ENDS = ("===", "```")
_ENDED = 0
"""In place of the next line to read, where the function has ended."""


@final
class _Label(Struct, frozen=True, gc=False):
    id: int
    params: tuple[Param, ...]


def read_function(text: str, dialect: Dialect) -> Reading:
    lines = text.split("\n")
    if len(text) > MAX_LINE and max(map(len, lines)) > MAX_LINE:
        line = next(at for at, content in enumerate(lines) if len(content) > MAX_LINE)
        raise IrError(line, "the line is longer than the limit of 1 MiB")
    header = _HEADER.fullmatch(without_comment(lines[0]))
    if not header:
        raise IrError(0, "damaged function header; expected `fn @name(...) -> type [entry: bbN]`")
    params = _parse_params(header[2])
    body = _BodyReader(lines)
    body.read()
    function = Function(
        name=header[1],
        params=params,
        returns=read_type(header[3]),
        entry=int(header[4]),
        blocks=tuple(body.blocks),
        dialect=dialect,
        attributes=tuple(body.attributes),
        captures=_captures(body.attributes),
    )
    return Reading(function, body.last_line, body.skipped)


def _captures(attributes: list[str]) -> int:
    for attribute in attributes:
        if found := re.fullmatch(_CAPTURES, attribute):
            return int(found[1])
    return 0


@lru_cache(maxsize=4096)
def _parse_params(text: str | None) -> tuple[Param, ...]:
    if not text:
        return ()
    return tuple(map(_parse_param, _PARAM_GAP.split(text)))


@lru_cache(maxsize=4096)
def _parse_param(text: str) -> Param:
    found = _PARAM.fullmatch(text)
    if not found:
        raise IrError(0, f"damaged parameter `{shortened(text, 60)}`")
    return Param(int(found[1]), read_type(found[2]), MARKS[found[3] or ""])


@lru_cache(maxsize=2**16)
def _parse_line(line: str) -> Instr | _Label | None:
    """None for a blank or a comment. Numbers are small, so most lines of a build have been seen before."""
    text = without_comment(line) if "//" in line else line.strip()
    if not text:
        return None
    if text[0] == "b" and (label := _LABEL.fullmatch(text)):
        return _Label(int(label[1]), _parse_params(label[2]))
    return parse_instr(text)


def _is_whole_literal(instr: Instr) -> bool:
    if isinstance(instr, ops.String):
        return len(instr.text.encode()) <= LITERAL_BYTES
    return isinstance(instr, ops.Literal) and len(instr.spelling.encode()) <= LITERAL_BYTES


class _BodyReader:
    """Reads what follows the header. A method that takes a line returns the next one to read, or `_ENDED`."""

    def __init__(self, lines: list[str]) -> None:
        self.blocks: list[Block] = []
        self.attributes: list[str] = []
        self.last_line = 0
        self.skipped: list[int] = []
        self._lines = lines
        self._label: _Label | None = None
        self._body: list[Instr] = []
        self._labelled: set[int] = set()

    def read(self) -> None:
        line = self._read_regular(1)
        while line < len(self._lines):
            line = self._read_irregular(line)
            if line == _ENDED:
                break
            line = self._read_regular(line)
        self._close_block(self.last_line, last=True)

    def _is_open(self) -> bool:
        return self._label is not None and not (self._body and type(self._body[-1]) in TERMINATORS)

    def _read_regular(self, start: int) -> int:
        """Take labels and known instructions for as long as each is in its place. Nearly every line is."""
        lines = self._lines
        body = self._body
        is_open = self._is_open()
        for line in range(start, len(lines)):
            try:
                item = _parse_line(lines[line])
            except IrError as error:
                raise IrError(line, str(error)) from None
            if type(item) is _Label:
                self._open_block(line, item, is_open)
                body = self._body
                is_open = True
            elif item is None:
                self.skipped.append(line)
                continue
            elif is_open and type(item) is not ops.Unknown:
                body.append(item)
                is_open = type(item) not in TERMINATORS
            else:
                return line
            self.last_line = line
        return len(lines)

    def _read_irregular(self, line: int) -> int:
        text = without_comment(self._lines[line])
        if _LOG_LINE.match(text):
            self.skipped.append(line)
            return line + 1
        if self._label is None:
            return self._read_attribute(line, text)
        instr = parse_instr(text)
        if not self._is_open():
            return self._after_terminator(line, instr)
        assert type(instr) is ops.Unknown
        return self._read_unknown(line, instr)

    def _open_block(self, line: int, label: _Label, was_open: bool) -> None:
        if was_open:
            self._close_block(line, last=False)
        elif self._label is not None:
            self.blocks.append(Block(self._label.id, self._label.params, tuple(self._body)))
        if label.id in self._labelled:
            raise IrError(line, f"bb{label.id} is defined twice")
        self._labelled.add(label.id)
        self._label = label
        self._body = []

    def _read_attribute(self, line: int, text: str) -> int:
        if re.match(_PANIC, text):
            return self._skip_to_ir(line)
        if not re.fullmatch(_ATTRIBUTE, text):
            raise IrError(line, "expected a block label such as `bb0:`")
        self.attributes.append(text)
        return line + 1

    def _read_unknown(self, line: int, instr: ops.Unknown) -> int:
        if re.match(_PANIC, instr.text):
            return self._skip_to_ir(line)
        following = self._join_literal(line, instr.text)
        if following is not None:
            return following
        if instr.text.startswith(_DUMP_ENDS) or self._outdented(line):
            return _ENDED
        self._body.append(instr)
        self.last_line = line
        return line + 1

    def _outdented(self, line: int) -> bool:
        """Whether a line sits further left than the block's instructions, as output after a dump does."""
        return not self._lines[line][0].isspace() and self._lines[self.last_line][0].isspace()

    def _after_terminator(self, line: int, instr: Instr) -> int:
        """Other output either follows the function or, where a label comes after it, interrupts it."""
        assert self._label
        unknown = type(instr) is ops.Unknown
        following = self._next_ir(line) if unknown else line
        if following is None:
            return _ENDED
        resumes = _LABEL.fullmatch(without_comment(self._lines[following]))
        if following > line and not resumes and not self._lacks_blocks():
            return _ENDED
        if not resumes or (unknown and instr.args and self._lines[line][0].isspace()):
            stray = line if resumes else following
            raise IrError(stray, f"this line follows the terminator of bb{self._label.id} and has no block")
        self.skipped += range(line, following)
        return following

    def _lacks_blocks(self) -> bool:
        ends = [block.terminator for block in self.blocks] + self._body[-1:]
        return any(target not in self._labelled for end in ends for target in end.targets)

    def _skip_to_ir(self, line: int) -> int:
        following = self._next_ir(line)
        if following is None:
            return _ENDED
        self.skipped += range(line, following)
        return following

    def _next_ir(self, line: int) -> int | None:
        """The next label or instruction, unless the dump ends first."""
        for at in range(line, len(self._lines)):
            text = without_comment(self._lines[at])
            if text.startswith(_DUMP_ENDS):
                return None
            if _LABEL.fullmatch(text) or re.match(_DEFINES, text) or type(parse_instr(text)) is not ops.Unknown:
                return at
        return None

    def _join_literal(self, line: int, text: str) -> int | None:
        """Literals are printed unescaped, so one may span lines. None if this line is no part of such a one."""
        if re.match(_OPEN_QUOTE, text):
            start = line
            kept = len(self._body)
        elif self._body and type(self._body[-1]) is ops.String:
            # A quote at the end of a line made the literal look whole.
            start = self.last_line
            kept = len(self._body) - 1
        else:
            return None
        first_later_line = max(line, start + 1)
        for end in range(first_later_line, min(start + LITERAL_BYTES + 1, len(self._lines))):
            instr = parse_instr(without_comment("\n".join(self._lines[start : end + 1])))
            if _is_whole_literal(instr):
                self._body[kept:] = [instr]
                self.skipped += range(first_later_line, end + 1)
                self.last_line = start
                return end + 1
        return None

    def _close_block(self, line: int, *, last: bool) -> None:
        if self._label is None:
            if last:
                raise IrError(line, "the function is cut off before its first block")
            return
        if self._is_open() and not self._ends_in_unknown_terminator(last):
            ending = "the function is cut off: " if last else ""
            raise IrError(line, f"{ending}bb{self._label.id} has no terminator")
        self.blocks.append(Block(self._label.id, self._label.params, tuple(self._body)))

    def _ends_in_unknown_terminator(self, last: bool) -> bool:
        instr = self._body[-1] if self._body else None
        if not isinstance(instr, ops.Unknown):
            return False
        if not last:
            return True
        # At the very end, only a whole line that is no fragment of a known instruction will do.
        word = instr.text.split()[0]
        whole = self.last_line + 1 < len(self._lines)
        fragment = word.startswith("%") or any(keyword.startswith(word) for keyword in KEYWORDS)
        return whole and (bool(instr.targets) or not fragment)
