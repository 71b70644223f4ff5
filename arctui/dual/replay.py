"""One timeline over a compiled run: each moment is a heap event or a piece of output, and the last is the end."""

from array import array
from bisect import bisect_left, bisect_right
from itertools import accumulate

from arctui.captures.comparison import Comparison
from arctui.captures.lineage import carry_row
from arctui.dual.model import DualRun
from arctui.machine.endings import Ending
from arctui.machine.history import HeapEvent, HeapHistory, Site
from arctui.support.exit_codes import ExitCode


class Replay:
    def __init__(self, run: DualRun) -> None:
        self.run = run
        self.trace = run.load_trace()
        self.history = HeapHistory.thaw(self.trace.history) if self.trace else HeapHistory()
        self._output = self.trace.output if self.trace else []
        positions = [min(position, len(self.history)) for position, _, _ in self._output]
        self._print_moments = [position + before for before, position in enumerate(positions)]
        self._lines_printed = list(accumulate(text.count("\n") for _, text, _ in self._output))
        if positions:
            self.history.times = array(
                "q", (event + bisect_right(positions, event) for event in range(len(self.history)))
            )
        self.end = len(self.history) + len(positions)
        self.history.build_index()
        self.differing_line = run.differing_line

    def event_at(self, time: int) -> int | None:
        event = bisect_left(self.history.times, time)
        return event if event < len(self.history) and self.history.times[event] == time else None

    def site(self, time: int) -> Site | None:
        """The instruction responsible for a moment, if that is known."""
        if time >= self.end:
            return self.trace.stopped_at if self.trace else None
        event = self.event_at(time)
        if event is not None:
            return self.history.sites[event]
        return self._output[bisect_left(self._print_moments, time)][2]

    def lines_printed(self, time: int) -> int | None:
        """None if output cannot be placed in time, or the run is over."""
        if not self._output or time >= self.end:
            return None
        done = bisect_right(self._print_moments, time)
        return self._lines_printed[done - 1] if done else 0

    def _evidence_of(self, fault: int) -> int:
        """A leak is found at the exit, and shows in the last thing that happened to the object."""
        events = self.history.lives[self.history.subjects[fault]].events
        return events[-2] if self.has_leaked and len(events) > 1 else fault

    @property
    def has_leaked(self) -> bool:
        aot = self.run.results.aot
        return aot is not None and aot.ending is Ending.LEAK

    def site_of_parting(self) -> Site | None:
        """In the final IR."""
        cause = self.run.results.cause
        if not cause or not cause.parting:
            return None
        for track in Comparison(self.run.capture):
            phases = [step.phase for step in track.steps]
            if track.name == cause.parting.function and cause.phase in phases:
                return track.name, carry_row(track, phases.index(cause.phase), len(phases) - 1, cause.parting.row)
        return None

    def trouble(self) -> tuple[int, int | None] | None:
        """The first divergence or fault, and the object at fault."""
        moments: list[tuple[int, int | None]] = []
        if self.differing_line is not None:
            piece = bisect_right(self._lines_printed, self.differing_line)
            if piece < len(self._output):
                moments.append((self._print_moments[piece], None))
        event = self.history.kinds.find(HeapEvent.FAULT)
        if event >= 0:
            subject = self.history.subjects[event]
            moments.append((self.history.times[self._evidence_of(event)], subject))
        if moments:
            return min(moments, key=lambda moment: moment[0])
        return (self.end, None) if self.run.verdict.exit_code is ExitCode.FAULT else None
