"""The checker's picture of the heap on one path: a cell for each allocation, and names for the cells.

A cell counts only the references that this function holds directly. An inline struct, tuple or
variant has no count of its own, so a reference to it is a reference to each of its fields; a
field's own count goes negative when it is moved out from under its parent.
"""

from collections.abc import Hashable

from arctui.ir.types import VarType
from arctui.ir.vocabulary import NO_TAG

VIEW = -1
"""The field of a link through which a child is kept alive but cannot be moved out."""
_MAX_VISITS = 400


class TooTangled(Exception):
    """A value sits inside more containers than the checker will follow."""


class Cell:
    __slots__ = (
        *("anchored", "born", "excused", "fields", "free", "inline", "last", "latent"),
        *("loaded", "own", "param", "parents", "shared", "tag", "ty", "unsure", "var"),
    )

    def __init__(self, var: int, ty: VarType, born: int, own: int, inline: bool = False) -> None:
        self.var, self.ty, self.own, self.inline = var, ty, own, inline
        self.born = self.last = born
        self.tag = NO_TAG
        self.anchored = False
        """Someone outside the function keeps it alive."""
        self.free = False
        """It needs no RC ops, or nothing can be known of it: anything may be done to it."""
        self.excused = False
        """It may be left unreleased."""
        self.unsure = False
        """It is some variant that may have no payload, and so may need no release."""
        self.loaded = False
        """It is a variant whose payload was seen to carry a reference."""
        self.shared = False
        """The last IsShared on it was sure to say yes."""
        self.latent = False
        self.param: int | None = None
        self.parents: list[tuple[Cell, int]] = []
        self.fields: dict[int, Cell] = {}

    def link(self, parent: "Cell", field: int = VIEW) -> None:
        self.parents.append((parent, field))
        if field != VIEW:
            parent.fields[field] = self

    def unlink(self, parent: "Cell", field: int) -> None:
        self.parents.remove((parent, field))
        parent.fields.pop(field, None)

    def spendable(self, budget: list[int] | None = None) -> int:
        """How many references to it this function could give up."""
        held = self.own
        if self.parents:
            budget = budget or [_MAX_VISITS]
            budget[0] -= 1
            if budget[0] < 0:
                raise TooTangled
            for parent, field in self.parents:
                if field != VIEW:
                    held += parent.spendable(budget) if parent.inline else min(1, parent.spendable(budget))
        return held

    def ancestors(self) -> list["Cell"]:
        found = [self]
        for cell in found:
            found += (parent for parent, _ in cell.parents if parent not in found)
            if len(found) > _MAX_VISITS:
                raise TooTangled
        return found[1:]

    def alive(self, depth: int = 0) -> bool:
        return self.free or self.anchored or self.spendable() > 0 or self.lent(depth)

    def lent(self, depth: int = 0) -> bool:
        """Whether it is alive through a reference that this function could not give up."""
        if depth > 32:
            raise TooTangled
        lenders = (
            parent.alive(depth + 1) if field == VIEW else parent.lent(depth + 1) for parent, field in self.parents
        )
        return self.free or self.anchored or any(lenders)

    def last_touched(self) -> int:
        """The row that last changed what keeps it alive."""
        if self.last != self.born:
            moved_in = self.own == 0 and any(parent.born == self.last for parent, _ in self.parents)
            if not moved_in:
                return self.last
        return next((cell.last for cell in reversed(self.ancestors()) if cell.last != cell.born), self.last)

    def copy(self) -> "Cell":
        twin = Cell(self.var, self.ty, self.born, self.own, self.inline)
        twin.last, twin.tag, twin.anchored, twin.free = self.last, self.tag, self.anchored, self.free
        twin.excused, twin.unsure, twin.latent, twin.param = self.excused, self.unsure, self.latent, self.param
        twin.shared, twin.loaded = self.shared, self.loaded
        return twin


class State:
    __slots__ = ("cells", "moved", "names")

    def __init__(self) -> None:
        self.names: dict[int, Cell] = {}
        self.cells: list[Cell] = []
        self.moved: list[Cell] = []
        """Fields that have been moved out, which a release of their parent would release again."""

    def add(self, cell: Cell) -> Cell:
        self.cells.append(cell)
        return cell

    def copy(self) -> "State":
        twin = State()
        twins = {cell: cell.copy() for cell in self.cells}
        for cell, copy in twins.items():
            for parent, field in cell.parents:
                copy.link(twins[parent], field)
        twin.cells = list(twins.values())
        twin.names = {var: twins[cell] for var, cell in self.names.items()}
        twin.moved = [cell for cell in twin.cells if cell.own < 0]
        return twin

    def key(self) -> Hashable:
        """Equal for states that behave alike from here on, however they came about."""
        numbers: dict[Cell, int] = {}
        names = tuple([(var, numbers.setdefault(cell, len(numbers))) for var, cell in sorted(self.names.items())])
        order = list(numbers)
        rows = []
        for cell in order:
            for other in [parent for parent, _ in cell.parents] + [cell.fields[at] for at in sorted(cell.fields)]:
                if other not in numbers:
                    numbers[other] = len(numbers)
                    order.append(other)
            links = frozenset([(numbers[parent], field) for parent, field in cell.parents])
            flags = (
                cell.inline,
                cell.anchored,
                cell.free,
                cell.excused,
                cell.unsure,
                cell.latent,
                cell.shared,
                cell.loaded,
            )
            rows.append((cell.own, cell.tag, flags, links))
        return names, tuple(rows)

    def loosen(self) -> None:
        """Forget what only multiplies states. Code that is right afterwards was right before, but not the reverse."""
        holders: dict[Cell, list[int]] = {}
        for var, cell in sorted(self.names.items()):
            holders.setdefault(cell, []).append(var)
        for cell, variables in holders.items():
            if cell.free:
                cell.free, cell.own = False, len(variables)
            if cell.own >= len(variables):
                for parent, field in list(cell.parents):
                    cell.unlink(parent, field)
        needed = [cell for cell in self.cells if cell.own or cell in holders]
        related = {parent for cell in needed for parent in cell.ancestors()}
        for cell in self.cells:
            for parent, field in [] if cell.own or cell in holders or cell in related else list(cell.parents):
                cell.unlink(parent, field)
        self.cells = [cell for cell in self.cells if cell.own or cell in holders or cell in related]
        for cell, variables in holders.items():
            cell.latent = cell.unsure = cell.shared = cell.loaded = False
            if cell in related:
                continue
            cell.tag = NO_TAG
            for var in variables[1:] if not cell.parents else ():
                if cell.own > 1 or cell.anchored:
                    part = self.names[var] = self.add(cell.copy())
                    part.own = min(1, cell.own)
                    cell.own -= part.own
                    part.anchored = cell.anchored and not part.own
