"""Read one instruction by its template."""

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cache, lru_cache
from typing import Any, assert_never

from msgspec.structs import replace

from arctui.ir import ops
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.types import UNTYPED, TypeKind, VarType
from arctui.ir.vocabulary import Mark, Representation, UnaryOperator
from arctui.ori.dialect.builtins import read_callee
from arctui.ori.dialect.spelling import (
    REPRESENTATIONS,
    is_cut,
    read_constructor,
    read_literal,
    read_operator,
    read_strategy,
)
from arctui.ori.dialect.templates import DEFINES, KEYWORDS, TEMPLATES, keyword_of
from arctui.ori.dialect.types import read_type


class _Slot(Enum):
    VAR = auto()
    VARS = auto()
    PASSED = auto()
    MARKED = auto()
    BLOCK = auto()
    CASES = auto()
    TEXT = auto()
    SPELLING = auto()
    OPERATOR = auto()
    SYMBOL = auto()
    SIGN = auto()
    CALLEE = auto()
    CONSTRUCTOR = auto()
    FIELD = auto()
    TAG = auto()
    SKIPPED = auto()
    COUNT = auto()
    STRATEGY = auto()
    ATOMIC = auto()


_N = r"[0-9]{1,20}"
_VARS = rf"%{_N}(?:, %{_N})*"
_MARKED = rf"%{_N}(?: \[(?:own|borrow)\])?"
_SYMBOL = r"(?:[-+*/%<>=!&|^~?.@]{1,3}|div)"
_PATTERNS = {
    _Slot.VAR: rf"%{_N}",
    _Slot.VARS: rf"(?:{_VARS})?",
    _Slot.PASSED: rf"(?:\({_VARS}\))?",
    _Slot.MARKED: rf"(?:{_MARKED}(?:, {_MARKED})*)?",
    _Slot.BLOCK: rf"bb{_N}",
    _Slot.CASES: rf"(?:-?{_N} => bb{_N}(?:, -?{_N} => bb{_N})*)?",
    _Slot.TEXT: r".*",
    _Slot.SPELLING: rf"-?[0-9]{{1,400}}(?:\.[0-9]+)?|{_N}[A-Z][a-z]+|true|false|null|NaN|-?inf|\(\)|'.'",
    _Slot.OPERATOR: _SYMBOL,
    _Slot.SYMBOL: _SYMBOL + "(?=[%)])",
    _Slot.SIGN: r"[-!~?]",
    _Slot.CALLEE: r".+?",
    _Slot.CONSTRUCTOR: r".+?",
    _Slot.FIELD: _N,
    _Slot.TAG: _N,
    _Slot.SKIPPED: rf"(?:{_N}(?:, {_N})*)?",
    _Slot.COUNT: rf"(?: x{_N})?",
    _Slot.STRATEGY: r"(?: \[\w+\])?",
    _Slot.ATOMIC: r"(?: \[non-atomic\])?",
}
_SLOT_NAME = re.compile(r"\{(\w+)\}")
_DEFINITION = re.compile(rf"%({_N})(?:: ([^=]*))?")
_OPERAND = re.compile(rf"%({_N})(?: \[(own|borrow)\])?")
_NUMBER = re.compile(r"-?[0-9]+")
_REFERENCE = rf"(%|\bbb)({_N})\b"
MARKS = {"own": Mark.OWN, "borrow": Mark.BORROW, "": Mark.UNMARKED}
_WITHOUT_KEYWORD = [op for op in TEMPLATES if op not in KEYWORDS.values()]
_FLOAT = TypeKind.FLOAT
_Fields = dict[str, Any]
"""The fields of an instruction, gathered slot by slot."""
_SlotReader = Callable[[_Fields, str], None]


def parse_instr(line: str) -> Instr:
    """Read a stripped line. One that fits no template is kept whole, with the names it mentions."""
    head, equals, rest = line.partition(" = ")
    definition = _read_definition(head) if equals else None
    if definition is None:
        return _read_operation(line, False, UNTYPED) or _unknown(line, line)
    dst, ty, rep = definition
    # Only a float changes how the rest is read, so all other types share what has been read before.
    instr = _read_operation(rest, True, ty if ty.kind is _FLOAT else UNTYPED) or _unknown(line, rest)
    return replace(instr, dst=dst, ty=ty, rep=rep)


@lru_cache(maxsize=2**15)
def _read_definition(text: str) -> tuple[int, VarType, Representation | None] | None:
    found = _DEFINITION.fullmatch(text)
    if not found:
        return None
    ty, rep = _read_annotation(found[2] or "")
    return int(found[1]), ty, rep


@lru_cache(maxsize=4096)
def _read_annotation(text: str) -> tuple[VarType, Representation | None]:
    type_text, bracket, word = text.rpartition(" [")
    if bracket and word.endswith("]") and word[:-1] in REPRESENTATIONS:
        return read_type(type_text), REPRESENTATIONS[word[:-1]]
    return read_type(text), None


