"""The lines above and below every screen's panes."""

from collections.abc import Mapping

from arctui.report.styled import Line, Span, line
from arctui.sessions.session import Remark
from arctui.tui.strips import Strips


class Bar(Strips):
    DEFAULT_CSS = "Bar { height: 1; }"
    surface = "panel"


class Header(Bar):
    """The origin is always on screen: beside the heading if it fits, and otherwise below it."""

    def show_heading(self, heading: list[Span], origin: str, *, planted: bool) -> None:
        spans = [(" ", ""), *heading]
        role = "fault" if planted else "muted"
        if len(Line(spans).text) + len(origin) + 3 <= self.app.size.width:
            self.show([Line([*spans, (f"{origin} ", f"right {role}")])])
        else:
            self.show([Line(spans), line((f" {origin}", role))])
        self.styles.height = len(self.lines)


class StatusBar(Bar):
    """A remark until the next key, else the progress of work, else the main keys."""

    def __init__(self, hints: Mapping[str, str]) -> None:
        """`hints` has a screen's word for each action; a space joins actions that share one."""
        super().__init__("footer")
        self._hints = hints
        self._remark: Remark | None = None
        self.progress = ""

    def say(self, remark: Remark | None) -> None:
        if remark != self._remark:
            self._remark = remark
            self._update()

    def show_hints(self, hints: Mapping[str, str]) -> None:
        if hints != self._hints:
            self._hints = hints
            self._update()

    def show_progress(self, message: str) -> None:
        self.progress = message
        self._update()

    def on_mount(self) -> None:
        self._update()

    def on_resize(self) -> None:
        self._update()

    def _update(self) -> None:
        if not self.is_attached:
            return
        if self._remark:
            self.show([line((f" {self._remark.text}", self._remark.role))])
        elif self.progress:
            self.show([line((f" ◌ {self.progress}… (esc cancels)", "accent"))])
        else:
            self.show([self._hint_line()])

    def _hint_line(self) -> Line:
        spans: list[Span] = []
        room = self.app.size.width - 8
        for names, word in self._hints.items():
            keys = "".join(map(self.app.key_for, names.split()))
            room -= len(keys) + len(word) + 3
            if room >= 0:
                spans += (f" {keys}", "accent"), (f" {word} ", "muted")
        return Line([*spans, (f" {self.app.key_for('help')}", "accent"), (" help", "muted")])
