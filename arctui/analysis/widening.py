"""Widening: forgetting what only multiplies states.

Code that is right afterwards was right before, but not the reverse, so a fault found after widening proves nothing.
"""

from arctui.analysis.cells import NO_HOLE, Cell, Footprint, Keeper, Payload
from arctui.analysis.state import State
from arctui.ir.vocabulary import NO_TAG

_Holders = dict[Cell, list[int]]
"""The names of each cell that has any."""


def widen(state: State) -> None:
    holders: _Holders = {}
    for var in sorted(state.names):
        holders.setdefault(state.names[var], []).append(var)
    for cell, names in holders.items():
        _stand_alone(cell, len(names))
    containers = _containers(state, holders)
    _drop_idle_cells(state, holders, containers)
    for cell, names in holders.items():
        cell.payload = Payload.UNSEEN
        cell.expose()
        cell.footprint = Footprint.HEAP
        if cell not in containers:
            cell.tag = NO_TAG
            if not cell.parents:
                _split(state, cell, names)


def _stand_alone(cell: Cell, names: int) -> None:
    """A value with a reference for each of its names need not be remembered as part of another."""
    if cell.is_unconstrained:
        cell.constrain()
        cell.own = names
    if cell.own >= names and cell.hole == NO_HOLE:
        cell.detach()


def _containers(state: State, holders: _Holders) -> set[Cell]:
    """The cells that contain one that is named or has a count."""
    return {ancestor for cell in state.cells if cell.own or cell in holders for ancestor in cell.ancestors()}


def _drop_idle_cells(state: State, holders: _Holders, containers: set[Cell]) -> None:
    kept = []
    for cell in state.cells:
        if cell.own or cell in holders or cell in containers:
            kept.append(cell)
        else:
            cell.detach()
    state.cells = kept


def _split(state: State, cell: Cell, names: list[int]) -> None:
    """Forget that these are names of one value, for each that can be kept alive by itself."""
    for var in names[1:]:
        if cell.own > 1 or cell.is_kept_outside:
            part = state.add(cell.unlinked_copy())
            part.own = min(1, cell.own)
            cell.own -= part.own
            if part.own:
                part.keeper = Keeper.FUNCTION
            state.names[var] = part
