"""Dropping the cells that no live variable can reach, which is where leaks come to light."""

from collections import defaultdict

from arctui.analysis.cells import VIEW, Cell, State
from arctui.analysis.scope import Scope
from arctui.ir.vocabulary import NO_TAG


class Sweep:
    """Leaves `state` in a normal form, so that it stays small round a loop and equal states merge."""

    def __init__(self, state: State, scope: Scope, keep_free_fields: bool) -> None:
        self.leaked: list[Cell] = []
        self.unclear: list[Cell] = []
        """Never released whole, and of a layout that the IR does not show."""
        self._scope, self._keep_free_fields = scope, keep_free_fields
        for parent in {parent for field in state.moved for parent, _ in field.parents if parent.inline}:
            self._cancel_moves(parent)
        named = set(state.names.values())
        pending = [cell for cell in state.cells if cell not in named]
        if not pending:
            return
        self._children: dict[Cell, list[Cell]] = defaultdict(list)
        for cell in state.cells:
            for parent, _ in cell.parents:
                self._children[parent].append(cell)
        gone: set[Cell] = set()
        while pending:
            cell = pending.pop()
            if cell not in named and cell not in gone:
                neighbours = [parent for parent, _ in cell.parents] + self._children[cell]
                if self._drop(cell):
                    gone.add(cell)
                    pending += neighbours
        state.cells = [cell for cell in state.cells if cell not in gone]
        state.moved = [cell for cell in state.cells if cell.own < 0]

    def _cancel_moves(self, whole: Cell) -> None:
        """A spare reference to an inline value whose every counted field was moved out is no reference at all."""
        spare = min([whole.own - 1, *(-field.own for field in whole.fields.values())])
        counted, complete = self._scope.counted_fields(whole.ty, whole.tag)
        unshared = all(len(field.parents) == 1 for field in whole.fields.values())
        if spare > 0 and unshared and complete and counted == whole.fields.keys():
            whole.own -= spare
            for field in whole.fields.values():
                field.own += spare

    def _drop(self, cell: Cell) -> bool:
        is_field = any(field != VIEW for _, field in cell.parents)
        if is_field:
            if cell.free and self._keep_free_fields:
                return False
            # It can be projected again, so it goes only if it says nothing new. A recursive type
            # would make an endless chain of such links, so there the middle ones go too.
            needed = self._children[cell] and not any(above.ty == cell.ty for above in cell.ancestors())
            if (cell.own and not cell.free) or needed or any(child.own < 0 for child in self._children[cell]):
                return False
        elif cell.own > 0 and not cell.free:
            self._settle(cell)
        for child in self._children.pop(cell, ()):
            for parent, field in [link for link in child.parents if link[0] is cell]:
                child.unlink(parent, field)
            child.anchored |= cell.anchored or cell.free
            for parent, _ in cell.parents:
                if parent is not child and (parent, VIEW) not in child.parents:
                    child.link(parent)
                    self._children[parent].append(child)
        for parent, field in list(cell.parents):
            cell.unlink(parent, field)
            self._children[parent] = [child for child in self._children[parent] if child is not cell]
        return True

    def _settle(self, cell: Cell) -> None:
        """A held value has lost its last name. Only an inline one can still be released, field by field."""
        if cell.excused:
            cell.free = True
        elif not cell.inline or (not cell.fields and (cell.tag == NO_TAG or cell.loaded)):
            self._leak(cell)
        else:
            counted, complete = self._scope.counted_fields(cell.ty, cell.tag)
            if counted - cell.fields.keys():
                self._leak(cell)
                return
            if not complete:
                self.unclear.append(cell)
            for child in cell.fields.values():
                if not child.own and child.last == child.born:
                    child.var, child.born, child.last = cell.var, cell.born, cell.last
                child.own += cell.own

    def _leak(self, cell: Cell) -> None:
        self.leaked.append(cell)
        # What is inside leaks with it; saying so again would only be noise.
        for child in cell.fields.values():
            child.own = max(child.own, 0)
        cell.anchored = True
