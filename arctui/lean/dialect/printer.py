"""Print a function as Lean does, in pieces that say what each word is."""

import re
from collections import Counter
from collections.abc import Iterator

from arctui.ir import ops
from arctui.ir.dialect import Fragment
from arctui.ir.model import Block, Function, Param
from arctui.ir.ops import Instr
from arctui.ir.vocabulary import Mark
from arctui.lean.dialect.names import telling_end
from arctui.lean.dialect.notation import (
    APART,
    ERASED,
    HOLE,
    TARGET,
    UNWRITTEN,
    Opening,
    Syntax,
    notation_of,
    without_number,
)

_INDENT = "  "
# Compiled when first used, since every command loads this.
_PIECE = f"[{HOLE}{TARGET}]| : [^ ]+|[^ {HOLE}{TARGET}]+| "
_KEYWORD = (
    r"ret|return|jmp|goto|cases?|of|in|app|pap|reuse!?|(?:un)?box|isShared|[ous]?set|setTag|⊥|(?:[ous]?proj|reset)\[.*"
)
_COUNTING_WORDS: dict[type[Instr], Fragment] = {
    ops.RcInc: Fragment("inc", "retain"),
    ops.RcDec: Fragment("dec", "release"),
    ops.Free: Fragment("del", "release"),
}


def highlight_row(function: Function, row: int) -> list[Fragment]:
    item = function.rows[row]
    if isinstance(item, Block):
        return list(_label(function, item))
    if not isinstance(item, ops.Node):
        return list(_header(function))
    block = function.block_at(row)
    assert block
    place = notation_of(function).places[block.id]
    if item.form == UNWRITTEN:
        return []
    fragments = [Fragment(_INDENT * place.depth), *_instruction(function, item)]
    if type(item) not in ops.TERMINATORS or (place.ends_join_point and item is block.terminator):
        fragments.append(Fragment(";"))
    return fragments


def print_row(function: Function, row: int) -> str:
    return "".join([fragment.text for fragment in highlight_row(function, row)])


def op_name(function: Function, instr: Instr) -> str:
    if type(instr) in _COUNTING_WORDS:
        return _COUNTING_WORDS[type(instr)].text
    if type(instr) is ops.ApplyIndirect:
        return "a closure's call"
    return "a literal" if type(instr) is ops.String else instr.form.partition(" ")[0]


def exact_text(function: Function) -> str:
    """Each variable that shares its name with another, or with a callee, gets its number after it."""
    notation = notation_of(function)
    uses = Counter(notation.names)
    uses.update({instr.form.partition(" ")[0] for _, instr in function.instrs if type(instr) is ops.Apply})
    if not notation.is_exact or all(uses[name] == 1 for name in notation.names):
        return function.text()

    def exact(fragment: Fragment) -> str:
        is_shared = fragment.var is not None and uses[fragment.text] > 1
        return f"{fragment.text}{APART}{fragment.var}" if is_shared else fragment.text

    rows = [row for row in range(len(function.rows)) if row not in function.unwritten_rows]
    return "".join(["".join(map(exact, highlight_row(function, row))) + "\n" for row in rows])


def _variable(function: Function, var: int) -> Fragment:
    name = function.var_name(var)
    return Fragment(name, "muted") if var == ERASED else Fragment(name, var=var)


def _callee(name: str) -> list[Fragment]:
    end = telling_end(name)
    start = [Fragment(name.removesuffix(end), "callee", is_spare=True)] if end != name else []
    return [*start, Fragment(end, "callee")]


def _typed(text: str) -> list[Fragment]:
    return [Fragment(" : "), Fragment(text, "type")] if text else []


def _params(function: Function, params: tuple[Param, ...]) -> Iterator[Fragment]:
    lent = Fragment("@&" if notation_of(function).syntax is Syntax.LCNF else "@& ", "keyword")
    for param in params:
        mark = [lent] if param.mark is Mark.BORROW else []
        name = _variable(function, param.var)
        if param.ty.text:
            yield from (Fragment(" ("), name, Fragment(" : "), *mark, Fragment(param.ty.text, "type"), Fragment(")"))
        else:
            yield from (Fragment(" "), *mark, name)


def _header(function: Function) -> Iterator[Fragment]:
    yield from (Fragment("def", "keyword"), Fragment(" "), *_callee(without_number(function.name)))
    yield from (*_params(function, function.params), *_typed(function.returns.text), Fragment(" :="))


def _label(function: Function, block: Block) -> Iterator[Fragment]:
    notation = notation_of(function)
    place = notation.places[block.id]
    if place.opening in (Opening.ENTRY, Opening.SEQUEL):
        return
    is_lcnf = notation.syntax is Syntax.LCNF
    yield Fragment(_INDENT * (place.depth - 1))
    if place.opening is Opening.JOIN_POINT:
        if is_lcnf:
            yield from (Fragment("jp", "keyword"), Fragment(" "))
        yield Fragment(place.name, "label", block=block.id)
        yield from (*_params(function, block.params), *_typed(place.returns), Fragment(" :="))
    elif is_lcnf:
        yield from (Fragment("| "), Fragment("_" if place.name == "default" else place.name, "label"), Fragment(" =>"))
    else:
        yield from (Fragment(place.name, "label"), Fragment(" →"))


def _instruction(function: Function, instr: Instr) -> Iterator[Fragment]:
    if type(instr) is ops.Unknown:
        yield Fragment(instr.text)
    elif isinstance(instr, ops.RcOp):
        yield _COUNTING_WORDS[type(instr)]
        if type(instr) is ops.RcInc and instr.count != 1:
            yield Fragment(f"[{instr.count}]", "retain")
        if instr.form:
            yield Fragment(instr.form, "muted")
        yield from (Fragment(" "), _variable(function, instr.var))
    else:
        if instr.dst != ops.NO_VAR:
            yield from (Fragment("let", "keyword"), Fragment(" "), _variable(function, instr.dst))
            yield from (*_typed(instr.ty.text), Fragment(" := "))
        yield from _filled(function, instr)


def _filled(function: Function, instr: Instr) -> Iterator[Fragment]:
    if isinstance(instr, ops.String | ops.Literal):
        is_constant = instr.form[0] not in '"0123456789' and not instr.form.startswith("ctor_")
        yield from _callee(instr.form) if is_constant else [Fragment(instr.form, "literal")]
        return
    callee = instr.callee.name if isinstance(instr, ops.Apply | ops.PartialApply) else None
    args = iter(instr.args)
    for piece in re.findall(_PIECE, instr.form):
        if piece == HOLE:
            yield _variable(function, next(args))
        elif piece == TARGET:
            yield Fragment(function.block_name(instr.targets[0]), "label", block=instr.targets[0])
        elif piece.startswith(" : "):
            yield from _typed(piece[3:])
        elif piece == callee:
            yield from _callee(piece)
        else:
            yield Fragment(piece, "keyword" if re.fullmatch(_KEYWORD, piece) else "")
