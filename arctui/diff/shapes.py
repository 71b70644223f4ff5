"""What two instructions must share to be taken for one, whatever their variables and blocks are called."""

from collections.abc import Hashable
from operator import eq, itemgetter
from typing import assert_never

from msgspec.structs import astuple

from arctui.ir import ops
from arctui.ir.dialect import Dialect
from arctui.ir.ops import Instr

Wording = tuple[Hashable, tuple[int, ...]]
"""What an instruction names, such as a callee or an operator, and the numbers that it holds."""
_NOTHING: Wording = "", ()
_after_names = itemgetter(slice(ops.Node.__struct_fields__.index("ty"), None))
"""Of an instruction's fields, all but its variables, blocks, span and note."""


def wording(instr: Instr) -> Wording:  # noqa: C901
    """Marks and atomicity are left out, so that a change to one is an edit and not another instruction."""
    # Every instruction of both sides comes through here, so the commonest are tested for in the quick way.
    if type(instr) is ops.Literal:
        return instr.spelling, ()
    if type(instr) is ops.Copy or type(instr) is ops.Jump:
        return _NOTHING
    if type(instr) is ops.Apply or type(instr) is ops.Invoke or type(instr) is ops.PartialApply:
        return instr.callee.name, ()
    if type(instr) is ops.Binary:
        return instr.operator, ()
    if type(instr) is ops.RcDec:
        return instr.strategy, ()
    match instr:
        case ops.Branch() | ops.Resume() | ops.Return():
            return _NOTHING
        case ops.RcInc():
            return instr.strategy, (instr.count,)
        case ops.Project() | ops.Set() | ops.FieldRelease():
            return "", (instr.field,)
        case ops.Building():
            return instr.constructor, ()
        case ops.Unary() | ops.Primitive():
            return instr.operator, ()
        case ops.Switch():
            return instr.variants or "", instr.cases
        case ops.SetTag():
            return "", (instr.tag,)
        case ops.PartialRelease():
            return "", instr.skipped
        case ops.String() | ops.Unknown():
            return instr.text, ()
        case ops.Unreachable() | ops.IndirectCall() | ops.Select() | ops.Reset() | ops.IsShared():
            return _NOTHING
        case ops.Marker() | ops.PayloadRelease():
            return _NOTHING
        case _:
            assert_never(instr)


def same_name(old: Instr, new: Instr) -> bool:
    old_name, _ = wording(old)
    new_name, _ = wording(new)
    return old_name == new_name


def shape(instr: Instr, dialect: Dialect) -> Hashable:
    if type(instr) is ops.String:
        return ops.String, dialect.printed_part(instr.text)
    if type(instr) is ops.Unknown:
        return ops.Unknown, instr.wording
    return type(instr), instr.ty, wording(instr), len(instr.args)


def only_renumbered(old: Instr, new: Instr) -> bool:
    return type(old) is type(new) and _after_names(astuple(old)) == _after_names(astuple(new))


def all_only_renumbered(old: list[Instr], new: list[Instr]) -> bool:
    """As `only_renumbered` for every pair, with as many operands on each side, in a third of the time."""
    kinds = list(map(type, old))
    if kinds != list(map(type, new)) or ops.Unknown in kinds:
        return False
    if [len(instr.args) for instr in old] != [len(instr.args) for instr in new]:
        return False
    return all(map(eq, map(_after_names, map(astuple, old)), map(_after_names, map(astuple, new))))


def same_shape(old: Instr, new: Instr, dialect: Dialect) -> bool:
    # Most pairs pass the first test, which is much the quicker.
    if only_renumbered(old, new) and len(old.args) == len(new.args):
        return True
    return shape(old, dialect) == shape(new, dialect)


def say_the_same(old: Instr, new: Instr, dialect: Dialect) -> bool:
    """Whether two instructions differ at most in their variables and blocks."""
    if only_renumbered(old, new):
        return True
    if old.ty != new.ty or old.rep is not new.rep:
        return False
    if type(old) is ops.String and type(new) is ops.String:
        # A literal that a dump cut can only be compared as far as it goes.
        return (old.cut or new.cut) and same_shape(old, new, dialect)
    return type(old) is ops.Unknown and same_shape(old, new, dialect)
