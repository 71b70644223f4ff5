"""Call frames. A recorded frame remembers every value that each variable ever had."""

from array import array
from bisect import bisect_left
from typing import TYPE_CHECKING

from arctui.ir.model import Function
from arctui.machine.call import Call, Steps
from arctui.machine.heap import Heap
from arctui.machine.plain import Value

if TYPE_CHECKING:
    from arctui.machine.compile import Step


class Frame:
    __slots__ = ("borrowed", "builtin", "called_at", "caller", "depth", "function", "registers", "row", "steps")

    def __init__(
        self, function: Function, steps: "list[Step]", registers: dict[int, Value], caller: "Frame | None"
    ) -> None:
        self.function, self.steps, self.registers, self.caller = function, steps, registers, caller
        self.depth: int = caller.depth + 1 if caller else 0
        self.called_at: int = caller.row if caller else 0
        self.row: int = 0
        """The row to run next or, below the top of the stack, the call in progress."""
        self.builtin: tuple[Steps, Call] | None = None
        """A builtin that is waiting for a closure to return."""
        self.borrowed: tuple[Value, ...] = ()
        """References to release when the call in progress ends."""


class RecordedRegisters(dict[int, Value]):
    __slots__ = ("_heap", "_snapshots", "_times", "_writes")

    def __init__(self, heap: Heap) -> None:
        self._heap = heap
        self._times = array("i")
        self._writes: list[Value] = []
        self._snapshots: tuple[tuple[int, dict[int, Value]], ...] = ()

    def __setitem__(self, var: int, value: Value) -> None:
        dict.__setitem__(self, var, value)
        self._times.append(self._heap.now)
        self._writes += var, value
        count = len(self._times)
        # Spaced so that the snapshots together are no larger than the log.
        if not count % 1024 and count - (self._snapshots[-1][0] if self._snapshots else 0) >= 4 * len(self):
            self._snapshots += ((count, dict(self)),)

    def before(self, time: int) -> dict[int, Value]:
        """The variables as they were before a step."""
        end = bisect_left(self._times, time)
        known = bisect_left(self._snapshots, end + 1, key=lambda snapshot: snapshot[0])
        start, variables = self._snapshots[known - 1] if known else (0, {})
        writes = self._writes[2 * start : 2 * end]
        return variables | dict(zip(writes[::2], writes[1::2], strict=True))
