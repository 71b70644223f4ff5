"""Read one function from text that may run on into other output."""

import re

from msgspec import Struct
from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.dialect import Dialect, IrError, Reading
from arctui.ir.model import Block, Function, Param
from arctui.ir.ops import NO_VAR, TERMINATORS, Instr
from arctui.ori.dialect.comments import without_comment
from arctui.ori.dialect.instructions import MARKS, parse_instr
from arctui.ori.dialect.spelling import LITERAL_BYTES
from arctui.ori.dialect.templates import KEYWORDS, numbers_in
from arctui.ori.dialect.types import read_type
from arctui.support.text import shortened

MAX_LINE = 2**20

_HEADER = re.compile(r"fn @(.+?)\((%\d.*? \[(?:own|borrow)\]|)\) -> (.+) \[entry: bb([0-9]{1,20})\]")
_LABEL = re.compile(r"bb([0-9]{1,20}):(?: \((%.*)\))?")
_PARAM = re.compile(r"%([0-9]{1,20}): (.+?)(?: \[(own|borrow)\])?")
_PARAM_GAP = re.compile(r", (?=%\d)")
_NUMBER = re.compile(r"%([0-9]{1,20})")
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


class _Shape(Struct, frozen=True, gc=False):
    """An instruction that was read the slow way, and where its parts are among the numbers on its line."""

    example: Instr
    first_arg: int
    last_arg: int
    first_target: int
    last_target: int
    size: int
    defines: bool
    ends_block: bool


_MAX_SHAPES = 50_000
_shapes: dict[str, _Shape] = {}
"""By the text of a line without its numbers. Most lines differ from an earlier one only in those."""


def read_function(text: str, dialect: Dialect) -> Reading:
    lines = text.split("\n")
    if len(text) > MAX_LINE and max(map(len, lines)) > MAX_LINE:
        line = next(at for at, content in enumerate(lines) if len(content) > MAX_LINE)
        raise IrError(line, "the line is longer than the limit of 1 MiB")
    header = _HEADER.fullmatch(without_comment(lines[0]))
    if not header:
        raise IrError(0, "damaged function header; expected `fn @name(...) -> type [entry: bbN]`")
    params = _parse_params(header[2], 0)
    body = _BodyReader(lines)
    body.read(text)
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


def _parse_params(text: str | None, line: int) -> tuple[Param, ...]:
    if not text:
        return ()
    params = []
    for part in _PARAM_GAP.split(text):
        found = _PARAM.fullmatch(part)
        if not found:
            raise IrError(line, f"damaged parameter `{shortened(part, 60)}`")
        params.append(Param(int(found[1]), read_type(found[2]), MARKS[found[3] or ""]))
    return tuple(params)


def _without_numbers(text: str) -> tuple[list[str], tuple[int, ...]]:
    """Each line with a NUL for every variable and block number, and all those numbers in order."""
    parts = _NUMBER.split(text.replace(" bb", " bb%"))
    gaps = parts[::2]
    if "\0" in text:
        gaps = [gap.replace("\0", "\1") for gap in gaps]
    return "\0".join(gaps).split("\n"), tuple(map(int, parts[1::2]))


def _remember(key: str, instr: Instr, numbers: tuple[int, ...]) -> None:
    # A literal may hold a NUL, or what looks like a variable or a block.
    if numbers_in(instr) != numbers or "\1" in key or " bb%" in key:
        return
    if len(_shapes) > _MAX_SHAPES:
        _shapes.clear()
    defines = instr.dst != NO_VAR
    if type(instr) is ops.Jump:
        first_arg = 1
        first_target = 0
    else:
        first_arg = 1 if defines else 0
        first_target = first_arg + len(instr.args)
    _shapes[key] = _Shape(
        example=instr,
        first_arg=first_arg,
        last_arg=first_arg + len(instr.args),
        first_target=first_target,
        last_target=first_target + len(instr.targets),
        size=len(numbers),
        defines=defines,
        ends_block=type(instr) in TERMINATORS,
    )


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
        self._label: tuple[int, tuple[Param, ...]] | None = None
        self._body: list[Instr] = []
        self._labelled: set[int] = set()

    def read(self, text: str) -> None:
        keys, numbers = _without_numbers(text)
        known = _shapes.get
        at = keys[0].count("\0")
        resume = 1
        open_body = None
        for line in range(1, len(keys)):
            shape = known(keys[line])
            if shape is not None and open_body is not None and line >= resume:
                dst = numbers[at] if shape.defines else NO_VAR
                args = numbers[at + shape.first_arg : at + shape.last_arg]
                if shape.ends_block:
                    targets = numbers[at + shape.first_target : at + shape.last_target]
                    open_body.append(replace(shape.example, dst=dst, args=args, targets=targets))
                    open_body = None
                else:
                    open_body.append(replace(shape.example, dst=dst, args=args))
                at += shape.size
                self.last_line = line
                continue
            size = keys[line].count("\0")
            if line >= resume:
                resume = self._read_line(line, keys[line], numbers[at : at + size])
                if resume == _ENDED:
                    break
                open_body = self._body if self._is_open() else None
            at += size
        self._close_block(self.last_line, last=True)

    def _is_open(self) -> bool:
        return self._label is not None and not (self._body and type(self._body[-1]) in TERMINATORS)

    def _read_line(self, line: int, key: str, numbers: tuple[int, ...]) -> int:
        """Take one line the slow way."""
        text = without_comment(self._lines[line])
        label = _LABEL.fullmatch(text) if text.startswith("bb") else None
        if label:
            return self._open_block(line, int(label[1]), label[2])
        if not text or _LOG_LINE.match(text):
            self.skipped.append(line)
            return line + 1
        if self._label is None:
            return self._read_attribute(line, text)
        instr = parse_instr(text)
        if not self._is_open():
            return self._after_terminator(line, instr)
        if type(instr) is ops.Unknown:
            return self._read_unknown(line, instr)
        _remember(key, instr, numbers)
        return self._append(line, instr)

    def _open_block(self, line: int, number: int, params: str | None) -> int:
        self._close_block(line, last=False)
        if number in self._labelled:
            raise IrError(line, f"bb{number} is defined twice")
        self._labelled.add(number)
        self._label = number, _parse_params(params, line)
        self.last_line = line
        return line + 1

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
        return self._append(line, instr)

    def _append(self, line: int, instr: Instr) -> int:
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
            raise IrError(stray, f"this line follows the terminator of bb{self._label[0]} and has no block")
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
        number, params = self._label
        if self._is_open() and not self._ends_in_unknown_terminator(last):
            ending = "the function is cut off: " if last else ""
            raise IrError(line, f"{ending}bb{number} has no terminator")
        self.blocks.append(Block(number, params, tuple(self._body)))
        self._body = []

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
