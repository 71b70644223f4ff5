"""A recorded run, read at any moment. Time `t` is just before step `t`; the last moment is after the end.

Nothing is undone or run again, so going back costs what going forward does.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from itertools import islice

from arctui.machine.frames import Frame, RecordedRegisters
from arctui.machine.heap import Obj, objects_in
from arctui.machine.history import HeapHistory, Site
from arctui.machine.machine import Machine, Outcome
from arctui.machine.plain import Value
from arctui.machine.preview import box_contents


class Timeline:
    def __init__(self, machine: Machine, outcome: Outcome) -> None:
        self.outcome, self.forced = outcome, machine.forced
        self.history = machine.heap.history or HeapHistory()
        self._rows, self._frames, self._heap = machine.rows, machine.frames, machine.heap
        self.end = len(self._rows)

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
    def variables(frame: Frame, time: int) -> dict[int, Value]:
        assert isinstance(frame.registers, RecordedRegisters)
        return frame.registers.before(time)

    def output(self, time: int, lines: int) -> list[str]:
        """The last lines printed so far."""
        printed = self._heap.output
        end = bisect_left(printed, time, key=lambda entry: entry[0])
        return "".join(text for _, text, _ in printed[max(0, end - lines) : end]).split("\n")[:-1][-lines:]

    def handle(self, subject: int, time: int) -> Obj:
        handles = self._heap.handles[subject]
        return handles[max(0, bisect_left(handles, time, key=lambda entry: entry[0]) - 1)][1]

    def owners(self, time: int, subjects: Collection[int]) -> dict[int, list[str]]:
        """The variables of the nearest frames, and the objects among `subjects`, that refer to each object."""
        owners: dict[int, list[str]] = {subject: [] for subject in subjects}
        for depth, (frame, _) in enumerate(islice(self.stack(time), 4)):
            for var, value in self.variables(frame, time).items():
                for obj in objects_in([value]):
                    if obj.id in owners:
                        owners[obj.id].append(f"@{frame.function.name} " * bool(depth) + f"%{var}")
        for subject in subjects:
            parent = self.handle(subject, time)
            children = (
                box_contents(parent, time).fields
                if parent.kind == "box"
                else parent.children()
                if parent.size < 200
                else ()
            )
            for child in objects_in(children):
                if child.id in owners:
                    owners[child.id].append(f"#{subject}")
        return owners

    def _first(self, time: int, direction: int, stops: Callable[[int], bool]) -> int:
        moments = range(time + direction, self.end if direction > 0 else 0, direction)
        return next((moment for moment in moments if stops(moment)), self.end if direction > 0 else 0)

    def step_over(self, time: int, direction: int) -> int:
        depth, frames = self.frame(time).depth, self._frames
        return self._first(time, direction, lambda moment: frames[moment].depth <= depth)

    def step_out(self, time: int, direction: int) -> int:
        depth, frames = self.frame(time).depth, self._frames
        return self._first(time, direction, lambda moment: frames[moment].depth < depth)

    def next_event(self, time: int, direction: int, subject: int) -> int | None:
        """The next step that changes an object."""
        events, times = self.history.lives[subject].events, self.history.times
        at = bisect_left(events, time + (direction > 0), key=times.__getitem__) - (direction < 0)
        return max(0, times[events[at]]) if 0 <= at < len(events) and max(0, times[events[at]]) != time else None

    def run_on(self, time: int, direction: int, breakpoints: Collection[Site], watched: int | None) -> int:
        """The nearest breakpoint or change to the watched object, or else the end."""
        stop = self.end if direction > 0 else 0
        if watched is not None and (event := self.next_event(time, direction, watched)) is not None:
            stop = event
        rows = {row for _, row in breakpoints}
        moments = range(time + direction, stop, direction) if rows else ()
        return next(
            (moment for moment in moments if self._rows[moment] in rows and self.site(moment) in breakpoints), stop
        )
