"""Read one instruction by its template."""

import re
from enum import Enum, auto
from functools import cache
from typing import Any, assert_never

from arctui.ir import ops
from arctui.ir.ops import NO_VAR, Instr
from arctui.ir.types import VarType
from arctui.ir.vocabulary import Mark, UnaryOperator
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
_DEFINITION = re.compile(rf"%({_N})(?:: ([^=]*?)(?: \[({'|'.join(REPRESENTATIONS)})\])?)? = (.*)", re.DOTALL)
_OPERAND = re.compile(rf"%({_N})(?: \[(own|borrow)\])?")
_REFERENCE = rf"(%|\bbb)({_N})\b"
MARKS = {"own": Mark.OWN, "borrow": Mark.BORROW, "": Mark.UNMARKED}
_WITHOUT_KEYWORD = [op for op in TEMPLATES if op not in KEYWORDS.values()]


@cache
def _grammar(op: type[Instr]) -> tuple[re.Pattern[str], list[_Slot]]:
    """A pattern with a group for each slot, and those slots."""
    first, *pieces = _SLOT_NAME.split(TEMPLATES[op].removeprefix(DEFINES))
    slots = [_Slot[name.upper()] for name in pieces[::2]]
    pattern = re.escape(first)
    for slot, following in zip(slots, pieces[1::2], strict=True):
        pattern += f"({_PATTERNS[slot]}){re.escape(following)}"
    return re.compile(pattern, re.DOTALL), slots


def parse_instr(line: str) -> Instr:
    """Read a stripped line. One that fits no template is kept whole, with the names it mentions."""
    definition = _DEFINITION.fullmatch(line)
    dst, type_text, rep_word, rest = definition.groups("") if definition else (NO_VAR, "", "", line)
    ty = read_type(type_text)
    rep = REPRESENTATIONS.get(rep_word)
    keyword = keyword_of(rest)
    candidates = [KEYWORDS[keyword]] if keyword in KEYWORDS else _WITHOUT_KEYWORD
    for op in candidates:
        if TEMPLATES[op].startswith(DEFINES) != bool(definition):
            continue
        pattern, slots = _grammar(op)
        if found := pattern.fullmatch(rest):
            draft = _Draft(ty)
            for slot, text in zip(slots, found.groups(), strict=True):
                draft.take(slot, text)
            return op(dst=int(dst), ty=ty, rep=rep, **draft.fields())
    references = re.findall(_REFERENCE, rest)
    return ops.Unknown(
        dst=int(dst),
        args=tuple(int(number) for sigil, number in references if sigil == "%"),
        targets=tuple(int(number) for sigil, number in references if sigil == "bb"),
        ty=ty,
        rep=rep,
        text=line,
        wording=re.sub(_REFERENCE, r"\1", line),
    )


class _Draft:
    """The fields of an instruction, gathered slot by slot."""

    def __init__(self, ty: VarType) -> None:
        self._ty = ty
        self._args: list[int] = []
        self._targets: list[int] = []
        self._named: dict[str, object] = {}

    def fields(self) -> dict[str, Any]:
        return {"args": tuple(self._args), "targets": tuple(self._targets), **self._named}

    def take(self, slot: _Slot, text: str) -> None:  # noqa: C901
        named = self._named
        match slot:
            case _Slot.VAR:
                self._args.append(int(text[1:]))
            case _Slot.TEXT:
                named.update(text=text, cut=is_cut(text))
            case _Slot.SPELLING:
                named.update(spelling=text, value=read_literal(text, self._ty))
            case _Slot.VARS | _Slot.PASSED:
                self._args += (int(var) for var, _ in _OPERAND.findall(text))
            case _Slot.MARKED:
                operands = _OPERAND.findall(text)
                unmarked = [Mark.UNMARKED for _ in self._args]
                named["marks"] = (*unmarked, *(MARKS[word] for _, word in operands))
                self._args += (int(var) for var, _ in operands)
            case _Slot.CALLEE:
                named["callee"] = read_callee(text)
            case _Slot.BLOCK:
                self._targets.append(int(text[2:]))
            case _Slot.CASES:
                named["cases"] = tuple(map(int, re.findall(r"(-?\d+) =>", text)))
                self._targets += map(int, re.findall(r"bb(\d+)", text))
            case _Slot.OPERATOR | _Slot.SYMBOL:
                named["operator"] = read_operator(text)
            case _Slot.SIGN:
                named["operator"] = UnaryOperator(text)
            case _Slot.CONSTRUCTOR:
                named["constructor"] = read_constructor(text)
            case _Slot.FIELD:
                named["field"] = int(text)
            case _Slot.TAG:
                named["tag"] = int(text)
            case _Slot.SKIPPED:
                named["skipped"] = tuple(map(int, re.findall(r"\d+", text)))
            case _Slot.COUNT:
                named["count"] = int(text.removeprefix(" x")) if text else 1
            case _Slot.STRATEGY:
                named["strategy"] = read_strategy(text.strip(" []")) if text else None
            case _Slot.ATOMIC:
                named["atomic"] = not text
            case _:
                assert_never(slot)
