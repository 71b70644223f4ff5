"""What the way into a block does to a state: the function's entry, a jump's arguments, and a branch's facts."""

from typing import assert_never

from arctui.analysis.cells import Cell, Duty, Keeper, Payload, Sharing
from arctui.analysis.conditions import EdgeFact, HasTag, LacksTags, SharingIs
from arctui.analysis.moment import Moment
from arctui.ir import ops
from arctui.ir.types import UNTYPED, WRAPPERS
from arctui.ir.vocabulary import NO_TAG, Mark

_WRAPPER_TAGS = frozenset({0, 1})


def receive_params(now: Moment) -> None:
    """Give a cell to each of the function's parameters that is in the family."""
    function = now.survey.function
    for position, param in enumerate(function.params):
        if param.var not in now.family.members:
            continue
        cell = now.new(param.var, 1)
        if param.mark is Mark.BORROW:
            cell.param = position
            if not now.convention.is_funded(function.name, position):
                cell.own = 0
                cell.keeper = Keeper.OUTSIDE


def pass_arguments(now: Moment, jump: ops.Jump) -> dict[int, Cell]:
    """Returns the cell of each of the target's parameters that is in the family."""
    names = {}
    for param, arg in zip(now.survey.function.by_id[jump.target].params, jump.args, strict=True):
        if param.var not in now.family.members:
            continue
        cell = now.cell(arg)
        if not cell:
            cell = now.state.add(Cell(param.var, UNTYPED, now.row, now.row, 0, duty=Duty.UNCONSTRAINED))
        names[param.var] = cell
    return names


def assume(now: Moment, cell: Cell, fact: EdgeFact) -> bool:
    """Narrow a cell by what an edge says of it. Returns whether the edge can be taken."""
    match fact:
        case HasTag():
            return _assume_tag(now, cell, fact.tag)
        case LacksTags():
            return _rule_out_tags(now, cell, fact.tags)
        case SharingIs():
            return fact.shared or cell.sharing is not Sharing.SHARED
        case _:
            assert_never(fact)


def _assume_tag(now: Moment, cell: Cell, tag: int) -> bool:
    if cell.tag != NO_TAG:
        return cell.tag == tag
    if not now.scope.is_enum(cell.ty):
        _lose_sight_of_variant(now, cell)
        return True
    cell.tag = tag
    holds_nothing = now.counted_fields(cell).are_exactly(())
    if holds_nothing and not now.family.mutates and (cell.is_inline or now.scope.is_payload_free(cell.ty, tag)):
        cell.unconstrain()
    return True


def _rule_out_tags(now: Moment, cell: Cell, tags: tuple[int, ...]) -> bool:
    if cell.tag != NO_TAG:
        return cell.tag not in tags
    if cell.ty.kind in WRAPPERS:
        remaining = _WRAPPER_TAGS.difference(tags)
        if not remaining:
            return False
        if len(remaining) == 1:
            return _assume_tag(now, cell, min(remaining))
    _lose_sight_of_variant(now, cell)
    return True


def _lose_sight_of_variant(now: Moment, cell: Cell) -> None:
    """On a default edge, or of an enum that the IR never builds, the variant may have no payload."""
    may_be_empty = not cell.fields and now.rules.may_skip_empty_variants
    cell.payload = Payload.MAYBE_EMPTY if may_be_empty else Payload.UNSEEN
