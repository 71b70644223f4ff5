"""Run a function to its end, and say how it ended."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from arctui.analysis.conduct import Conduct
from arctui.analysis.convention import AS_ITS_HEADER_SAYS, Summary
from arctui.analysis.scope import Scope
from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ir.rules import Rules
from arctui.ir.vocabulary import Mark
from arctui.machine.abandoned import Abandoned
from arctui.machine.calls import Calls
from arctui.machine.endings import Ending
from arctui.machine.errors import Halt, Panic, nested_too_deeply, past_limit, unsupported
from arctui.machine.frames import Frame
from arctui.machine.heap import Heap, HeapFault
from arctui.machine.history import HeapHistory, Site
from arctui.machine.objects import Value, reachable
from arctui.machine.plain import Plain
from arctui.machine.planning import Plan
from arctui.machine.preview import preview
from arctui.support.job import Job
from arctui.support.memory import DEFAULT_MIB, MemoryLimit, over_limit
from arctui.support.text import plural

MAX_STEPS = 20_000_000
MAX_RECORDED_STEPS = 3_000_000
_BATCH = 5_000


class Outcome(Struct, omit_defaults=True):
    outcome: Ending
    exit_code: int | None
    stdout: str
    message: str = ""
    result: str | None = None
    steps: int = 0
    at: Site | None = None
    """Where it stopped; for a leak, where the program ended."""
    born: Site | None = None
    ended: Site | None = None
    """Where the object at fault was freed or changed in place."""
    culprit: int | None = None
    latent: bool = False
    notes: list[str] = []
    allocations: int = 0
    rc_ops: int = 0
    stranded: int = 0
    """Objects left in frames that a panic passed with no unwind edge. Here a note, in a real run a leak."""


def conclude(
    heap: Heap, result: Value, panicked: bool, halt: Halt | None, abandoned: Abandoned | None = None
) -> Outcome:
    """How a run ended, once the result and the harness's own references have been released."""
    stdout = "".join([text for _, text, _ in heap.output])
    found = Outcome(Ending.RETURNED, None, stdout, allocations=heap.allocations, rc_ops=heap.rc_ops)
    if halt:
        _blame(found, halt)
    elif panicked:
        found.outcome = Ending.PANICKED
        found.exit_code = 1
        found.message = heap.panic_message
    else:
        found.exit_code = result & 0xFF if type(result) is int else 0
        _look_for_leaks(found, heap, abandoned.explains(heap) if abandoned else set())
    return found


def _blame(found: Outcome, halt: Halt) -> None:
    found.outcome = halt.ending
    found.message = str(halt)
    if isinstance(halt, HeapFault):
        found.culprit = halt.culprit.id
        found.born = halt.culprit.born
        found.ended = halt.culprit.ended
        found.latent = halt.culprit.latent


def _look_for_leaks(found: Outcome, heap: Heap, pardoned: set[int]) -> None:
    found.stranded = len(pardoned)
    if pardoned:
        found.notes.append(f"{plural(len(pardoned), 'object')} stayed in frames that a panic left with no unwind edge")
    leaked = [obj for obj in heap.live.values() if obj.id not in pardoned]
    if not leaked:
        return
    inside = reachable(child for obj in leaked for child in obj.children())
    root = min(leaked, key=lambda obj: (obj.id in inside, obj.latent, obj.id))
    _blame(found, heap.fault(Ending.LEAK, root, f"never freed; {plural(len(leaked), 'object')} leaked in all"))
    found.latent = all(obj.latent for obj in leaked)


