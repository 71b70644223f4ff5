"""Call frames. A recorded frame remembers every value that each variable ever had."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator

from arctui.ir.model import Function
from arctui.machine.activation import Activation, Pending
from arctui.machine.heap import Heap
from arctui.machine.objects import Value

Registers = dict[int, Value]
RowCode = Callable[[Registers], int]
"""Runs the instruction in one row, and returns the next row."""
_WRITES_PER_SNAPSHOT = 1024


class Frame:
    __slots__ = ("builtin", "called_at", "caller", "code", "depth", "function", "registers", "row")

    def __init__(self, function: Function, code: list[RowCode], registers: Registers, caller: "Frame | None") -> None:
        self.function = function
        self.code = code
        self.registers = registers
        self.caller = caller
        self.depth: int = caller.depth + 1 if caller else 0
        self.called_at: int = caller.row if caller else 0
        self.row: int = 0
        """The row to run next or, below the top of the stack, the call in progress."""
        self.builtin: tuple[Pending, Activation] | None = None
        """A builtin that is waiting for a closure to return."""


class RecordedRegisters(Registers):
    __slots__ = ("_heap", "_snapshots", "_times", "_values", "_vars")

    def __init__(self, heap: Heap) -> None:
        self._heap = heap
        self._times = array("i")
        self._vars: list[int] = []
        self._values: list[Value] = []
        self._snapshots: tuple[tuple[int, Registers], ...] = ()
        """The variables after some number of writes."""

    def __setitem__(self, var: int, value: Value) -> None:
        dict.__setitem__(self, var, value)
        self._times.append(self._heap.now)
        self._vars.append(var)
        self._values.append(value)
        if len(self._times) % _WRITES_PER_SNAPSHOT == 0:
            self._consider_snapshot()

    def _consider_snapshot(self) -> None:
        count = len(self._times)
        previous = self._snapshots[-1][0] if self._snapshots else 0
        # Spaced so that the snapshots together are no larger than the log.
        if count - previous >= 4 * len(self):
            self._snapshots += ((count, dict(self)),)

    def writes(self) -> Iterator[tuple[int, int, Value]]:
        """The step, the variable and the value of each."""
        return zip(self._times, self._vars, self._values, strict=True)

    def before(self, time: int) -> Registers:
        """The variables as they were before a step."""
        end = bisect_left(self._times, time)
        known = bisect_left(self._snapshots, end + 1, key=lambda snapshot: snapshot[0])
        start, variables = self._snapshots[known - 1] if known else (0, {})
        return variables | dict(zip(self._vars[start:end], self._values[start:end], strict=True))
