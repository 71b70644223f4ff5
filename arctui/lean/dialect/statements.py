"""Read one line of a function's body, in either syntax."""

import re
from typing import Protocol, final

from msgspec import Struct

from arctui.ir import ops
from arctui.ir.model import Param
from arctui.ir.ops import Instr
from arctui.ir.types import VarType
from arctui.ir.vocabulary import CalleeRef, Mark, StructOf, Unrecognised
from arctui.lean.dialect.notation import HOLE, TARGET, Syntax
from arctui.lean.dialect.types import type_named

NAME = r"(?:«[^»]*»|[^\s«])+"
_WORD = re.compile(NAME)
_PARAM = re.compile(rf"\(({NAME}) : (@& ?)?([^()]*)\)|(@&)?({NAME})")
_SIGNATURE = re.compile(rf"({NAME})(.*?)(?: : ([^():]+))?")
_COUNTING = re.compile(r"(inc|dec)(?:\[(\d{1,9})\])?((?:\[[^\]]*\])*) (.+)")
_STORE = re.compile(rf"([ous]?set) ({NAME}?)( ?\[(\d{{1,5}})(?:, \d+)?\](?: : \S+)? := )({NAME})")
_RETAG = re.compile(rf"setTag ({NAME}) := (\d{{1,9}})")
_CASES = re.compile(rf"(cases?) ({NAME})((?: : .*)?(?: of)?)")
_FIELD = re.compile(r"o?proj\[(\d{1,5})\]")
_LARGEST_BARE_NUMBER = 2**32 - 1
"""Above this, a literal of an object type is allocated."""
_DIGITS_OF_A_WORD = 20
_OPERAND = f" {HOLE}"


class Names(Protocol):
    """The variables and join points in scope."""

    syntax: Syntax

    def is_local(self, word: str) -> bool: ...

    def use(self, word: str) -> int: ...

    def define(self, word: str) -> int: ...

    def join_point(self, word: str) -> int: ...


@final
class Arm(Struct, frozen=True, gc=False):
    variant: str
    """Empty for the default."""


@final
class Cases(Struct, frozen=True, gc=False):
    var: int
    form: str


@final
class Signature(Struct, frozen=True, gc=False):
    """Of a function or a join point. Its parameters are not in scope yet."""

    name: str
    params: tuple[tuple[str, VarType, Mark], ...]
    returns: str

    def bound(self, names: Names) -> tuple[Param, ...]:
        return tuple([Param(names.define(word), ty, mark) for word, ty, mark in self.params])


Statement = Instr | Arm | Cases | Signature


def words_of(text: str) -> list[str]:
    return _WORD.findall(text) if "«" in text else text.split()


def read_signature(text: str) -> Signature | None:
    """What lies between the keyword and `:=`."""
    found = _SIGNATURE.fullmatch(text)
    if not found:
        return None
    params = [
        (typed or bare, type_named(ty), Mark.BORROW if lent or bare_lent else Mark.OWN)
        for typed, lent, ty, bare_lent, bare in _PARAM.findall(found[2])
    ]
    return Signature(found[1], tuple(params), found[3] or "")


def read_statement(line: str, names: Names) -> Statement:
    """The line has no indent. One that cannot be read is an `Unknown`."""
    text = line.removesuffix(";")
    keyword, _, rest = text.partition(" ")
    statement: Statement | None
    if keyword == "let":
        statement = _let(rest, names)
    elif keyword in ("ret", "return") and _WORD.fullmatch(rest):
        statement = ops.Return(args=(names.use(rest),), form=keyword + _OPERAND)
    elif keyword in ("jmp", "goto") and rest:
        target, *args = words_of(rest)
        form = f"{keyword} {TARGET}{_OPERAND * len(args)}"
        statement = ops.Jump(args=tuple(map(names.use, args)), targets=(names.join_point(target),), form=form)
    elif keyword.startswith(("inc", "dec")) and (found := _COUNTING.fullmatch(text)):
        statement = _counting(found, names)
    else:
        statement = _structure(text, names) or _write(text, names)
    return statement or ops.Unknown(text=text, wording=re.sub(r"\d+", "", text))


def _counting(found: re.Match[str], names: Names) -> Instr | None:
    keyword, count, flags, word = found.groups()
    if not _WORD.fullmatch(word):
        return None
    if keyword == "inc":
        return ops.RcInc(args=(names.use(word),), count=int(count or 1), form=flags)
    # Lean's own back end refuses a release of more than one.
    return None if count else ops.RcDec(args=(names.use(word),), form=flags)


def _structure(text: str, names: Names) -> Statement | None:
    if text.endswith(" →"):
        variant = text.removesuffix(" →")
        return Arm("" if variant == "default" else variant)
    if text.startswith("| ") and text.endswith(" =>"):
        variant = text[2:-3]
        return Arm("" if variant == "_" else variant)
    if text.startswith(("jp ", "block_")) and text.endswith(" :="):
        return read_signature(text.removeprefix("jp ")[:-3])
    if text.partition(" : ")[0] == "⊥":
        return ops.Unreachable(form=text)
    found = _CASES.fullmatch(text)
    return Cases(names.use(found[2]), found[1] + _OPERAND + found[3]) if found else None


