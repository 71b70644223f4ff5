"""Read one function from text that may run on into other output."""

import re

from arctui.ir.model import NO_VAR, TERMINATORS, Block, Function, Instr, Param
from arctui.ir.syntax import KEYWORDS, LITERAL_BYTES, numbers_in, parse_instr
from arctui.support.errors import ArctuiError
from arctui.support.text import shortened

MAX_LINE = 2**20

_HEADER = re.compile(r"fn @(.+?)\((%\d.*? \[(?:own|borrow)\]|)\) -> (.+) \[entry: bb([0-9]{1,20})\]")
_LABEL = re.compile(r"bb([0-9]{1,20}):(?: \((%.*)\))?")
_PARAM = re.compile(r"%([0-9]{1,20}): (.+?)(?: \[(own|borrow)\])?")
_PARAM_GAP = re.compile(r", (?=%\d)")
_NUMBER = re.compile(r"%([0-9]{1,20})")
_OPEN_QUOTE = re.compile(r"%\d+: [^=]* = [\"']")
_LOG_LINE = re.compile(r"(\S*\d\d:\d\d:\d\d\S*\s+)?(TRACE|DEBUG|INFO|WARN|ERROR)\s|\[RC\] |warning: ")
_PANIC = re.compile(r"thread '.*' (?:\(\d+\) )?(?:panicked|has overflowed)")
_DEFINES = re.compile(r"%\d+: .* = ")
_ATTRIBUTE = re.compile(r"#\w+.*|[a-z_]+: .*")

# Most lines differ from an earlier one only in their numbers. Each shape maps to an example,
# the range of its operands and of its targets among those numbers, and how many there are.
_shapes: dict[str, tuple[Instr, int, int, int, int, int]] = {}