class Machine:
    """One run. Nothing here recurses on Python's stack as the program's calls nest."""

    def __init__(
        self,
        linker: Linker,
        *,
        counting: bool = True,
        conduct: Conduct | None = None,
        summaries: Mapping[str, Summary] | None = None,
        max_steps: int = MAX_STEPS,
        recording: bool = False,
        tracing: bool = False,
        unwind_from: Collection[int] = (),
        memory_mib: int = DEFAULT_MIB,
    ) -> None:
        """`tracing` keeps heap events and coverage; `recording` keeps every step.

        Without `conduct`, the program follows the plainest rules.
        The first Invoke at or after each step in `unwind_from` is made to unwind. Its callee is never entered, so
        `summaries` say which borrowed parameters it takes; without them, the funding rule does.
        """
        self.linker = linker
        self.conduct = conduct or Conduct(Scope(linker.functions), Rules())
        self.rules = self.conduct.rules
        self._summaries = summaries
        self._plans: dict[str, Plan] = {}
        self.max_steps = max_steps
        self.recording = recording
        self._tracing = tracing
        self.reached: dict[str, set[int]] = defaultdict(set)
        """In a traced run: the rows that were executed."""
        self.heap = Heap(counting=counting, history=HeapHistory() if recording or tracing else None, fuel=max_steps)
        self.calls = Calls(self)
        self.rows = array("i")
        self.frames: list[Frame] = []
        """In a recorded run: the row and frame of each step."""
        self.forced: list[int] = []
        self._unwind_from = sorted(unwind_from, reverse=True)
        self._memory_mib = memory_mib
        self._steps = 0
        self._last: Site | None = None

    def plan(self, function: Function) -> Plan:
        if function.name not in self._plans:
            self._plans[function.name] = Plan(function, self.conduct)
        return self._plans[function.name]

    def funded(self, function: str) -> frozenset[int]:
        if self._summaries is None:
            return self.conduct.funded.get(function, frozenset())
        return self._summaries.get(function, AS_ITS_HEADER_SAYS).funded

    def forces_unwind(self) -> bool:
        if not self._unwind_from or self._unwind_from[-1] > self.heap.now:
            return False
        self._unwind_from.pop()
        self.forced.append(self.heap.now)
        return True

    def run(
        self,
        function: Function,
        args: Sequence[Plain] = (),
        job: Job | None = None,
        summary: Summary = AS_ITS_HEADER_SAYS,
    ) -> Outcome:
        """The run stands in for a caller that knows the function's `summary`."""
        heap = self.heap
        calls = self.calls
        heap.now = -1
        heap.site = function.name, 0
        halt = None
        shown = None
        try:
            values = [heap.adopt(arg) for arg in args]
            calls.push(function, values)
            self._run_to_end(job)
            if not calls.panicked:
                shown = preview(calls.result, ids=False)
                if not summary.view:
                    heap.release(calls.result)
                for index, (param, value) in enumerate(zip(function.params, values, strict=True)):
                    if param.mark is Mark.BORROW and index not in summary.funded:
                        heap.release(value)
        except Halt as stop:
            halt = stop
        except RecursionError:
            halt = nested_too_deeply()
        found = conclude(heap, calls.result, calls.panicked, halt, calls.abandoned)
        found.steps = self._steps
        found.at = self._last
        found.result = shown
        return found

    def _run_to_end(self, job: Job | None) -> None:
        memory = MemoryLimit(self._memory_mib)
        while self.calls.frame:
            if job:
                job.check()
            if self._steps >= self.max_steps:
                raise past_limit(f"stopped after {self.max_steps:,} steps; raise --max-steps if the program needs more")
            if memory.is_exceeded():
                raise past_limit(over_limit(memory.mib))
            self._run_batch(min(self._steps + _BATCH, self.max_steps))

    def _run_batch(self, limit: int) -> None:
        calls = self.calls
        heap = self.heap
        rows = self.rows
        frames = self.frames
        timed = self.recording or self._tracing or bool(self._unwind_from)
        count = self._steps
        frame = calls.frame
        assert frame
        row = frame.row
        try:
            while calls.frame and count < limit:
                frame = calls.frame
                code = frame.code
                registers = frame.registers
                following = frame.row
                try:
                    while following >= 0 and count < limit:
                        row = following
                        if timed:
                            heap.now = count
                            if self.recording:
                                rows.append(row)
                                frames.append(frame)
                            else:
                                self.reached[frame.function.name].add(row)
                        count += 1
                        following = code[row](registers)
                    if following >= 0:
                        frame.row = following
                except Panic as panic:
                    frame.row = row
                    calls.unwind(str(panic))
        except KeyError as error:
            # Testing each read of a variable would slow every step, so a failed read is examined afterwards.
            if frame is calls.frame and _is_undefined_operand(frame, row, error):
                raise unsupported(f"%{error.args[0]} is used before it is defined") from None
            raise
        finally:
            self._steps = count
            self._last = frame.function.name, row


def _is_undefined_operand(frame: Frame, row: int, error: KeyError) -> bool:
    instr = frame.function.instr_at(row)
    assert instr
    return any(error.args == (var,) for var in instr.args if var not in frame.registers)
