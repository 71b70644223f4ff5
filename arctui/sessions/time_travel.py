"""What the debugger and the replay share: a moment in a run, the heap at that moment, and a watched object."""

from abc import abstractmethod
from bisect import bisect_left

from arctui.machine.history import NEVER, HeapHistory
from arctui.report.heap import Sparkline
from arctui.report.styled import Line, line
from arctui.sessions.session import NotReady, Remark, Reply, Session, View, aside
from arctui.sessions.views import Memo

_CHART_MARGIN = 44


class TimeTravel(Session[View]):
    def __init__(self) -> None:
        super().__init__()
        self.history = HeapHistory()
        self.time = 0
        self.end = 0
        self.watched: int | None = None
        self._memo = Memo()

    @abstractmethod
    def position_at(self, time: int) -> int:
        """How many heap events have happened by a moment."""

    @abstractmethod
    def fault_moment(self) -> tuple[int, int | None] | None:
        """When the run first went wrong, and with which object."""

    @abstractmethod
    def require_run(self) -> None:
        """Raises `NotReady` until there is a run to move through."""

    def moment_of(self, event: int) -> int:
        return max(0, self.history.times[event])

    def travel(self, time: int) -> None:
        self.time = max(0, min(time, self.end))

    def step_to(self, time: int) -> Reply:
        self.require_run()
        before = self.time
        self.travel(time)
        if self.time == before:
            return aside(f"This is the {'end' if self.time else 'start'} of the run.")
        return None

    def step(self, direction: int) -> Reply:
        return self.step_to(self.time + direction)

    def chart(self, width: int, status: str) -> Line:
        sparkline = self._memo(self._sparkline, self.history, self.end, max(10, width - _CHART_MARGIN))
        live = f" live {self.history.live_count(self.position_at(self.time)):,} (peak {sparkline.peak:,})"
        moment = f"{status} {self.time:,}/{self.end:,} "
        return line(" ", *sparkline.spans(self.time), (live, "muted"), (moment, "right strong"))

    def _sparkline(self, history: HeapHistory, end: int, width: int) -> Sparkline:
        return Sparkline(history, end, width, self.position_at)

    def toggle_watch(self, subject: int) -> None:
        self.watched = None if subject == self.watched else subject

    def unselect(self) -> bool:
        was_watching = self.watched is not None
        self.watched = None
        return was_watching

    def _subject(self) -> int:
        """The watched object or, with none, the one at fault, which is then watched."""
        self.require_run()
        fault = self.fault_moment()
        if self.watched is None and fault:
            self.watched = fault[1]
        if self.watched is None:
            raise NotReady(f"Watch an object first: press {self.key_for('select')} on it in the heap.")
        return self.watched

    def next_touch(self, direction: int) -> Reply:
        subject = self._subject()
        events = self.history.lives[subject].events
        if direction > 0:
            at = bisect_left(events, self.time + 1, key=self.moment_of)
        else:
            at = bisect_left(events, self.time, key=self.moment_of) - 1
        if not 0 <= at < len(events):
            return aside(f"Nothing {'later' if direction > 0 else 'earlier'} touches #{subject}.")
        self.travel(self.moment_of(events[at]))
        return None

    def go_to_fault(self) -> Reply:
        self.require_run()
        fault = self.fault_moment()
        if not fault:
            return Remark("Nothing went wrong in this run.", "clean")
        moment, self.watched = fault
        self.travel(moment)
        return Remark("This is where the run first went wrong.", "fault")

    def go_to_birth(self) -> Reply:
        subject = self._subject()
        self.travel(self.moment_of(self.history.lives[subject].events[0]))
        return Remark(f"#{subject} is born here.")

    def go_to_free(self) -> Reply:
        subject = self._subject()
        life = self.history.lives[subject]
        if life.end != NEVER:
            self.travel(self.moment_of(life.end))
            return Remark(f"#{subject} is freed here.")
        self.travel(self.moment_of(self.history.last_change(subject)))
        return Remark(f"#{subject} is never freed; this is its last change.")
