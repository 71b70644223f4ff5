"""Sweeping: dropping the cells that no name can reach, which is where leaks come to light."""

from collections import defaultdict

from arctui.analysis.cells import LOST_HOLE, NO_HOLE, VIEW, Cell, Duty, Keeper, Payload
from arctui.analysis.postings import Posting
from arctui.analysis.scope import Scope
from arctui.analysis.state import LostCell, State, moved_out
from arctui.ir.types import TypeKind
from arctui.ir.vocabulary import NO_TAG


def sweep(state: State, scope: Scope, *, mutates: bool) -> list[LostCell]:
    """Leaves `state` in a normal form, so that it stays small round a loop and equal states merge.

    `mutates` says whether the family is ever changed in place. Certain losses come first.
    """
    if len(state.cells) == 1 and not state.cells[0].own:
        return []
    if state.moved:
        wholes = [parent for field in state.moved for parent, _ in field.parents if parent.is_inline]
        for whole in dict.fromkeys(wholes):
            _cancel_moves(whole, scope)
    named = set(state.names.values())
    if named.issuperset(state.cells):
        return []
    return _Sweeper(state, scope, mutates).drop_all_but(named)


def _cancel_moves(whole: Cell, scope: Scope) -> None:
    """A spare reference to an inline value whose every counted field was moved out is no reference at all."""
    fields = whole.fields.values()
    spare = min([whole.own - 1, *(-field.own for field in fields)])
    is_sole_parent = all(len(field.parents) == 1 for field in fields)
    if spare > 0 and is_sole_parent and scope.counted_fields(whole.ty, whole.tag).are_exactly(whole.fields):
        whole.own -= spare
        for field in fields:
            field.own += spare
        if whole.ledger:
            whole.ledger = Posting(max(field.last for field in fields), whole.held(), whole.ledger)


def _is_owed(whole: Cell) -> bool:
    """Whether it may yet be released field by field, for which it matters that a field needs no release."""
    return whole.is_inline and not whole.is_unconstrained and whole.held() > 0


class _Sweeper:
    def __init__(self, state: State, scope: Scope, mutates: bool) -> None:
        self._state = state
        self._scope = scope
        self._mutates = mutates
        self._leaked: list[LostCell] = []
        self._unclear: list[LostCell] = []
        self._children: dict[Cell, list[Cell]] = defaultdict(list)
        for cell in state.cells:
            for parent, _ in cell.parents:
                self._children[parent].append(cell)

    def drop_all_but(self, named: set[Cell]) -> list[LostCell]:
        state = self._state
        pending = [cell for cell in state.cells if cell not in named]
        gone: set[Cell] = set()
        while pending:
            cell = pending.pop()
            if cell in named or cell in gone:
                continue
            if any(field != VIEW for _, field in cell.parents):
                if self._is_needed_as_a_field(cell):
                    continue
            elif cell.own > 0 and not cell.is_unconstrained:
                self._settle(cell)
            pending += [parent for parent, _ in cell.parents]
            pending += self._children[cell]
            self._drop(cell)
            gone.add(cell)
        state.cells = [cell for cell in state.cells if cell not in gone]
        state.moved = moved_out(state.cells)
        return self._leaked + self._unclear

    def _is_needed_as_a_field(self, cell: Cell) -> bool:
        """A field can be projected again, so it goes only if it says nothing new."""
        if cell.is_unconstrained and (self._mutates or any(_is_owed(parent) for parent, _ in cell.parents)):
            return True
        children = self._children[cell]
        # A recursive type would make an endless chain of links, so there the middle ones go too.
        is_object = cell.ty.kind is TypeKind.OBJECT
        if children and (is_object or all(ancestor.ty != cell.ty for ancestor in cell.ancestors())):
            return True
        if cell.own and not cell.is_unconstrained:
            return True
        return any(child.own < 0 for child in children)

    def _drop(self, cell: Cell) -> None:
        for child in self._children.pop(cell, ()):
            self._hand_up(child, cell)
        for parent, _ in cell.parents:
            if cell.hole != NO_HOLE:
                parent.hole = LOST_HOLE
            self._children[parent] = [child for child in self._children[parent] if child is not cell]
        cell.detach()

    def _hand_up(self, child: Cell, dropped: Cell) -> None:
        """Whatever kept a dropped cell alive now keeps its child alive."""
        for parent, field in list(child.parents):
            if parent is dropped:
                child.unlink(parent, field)
        if dropped.is_kept_outside or dropped.is_unconstrained:
            child.keeper = Keeper.OUTSIDE
        for parent, _ in dropped.parents:
            if parent is not child and (parent, VIEW) not in child.parents:
                child.link(parent)
                self._children[parent].append(child)

    def _settle(self, cell: Cell) -> None:
        """A held value has lost its last name. Only an inline one can still be released, field by field."""
        if cell.duty is Duty.EXCUSED:
            cell.unconstrain()
            return
        has_no_field_to_release = not cell.fields and (cell.tag == NO_TAG or cell.payload is Payload.COUNTED)
        if not cell.is_inline or has_no_field_to_release:
            self._leak(cell)
            return
        counted = self._scope.counted_fields(cell.ty, cell.tag)
        if counted.known - cell.fields.keys():
            self._leak(cell)
            return
        if not counted.is_complete:
            self._unclear.append(LostCell(cell, is_certain=False))
        for field in cell.fields.values():
            if not field.own and field.is_untouched:
                # Should the field leak, the value to name is the one that was never released.
                field.var = cell.var
                field.born = cell.born
                field.last = cell.last
                field.param = cell.param
            field.own += cell.own

    def _leak(self, cell: Cell) -> None:
        self._leaked.append(LostCell(cell, is_certain=True))
        # What is inside leaks with it; saying so again would only be noise.
        for field in cell.fields.values():
            field.own = max(field.own, 0)
            if cell.ty.kind is TypeKind.OBJECT and not field.own:
                # Its cell alone may be what was meant to be freed, and then the fields would be the function's.
                field.unconstrain()
        cell.keeper = Keeper.OUTSIDE
