"""What one run may use: time, memory, depth of calls and output."""

import time

from arctui.machine.endings import Ending
from arctui.machine.errors import Halt, past_limit
from arctui.machine.plain import MAX_OUTPUT
from arctui.support.job import Job
from arctui.support.memory import MemoryLimit, over_limit

_DEEPEST = 100_000
_TICKS_PER_CLOCK_CHECK = 64


class Allowance:
    def __init__(self, seconds: float, memory_mib: int, job: Job) -> None:
        self._deadline = time.monotonic() + seconds
        self._memory = MemoryLimit(memory_mib)
        self._job = job
        self._ticks = 0
        self._depth = 0
        self._printed = 0
        self.output: list[str] = []

    def tick(self) -> None:
        """For each call, and each turn of a loop."""
        self._ticks += 1
        self.check_memory()
        if self._ticks % _TICKS_PER_CLOCK_CHECK == 0:
            self._job.check()
            if time.monotonic() > self._deadline:
                raise Halt(Ending.TIMEOUT, "the program ran past the time limit; raise --timeout if it needs more")

    def check_memory(self) -> None:
        if self._memory.is_exceeded():
            raise past_limit(over_limit(self._memory.mib))

    def enter_call(self) -> None:
        self.tick()
        if self._depth >= _DEEPEST:
            raise past_limit(f"calls nested past the evaluator's limit of {_DEEPEST:,}")
        self._depth += 1

    def leave_call(self) -> None:
        self._depth -= 1

    def write(self, text: str) -> None:
        self._printed += len(text)
        if self._printed > MAX_OUTPUT:
            raise past_limit("the program printed more than 16 MiB")
        self.output.append(text)
