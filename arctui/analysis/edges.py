"""What the way into a block does to a state: the function's entry, a jump's arguments, and a branch's facts."""

from typing import assert_never

from arctui.analysis.cells import Cell, Duty, Keeper, Payload, Sharing
from arctui.analysis.conditions import EdgeFact, HasTag, IsBare, LacksTags, SharingIs
from arctui.analysis.moment import Moment
from arctui.ir import ops
from arctui.ir.types import UNTYPED, WRAPPERS, is_always_bare
from arctui.ir.vocabulary import NO_TAG, Mark

_WRAPPER_TAGS = frozenset({0, 1})


def receive_params(now: Moment) -> None:
    """Give a cell to each of the function's parameters that is in the family."""
    function = now.survey.function
    for position, param in enumerate(function.params):
        if param.var not in now.family.members:
            continue
        cell = now.new(param.var, 1)
        if function.dialect.is_user_drop(function.name) and now.scope.has_user_drop(param.ty):
            # A value's own `drop` is its release, whatever the header says.
            cell.unconstrain()
        elif param.mark is Mark.BORROW:
            cell.param = position
            if position not in now.survey.summary.funded:
                cell.own = 0
                cell.keeper = Keeper.OUTSIDE


def pass_arguments(now: Moment, jump: ops.Jump) -> dict[int, Cell]:
    """Returns the cell of each of the target's parameters that is in the family."""
    names = {}
    for param, arg in zip(now.survey.function.by_id[jump.target].params, jump.args, strict=True):
        cell = now.cell(arg)
        if cell and is_always_bare(param.ty):
            cell.unconstrain()
        if param.var not in now.family.members:
            continue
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
            return _assume_sharing(cell, shared=fact.shared)
        case IsBare():
            if fact.answer:
                cell.unconstrain()
            elif fact.answer is None and not cell.fields:
                cell.payload = Payload.MAYBE_BARE
            return True
        case _:
            assert_never(fact)


def _assume_sharing(cell: Cell, *, shared: bool) -> bool:
    # A value with no count of its own is never reported as unique.
    if cell.is_unconstrained or cell.is_inline or cell.is_surely_shared():
        return shared
    if shared and cell.sharing is Sharing.ALONE:
        return False
    if shared and cell.held() == 1:
        cell.sharing = Sharing.ELSEWHERE
    elif not shared and not cell.parents and not cell.is_kept_outside:
        cell.sharing = Sharing.ALONE
    else:
        cell.sharing = Sharing.UNKNOWN
    return True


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
