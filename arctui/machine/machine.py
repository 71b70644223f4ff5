"""Run a function to its end, and say how it ended."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct

from arctui.ir.linker import Linker
from arctui.ir.model import Function
from arctui.ir.rules import Rules
from arctui.ir.vocabulary import Mark
from arctui.machine.abandoned import Abandoned
from arctui.machine.calls import Calls
from arctui.machine.frames import Frame
from arctui.machine.heap import Heap, Obj, reachable
from arctui.machine.history import HeapHistory, Site
from arctui.machine.plain import Halt, Panic, Value
from arctui.machine.preview import preview
from arctui.support.job import Job
from arctui.support.memory import DEFAULT_MIB, MemoryLimit, over_limit
from arctui.support.text import plural

MAX_STEPS = 20_000_000
MAX_RECORDED_STEPS = 3_000_000
FAULTS = ("leak", "double-free", "use-after-free", "shared-mutation")
_BATCH = 5_000


class Outcome(Struct, omit_defaults=True):
    outcome: str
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


def conclude(
    heap: Heap, result: Value, panicked: bool, halt: Halt | None, abandoned: Abandoned | None = None
) -> Outcome:
    """How a run ended, once the result and the harness's own references have been released."""
    found = Outcome(
        "returned",
        None,
        "".join([text for _, text, _ in heap.output]),
        allocations=heap.allocations,
        rc_ops=heap.rc_ops,
    )
    if panicked:
        found.outcome, found.exit_code, found.message = "panicked", 1, heap.panic_message
    elif not halt:
        found.exit_code = result & 0xFF if type(result) is int else 0
        pardoned = abandoned.explains(heap) if abandoned else set()
        if pardoned:
            found.notes.append(
                f"{plural(len(pardoned), 'object')} stayed in frames that a panic left with no unwind edge"
            )
        if leaked := [obj for obj in heap.live.values() if obj.id not in pardoned]:
            inside = reachable(child for obj in leaked for child in obj.children())
            root = min(leaked, key=lambda obj: (obj.id in inside, obj.latent, obj.id))
            halt = heap.fault("leak", root, f"never freed; {plural(len(leaked), 'object')} leaked in all")
            found.latent = all(obj.latent for obj in leaked)
    if halt:
        found.outcome, found.message = halt.outcome, str(halt)
        if isinstance(culprit := halt.culprit, Obj):
            found.culprit, found.born, found.ended = culprit.id, culprit.born, culprit.ended
            found.latent = found.latent if halt.outcome == "leak" else culprit.latent
    return found


class Machine:
    """One run. Nothing here recurses on Python's stack as the program's calls nest."""

    def __init__(
        self,
        linker: Linker,
        *,
        counting: bool = True,
        rules: Rules | None = None,
        max_steps: int = MAX_STEPS,
        recording: bool = False,
        tracing: bool = False,
        unwind_from: Collection[int] = (),
        memory_mib: int = DEFAULT_MIB,
    ) -> None:
        """`tracing` keeps heap events and coverage; `recording` keeps every step.

        The first Invoke at or after each step in `unwind_from` is made to unwind.
        """
        self.linker, self.rules, self.max_steps = linker, rules or Rules(), max_steps
        self.recording, self._tracing = recording, tracing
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

    def forces_unwind(self) -> bool:
        if not self._unwind_from or self._unwind_from[-1] > self.heap.now:
            return False
        self._unwind_from.pop()
        self.forced.append(self.heap.now)
        return True

    def run(
        self, function: Function, args: Sequence[Value] = (), job: Job | None = None, funded: Collection[int] = ()
    ) -> Outcome:
        """`args` are plain values. `funded` holds the borrowed parameters that use up the caller's reference."""
        heap, calls, halt, shown = self.heap, self.calls, None, None
        memory = MemoryLimit(self._memory_mib)
        heap.now, heap.site = -1, (function.name, 0)
        try:
            values = [heap.adopt(arg) for arg in args]
            calls.push(function, values)
            while calls.frame:
                if job:
                    job.check()
                if self._steps >= self.max_steps:
                    raise Halt(
                        "limit", f"stopped after {self.max_steps:,} steps; raise --max-steps if the program needs more"
                    )
                if memory.is_exceeded():
                    raise Halt("limit", over_limit(memory.mib))
                self._run_batch(min(self._steps + _BATCH, self.max_steps))
            if not calls.panicked:
                shown = preview(calls.result, ids=False)
                heap.release(calls.result)
                for index, (param, value) in enumerate(zip(function.params, values, strict=True)):
                    if param.mark is Mark.BORROW and index not in funded:
                        heap.release(value)
        except Halt as stop:
            halt = stop
        except RecursionError:
            halt = Halt("limit", "a value is nested too deeply to compare or print")
        except KeyError as error:
            halt = Halt("unsupported", f"%{error.args[0]} is used before it is defined")
        except (TypeError, AttributeError, IndexError, ValueError, OverflowError):
            # IR text is not type-checked, so any operand can be of the wrong kind.
            halt = Halt("unsupported", "an operand is not the kind of value that this instruction needs")
        found = conclude(heap, calls.result, calls.panicked, halt, calls.abandoned)
        found.steps, found.at, found.result = self._steps, self._last, shown
        return found

    def _run_batch(self, limit: int) -> None:
        calls, heap, timed = self.calls, self.heap, self.recording or self._tracing or bool(self._unwind_from)
        count, rows, frames = self._steps, self.rows, self.frames
        frame = calls.frame
        assert frame
        row = frame.row
        try:
            while calls.frame and count < limit:
                frame = calls.frame
                steps, registers, following = frame.steps, frame.registers, frame.row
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
                        following = steps[row](registers)
                    if following >= 0:
                        frame.row = following
                except Panic as panic:
                    frame.row = row
                    calls.unwind(str(panic))
        finally:
            self._steps, self._last = count, (frame.function.name, row)
