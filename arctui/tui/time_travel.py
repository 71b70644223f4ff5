"""What the debugger and the replay share: a moment in a run, the heap at that moment, and a watched object."""

from bisect import bisect_left

from arctui.machine.history import FAULT, NEVER, HeapHistory
from arctui.report.heap import Sparkline
from arctui.report.styled import Span, line
from arctui.tui.actions import bindings
from arctui.tui.pane import Bar
from arctui.tui.tabs import Tabs
from arctui.tui.workbench import Workbench


class TimeTravel(Workbench):
    extra: Tabs
    BINDINGS = bindings(
        "forward", "backward", "skip_forward", "skip_backward", "fault", "to_free", "to_birth", "next_tab"
    )

    def __init__(self) -> None:
        super().__init__()
        self.history = HeapHistory()
        self.time = self.end = 0
        self.watched: int | None = None
        self.chart = Bar("chart")
        self._sparkline: tuple[object, Sparkline] | None = None

    def position_at(self, time: int) -> int:
        """How many heap events have happened by a moment."""
        return self.history.position_at(time)

    def moment_of(self, event: int) -> int:
        return max(0, self.history.times[event])

    def fault_moment(self) -> tuple[int, int | None] | None:
        """When the run first went wrong, and with which object."""
        raise NotImplementedError

    def travel(self, time: int) -> None:
        self.time = max(0, min(time, self.end))
        self.update()

    def step_to(self, time: int) -> None:
        before = self.time
        self.travel(time)
        if self.time == before:
            self.say(f"This is the {'end' if self.time else 'start'} of the run.", "muted")

    def draw_chart(self, *status: Span) -> None:
        width = max(10, self.app.size.width - 44)
        if not self._sparkline or self._sparkline[0] != (self.history, width):
            self._sparkline = (self.history, width), Sparkline(self.history, self.end, width, self.position_at)
        sparkline = self._sparkline[1]
        live = f" live {self.history.live_count(self.position_at(self.time)):,} (peak {sparkline.peak:,})"
        moment = "".join(text for text, _ in status) + f"{self.time:,}/{self.end:,} "
        self.chart.show([line(" ", *sparkline.spans(self.time), (live, "muted"), (moment, "right strong"))])

    def toggle_watch(self, subject: int) -> None:
        self.watched = None if subject == self.watched else subject
        self.extra.switch("Life")
        self.update()

    def action_next_tab(self) -> None:
        self.extra.switch()
        self.update()

    def unselect(self) -> bool:
        watched, self.watched = self.watched, None
        return watched is not None

    def action_forward(self) -> None:
        self.step_to(self.time + 1)

    def action_backward(self) -> None:
        self.step_to(self.time - 1)

    def _subject(self) -> int | None:
        if self.watched is None and (fault := self.fault_moment()):
            self.watched = fault[1]
        if self.watched is None:
            self.say(f"Watch an object first: press {self.key_for('select')} on it in the heap.")
        return self.watched

    def action_skip_forward(self, direction: int = 1) -> None:
        if (subject := self._subject()) is not None:
            events = self.history.lives[subject].events
            at = bisect_left(events, self.time + (direction > 0), key=self.moment_of) - (direction < 0)
            if 0 <= at < len(events):
                self.travel(self.moment_of(events[at]))
            else:
                self.say(f"Nothing {'later' if direction > 0 else 'earlier'} touches #{subject}.", "muted")

    def action_skip_backward(self) -> None:
        self.action_skip_forward(-1)

    def action_fault(self) -> None:
        if fault := self.fault_moment():
            self.watched = fault[1]
            self.travel(fault[0])
            self.say("This is where the run first went wrong.", "fault")
        else:
            self.say("Nothing went wrong in this run.", "clean")

    def action_to_birth(self) -> None:
        if (subject := self._subject()) is not None:
            self.travel(self.moment_of(self.history.lives[subject].events[0]))
            self.say(f"#{subject} is born here.")

    def action_to_free(self) -> None:
        if (subject := self._subject()) is not None:
            life = self.history.lives[subject]
            touches = [
                event for event in life.events[-2:] if event == life.events[0] or self.history.kinds[event] != FAULT
            ]
            self.travel(self.moment_of(touches[-1] if life.end == NEVER else life.end))
            self.say(
                f"#{subject} is never freed; this is its last change."
                if life.end == NEVER
                else f"#{subject} is freed here."
            )