@lru_cache(maxsize=2**15)
def _read_operation(text: str, defines: bool, ty: VarType) -> Instr | None:
    """An instruction without its definition. None if it fits no template."""
    for op in _candidates(keyword_of(text), defines):
        pattern, readers = _grammar(op)
        if found := pattern.fullmatch(text):
            fields: _Fields = {"dst": NO_VAR, "ty": ty, "args": (), "targets": ()}
            for group, read in readers:
                read(fields, found[group])
            return op(**fields)
    return None


@lru_cache(maxsize=256)
def _candidates(keyword: str, defines: bool) -> list[type[Instr]]:
    named = [KEYWORDS[keyword]] if keyword in KEYWORDS else _WITHOUT_KEYWORD
    return [op for op in named if TEMPLATES[op].startswith(DEFINES) == defines]


def _unknown(line: str, operation: str) -> ops.Unknown:
    references = re.findall(_REFERENCE, operation)
    return ops.Unknown(
        args=tuple(int(number) for sigil, number in references if sigil == "%"),
        targets=tuple(int(number) for sigil, number in references if sigil == "bb"),
        text=line,
        wording=re.sub(_REFERENCE, r"\1", line),
    )


@cache
def _grammar(op: type[Instr]) -> tuple[re.Pattern[str], list[tuple[int, _SlotReader]]]:
    """A pattern with a group for each slot, and what reads each group."""
    first, *pieces = _SLOT_NAME.split(TEMPLATES[op].removeprefix(DEFINES))
    slots = [_Slot[name.upper()] for name in pieces[::2]]
    pattern = re.escape(first)
    for slot, following in zip(slots, pieces[1::2], strict=True):
        pattern += f"({_PATTERNS[slot]}){re.escape(following)}"
    return re.compile(pattern, re.DOTALL), list(enumerate(map(_reader_of, slots), 1))


def _reader_of(slot: _Slot) -> _SlotReader:  # noqa: C901
    match slot:
        case _Slot.VAR:
            return _take_var
        case _Slot.VARS | _Slot.PASSED:
            return _take_vars
        case _Slot.MARKED:
            return _take_marked
        case _Slot.BLOCK:
            return _take_block
        case _Slot.CASES:
            return _take_cases
        case _Slot.TEXT:
            return lambda fields, text: fields.update(text=text, cut=is_cut(text))
        case _Slot.SPELLING:
            return lambda fields, text: fields.update(spelling=text, value=read_literal(text, fields["ty"]))
        case _Slot.CALLEE:
            return lambda fields, text: fields.update(callee=read_callee(text))
        case _Slot.OPERATOR | _Slot.SYMBOL:
            return lambda fields, text: fields.update(operator=read_operator(text))
        case _Slot.SIGN:
            return lambda fields, text: fields.update(operator=UnaryOperator(text))
        case _Slot.CONSTRUCTOR:
            return lambda fields, text: fields.update(constructor=read_constructor(text))
        case _Slot.FIELD:
            return lambda fields, text: fields.update(field=int(text))
        case _Slot.TAG:
            return lambda fields, text: fields.update(tag=int(text))
        case _Slot.SKIPPED:
            return lambda fields, text: fields.update(skipped=_numbers(text))
        case _Slot.COUNT:
            return lambda fields, text: fields.update(count=int(text.removeprefix(" x")) if text else 1)
        case _Slot.STRATEGY:
            return lambda fields, text: fields.update(strategy=read_strategy(text.strip(" []")) if text else None)
        case _Slot.ATOMIC:
            return lambda fields, text: fields.update(atomic=not text)
        case _:
            assert_never(slot)


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, _NUMBER.findall(text)))


def _take_var(fields: _Fields, text: str) -> None:
    fields["args"] += (int(text[1:]),)


def _take_vars(fields: _Fields, text: str) -> None:
    fields["args"] += _numbers(text)


def _take_marked(fields: _Fields, text: str) -> None:
    args, marks = _read_marked(text)
    fields["marks"] = (*[Mark.UNMARKED for _ in fields["args"]], *marks)
    fields["args"] += args


@lru_cache(maxsize=4096)
def _read_marked(text: str) -> tuple[tuple[int, ...], tuple[Mark, ...]]:
    operands = _OPERAND.findall(text)
    return tuple([int(var) for var, _ in operands]), tuple([MARKS[word] for _, word in operands])


def _take_block(fields: _Fields, text: str) -> None:
    fields["targets"] += (int(text[2:]),)


def _take_cases(fields: _Fields, text: str) -> None:
    numbers = _numbers(text)
    fields["cases"] = numbers[::2]
    fields["targets"] += numbers[1::2]
