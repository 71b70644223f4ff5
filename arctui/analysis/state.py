"""A state: the cells of one family at one place on one path, and the names that reach them."""

from collections.abc import Hashable

from msgspec import Struct

from arctui.analysis.cells import Cell


class LostCell(Struct, frozen=True):
    """A cell that was still held when its last name went."""

    cell: Cell
    is_certain: bool
    """False if it may have been released field by field, in a layout that the IR does not show."""

    @property
    def key(self) -> Hashable:
        """Equal for losses of one value."""
        return self.cell.born, self.cell.var, self.is_certain


class State(Struct, eq=False):
    names: dict[int, Cell] = {}
    """By the first name of each value. The others are its aliases."""
    cells: list[Cell] = []
    moved: list[Cell] = []
    """Fields that have been moved out, which a release of their parent would release again."""
    flags: dict[tuple[int, tuple[int, ...]], int] = {}
    """What the conditions that are being tracked hold. It is replaced, never changed."""
    lost: tuple[LostCell, ...] = ()
    """Leaks, if a path that the flags allow gets to the function's end."""

    def add(self, cell: Cell) -> Cell:
        self.cells.append(cell)
        return cell

    def copy(self) -> "State":
        twins = {cell: cell.unlinked_copy() for cell in self.cells}
        for cell, twin in twins.items():
            for parent, field in cell.parents:
                twin.link(twins[parent], field)
        cells = list(twins.values())
        names = {var: twins[cell] for var, cell in self.names.items()}
        return State(names, cells, moved_out(cells), self.flags, self.lost)

    def key(self) -> Hashable:
        """Equal for states that behave alike from here on, however they came about."""
        numbers: dict[Cell, int] = {}
        names = []
        for var in sorted(self.names):
            number = numbers.setdefault(self.names[var], len(numbers))
            names.append((var, number))
        cells = list(numbers)
        described = []
        for cell in cells:
            for neighbour in _neighbours(cell):
                if neighbour not in numbers:
                    numbers[neighbour] = len(numbers)
                    cells.append(neighbour)
            links = frozenset([(numbers[parent], field) for parent, field in cell.parents])
            described.append((cell.facts(), links))
        if self.flags or self.lost:
            lost = frozenset([each.key for each in self.lost])
            return tuple(names), tuple(described), frozenset(self.flags.items()), lost
        return tuple(names), tuple(described)


def moved_out(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.own < 0]


def _neighbours(cell: Cell) -> list[Cell]:
    return [parent for parent, _ in cell.parents] + [cell.fields[field] for field in sorted(cell.fields)]