class IrError(ArctuiError):
    """Text that is not a whole function. `line` counts from 0 at its header."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def parse_function(text: str) -> Function:
    return FunctionReader(text).function


class FunctionReader:
    """Parses on construction, and remembers which line each row came from."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._blocks: list[Block] = []
        self._attributes: list[str] = []
        self._label: tuple[int, tuple[Param, ...]] | None = None
        self._body: list[Instr] = []
        self._labelled: set[int] = set()
        self.last_line = 0
        self.skipped: list[int] = []
        """The lines that begin no row: blanks, log lines, and the later lines of a literal."""
        if len(text) > MAX_LINE and max(map(len, self._lines)) > MAX_LINE:
            line = next(at for at, content in enumerate(self._lines) if len(content) > MAX_LINE)
            raise IrError(line, "the line is longer than the limit of 1 MiB")
        header = _HEADER.fullmatch(self._lines[0].strip())
        if not header:
            raise IrError(0, "damaged function header; expected `fn @name(...) -> type [entry: bbN]`")
        params = _parse_params(header[2], 0)
        self._read_rows(text)
        self.function = Function(
            header[1], params, header[3], int(header[4]), tuple(self._blocks), tuple(self._attributes)
        )

    def _read_rows(self, text: str) -> None:
        parts = _NUMBER.split(text.replace(" bb", " bb%"))
        numbers = tuple(map(int, parts[1::2]))
        # NUL stands for a number; one that was in the text already must not.
        gaps = [part.replace("\0", "\1") for part in parts[::2]] if "\0" in text else parts[::2]
        shapes = "\0".join(gaps).split("\n")
        at, resume, body, known = shapes[0].count("\0"), 1, None, _shapes.get
        for line in range(1, len(shapes)):
            shape = known(shapes[line])
            if shape and body is not None and line >= resume:
                like, first_arg, last_arg, first_target, last_target, size = shape
                body.append(
                    Instr(
                        like.op,
                        NO_VAR if like.dst == NO_VAR else numbers[at],
                        numbers[at + first_arg : at + last_arg],
                        numbers[at + first_target : at + last_target] if like.targets else (),
                        like.ty,
                        like.rep,
                        like.name,
                        like.marks,
                        like.nums,
                        like.suffix,
                    )
                )
                at += size
                self.last_line = line
                if like.op in TERMINATORS:
                    body = None
                continue
            size = shapes[line].count("\0")
            if line >= resume:
                resume = self._read_line(line, shapes[line], numbers[at : at + size])
                if not resume:
                    break
                body = self._body if self._is_open() else None
            at += size
        self._close_block(self.last_line, last=True)

    def _is_open(self) -> bool:
        return self._label is not None and not (self._body and self._body[-1].op in TERMINATORS)

    def _read_line(self, line: int, shape: str, numbers: tuple[int, ...]) -> int:
        """Take one line the slow way. Returns the next line to read, or 0 where the function has ended."""
        text = self._lines[line].strip()
        if text.startswith("bb") and (label := _LABEL.fullmatch(text)):
            self._close_block(line, last=False)
            if int(label[1]) in self._labelled:
                raise IrError(line, f"bb{label[1]} is defined twice")
            self._labelled.add(int(label[1]))
            self._label = int(label[1]), _parse_params(label[2], line) if label[2] else ()
            self.last_line = line
            return line + 1
        if not text or _LOG_LINE.match(text):
            self.skipped.append(line)
            return line + 1
        if self._label is None:
            if _PANIC.match(text):
                return self._skip_to_ir(line)
            if not _ATTRIBUTE.fullmatch(text):
                raise IrError(line, "expected a block label such as `bb0:`")
            self._attributes.append(text)
            return line + 1
        instr = parse_instr(text)
        if not self._is_open():
            return self._after_terminator(line, instr)
        if instr.op == "Unknown" and _PANIC.match(text):
            return self._skip_to_ir(line)
        if instr.op == "Unknown":
            if end := self._join_literal(line, text):
                return end
            if text.startswith(("===", "```")) or self._outdented(line):
                return 0
        elif numbers_in(instr) == numbers and "\1" not in shape and " bb" not in instr.name:
            if len(_shapes) > 50_000:
                _shapes.clear()
            jump = instr.op == "Jump"
            first_arg = int(jump or instr.dst != NO_VAR)
            last_arg = first_arg + len(instr.args)
            first_target = 0 if jump else last_arg
            _shapes[shape] = instr, first_arg, last_arg, first_target, first_target + len(instr.targets), len(numbers)
        self._body.append(instr)
        self.last_line = line
        return line + 1

    def _outdented(self, line: int) -> bool:
        """Whether a line sits further left than the block's instructions, as output after a dump does."""
        return not self._lines[line][0].isspace() and self._lines[self.last_line][0].isspace()

    def _after_terminator(self, line: int, instr: Instr) -> int:
        """Other output either follows the function or, where a label comes after it, interrupts it."""
        assert self._label
        following = line if instr.op != "Unknown" else self._next_ir(line)
        if following is None:
            return 0
        resumes = _LABEL.fullmatch(self._lines[following].strip())
        if following > line and not resumes and not self._lacks_blocks():
            return 0
        if not resumes or (instr.op == "Unknown" and instr.args and self._lines[line][0].isspace()):
            stray = line if resumes else following
            raise IrError(stray, f"this line follows the terminator of bb{self._label[0]} and has no block")
        self.skipped += range(line, following)
        return following

    def _lacks_blocks(self) -> bool:
        ends = [block.terminator for block in self._blocks] + self._body[-1:]
        return any(target not in self._labelled for end in ends for target in end.targets)

    def _skip_to_ir(self, line: int) -> int:
        following = self._next_ir(line) or 0
        self.skipped += range(line, following)
        return following

    def _next_ir(self, line: int) -> int | None:
        """The next label or instruction, unless the dump ends first."""
        for at in range(line, len(self._lines)):
            text = self._lines[at].strip()
            if text.startswith(("===", "```")):
                return None
            if _LABEL.fullmatch(text) or _DEFINES.match(text) or parse_instr(text).op != "Unknown":
                return at
        return None

    def _join_literal(self, line: int, text: str) -> int:
        """Literals are printed unescaped, so one may span lines. Returns the line after it, or 0."""
        extends = not _OPEN_QUOTE.match(text)
        if extends and not (self._body and self._body[-1].op == "String"):
            return 0
        start = self.last_line if extends else line
        for end in range(max(line, start + 1), min(start + LITERAL_BYTES + 1, len(self._lines))):
            instr = parse_instr("\n".join(self._lines[start : end + 1]).strip())
            if instr.op in ("String", "Literal") and len(instr.name.encode()) <= LITERAL_BYTES:
                self._body[len(self._body) - extends :] = [instr]
                self.skipped += range(line + (not extends), end + 1)
                self.last_line = start
                return end + 1
        return 0

    def _close_block(self, line: int, *, last: bool) -> None:
        if self._label is None:
            if last:
                raise IrError(line, "the function is cut off before its first block")
            return
        number, params = self._label
        if self._is_open() and not self._ends_in_unknown_terminator(last):
            ending = "the function is cut off: " if last else ""
            raise IrError(line, f"{ending}bb{number} has no terminator")
        self._blocks.append(Block(number, params, tuple(self._body)))
        self._body = []

    def _ends_in_unknown_terminator(self, last: bool) -> bool:
        if not self._body or (instr := self._body[-1]).op != "Unknown":
            return False
        if not last:
            return True
        # At the very end, only a whole line that is no fragment of a known instruction will do.
        word = instr.name.split()[0]
        whole = self.last_line + 1 < len(self._lines)
        fragment = word.startswith("%") or any(keyword.startswith(word) for keyword in KEYWORDS)
        return whole and (bool(instr.targets) or not fragment)


def _parse_params(text: str, line: int) -> tuple[Param, ...]:
    params = []
    for part in _PARAM_GAP.split(text) if text else ():
        found = _PARAM.fullmatch(part)
        if not found:
            raise IrError(line, f"damaged parameter `{shortened(part, 60)}`")
        params.append(Param(int(found[1]), found[2], found[3] or ""))
    return tuple(params)
