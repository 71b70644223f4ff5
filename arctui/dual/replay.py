"""One timeline over a compiled run: each moment is a heap event or a piece of output, and the last is the end."""

from array import array
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate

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
        """A leak is found at the exit. It shows in the last touch of the object, by the blamed function if any."""
        if not self.has_leaked:
            return fault
        history = self.history
        subject = history.subjects[fault]
        last = history.last_change(subject)
        blamed = self.cause_site[0] if self.cause_site else None
        touches = (event for event in reversed(history.lives[subject].events) if event <= last)
        return next((event for event in touches if (site := history.sites[event]) and site[0] == blamed), last)

    @cached_property
    def _fault_event(self) -> int | None:
        event = self.history.kinds.find(HeapEvent.FAULT)
        return event if event >= 0 else None

    def fault_label(self) -> tuple[Site, str] | None:
        """The row at which a memory fault stops the run, and what to call it. A leak has no such row."""
        aot, event = self.run.results.aot, self._fault_event
        if not aot or event is None or self.has_leaked or not (site := self.history.sites[event]):
            return None
        return site, f"{aot.ending} of #{self.history.subjects[event]}"

    @property
    def has_leaked(self) -> bool:
        aot = self.run.results.aot
        return aot is not None and aot.ending is Ending.LEAK

    @cached_property
    def cause_site(self) -> Site | None:
        return self.run.cause_site()

    @property
    def shows_cause_elsewhere(self) -> bool:
        """A wrong result or a leak has no event at the instruction that causes it."""
        cause = self.run.results.cause
        return self.cause_site is not None and bool(self.has_leaked or (cause and cause.parting))

    def trouble(self) -> tuple[int, int | None] | None:
        """The first divergence or fault, and the object at fault."""
        moments: list[tuple[int, int | None]] = []
        if self.differing_line is not None:
            piece = bisect_right(self._lines_printed, self.differing_line)
            if piece < len(self._output):
                moments.append((self._print_moments[piece], None))
        if (event := self._fault_event) is not None:
            subject = self.history.subjects[event]
            moments.append((self.history.times[self._evidence_of(event)], subject))
        if moments:
            return min(moments, key=lambda moment: moment[0])
        return (self.end, None) if self.run.verdict.exit_code is ExitCode.FAULT else None
