"""A recorded run, read at any moment. Time `t` is just before step `t`; the last moment is after the end.

Nothing is undone or run again, so going back costs what going forward does.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import attrgetter

from arctui.ir.model import Function
from arctui.machine.frames import Frame, RecordedRegisters, Registers
from arctui.machine.history import HeapHistory, Site
from arctui.machine.machine import Machine, Outcome
from arctui.machine.objects import BoxObj, Obj, Value, objects_in

_FRAMES_SEARCHED = 4
_LARGEST_SEARCHED = 200


class Timeline:
    def __init__(self, machine: Machine, outcome: Outcome) -> None:
        self.outcome = outcome
        self.forced = machine.forced
        self.history = HeapHistory() if machine.heap.history is None else machine.heap.history
        self._rows = machine.rows
        self._frames = machine.frames
        self._heap = machine.heap
        self.end = len(self._rows)

    @cached_property
    def deepest(self) -> int:
        return max(map(attrgetter("depth"), self._frames), default=0)

    @cached_property
    def lines_printed(self) -> int:
        return self.outcome.stdout.count("\n")

    def frame(self, time: int) -> Frame:
        return self._frames[min(time, self.end - 1)]

    def site(self, time: int) -> Site:
        return self.frame(time).function.name, self._rows[min(time, self.end - 1)]

    def stack(self, time: int) -> Iterator[tuple[Frame, int]]:
        """Each frame with its row, innermost first."""
        frame = self.frame(time)
        yield frame, self.site(time)[1]
        while frame.caller:
            yield frame.caller, frame.called_at
            frame = frame.caller

    @staticmethod
    def variables(frame: Frame, time: int) -> Registers:
        assert isinstance(frame.registers, RecordedRegisters)
        return frame.registers.before(time)

    def results(self) -> dict[int, Value]:
        """The value that each step defined, if it did so without entering a function."""
        results = {}
        for frame in dict.fromkeys(self._frames):
            assert isinstance(frame.registers, RecordedRegisters)
            for time, var, value in frame.registers.writes():
                instr = frame.function.instr_at(self._rows[time]) if time >= 0 and self._frames[time] is frame else None
                if instr and instr.dst == var:
                    results[time] = value
        return results

    def output(self, time: int, lines: int) -> list[str]:
        """The last lines printed so far."""
        printed = self._heap.output
        end = bisect_left(printed, time, key=lambda entry: entry[0])
        return "".join(text for _, text, _ in printed[max(0, end - lines) : end]).split("\n")[:-1][-lines:]

    def handle(self, subject: int, time: int) -> Obj:
        handles = self._heap.handles[subject]
        return handles[max(0, bisect_left(handles, time, key=lambda entry: entry[0]) - 1)][1]

    def owners(
        self, time: int, subjects: Collection[int], name_of: Callable[[Function, int], str]
    ) -> dict[int, list[str]]:
        """The variables of the nearest frames, and the objects among `subjects`, that refer to each object."""
        owners: dict[int, list[str]] = {subject: [] for subject in subjects}
        for depth, (frame, _) in enumerate(islice(self.stack(time), _FRAMES_SEARCHED)):
            prefix = f"@{frame.function.name} " if depth else ""
            for var, value in self.variables(frame, time).items():
                for obj in objects_in([value]):
                    if obj.id in owners:
                        owners[obj.id].append(prefix + name_of(frame.function, var))
        for subject in subjects:
            for child in objects_in(self._children(subject, time)):
                if child.id in owners:
                    owners[child.id].append(f"#{subject}")
        return {subject: list(dict.fromkeys(names)) for subject, names in owners.items()}

    def _children(self, subject: int, time: int) -> Sequence[Value]:
        parent = self.handle(subject, time)
        if type(parent) is BoxObj:
            return parent.contents_at(time).fields
        return parent.children() if parent.size < _LARGEST_SEARCHED else ()

    def _edge(self, direction: int) -> int:
        return self.end if direction > 0 else 0

    def _first(self, time: int, direction: int, stops: Callable[[int], bool]) -> int:
        edge = self._edge(direction)
        return next(filter(stops, range(time + direction, edge, direction)), edge)

    def step_over(self, time: int, direction: int) -> int:
        depth = self.frame(time).depth
        frames = self._frames
        return self._first(time, direction, lambda moment: frames[moment].depth <= depth)

    def step_out(self, time: int, direction: int) -> int:
        depth = self.frame(time).depth
        frames = self._frames
        return self._first(time, direction, lambda moment: frames[moment].depth < depth)

    def next_event(self, time: int, direction: int, subject: int) -> int | None:
        """The next step that changes an object."""
        events = self.history.lives[subject].events
        times = self.history.times
        if direction > 0:
            at = bisect_left(events, time + 1, key=times.__getitem__)
        else:
            at = bisect_left(events, time, key=times.__getitem__) - 1
        if not 0 <= at < len(events):
            return None
        moment = max(0, times[events[at]])
        return None if moment == time else moment

    def run_on(self, time: int, direction: int, breakpoints: Collection[Site], watched: int | None) -> int:
        """The nearest breakpoint or change to the watched object, or else the end."""
        change = None if watched is None else self.next_event(time, direction, watched)
        stop = self._edge(direction) if change is None else change
        if not breakpoints:
            return stop
        rows = {row for _, row in breakpoints}
        for moment in range(time + direction, stop, direction):
            if self._rows[moment] in rows and self.site(moment) in breakpoints:
                return moment
        return stop