def _write(text: str, names: Names) -> Instr | None:
    if found := _STORE.fullmatch(text):
        keyword, whole, middle, index, stored = found.groups()
        field = int(index) if keyword in ("set", "oset") else ops.SCALAR_AREA
        args = names.use(whole), names.use(stored)
        return ops.Set(args=args, field=field, form=keyword + _OPERAND + middle + HOLE)
    if found := _RETAG.fullmatch(text):
        return ops.SetTag(args=(names.use(found[1]),), tag=int(found[2]), form=f"setTag {HOLE} := {found[2]}")
    keyword, _, word = text.partition(" ")
    return ops.Free(args=(names.use(word),)) if keyword == "del" and _WORD.fullmatch(word) else None


def _let(text: str, names: Names) -> Instr | None:
    binder, _, value = text.partition(" := ")
    word, _, type_text = binder.partition(" : ")
    if not value.strip():
        return None
    ty = type_named(type_text)
    if value[0] == '"':
        return ops.String(dst=names.define(word), ty=ty, text=value[1:-1], form=value) if value[-1] == '"' else None
    head, *words = words_of(value)
    if names.is_local(head) and words:
        return _closure_call([head, *words], "", word, ty, names)
    if not words:
        return _constant(head, names.define(word), ty)
    return _operation(head, words, word, ty, names)


def _constant(text: str, dst: int, ty: VarType) -> Instr:
    """A global constant is persistent, so like a bare value it needs no RC ops."""
    if text.isascii() and text.isdigit():
        number = int(text) if len(text) <= _DIGITS_OF_A_WORD else None
        if number is not None and (number <= _LARGEST_BARE_NUMBER or not ty.counted):
            return ops.Literal(dst=dst, ty=ty, value=number, spelling=text, form=text)
        return ops.Primitive(dst=dst, ty=ty, operator=Unrecognised(text), form=text)
    if text.startswith("ctor_") and "." in text.partition("[")[0]:
        # It has only scalar fields, which are written next.
        return ops.Construct(dst=dst, ty=ty, constructor=StructOf(_variant(text)), form=text)
    return ops.Literal(dst=dst, ty=ty, value=Unrecognised(_variant(text)), spelling=text, form=text)


def _variant(text: str) -> str:
    """The constructor's name in `ctor_1[List.cons]`, as an arm has it. Other text is left as it is."""
    return text.partition("[")[2][:-1] if text.startswith("ctor_") and text.endswith("]") else text


def _closure_call(words: list[str], keyword: str, binder: str, ty: VarType, names: Names) -> Instr:
    """It takes the closure, and every argument."""
    args = tuple(map(names.use, words))
    form = (keyword + _OPERAND * len(args)).lstrip(" ")
    return ops.ApplyIndirect(dst=names.define(binder), ty=ty, args=args, marks=(Mark.OWN,) * len(args), form=form)


def _operation(head: str, words: list[str], binder: str, ty: VarType, names: Names) -> Instr | None:
    if head == "app" and names.syntax is Syntax.IR:
        return _closure_call(words, head, binder, ty, names)
    if head == "pap" and not names.is_local(words[0]):
        args = tuple(map(names.use, words[1:]))
        form = f"pap {words[0]}{_OPERAND * len(args)}"
        return ops.PartialApply(dst=names.define(binder), ty=ty, args=args, callee=CalleeRef(words[0]), form=form)
    if head in ("reuse", "reuse!") and words[1:2] == ["in"] and len(words) > 2:
        args = tuple(map(names.use, [words[0], *words[3:]]))
        form = f"{head} {HOLE} in {words[2]}{_OPERAND * len(words[3:])}"
        return ops.Reuse(
            dst=names.define(binder), ty=ty, args=args, constructor=StructOf(_variant(words[2])), form=form
        )
    if head.startswith("sproj["):
        head = f"{head} {words.pop(0)}"
    args = tuple(map(names.use, words))
    form = head + _OPERAND * len(args)
    dst = names.define(binder)
    if head.startswith("ctor_") and head[5:6].isdigit():
        return ops.Construct(dst=dst, ty=ty, args=args, constructor=StructOf(_variant(head)), form=form)
    if len(args) == 1 and (instr := _on_one(head, dst, ty, args[0], form)):
        return instr
    if head.endswith("]") or head == "◾":
        return None
    return ops.Apply(dst=dst, ty=ty, args=args, marks=(Mark.UNMARKED,) * len(args), callee=CalleeRef(head), form=form)


def _on_one(head: str, dst: int, ty: VarType, arg: int, form: str) -> Instr | None:
    if head.endswith("]"):
        if found := _FIELD.fullmatch(head):
            return ops.Project(dst=dst, ty=ty, args=(arg,), field=int(found[1]), form=form)
        if head.startswith(("sproj[", "uproj[")):
            return ops.Project(dst=dst, ty=ty, args=(arg,), field=ops.SCALAR_AREA, form=form)
        if head.startswith("reset["):
            return ops.Reset(dst=dst, ty=ty, args=(arg,), form=form)
    elif head == "isShared":
        return ops.IsShared(dst=dst, ty=ty, args=(arg,), form=form)
    elif head in ("box", "unbox"):
        return ops.Primitive(dst=dst, ty=ty, args=(arg,), operator=Unrecognised(head), form=form)
    return None
