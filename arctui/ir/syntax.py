"""The text of one instruction, read and written from one table."""

import re
from collections.abc import Callable
from functools import cache

from arctui.ir.model import INDIRECT_CALLS, NO_VAR, Instr

LITERAL_BYTES = 40
"""Upstream prints a longer string as its first 37 bytes and three dots."""
CUT = (1,)
"""The `nums` of a string literal whose end the dump may have dropped."""

# `=` marks an op that defines a variable. Slots take operands and targets in order.
TEMPLATES = {
    "Copy": "={var}",
    "String": '="{string}"',
    "Literal": "={literal}",
    "Binary": "={var} {operator} {var}",
    "Unary": "={sign}{var}",
    "Primitive": "=PrimOp({symbol}{vars})",
    "Apply": "=Apply @{name}({marked})",
    "ApplyIndirect": "=ApplyIndirect {var}({marked})",
    "PartialApply": "=PartialApply @{name}({vars})",
    "Project": "=Project {var}.{num}",
    "Construct": "=Construct {name}({vars})",
    "Select": "=Select {var} ? {var} : {var}",
    "IsShared": "=IsShared {var}",
    "Reset": "=Reset {var}",
    "Reuse": "=Reuse {var} {name}({vars})",
    "CollectionReuse": "=CollectionReuse {var} {name}({vars})",
    "Set": "Set {var}.{num} = {var}",
    "SetTag": "SetTag {var}.tag = {num}",
    "RcInc": "RcInc {var}{strategy}{times}{atomicity}",
    "RcDec": "RcDec {var}{strategy}{atomicity}",
    "RcDecPartial": "rc_dec_partial {var} skip=[{nums}]",
    "RcDecField": "rc_dec_field {var}.{num}",
    "RcDecVariant": "rc_dec_variant({var})",
    "BurdenInc": "burden_inc {var}",
    "BurdenDec": "burden_dec {var}",
    "BurdenDecPartial": "burden_dec_partial {var} skip=[{nums}]",
    "BurdenDecField": "burden_dec_field {var}.{num}",
    "BurdenDecVariant": "burden_dec_variant({var})",
    "Return": "Return {var}",
    "Jump": "Jump {block}{passed}",
    "Branch": "Branch {var} ? {block} : {block}",
    "Switch": "Switch {var} [{cases}, default => {block}]",
    "Invoke": "=Invoke @{name}({marked}) normal {block} unwind {block}",
    "InvokeIndirect": "=InvokeIndirect {var}({marked}) normal {block} unwind {block}",
    "Resume": "Resume",
    "Unreachable": "Unreachable",
}

_N = r"[0-9]{1,20}"
_VARS = rf"%{_N}(?:, %{_N})*"
_MARKED = rf"%{_N}(?: \[(?:own|borrow)\])?"
_SYMBOL = r"(?:[-+*/%<>=!&|^~?.@]{1,3}|div)"
_SLOTS = {
    "var": rf"%{_N}",
    "vars": rf"(?:{_VARS})?",
    "passed": rf"(?:\({_VARS}\))?",
    "marked": rf"(?:{_MARKED}(?:, {_MARKED})*)?",
    "block": rf"bb{_N}",
    "cases": rf"(?:-?{_N} => bb{_N}(?:, -?{_N} => bb{_N})*)?",
    "num": _N,
    "nums": rf"(?:{_N}(?:, {_N})*)?",
    "times": rf"(?: x{_N})?",
    "name": r".+?",
    "string": r".*",
    "literal": rf"-?[0-9]{{1,400}}(?:\.[0-9]+)?|{_N}[A-Z][a-z]+|true|false|null|NaN|-?inf|\(\)|'.'",
    "operator": _SYMBOL,
    "symbol": _SYMBOL + "(?=[%)])",
    "sign": r"[-!~?]",
    "strategy": r"(?: \[\w+\])?",
    "atomicity": r"(?: \[non-atomic\])?",
}
_NAMES = ("name", "string", "literal", "operator", "symbol", "sign")
_SLOT = re.compile(r"\{(\w+)\}")
_DEFINITION = re.compile(rf"%({_N})(?:: ([^=]*?)(?: \[(Scalar|RcPtr|FatVal|Aggregate)\])?)? = (.*)", re.DOTALL)
_OPERAND = re.compile(rf"%({_N})(?: \[(own|borrow)\])?")
REFERENCE = re.compile(rf"(%|\bbb)({_N})\b")
_KEYWORD = re.compile(r"[A-Za-z_]*")


@cache
def _pieces(op: str) -> list[str]:
    """Fixed text at even positions, slot names at odd ones."""
    return _SLOT.split(TEMPLATES[op].removeprefix("="))


@cache
def _pattern(op: str) -> re.Pattern[str]:
    parts = (f"({_SLOTS[piece]})" if at % 2 else re.escape(piece) for at, piece in enumerate(_pieces(op)))
    return re.compile("".join(parts), re.DOTALL)


def _keyword(text: str) -> str:
    found = _KEYWORD.match(text)
    return found[0] if found else ""


