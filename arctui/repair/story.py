"""What happens to a faulty value and its relatives on the way to one fault."""

from collections import defaultdict, deque
from collections.abc import Iterator

from arctui.analysis.findings import Finding
from arctui.ir import ops
from arctui.ir.ops import Instr
from arctui.repair.terrain import Terrain

_MAX_RELATIVES = 12

Event = tuple[int, Instr]


class Story:
    def __init__(self, terrain: Terrain, fault: Finding, var: int) -> None:
        self._terrain = terrain
        self.fault = fault
        self.value = terrain.root(var)
        self.path = fault.path or self._landmark_blocks()
        self.spends = {entry.row for entry in fault.ledger if entry.delta < 0}
        self.events = self._events(terrain.family_of(var))
        """The latest first, and each row once."""
        self.distances = self._distances()
        """The nearest values first. Each step from a whole to a part, or back, is 1; another name for it is 0."""

    def distance(self, instr: Instr) -> int | None:
        """Of an RC op's value."""
        return self.distances.get(self._terrain.root(instr.args[0]))

    def _landmark_blocks(self) -> tuple[int, ...]:
        """In a flood of faults, the later ones come with no path."""
        rows = [row for row in (self.fault.born, self.fault.last, self.fault.row) if row is not None]
        return tuple(dict.fromkeys(self._terrain.block_of(row).id for row in rows))

    def _events(self, family: int) -> list[Event]:
        *before, last = self.path
        events = {row: instr for row, instr in reversed(self._terrain.events(family, last)) if row <= self.fault.row}
        for block in reversed(before):
            for row, instr in reversed(self._terrain.events(family, block)):
                events.setdefault(row, instr)
        return list(events.items())

    def _distances(self) -> dict[int, int]:
        neighbours: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for _, instr in self.events:
            for one, other, step in self._links(instr):
                neighbours[one].append((other, step))
                neighbours[other].append((one, step))
        distances: dict[int, int] = {}
        queue = deque([(self.value, 0)])
        while queue and len(distances) < _MAX_RELATIVES:
            value, distance = queue.popleft()
            if value not in distances:
                distances[value] = distance
                queue.extendleft((other, distance) for other, step in neighbours[value] if not step)
                queue.extend((other, distance + step) for other, step in neighbours[value] if step)
        return distances

    def _links(self, instr: Instr) -> Iterator[tuple[int, int, int]]:
        terrain = self._terrain
        if type(instr) is ops.Jump:
            params = terrain.function.by_id[instr.target].params
            pairs = [(param.var, arg) for param, arg in zip(params, instr.args, strict=False)]
        elif type(instr) is ops.Set:
            pairs = [(instr.whole, instr.stored)]
        else:
            pairs = [(instr.dst, arg) for arg in instr.args]
        step = 0 if isinstance(instr, ops.Jump | ops.Copy | ops.Select | ops.Reset) else 1
        family = terrain.family_of(self.value)
        for pair in pairs:
            values = terrain.values(pair)
            if len(values) == len(pair) and all(terrain.family_of(value) == family for value in values):
                yield values[0], values[1], step