KEYWORDS = {_keyword(template.removeprefix("=")): op for op, template in TEMPLATES.items()}
del KEYWORDS[""]
_BARE = [op for op in TEMPLATES if op not in KEYWORDS.values()]


def parse_instr(line: str) -> Instr:
    """Read a stripped line. One that fits no template is kept whole, with the names it mentions."""
    definition = _DEFINITION.fullmatch(line)
    dst, ty, rep, rest = definition.groups("") if definition else (NO_VAR, "", "", line)
    keyword = _keyword(rest)
    for op in [KEYWORDS[keyword]] if keyword in KEYWORDS else _BARE:
        if TEMPLATES[op].startswith("=") == bool(definition) and (found := _pattern(op).fullmatch(rest)):
            return _fill(op, int(dst), ty, rep, found.groups())
    references = REFERENCE.findall(rest)
    args = tuple(int(number) for sigil, number in references if sigil == "%")
    targets = tuple(int(number) for sigil, number in references if sigil == "bb")
    return Instr("Unknown", int(dst), args, targets, ty, rep, line)


def _fill(op: str, dst: int, ty: str, rep: str, texts: tuple[str, ...]) -> Instr:
    args: list[int] = []
    targets: list[int] = []
    marks: list[str] = []
    nums: list[int] = []
    name = suffix = ""
    for slot, text in zip(_pieces(op)[1::2], texts, strict=True):
        if slot in _NAMES:
            name = text
        elif slot == "marked":
            operands = _OPERAND.findall(text)
            marks = [""] * len(args) + [mark for _, mark in operands]
            args += (int(var) for var, _ in operands)
        elif slot in ("var", "vars", "passed"):
            args += (int(var) for var, _ in _OPERAND.findall(text))
        elif slot in ("block", "cases"):
            targets += map(int, re.findall(r"bb(\d+)", text))
            nums += map(int, re.findall(r"(-?\d+) =>", text))
        elif slot == "strategy":
            name = text[2:-1]
        elif slot == "atomicity":
            suffix = text
        elif slot == "times":
            nums.append(int(text[2:] or 1))
        else:
            nums += map(int, re.findall(r"\d+", text))
    if op == "String" and name.endswith("...") and len(name.encode()) == LITERAL_BYTES:
        nums += CUT
    return Instr(op, dst, tuple(args), tuple(targets), ty, rep, name, tuple(marks), tuple(nums), suffix)


def cut_literal(text: str) -> str:
    data = text.encode()
    return text if len(data) <= LITERAL_BYTES else data[: LITERAL_BYTES - 3].decode(errors="ignore") + "..."


def numbers_in(instr: Instr) -> tuple[int, ...]:
    """Its variables and blocks, in the order in which they are printed."""
    if instr.op == "Jump":
        return instr.targets + instr.args
    return instr.args + instr.targets if instr.dst == NO_VAR else (instr.dst, *instr.args, *instr.targets)


def print_instr(instr: Instr) -> str:
    if instr.op == "Unknown":
        return instr.name
    key = instr.op, instr.ty, instr.rep, instr.name, instr.marks, instr.nums, instr.suffix, len(instr.args)
    if (form := _forms.get(key)) is None:
        if len(_forms) > 50_000:
            _forms.clear()
        form = _forms[key] = _form(instr)
    return form.format(*numbers_in(instr))


_forms: dict[object, str] = {}


def _form(instr: Instr) -> str:
    """A format string that takes the instruction's variable and block numbers."""
    pieces = _pieces(instr.op)
    rest = len(instr.args) - pieces[1::2].count("var")
    variables = ", ".join(["%{}"] * rest)
    marks = (*instr.marks[instr.op in INDIRECT_CALLS :], *[""] * rest)[:rest]
    slots: dict[str, Callable[[], str]] = {
        "var": lambda: "%{}",
        "block": lambda: "bb{}",
        "vars": lambda: variables,
        "passed": lambda: f"({variables})" if rest else "",
        "marked": lambda: ", ".join(f"%{{}} [{mark}]" if mark else "%{}" for mark in marks),
        "cases": lambda: ", ".join(f"{case} => bb{{}}" for case in instr.nums),
        "num": lambda: str(instr.nums[0]),
        "nums": lambda: ", ".join(map(str, instr.nums)),
        "times": lambda: f" x{instr.nums[0]}" if instr.nums[0] != 1 else "",
        "strategy": lambda: f" [{instr.name}]" if instr.name else "",
        "atomicity": lambda: instr.suffix,
        "string": lambda: _verbatim(cut_literal(instr.name)),
    }
    text = "".join(
        piece if at % 2 == 0 else slots[piece]() if piece in slots else _verbatim(instr.name)
        for at, piece in enumerate(pieces)
    )
    if instr.dst == NO_VAR:
        return text
    typed = (f": {instr.ty}" if instr.ty else "") + (f" [{instr.rep}]" if instr.rep else "")
    return f"%{{}}{_verbatim(typed)} = {text}"


def _verbatim(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
